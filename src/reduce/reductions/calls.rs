//! Inlining calls, and thinning out their operand bundles.

use crate::llvm::{Call, Function, Module, Opcode, Place};
use crate::reduce::edit::legality::{self, Anchors};
use crate::reduce::edit::{all_calls, replace_call};
use crate::reduce::sites::Sites;
use itertools::Itertools;

/// A function of at most so many instructions is inlined even if it has other uses.
const SMALL: usize = 8;
/// The bundles that the verifier lets have any inputs: those of deoptimization, and any that LLVM does not know.
const FIXED_BUNDLES: &str = "funclet cfguardtarget preallocated gc-live clang.arc.attachedcall ptrauth kcfi convergencectrl deactivation-symbol";

fn is_small_leaf(function: Function) -> bool {
    let calls_body = |inst: crate::llvm::Inst| {
        inst.as_call().is_some_and(|call| call.target().is_none_or(|it| !it.is_declaration()))
    };
    function.insts().nth(SMALL).is_none() && !function.insts().any(calls_body)
}

fn can_inline(call: Call) -> bool {
    call.target().is_some_and(|callee| {
        let is_special =
            |name| (0..call.arguments().len()).any(|index| call.has_attribute(Place::Parameter(index), name));
        callee != call.function()
            && !callee.is_declaration()
            && call.opcode() != Opcode::CallBr
            && call.bundles().is_empty()
            && (callee.users().nth(1).is_none() || is_small_leaf(callee))
            && [callee, call.function()].into_iter().all(legality::can_cut_anywhere)
            && !["swifterror", "inalloca", "preallocated"].into_iter().any(is_special)
            && callee.can_be_inlined()
    })
}

/// A function goes with its last call.
pub fn inline(module: Module, sites: &mut Sites) {
    let (anchors, mut emptied) = (Anchors::new(module), Vec::new());
    for call in sites.offer(all_calls(module).filter(|&call| can_inline(call))) {
        // Inlining into the callee may have closed a cycle.
        let callee = call.target().filter(|&callee| callee != call.function() && callee.can_be_inlined());
        emptied.extend(callee.filter(|_| call.inline(false)));
    }
    let unused = emptied.into_iter().unique().filter(|callee| !callee.is_used() && anchors.can_erase(**callee));
    unused.collect_vec().into_iter().for_each(|callee| callee.replace_and_erase(callee.ty().zero().value()));
}

pub fn bundle_inputs(module: Module, sites: &mut Sites) {
    for call in all_calls(module).filter(|call| call.intrinsic() != Some("llvm.assume")).collect_vec() {
        let mut keep = Vec::new();
        for bundle in call.bundles() {
            let is_fixed = FIXED_BUNDLES.split(' ').any(|tag| tag.as_bytes() == bundle.tag);
            keep.extend(bundle.inputs.iter().map(|_| is_fixed || !sites.offer_one()));
        }
        if keep.contains(&false) {
            replace_call(call, call.copy_with_bundle_inputs(&keep));
        }
    }
}
