//! Edits that several reductions share, and the rules that keep them valid.

pub mod cfg;
pub mod legality;
pub mod prototype;

use crate::llvm::{Builder, Call, Function, Inst, Module, Type, Value};
use itertools::Itertools;

pub fn all_insts(module: Module) -> impl Iterator<Item = Inst> {
    module.definitions().flat_map(Function::insts)
}

pub fn all_calls(module: Module) -> impl Iterator<Item = Call> {
    all_insts(module).filter_map(|inst| inst.as_call())
}

/// Splits sites that are listed function by function.
pub fn by_function<T>(sites: Vec<T>, function_of: impl Fn(&T) -> Function) -> Vec<(Function, Vec<T>)> {
    sites.into_iter().chunk_by(function_of).into_iter().map(|(function, sites)| (function, sites.collect())).collect()
}

/// What stands in for a value that is gone: zero, or poison for a type that has none.
pub fn stand_in(ty: Type) -> Value {
    if ty.has_zero() { ty.zero().value() } else { ty.poison().value() }
}

/// Gives the users of a value its stand-in. Lifetime markers take nothing but an alloca, so they go.
pub fn detach(value: Value) {
    if value.is_used() {
        value
            .users()
            .filter_map(Value::as_inst)
            .filter(|user| legality::is_lifetime_marker(*user))
            .collect_vec()
            .into_iter()
            .for_each(Inst::erase);
        value.replace_uses_with(stand_in(value.ty()));
    }
}

pub fn delete(inst: Inst) {
    detach(inst.value());
    inst.erase_with_poison();
}

/// Puts `new`, which stands just before `old`, in its place.
pub fn replace_call(old: Call, new: Call) {
    if new.ty() == old.ty() && !new.ty().is_void() {
        old.replace_uses_with(new);
        new.take_name(old);
    }
    delete(*old);
}

/// Ends a block by returning `result` if it has the function's type, or else a stand-in.
pub fn return_instead(terminator: Inst, result: Option<Value>) {
    let ty = terminator.function().value_type().return_type();
    let result = result.filter(|result| result.ty() == ty).or_else(|| (!ty.is_void()).then(|| stand_in(ty)));
    Builder::before(terminator).ret(result);
    delete(terminator);
}
