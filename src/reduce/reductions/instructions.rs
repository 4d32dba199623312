//! Reductions of single instructions.

use crate::llvm::surgery::Part;
use crate::llvm::{Flags, Function, Inst, Module, TailKind, Value};
use crate::reduce::edit::cfg::{self, Blocks};
use crate::reduce::edit::prototype::retyping;
use crate::reduce::edit::{
    all_calls, all_insts, by_function, delete, legality, replace_call, return_instead, stand_in,
};
use crate::reduce::sites::Sites;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Users come before what they use, which they leave dead.
fn backwards(function: Function) -> impl Iterator<Item = Inst> {
    function.insts().collect_vec().into_iter().rev()
}

/// Whether it can leave its block, of which terminators and pads are the frame.
pub fn is_filling(inst: Inst) -> bool {
    !inst.opcode().is_terminator() && !inst.opcode().is_pad() && !legality::is_relied_on(inst)
}

fn delete_all(insts: Vec<Inst>) {
    // Deleting an alloca takes its markers along, so those in the list go first.
    let (markers, others): (Vec<_>, Vec<_>) = insts.into_iter().partition(|&inst| legality::is_lifetime_marker(inst));
    markers.into_iter().chain(others).for_each(delete);
}

pub fn any(module: Module, sites: &mut Sites) {
    let insts = module.definitions().flat_map(backwards);
    delete_all(sites.offer(insts.filter(|&inst| is_filling(inst) && legality::can_detach(inst.value()))));
}

/// Unlike zero, a parameter lets nothing fold, so a failure needs none of the code that feeds it.
pub fn to_arguments(module: Module, sites: &mut Sites) {
    to_parameters(module, sites, |_| true, |inst| Some(stand_in(inst.ty())));
}

/// `passed` gives what the calls pass in an instruction's place, if it can be replaced.
pub fn to_parameters(
    module: Module,
    sites: &mut Sites,
    is_open: impl Fn(Function) -> bool,
    passed: impl Fn(Inst) -> Option<Value>,
) {
    let insts = module
        .definitions()
        .filter(|&function| is_open(function) && legality::can_add_parameters(function))
        .flat_map(backwards);
    let insts = insts.filter(|&inst| is_filling(inst) && legality::can_parameterize(inst.value()));
    let chosen = sites.offer(insts.filter(|&inst| !inst.is_used() || passed(inst).is_some()));
    let arguments: FxHashMap<Value, Value> =
        chosen.iter().filter(|inst| inst.is_used()).filter_map(|&inst| Some((inst.value(), passed(inst)?))).collect();
    retyping(|retyper| {
        for (function, chosen) in by_function(chosen, |inst| inst.function()) {
            let doomed: FxHashSet<Value> = chosen.iter().map(|inst| inst.value()).collect();
            let users = function.insts().filter(|user| !doomed.contains(user));
            let operands =
                users.flat_map(|user| user.operands().positions(|v| doomed.contains(&v)).map(move |at| (user, at)));
            retyper.lift_passing(function, &operands.collect_vec(), |value| arguments[&value]);
            delete_all(chosen);
        }
    });
}

pub fn to_operand(module: Module, sites: &mut Sites) {
    let choices = |inst: Inst| {
        let is_merge = inst.as_phi().is_some_and(|phi| !phi.operands().all_equal());
        let fits = move |&index: &usize| {
            let operand = inst.operand(index);
            operand.ty() == inst.ty() && operand != inst.value() && legality::is_free(inst, index)
        };
        let indices = 0..if is_merge { 0 } else { inst.operand_count() };
        indices.filter(fits).unique_by(move |&index| inst.operand(index)).map(move |index| (inst, index))
    };
    let is_site = |&inst: &Inst| is_filling(inst) && inst.is_used() && legality::can_parameterize(inst.value());
    for (inst, index) in
        sites.offer(all_insts(module).filter(is_site).flat_map(choices)).into_iter().dedup_by(|a, b| a.0 == b.0)
    {
        inst.replace_uses_with(inst.operand(index));
        delete(inst);
    }
}

/// Ends a function at an instruction, and returns its result. Of several sites in a function, the earliest wins.
pub fn to_return(module: Module, sites: &mut Sites) {
    let is_site = |&inst: &Inst| {
        let saves_something =
            inst.next().is_some_and(|next| !next.opcode().is_terminator() || next.successors().len() > 0);
        !inst.opcode().is_terminator() && legality::is_ordinary(inst.ty()) && !inst.is_swift_error() && saves_something
    };
    let can_end_early = |&function: &Function| {
        let is_bound = |inst: Inst| !legality::can_detach(inst.value());
        legality::can_change_result(function) && !function.insts().any(is_bound)
    };
    let chosen = sites.offer(module.definitions().filter(can_end_early).flat_map(backwards).filter(is_site));
    retyping(|retyper| {
        for (function, chosen) in by_function(chosen, |inst| inst.function()) {
            let result = chosen[chosen.len() - 1];
            cfg::rewire(retyper.change_result(function, result.ty()), |_| {
                let rest = std::iter::successors(result.next(), |inst| inst.next());
                // A pad stays behind the phis of its block.
                let rest = rest.filter(|&inst| is_filling(inst)).collect_vec();
                return_instead(result.block().terminator(), Some(result.value()));
                delete_all(rest);
                Blocks::default()
            });
        }
    });
}

pub fn optimize(module: Module, sites: &mut Sites) {
    let passes = ["sroa", "instcombine<no-verify-fixpoint>", "gvn", "simplifycfg"];
    let chosen = sites.offer(passes.into_iter().filter(|_| module.definitions().next().is_some()));
    if !chosen.is_empty() {
        module.run_passes(&chosen.join(",")).expect("LLVM has these passes");
    }
}

pub fn flags(module: Module, sites: &mut Sites) {
    let set_bits = |inst: Inst| {
        let flags = inst.flags();
        // `inbounds` implies `nusw`, and hides it.
        let shown = if flags.contains(Flags::INBOUNDS) { flags - Flags::NUSW } else { flags };
        let bits = (0..u32::BITS - shown.bits().leading_zeros()).map(|bit| Flags::from_bits_retain(1 << bit));
        bits.filter(move |&bit| shown.contains(bit)).map(move |bit| (inst, bit))
    };
    let bits = sites.offer(all_insts(module).flat_map(set_bits));
    let markers = sites.offer(all_calls(module).filter(|call| call.tail_kind() != TailKind::None));
    for (inst, bit) in bits {
        inst.set_flags(inst.flags() - if bit == Flags::INBOUNDS { bit | Flags::NUSW } else { bit });
    }
    markers.into_iter().for_each(|call| call.set_tail_kind(TailKind::None));
}

pub fn remove_part(module: Module, sites: &mut Sites, part: Part) {
    sites
        .offer(all_insts(module).filter(|inst| inst.has_part(part)))
        .into_iter()
        .for_each(|inst| inst.remove_part(part));
}

pub fn bundles(module: Module, sites: &mut Sites) {
    let removable = all_calls(module).flat_map(|call| {
        let is_required = move |tag: &[u8]| match tag {
            b"convergencectrl" | b"preallocated" => true,
            b"funclet" => call.intrinsic().is_some() || call.opcode().is_terminator(),
            b"deopt" | b"gc-live" => call.intrinsic().is_some_and(|name| name.starts_with("llvm.experimental.")),
            _ => false,
        };
        call.bundles().into_iter().positions(move |bundle| !is_required(&bundle.tag)).map(move |index| (call, index))
    });
    for chosen in sites.offer(removable).chunk_by(|left, right| left.0 == right.0) {
        let call = chosen[0].0;
        let mut keep = vec![true; call.bundles().len()];
        chosen.iter().for_each(|&(_, index)| keep[index] = false);
        replace_call(call, call.copy_with_bundles(&keep));
    }
}
