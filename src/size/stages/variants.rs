//! Tries a few other ways to say the same in each function, and keeps whichever compiles smallest.
//!
//! ```text
//! if (c) { x = *p + 1; f(x); }            x = *p + 1;
//! else   { x = *p + 1; g(x); }     =>     if (c) f(x); else g(x);
//! ```
//!
//! Each of these makes some functions smaller and others larger, which is why LLVM's own pipeline leaves it out. A round
//! tries one variant, on top of what the earlier rounds have kept.

use super::Round;
use crate::analysis::hash::mix;
use crate::llvm::{Block, Function, Host, Inst, Opcode, Value};
use crate::size::estimate::{Estimate, PriceList};
use crate::size::share::column::Storage;
use crate::size::share::legality::{Hint, hint};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;

enum Variant {
    /// Only passes that LLVM runs on ordinary code, since the others are less well tested.
    Passes(&'static str),
    /// The back end lays blocks out by the odds of branches, and guesses those that it is not told.
    EvenOdds,
    /// A jump table has four bytes for each value in its range, where a chain of compares may take fewer.
    NoJumpTables,
}

const VARIANTS: [(&str, Variant); 4] = [
    (
        "common code is hoisted and sunk",
        Variant::Passes(
            "jump-threading,correlated-propagation,gvn,simplifycfg<hoist-common-insts;sink-common-insts>,\
             instcombine<no-verify-fixpoint>",
        ),
    ),
    ("arithmetic is regrouped and sunk", Variant::Passes("reassociate,early-cse,sink")),
    ("switches become compares", Variant::NoJumpTables),
    ("blocks are laid out for even odds", Variant::EvenOdds),
];

pub const ROUNDS: usize = VARIANTS.len();
/// The back end makes no table for fewer cases.
const LEAST_TABLE_CASES: usize = 4;

pub fn run(round: &mut Round) -> Result<()> {
    let ((description, variant), functions) = (&VARIANTS[round.number - 1], round.unsanitized());
    let prices = round.price_list(&functions);
    for function in functions {
        round.editor.put_off(function);
        let places = places(variant, function, round.editor.host);
        if places.is_empty() || !round.admits([(function, 0.0)], Estimate::guess(1.0)) {
            continue;
        }
        round.editor.change(function);
        round.editor.expect(function, 0.0, places.iter().map(|&place| penalty(variant, place, &prices)).sum());
        match variant {
            Variant::Passes(pipeline) => {
                let before = digest(function);
                round.editor.tidy(function, pipeline)?;
                if digest(function) == before {
                    round.editor.withdraw(function);
                    continue;
                }
            }
            Variant::EvenOdds => places.iter().for_each(|branch| branch.set_branch_weights(&[1, 1])),
            Variant::NoJumpTables => function.set_string_attribute("no-jump-tables", b"true"),
        }
        if !matches!(variant, Variant::Passes(_)) {
            round.editor.allow_joined_jumps(function);
        }
        round.editor.describe("Variant", function.into(), None, || description.to_string());
    }
    Ok(())
}

/// The terminators that a variant is about.
fn places(variant: &Variant, function: Function, host: Host) -> Vec<Inst> {
    let lasts = function.blocks().map(Block::terminator);
    match variant {
        Variant::Passes(_) => vec![function.entry().terminator()],
        Variant::NoJumpTables if !Storage::is_open_to(function) => Vec::new(),
        Variant::NoJumpTables => {
            lasts.filter(|last| last.opcode() == Opcode::Switch && last.cases().len() >= LEAST_TABLE_CASES).collect()
        }
        Variant::EvenOdds => {
            // The odds of loops and failures are known well enough, and registers are allocated by them.
            let analyses = host.analyses(function);
            let header = |block| analyses.innermost_loop(block).map(|it| it.header());
            let is_open = |branch: &Inst| {
                let stays = |target: Block| {
                    header(target) == header(branch.block()) && target.terminator().opcode() != Opcode::Unreachable
                };
                branch.opcode() == Opcode::Br
                    && branch.successors().len() == 2
                    && branch.branch_weights().is_empty()
                    && branch.successors().all(stays)
            };
            Some(lasts.filter(is_open).collect_vec()).filter(|open| open.len() > 2).unwrap_or_default()
        }
    }
}

/// A binary search takes a compare and a branch for each level, where a table takes five instructions in all.
fn penalty(variant: &Variant, place: Inst, prices: &PriceList) -> f32 {
    match variant {
        Variant::NoJumpTables => (3.0 * (place.cases().len() as f32).log2() - 5.0) * prices.penalty(place.block()),
        Variant::Passes(_) | Variant::EvenOdds => 0.0,
    }
}

/// Differs for bodies whose instructions or operands do, but for their names.
fn digest(function: Function) -> u64 {
    let insts = || function.insts().filter(|&inst| hint(inst) != Some(Hint::Remark));
    let numbers: FxHashMap<Value, u64> =
        insts().map(Value::from).chain(function.blocks().map(Value::from)).zip(0..).collect();
    let number = |operand: Value| numbers.get(&operand).copied().unwrap_or(operand.id());
    insts().fold(0, |hash, inst| inst.operands().map(number).fold(mix(hash, inst.opcode() as u64), mix))
}
