//! Whether the back end can be asked at all. What it cannot select ends the process, in a trial too.

use crate::analysis::target::Target;
use crate::llvm::{Function, Inst, Module, Place, TypeKind};
use crate::size::share::legality::is_ordinary_convention;

/// Passes lower these before the back end.
#[rustfmt::skip]
const UNLOWERED: [&str; 9] = [
    "alloc.token.", "coro.", "experimental.guard", "experimental.widenable", "instrprof.", "matrix.", "public.type.",
    "structured.", "type.",
];

#[rustfmt::skip]
const TARGETS: [&str; 17] = [
    "aarch64.", "amdgcn.", "arm.", "bpf.", "dx.", "hexagon.", "loongarch.", "mips.", "nvvm.", "ppc.", "r600.", "riscv.",
    "s390.", "spv.", "vscale", "wasm.", "x86.",
];

fn calls_intrinsic(inst: Inst, starts: &[&str]) -> bool {
    let name = inst.intrinsic().and_then(|name| name.strip_prefix("llvm."));
    name.is_some_and(|name| starts.iter().any(|start| name.starts_with(start)))
}

/// Whether a function may count on features that only a later command line will name.
fn lacks_its_features(function: Function) -> bool {
    let needs_features = |inst: Inst| {
        let mut kinds = inst.operands().map(|operand| operand.ty().kind());
        calls_intrinsic(inst, &TARGETS)
            || inst.as_call().is_some_and(|call| !is_ordinary_convention(call.convention()))
            || kinds.any(|kind| matches!(kind, TypeKind::ScalableVector | TypeKind::TargetExtension))
    };
    !["target-cpu", "target-features"].into_iter().any(|name| function.attributes().has(Place::Function, name))
        && (!is_ordinary_convention(function.convention()) || function.insts().any(needs_features))
}

/// Why the back end cannot be asked about these functions of `module`, if so.
pub fn obstacle(module: Module, functions: impl IntoIterator<Item = Function>) -> Option<&'static str> {
    if !Target::of(module).can_compile_trials() {
        return Some("this host has no back end that can try code for the target");
    }
    functions.into_iter().find_map(|function| {
        if function.has_collector() || function.insts().any(|inst| calls_intrinsic(inst, &UNLOWERED)) {
            Some("the module is not ready for the back end")
        } else {
            lacks_its_features(function).then_some("a function does not name the target features that it needs")
        }
    })
}
