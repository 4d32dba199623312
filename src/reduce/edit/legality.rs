//! What LLVM insists on, and a reduction must therefore leave alone.

use crate::llvm::{Call, Function, Global, Inst, Module, Opcode, Place, TailKind, Type, TypeKind, Value};
use rustc_hash::FxHashSet;

/// The verifier checks what the arguments of these intrinsics are, and not just their types.
const PICKY_INTRINSICS: &[&str] = &[
    "llvm.amdgcn.cs.chain",
    "llvm.amdgcn.init.exec",
    "llvm.amdgcn.set.inactive.chain.arg",
    "llvm.call.preallocated.",
    "llvm.callbr.landingpad",
    "llvm.coro.id",
    "llvm.eh.typeid.for",
    "llvm.experimental.gc.",
    "llvm.gcroot",
    "llvm.gcwrite",
    "llvm.icall.branch.funnel",
    "llvm.init.trampoline",
    "llvm.instrprof.",
    "llvm.lifetime.",
    "llvm.localescape",
    "llvm.localrecover",
    "llvm.matrix.column.major.",
    "llvm.stackprotector",
    "llvm.threadlocal.address",
];
const PICKY_BUNDLES: &[&[u8]] = &[b"clang.arc.attachedcall", b"deactivation-symbol", b"kcfi", b"ptrauth"];
const PICKY_PARAMETERS: &[&str] = &["immarg", "inalloca", "preallocated", "swifterror"];

const X86_INTERRUPT: u32 = 83;
/// The SPIR and AMDGPU kernel conventions, and AMDGPU's chain conventions.
const RETURNS_NOTHING: &[u32] = &[76, 91, 104, 105];

/// Whether a constant or a parameter can have the type.
pub fn is_ordinary(ty: Type) -> bool {
    use TypeKind::*;
    matches!(ty.kind(), Integer | Float | Pointer | Array | Struct | Vector | ScalableVector | TargetExtension)
}

/// A name such as `llvm.used` has a meaning.
pub fn is_reserved(global: Global) -> bool {
    global.name_bytes().starts_with(b"llvm.")
}

fn calls_any(inst: Inst, prefixes: &[&str]) -> bool {
    inst.intrinsic().is_some_and(|name| prefixes.iter().any(|prefix| name.starts_with(prefix)))
}

pub fn contains_call(function: Function, prefixes: &[&str]) -> bool {
    function.insts().any(|inst| calls_any(inst, prefixes))
}

pub fn is_lifetime_marker(inst: Inst) -> bool {
    calls_any(inst, &["llvm.lifetime."])
}

pub fn is_picky_intrinsic(call: Call) -> bool {
    calls_any(*call, PICKY_INTRINSICS)
}

pub fn is_must_tail(inst: Inst) -> bool {
    inst.as_call().is_some_and(|call| call.tail_kind() == TailKind::MustTail)
}

/// Whether the function's `ret` must return the result of this call, at once.
pub fn must_be_returned(inst: Inst) -> bool {
    is_must_tail(inst) || calls_any(inst, &["llvm.experimental.deoptimize"])
}

/// Whether an intrinsic or a bundle insists on this very global.
pub fn has_picky_use(global: Global) -> bool {
    global.uses().any(|slot| slot.user.as_inst().is_some_and(|user| !takes_stand_in(user, slot.index)))
}

fn has_recovered_locals(function: Global) -> bool {
    function.users().filter_map(Value::as_inst).any(|user| calls_any(user, &["llvm.localrecover"]))
}

/// Whether another function needs this instruction.
pub fn is_relied_on(inst: Inst) -> bool {
    calls_any(inst, &["llvm.localescape"]) && has_recovered_locals(*inst.function())
}

fn is_callee(user: Inst, index: usize) -> bool {
    user.as_call().is_some() && index + 1 == user.operand_count()
}

fn is_free_in_call(call: Call, index: usize) -> bool {
    if is_callee(*call, index) || is_picky_intrinsic(call) {
        return false;
    }
    let Some(mut offset) = index.checked_sub(call.arguments().len()) else {
        let is_true_by_rule = call.operand_count() > 2 && calls_any(*call, &["llvm.assume"]);
        return !is_true_by_rule
            && !PICKY_PARAMETERS.iter().any(|name| call.has_attribute(Place::Parameter(index), name));
    };
    let bundles = call.bundles();
    let holder =
        bundles.iter().find(|bundle| offset.checked_sub(bundle.inputs.len()).map(|rest| offset = rest).is_none());
    holder.is_some_and(|bundle| !PICKY_BUNDLES.contains(&&*bundle.tag))
}

/// Whether an operand may be any value of its type.
pub fn is_free(user: Inst, index: usize) -> bool {
    let value = user.operand(index);
    if !is_ordinary(value.ty()) || value.is_swift_error() {
        return false;
    }
    match user.opcode() {
        Opcode::LandingPad | Opcode::CatchPad | Opcode::CleanupPad | Opcode::Unknown => false,
        Opcode::Switch => index == 0,
        Opcode::Gep => !user.is_struct_index(index),
        Opcode::Ret => !user.previous().is_some_and(must_be_returned),
        _ => user.as_call().is_none_or(|call| is_free_in_call(call, index)),
    }
}

/// Whether a call is valid only because of its callee's attributes.
fn leans_on_callee(user: Inst) -> bool {
    user.as_call().is_some_and(|call| {
        call.attributes().has(Place::Function, "speculatable")
            || call.bundles().iter().any(|bundle| bundle.tag == b"convergencectrl")
    })
}

/// Whether an operand may become the stand-in for its value.
fn takes_stand_in(user: Inst, index: usize) -> bool {
    let takes_null = user.opcode().is_pad() || user.opcode() == Opcode::Ret || is_lifetime_marker(user);
    is_free(user, index)
        || is_ordinary(user.operand(index).ty()) && (takes_null || is_callee(user, index) && !leans_on_callee(user))
}

/// Whether `detach` leaves the users of an instruction or parameter valid.
pub fn can_detach(value: Value) -> bool {
    value.uses().all(|slot| slot.user.as_inst().is_none_or(|user| takes_stand_in(user, slot.index)))
}

/// The calls that pass what the function's type asks for.
pub fn direct_calls(function: Function) -> Vec<Call> {
    let calls = function.uses().filter_map(|slot| slot.user.as_call().filter(|call| is_callee(**call, slot.index)));
    calls.collect()
}

/// Whether the function's type and convention are bound to those of another, or by LLVM.
fn has_fixed_prototype(function: Function) -> bool {
    let binds = |call: Call| is_must_tail(*call) || call.bundles().iter().any(|bundle| bundle.tag == b"preallocated");
    is_reserved(*function)
        || function.convention() == X86_INTERRUPT
        || function.insts().any(is_must_tail)
        || direct_calls(function).into_iter().any(binds)
}

fn has_parameter(function: Function, attribute: &str) -> bool {
    (0..function.arguments().len()).any(|index| function.attributes().has(Place::Parameter(index), attribute))
}

pub fn can_remove_parameters(function: Function) -> bool {
    !has_fixed_prototype(function)
}

pub fn can_add_parameters(function: Function) -> bool {
    !has_fixed_prototype(function)
        && !has_parameter(function, "inalloca")
        && !function.attributes().has(Place::Function, "naked")
}

pub fn can_change_convention(function: Function) -> bool {
    !has_fixed_prototype(function) && !contains_call(function, &["llvm.amdgcn."])
}

pub fn can_change_result(function: Function) -> bool {
    let can_follow = |call: Call| {
        call.opcode() != Opcode::CallBr
            && can_detach(call.value())
            && call.bundles().iter().all(|bundle| bundle.tag != b"clang.arc.attachedcall")
    };
    let is_alias_or_ifunc = |user: Global| !user.is_variable() && user.as_function().is_none();
    let may_resolve = function.module().ifuncs().next().is_some()
        && function.users().filter_map(Value::as_global).any(is_alias_or_ifunc);
    !has_fixed_prototype(function)
        && !may_resolve
        && !RETURNS_NOTHING.contains(&function.convention())
        && !has_parameter(function, "sret")
        && !function.insts().any(must_be_returned)
        && direct_calls(function).into_iter().all(can_follow)
}

/// Whether every value of the function could come from a parameter instead, and any block could be the entry.
pub fn can_cut_anywhere(function: Function) -> bool {
    let is_loose = |inst: Inst| {
        !inst.is_special_alloca() && !calls_any(inst, &["llvm.localescape"]) && can_parameterize(inst.value())
    };
    can_add_parameters(function) && function.insts().all(is_loose)
}

/// Whether a parameter could take the place of the instruction's result.
pub fn can_parameterize(result: Value) -> bool {
    // From LLVM 23 on, a catchpad takes only allocas and constants.
    let is_caught = result.users().filter_map(Value::as_inst).any(|user| user.opcode() == Opcode::CatchPad);
    can_detach(result) && !is_caught && !(result.is_used() && result.as_inst().is_some_and(must_be_returned))
}

/// The globals that a constant refers to, without looking inside them.
pub fn globals_in(constants: impl IntoIterator<Item = Value>, seen: &mut FxHashSet<Value>) -> Vec<Global> {
    let mut pending: Vec<Value> = constants.into_iter().collect();
    let mut globals = Vec::new();
    while let Some(value) = pending.pop() {
        match value.as_global() {
            _ if value.as_constant().is_none() || !seen.insert(value) => {}
            Some(global) => globals.push(global),
            None => pending.extend(value.operands()),
        }
    }
    globals
}

/// Knows the globals that must stay as they are, because of what refers to them.
pub struct Anchors {
    aliased: FxHashSet<Global>,
    has_call_graph_profile: bool,
}

impl Anchors {
    pub fn new(module: Module) -> Self {
        Self::without(module, &FxHashSet::default())
    }

    /// As if some aliases were gone.
    pub fn without(module: Module, gone: &FxHashSet<Global>) -> Self {
        let aliases = module.aliases().chain(module.ifuncs()).filter(|alias| !gone.contains(alias));
        let targets = aliases.flat_map(|alias| alias.operands());
        let aliased = globals_in(targets, &mut FxHashSet::default()).into_iter().collect();
        Self { aliased, has_call_graph_profile: module.has_flag("CG Profile") }
    }

    pub fn is_aliased(&self, global: Global) -> bool {
        self.aliased.contains(&global)
    }

    /// Whether it must stay a definition.
    pub fn needs_definition(&self, global: Global) -> bool {
        is_reserved(global) || self.is_aliased(global) || has_recovered_locals(global)
    }

    /// Whether null may take its place.
    pub fn can_erase(&self, global: Global) -> bool {
        if is_reserved(global) {
            return !global.is_variable() && !global.is_used();
        }
        let takes_null = |user: Value, index| match (user.as_inst(), user.as_constant()) {
            (Some(inst), _) => inst.function().value() == global.value() || takes_stand_in(inst, index),
            // A pointer such as `no_cfi @f` wraps nothing but a global.
            (_, Some(constant)) => {
                constant.ty().kind() != TypeKind::Pointer
                    || constant.is_expression()
                    || constant.is_block_address()
                    || constant.as_global().is_some()
            }
            _ => true,
        };
        let is_profiled = self.has_call_graph_profile && global.is_used_by_metadata();
        !self.is_aliased(global) && !is_profiled && global.uses().all(|slot| takes_null(slot.user, slot.index))
    }
}
