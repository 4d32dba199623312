//! Makes one call of a run into a program of its own.

use super::harness::{self, Guard};
use crate::interpret::{Capture, Suspect};
use crate::llvm::{
    Builder, Context, Format, Function, Global, Linkage, Module, Opcode, OwnedModule, Part, Place, Predicate, TypeKind,
    Value, Visibility,
};
use crate::reduce::edit::legality::{self, globals_in};
use crate::reduce::edit::prototype::retyping;
use crate::reduce::reductions::Reduction;
use crate::reduce::{Harness, edit};
use itertools::Itertools;
use rustc_hash::FxHashSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Manner {
    /// Only the functions that run have a body, and the optimizer cannot see what the variables hold.
    Lean,
    /// With all that the function could call.
    Full,
    /// The variables also keep their linkage.
    Faithful,
}

impl Manner {
    pub const ALL: [Self; 3] = [Self::Lean, Self::Full, Self::Faithful];
}

/// Adds a `main` that makes the call, and prints the memory that should show the fault.
fn add_main(module: Module, suspect: &Suspect, function: Function) -> Option<()> {
    module.global(b"main").inspect(|old| old.set_name("old.main"));
    let mut capture = Capture::new(suspect, module);
    let (int, pointer) = (module.int_type(32), module.pointer_type());
    let main = module.add_function("main", int.function(&[], false));
    let end = Builder::at_end(main.append_block("")).ret(Some(int.zero().value()));
    let (builder, mut scalars) = (Builder::before(end), &suspect.arguments[..]);
    let arguments = function.arguments().map(|it| capture.next_constant(it.ty(), &mut scalars).value()).collect_vec();
    let call = builder.call(function, &arguments);
    for place in (0..arguments.len()).map(Place::Parameter) {
        let passing =
            function.attributes().at(place).into_iter().filter(|it| it.ty().is_some() || it.name() == "align");
        passing.for_each(|attribute| call.attributes().add(place, attribute));
    }
    // An address cannot be printed, but whether it is the right one can.
    let mut shown = Vec::new();
    if call.ty().kind() == TypeKind::Pointer && !suspect.result.is_empty() {
        shown.push(builder.icmp(Predicate::Eq, call.value(), capture.constant(pointer, &suspect.result).value()));
    }
    for observation in &suspect.observations {
        let (address, is_pointer) =
            (capture.constant(pointer, &[observation.address]), observation.expected.is_pointer());
        let load = builder
            .load(if is_pointer { pointer } else { module.int_type(8 * observation.bytes as u32) }, address.value());
        load.set_alignment(1);
        shown.push(match is_pointer {
            true => {
                builder.icmp(Predicate::Eq, load.value(), capture.constant(pointer, &[observation.expected]).value())
            }
            false => load.value(),
        });
    }
    let freed = capture.finish();
    if !freed.is_empty() {
        drop_frees(module);
        copy_in_realloc(module, &freed);
    }
    harness::print(end, &shown, "memory.format")?;
    if suspect.result.is_empty() && legality::can_change_result(function) {
        retyping(|retyper| _ = retyper.change_result(function, module.void_type()));
    }
    Some(())
}

fn keep_what_main_reaches(module: Module) {
    let mut seen = FxHashSet::default();
    let mut pending = globals_in(module.function("main").map(Value::from), &mut seen);
    while let Some(global) = pending.pop() {
        let code = global.as_function().into_iter().flat_map(Function::insts).flat_map(|inst| inst.operands());
        pending.extend(globals_in(global.operands().chain(code), &mut seen));
    }
    let unreached = module.globals().filter(|global| !seen.contains(global)).collect_vec();
    unreached.iter().for_each(|global| global.remove_part(Part::Definition));
    unreached.into_iter().for_each(|global| global.replace_and_erase(global.ty().zero().value()));
}

/// Blocks from before the call are variables now, which cannot be freed.
fn drop_frees(module: Module) {
    let is_free = |name: &str| ["free", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"].contains(&name);
    let calls = module.functions().filter(|function| is_free(&function.name())).flat_map(legality::direct_calls);
    calls.filter(|call| call.opcode() == Opcode::Call).collect_vec().into_iter().for_each(|call| edit::delete(*call));
}

/// Nor can they be resized, so a wrapper of `realloc` copies them to a new block.
fn copy_in_realloc(module: Module, variables: &[(Global, usize)]) {
    let (pointer, length) = (module.pointer_type(), module.int_type(8 * module.pointer_bytes()));
    let ty = pointer.function(&[pointer, length], false);
    let Some(realloc) = module.function("realloc").filter(|it| it.is_declaration() && it.value_type() == ty) else {
        return;
    };
    let wrapper = module.add_function("copying.realloc", ty);
    realloc.replace_uses_with(wrapper);
    let builder = Builder::at_end(wrapper.append_block(""));
    let (old, wanted) = wrapper.arguments().map(|it| it.value()).collect_tuple().expect("it has two parameters");
    let held = variables.iter().fold(length.zero().value(), |other, &(variable, size)| {
        builder.select(builder.icmp(Predicate::Eq, old, variable.value()), length.unsigned(size as u128).value(), other)
    });
    let is_on_heap = builder.icmp(Predicate::Eq, held, length.zero().value());
    let new = builder.call(realloc, &[builder.select(is_on_heap, old, pointer.zero().value()), wanted]).value();
    let count = builder.call(module.intrinsic("llvm.umin", &[length]), &[held, wanted]).value();
    let arguments = [new, builder.select(is_on_heap, new, old), count, module.int_type(1).zero().value()];
    builder.call(module.intrinsic("llvm.memcpy", &[pointer, pointer, length]), &arguments);
    builder.ret(Some(new));
}

fn publish(variable: Global) {
    if variable.linkage().is_local() && !variable.is_constant_variable() {
        variable.set_linkage(Linkage::External);
        variable.set_visibility(Visibility::Default);
    }
}

/// `None` if the call is not well defined on its own.
pub fn call<'a>(context: &'a Context, suspect: &Suspect, manner: Manner, guard: &Guard) -> Option<OwnedModule<'a>> {
    let original = suspect.function.module();
    let module = context.reload(&original.write(Format::BITCODE)).ok()?;
    let function = module.functions().nth(original.functions().position(|other| other == suspect.function)?)?;
    add_main(*module, suspect, function)?;
    keep_what_main_reaches(*module);
    if manner == Manner::Lean {
        Reduction::named_or_recorded("unexecuted-functions").ok()?.apply(*module, &|_| true);
        keep_what_main_reaches(*module);
    }
    module.variables().filter(|_| manner != Manner::Faithful).for_each(publish);
    module.verify().inspect_err(|cause| log::warn!("isolating made invalid IR: {cause:#}")).ok()?;
    guard.complete(*module).then_some(module)
}
