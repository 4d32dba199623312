//! Picks the changed functions that need not be compiled in a trial.
//!
//! A trial takes time in proportion to a function's size, however little of it changed. So each round has an allowance,
//! which the smallest functions get first. A function beyond it is priced by the quick model, provided that its edits
//! can break no promise, and that the round as a whole saves far more than the model can be wrong by.

use super::budget::Budget;
use super::estimate::{Estimate, Model};
use super::measure::length;
use super::share::legality::{Hint, hint};
use super::transaction::{Original, Transaction};
use crate::llvm::{Function, Inst, Module, Opcode, TailKind, Value};
use indexmap::IndexSet;
use itertools::Itertools;

/// The instructions that one round may have compiled at will: so many, and this share of the module's.
const ALLOWANCE: f32 = 6000.0;
const ALLOWED_SHARE: f32 = 0.04;
/// A caller that only passes more arguments changes by a few bytes. If it is longer than this, it gets no allowance.
const SMALL_CALLER: usize = 200;
/// The variance of a function's bytes after a small edit, for each of its instructions.
const NOISE: f32 = 2.0;

/// So much stack may stop being shared at no harm.
const SMALL_SLOT_BYTES: u64 = 32;
/// Beyond this many phis, markers and jumps, a return is taken to follow.
const MOST_STEPS_TO_RETURN: usize = 64;

/// What an edit must leave alone to be sure to keep a function's jumps, and about the size of its frame.
#[derive(PartialEq)]
pub struct Silhouette {
    /// The bytes of each.
    slots: Vec<u64>,
    lifetime_markers: usize,
    tail_callees: Vec<Value>,
}

impl Silhouette {
    pub fn of(function: Function) -> Self {
        let mut silhouette = Self { slots: Vec::new(), lifetime_markers: 0, tail_callees: Vec::new() };
        for inst in function.insts() {
            match (inst.opcode(), hint(inst)) {
                (Opcode::Alloca, _) => silhouette.slots.push(inst.alloca_bytes().unwrap_or(0)),
                (_, Some(Hint::LifetimeStart | Hint::LifetimeEnd)) => silhouette.lifetime_markers += 1,
                (Opcode::Call, None) if may_be_jump(inst) => {
                    silhouette.tail_callees.extend(inst.operands().next_back())
                }
                _ => {}
            }
        }
        silhouette
    }

    pub fn may_share_large_slots(&self) -> bool {
        let all_but_largest = self.slots.iter().sorted().rev().skip(1).fold(0u64, |sum, &it| sum.saturating_add(it));
        self.lifetime_markers > 0 && all_but_largest > SMALL_SLOT_BYTES
    }
}

/// The back end copies a return into the blocks before it, so a `tail` call may become a jump if only jumps lie between.
fn may_be_jump(call: Inst) -> bool {
    let onward = |inst: &Inst| match inst.opcode() {
        Opcode::Br if inst.condition().is_none() => inst.successors().next()?.insts().next(),
        _ => inst.next(),
    };
    let makes_code = |inst: &Inst| match inst.opcode() {
        Opcode::Br => inst.condition().is_some(),
        Opcode::Phi | Opcode::Trunc | Opcode::BitCast | Opcode::ExtractValue => false,
        _ => hint(*inst).is_none(),
    };
    let mut rest = std::iter::successors(call.next(), onward).take(MOST_STEPS_TO_RETURN);
    call.as_call().is_some_and(|call| call.tail_kind() == TailKind::Tail)
        && rest.find(makes_code).is_none_or(|inst| inst.opcode() == Opcode::Ret)
}

/// `expected` is the saving of the whole round.
pub fn unmeasured(
    module: Module,
    transaction: &Transaction,
    expected: Estimate,
    model: &Model,
    budget: Option<&Budget>,
) -> IndexSet<Function> {
    if !(model.is_fitted && expected.is_sure()) {
        return IndexSet::new();
    }
    let edited = transaction.changed.iter().filter(|(_, original)| original.forward.is_none());
    let edited = edited.map(|(&function, original)| (length(function), function, original)).sorted_by_key(|it| it.0);
    let mut allowance = ALLOWANCE + ALLOWED_SHARE * module.definitions().map(length).sum::<usize>() as f32;
    let beyond = edited.filter(|&(length, _, original)| {
        let is_large_caller = original.saving <= 0.0 && length > SMALL_CALLER;
        allowance -= if is_large_caller { 0.0 } else { length as f32 };
        is_large_caller || allowance < 0.0
    });
    let is_safe = |(length, function, original): &(usize, Function, &Original)| {
        let noise = (NOISE * *length as f32).sqrt();
        original.silhouette == Silhouette::of(*function)
            && budget.is_none_or(|budget| budget.least_slack(*function) > 2.0 * noise)
    };
    beyond.filter(is_safe).map(|(_, function, _)| function).collect()
}
