//! Changing the types of functions, and with them their calls.

use super::legality::{direct_calls, is_lifetime_marker};
use super::{detach, replace_call, return_instead, stand_in};
use crate::llvm::{Attributes, Call, Function, Inst, Opcode, Place, Type, Value};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

struct Retyped {
    function: Function,
    old_type: Type,
    /// For each parameter, the old one that it continues.
    sources: Vec<Option<usize>>,
    /// What calls pass for the new parameters, which come last.
    added: Vec<Value>,
}

/// Retypes functions at once and their calls at the end, so that the instructions a reduction holds stay alive.
pub struct Retyper(Vec<Retyped>);

/// Runs `edit`, then rebuilds the calls of each function that it retyped. It may retype a function once.
pub fn retyping(edit: impl FnOnce(&mut Retyper)) {
    let mut retyper = Retyper(Vec::new());
    edit(&mut retyper);
    for Retyped { function, old_type, sources, added } in retyper.0 {
        let (ty, fixed) = (function.value_type(), old_type.parameters().len());
        for call in direct_calls(function).into_iter().filter(|call| call.function_type() == old_type) {
            let kept = sources.iter().flatten().map(|&index| (call.operand(index), Some(index)));
            let variadic = call.arguments().enumerate().skip(fixed).map(|(index, value)| (value, Some(index)));
            change_call(call, ty, &kept.chain(added.iter().map(|&value| (value, None))).chain(variadic).collect_vec());
        }
    }
}

/// Drops the attributes that speak of a result or of parameter numbers that are no more.
fn drop_stale_attributes(attributes: Attributes, old: Type, new: Type, sources: &[Option<usize>]) {
    let remove = |place, name| attributes.get(place, name).into_iter().for_each(|old| attributes.remove(place, old));
    if old.return_type() != new.return_type() {
        (0..sources.len()).for_each(|index| remove(Place::Parameter(index), "returned"));
    }
    if !(0..old.parameters().len()).all(|index| sources.get(index) == Some(&Some(index))) {
        remove(Place::Function, "allocsize");
        let format = attributes.at(Place::Function).into_iter().find(|old| old.name() == "modular-format");
        format.into_iter().for_each(|old| attributes.remove(Place::Function, old));
    }
}

/// Replaces a call by one of type `ty`. Each argument names the old one that it continues.
pub fn change_call(call: Call, ty: Type, arguments: &[(Value, Option<usize>)]) {
    let new = call.copy_with_arguments(ty, arguments);
    let sources = arguments.iter().map(|&(_, source)| source).collect_vec();
    drop_stale_attributes(new.attributes(), call.function_type(), ty, &sources);
    replace_call(call, new);
}

impl Retyper {
    fn retype(&mut self, old: Function, kept: Vec<usize>, added: &[Value], result: Type) -> Function {
        let old_type = old.value_type();
        let old_parameters = old_type.parameters();
        let parameters =
            kept.iter().map(|&index| old_parameters[index]).chain(added.iter().map(|value| value.ty())).collect_vec();
        let sources = kept.into_iter().map(Some).chain(added.iter().map(|_| None)).collect_vec();
        let ty = result.function(&parameters, old_type.is_variadic());
        if ty == old_type {
            return old;
        }
        let function = old.retype(ty, &sources);
        drop_stale_attributes(function.attributes(), old_type, ty, &sources);
        self.0.push(Retyped { function, old_type, sources, added: added.to_vec() });
        function
    }

    /// `removed` is sorted.
    pub fn remove_parameters(&mut self, function: Function, removed: &[usize]) {
        let (gone, kept): (Vec<_>, Vec<_>) =
            function.arguments().enumerate().partition(|(index, _)| removed.binary_search(index).is_ok());
        gone.into_iter().for_each(|(_, parameter)| detach(parameter.value()));
        let kept = kept.into_iter().map(|(index, _)| index).collect();
        self.retype(function, kept, &[], function.value_type().return_type());
    }

    /// Each `ret` then gives a stand-in, unless the type is the old one.
    pub fn change_result(&mut self, function: Function, result: Type) -> Function {
        let function = self.retype(function, (0..function.arguments().len()).collect(), &[], result);
        for ret in function.blocks().map(|block| block.terminator()).filter(|last| last.opcode() == Opcode::Ret) {
            return_instead(ret, ret.operands().next());
        }
        function
    }

    /// Makes each operand a parameter: one for each distinct value, with its name. Returns the function.
    pub fn lift(&mut self, function: Function, operands: &[(Inst, usize)]) -> Function {
        self.lift_passing(function, operands, |value| stand_in(value.ty()))
    }

    /// As `lift`, where `passed` gives the constant that calls pass for a value.
    pub fn lift_passing(
        &mut self,
        function: Function,
        operands: &[(Inst, usize)],
        passed: impl Fn(Value) -> Value,
    ) -> Function {
        let (markers, operands): (Vec<_>, Vec<_>) = operands.iter().partition(|(user, _)| is_lifetime_marker(*user));
        markers.into_iter().for_each(|(marker, _): (Inst, usize)| marker.erase());

        // Retyping replaces the function, and so each constant that mentions it: read the values first.
        let mut values = IndexSet::with_hasher(FxBuildHasher);
        let numbers = operands.iter().map(|&(user, index)| values.insert_full(user.operand(index)).0).collect_vec();
        let added = values.iter().map(|&value| passed(value)).collect_vec();
        let origins = values.iter().map(|value| (value.name_bytes(), value.as_inst())).collect_vec();

        let first = function.arguments().len();
        let function = self.retype(function, (0..first).collect(), &added, function.value_type().return_type());
        let parameters = function.arguments().skip(first).collect_vec();
        for (parameter, (name, inst)) in parameters.iter().zip(origins) {
            // The parameter gets the plain name, and the instruction a numbered one.
            inst.inspect(|inst| inst.set_name(""));
            parameter.set_name(&name);
            inst.inspect(|inst| inst.set_name(&name));
        }
        for ((user, index), number) in operands.into_iter().zip(numbers) {
            user.set_operand(index, parameters[number]);
        }
        function
    }
}
