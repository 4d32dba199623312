//! Reductions that know what the program did when it ran, and so mostly leave it doing the same.

use super::{blocks, instructions};
use crate::interpret::{Moment, Recording};
use crate::llvm::{Builder, Function, Inst, Module, Part, Value};
use crate::reduce::edit::{all_insts, legality, return_instead, stand_in};
use crate::reduce::sites::Sites;
use itertools::Itertools;
use rustc_hash::FxHashSet;

/// They only run on programs that are known to end.
const BUDGET: u64 = 10 * crate::interpret::DEFAULT_STEPS;

fn has_entered(recording: &Recording, block: crate::llvm::Block) -> bool {
    block.insts().next().is_some_and(|first| recording.has_run(first))
}

/// A declaration would not link.
pub fn unexecuted_functions(module: Module, sites: &mut Sites) {
    let Ok(recording) = Recording::of(module, BUDGET) else { return };
    let is_site = |function: &Function| {
        function.insts().nth(1).is_some()
            && !has_entered(&recording, function.entry())
            && legality::can_remove_parameters(*function)
    };
    for function in sites.offer(module.definitions().filter(is_site)) {
        let linkage = function.linkage();
        function.remove_part(Part::Definition);
        function.set_linkage(linkage);
        return_instead(Builder::at_end(function.append_block("")).unreachable(), None);
    }
}

pub fn unexecuted_blocks(module: Module, sites: &mut Sites) {
    let Ok(recording) = Recording::of(module, BUDGET) else { return };
    let later = module.definitions().flat_map(|function| function.blocks().skip(1));
    blocks::remove(sites, later.filter(|&block| !has_entered(&recording, block)));
}

fn value(recording: &Recording, inst: Inst, moment: Moment) -> Option<Value> {
    if recording.has_run(inst) { recording.value(inst, moment).map(Value::from) } else { Some(stand_in(inst.ty())) }
}

/// The callers pass what the instruction gave, so the function computes the same, and nothing in it folds.
pub fn to_arguments(module: Module, sites: &mut Sites, moment: Moment) {
    let Ok(recording) = Recording::of(module, BUDGET) else { return };
    // A function that gets parameters is replaced, and with it each constant that names it.
    let is_lasting =
        |value: &Value| legality::globals_in([*value], &mut FxHashSet::default()).iter().all(|it| it.is_variable());
    let passed = |inst: Inst| value(&recording, inst, moment).filter(is_lasting);
    instructions::to_parameters(module, sites, |function| function.name() != "main", passed);
}

pub fn to_constants(module: Module, sites: &mut Sites) {
    let Ok(recording) = Recording::of(module, BUDGET) else { return };
    let is_site =
        |&inst: &Inst| inst.is_used() && instructions::is_filling(inst) && legality::can_parameterize(inst.value());
    let known =
        all_insts(module).filter(is_site).filter_map(|inst| Some((inst, value(&recording, inst, Moment::Last)?)));
    for (inst, value) in sites.offer(known.collect_vec().into_iter().rev()) {
        inst.replace_uses_with(value);
        inst.erase();
    }
}

/// Where all calls pass one constant.
pub fn arguments_to_constants(module: Module, sites: &mut Sites) {
    let known = module.definitions().flat_map(|function| {
        let calls = legality::direct_calls(function).into_iter().filter(|call| call.target().is_some()).collect_vec();
        function.arguments().enumerate().filter_map(move |(index, parameter)| {
            let passed = calls.iter().map(|call| call.operand(index)).all_equal_value().ok()?.as_constant()?;
            (parameter.is_used() && legality::can_detach(parameter.value())).then_some((parameter, passed))
        })
    });
    sites.offer(known).into_iter().for_each(|(parameter, passed)| parameter.replace_uses_with(passed));
}
