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
use crate::size::estimate::Estimate;
use crate::size::share::column::Storage;
use crate::size::share::legality::{Hint, hint};
use anyhow::Result;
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
/// With fewer, the layout seldom changes.
const LEAST_BRANCHES: usize = 3;

pub fn run(round: &mut Round) -> Result<()> {
    let ((description, variant), functions) = (&VARIANTS[round.number - 1], round.unsanitized());
    functions.iter().for_each(|&function| round.editor.put_off(function));
    let changed = match variant {
        Variant::Passes(pipeline) => run_passes(round, functions, pipeline)?,
        Variant::EvenOdds => even_odds(round, functions),
        Variant::NoJumpTables => forbid_jump_tables(round, functions),
    };
    for function in changed {
        round.editor.describe("Variant", function.into(), None, || description.to_string());
    }
    Ok(())
}

/// Whether `function` may be edited. There is no estimate, so only the trial decides.
fn begin(round: &mut Round, function: Function, penalty: f32) -> bool {
    let is_admitted = round.admits([(function, 0.0)], Estimate::guess(1.0));
    if is_admitted {
        round.editor.change(function);
        round.editor.expect(function, 0.0, penalty);
    }
    is_admitted
}

fn run_passes(round: &mut Round, functions: Vec<Function>, pipeline: &str) -> Result<Vec<Function>> {
    let mut changed = Vec::new();
    for function in functions {
        if begin(round, function, 0.0) {
            let before = digest(function);
            round.editor.tidy(function, pipeline)?;
            if digest(function) == before { round.editor.withdraw(function) } else { changed.push(function) }
        }
    }
    Ok(changed)
}

fn even_odds(round: &mut Round, mut functions: Vec<Function>) -> Vec<Function> {
    functions.retain(|&function| {
        let branches = guessed_branches(function, round.editor.host);
        let is_changed = branches.len() >= LEAST_BRANCHES && begin(round, function, 0.0);
        if is_changed {
            round.editor.allow_joined_jumps(function);
            branches.iter().for_each(|branch| branch.set_branch_weights(&[1, 1]));
        }
        is_changed
    });
    functions
}

/// The odds of loops and failures are known well enough, and registers are allocated by them.
fn guessed_branches(function: Function, host: Host) -> Vec<Inst> {
    let analyses = host.analyses(function);
    let header = |block| analyses.innermost_loop(block).map(|it| it.header());
    let is_guessed = |branch: &Inst| {
        let stays = |target: Block| {
            header(target) == header(branch.block()) && target.terminator().opcode() != Opcode::Unreachable
        };
        branch.opcode() == Opcode::Br
            && branch.successors().len() == 2
            && branch.branch_weights().is_empty()
            && branch.successors().all(stays)
    };
    function.blocks().map(Block::terminator).filter(is_guessed).collect()
}

fn forbid_jump_tables(round: &mut Round, mut functions: Vec<Function>) -> Vec<Function> {
    let switches = |function: Function| {
        let lasts = function.blocks().map(Block::terminator);
        lasts.filter(|last| last.opcode() == Opcode::Switch && last.cases().len() >= LEAST_TABLE_CASES)
    };
    functions.retain(|&function| Storage::is_open_to(function) && switches(function).next().is_some());
    let prices = round.price_list(&functions);
    // A binary search takes a compare and a branch for each level, where a table takes five instructions in all.
    let penalty = |switch: Inst| (3.0 * (switch.cases().len() as f32).log2() - 5.0) * prices.penalty(switch.block());
    functions.retain(|&function| {
        let is_changed = begin(round, function, switches(function).map(penalty).sum());
        if is_changed {
            round.editor.allow_joined_jumps(function);
            function.set_string_attribute("no-jump-tables", b"true");
        }
        is_changed
    });
    functions
}

/// Differs for bodies whose instructions or operands do, but for their names.
fn digest(function: Function) -> u64 {
    let insts = || function.insts().filter(|&inst| hint(inst) != Some(Hint::Remark));
    let numbers: FxHashMap<Value, u64> =
        insts().map(Value::from).chain(function.blocks().map(Value::from)).zip(0..).collect();
    let number = |operand: Value| numbers.get(&operand).copied().unwrap_or(operand.id());
    insts().fold(0, |hash, inst| inst.operands().map(number).fold(mix(hash, inst.opcode() as u64), mix))
}
