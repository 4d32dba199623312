//! Rolls repeats that follow each other in one block back into a loop.
//!
//! ```text
//! a = mix(a, b, 0x5a82, p[0]);                static const int k[] = { 0x5a82, 0x6ed9, 0x8f1b, ... };
//! b = mix(b, a, 0x6ed9, p[1]);          =>    for (i = 0; i < 16; i++) {
//! a = mix(a, b, 0x8f1b, p[2]); ...              t = mix(a, b, k[i], p[i]); a = b; b = t;
//!                                             }
//! ```
//!
//! A block is read as `statements`, each a tree of operations. Tandem repeats among their shapes are the candidates.
//! `align` pairs the leaves of each turn with those of the next, `plan` finds where a loop gets each leaf from, and `emit`
//! builds it. A table is indexed by the counter alone and no branch depends on data, so constant-time code stays so.

mod align;
mod emit;
mod plan;
mod statements;

use super::Round;
use crate::analysis::target::Target;
use crate::llvm::{Block, Function};
use crate::pass::working_on;
use crate::size::estimate::Estimate;
use crate::size::share::body::stem;
use crate::size::share::column::Storage;
use crate::size::share::legality::caller_inspectors;
use crate::size::share::operation::Operations;
use anyhow::Result;
use itertools::Itertools;
use plan::{Loop, Planner};
use rustc_hash::FxHashMap;
use statements::{Folding, Reader, Statement};

/// Of a block, and of one that a quick build looks at.
const LEAST_INSTRUCTIONS: usize = 4;
const LEAST_QUICK_INSTRUCTIONS: usize = 64;
/// The share of its bytes that a function must save to be worth a trial in a quick build.
const QUICK_YIELD: f32 = 0.1;
/// In statements.
const LONGEST_TURN: usize = 128;
/// A longer run becomes several loops.
const MOST_TURNS: usize = 256;
/// How many repeats one turn may hold. Some leaves have a pattern only across several.
const MOST_REPEATS_IN_TURN: usize = 4;
/// How many times the planner may look at each statement of a block, and at each beyond the first so many.
const WORK_PER_STATEMENT: usize = 64;
const WORK_PER_FURTHER_STATEMENT: usize = 4;
const THOROUGH_STATEMENTS: usize = 1500;

pub fn run(round: &mut Round) -> Result<()> {
    let module = round.editor.module;
    let (operations, inspectors) = (Operations::new(module), caller_inspectors(module));
    let storage = Storage::of(module, round.editor.host, round.settings);
    let is_quick = round.settings.is_quick();
    let is_long = |block: &Block| {
        block.insts().nth(if is_quick { LEAST_QUICK_INSTRUCTIONS } else { LEAST_INSTRUCTIONS }).is_some()
    };
    let mut functions = round.unsanitized();
    functions.retain(|function| function.blocks().any(|block| is_long(&block)));
    let prices = round.price_list(&functions);
    // Without LTO, a linker script may put a file's code in RAM, to run while flash cannot be read.
    let may_add_tables = round.settings.lto || !Target::of(module).is_bare_metal();
    for function in functions {
        working_on(function);
        let planner = Planner {
            function,
            prices: &prices,
            model: round.model,
            storage,
            may_add_tables: may_add_tables && Storage::is_open_to(function),
            is_quick,
            weighs_cost: round.settings.cost,
        };
        let mut reader = Reader::new(function, &operations, &inspectors, &prices);
        let blocks = function.blocks().zip(function.dominance()).filter(|(_, dominance)| dominance.is_some());
        let blocks = blocks.map(|(block, _)| block).filter(is_long);
        let loops = blocks.flat_map(|block| best_loops(block, &mut reader, &planner)).collect_vec();
        let (worth, bytes) = (loops.iter().map(Loop::worth).sum(), prices.body_bytes(function));
        let is_worth_a_trial = !loops.is_empty() && (!is_quick || worth > QUICK_YIELD * bytes);
        if is_worth_a_trial && round.admits([(function, bytes)], Estimate::guess(worth)) {
            roll(function, loops, round, &operations)?;
        }
    }
    Ok(())
}

/// In order. Trees hide how operations are ordered and grouped, but also a repeat that is one long expression.
fn best_loops(block: Block, reader: &mut Reader, planner: &Planner) -> Vec<Loop> {
    let choices = [Folding::None, Folding::TreesAndLoads, Folding::Trees]
        .map(|folding| choose(&reader.read(block, folding), planner));
    let worth = |loops: &Vec<Loop>| loops.iter().map(Loop::worth).sum::<f32>();
    choices.into_iter().max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or_default()
}

fn choose(statements: &[Statement], planner: &Planner) -> Vec<Loop> {
    let mut work = WORK_PER_STATEMENT * statements.len().min(THOROUGH_STATEMENTS)
        + WORK_PER_FURTHER_STATEMENT * statements.len().saturating_sub(THOROUGH_STATEMENTS);
    let (mut loops, mut shortest_periods) = (Vec::new(), FxHashMap::default());
    let shapes = statements.iter().map(|statement| statement.tree.shape).collect_vec();
    for (start, period, length) in tandem_repeats(&shapes) {
        if period > MOST_REPEATS_IN_TURN * *shortest_periods.entry((start, length)).or_insert(period) {
            continue;
        }
        // What is left over may lie before the whole turns, or after.
        for start in [start, start + length % period].into_iter().dedup() {
            for first in (0..length / period).step_by(MOST_TURNS) {
                let turns = MOST_TURNS.min(length / period - first);
                loops.extend(planner.plan(statements, start + first * period, period, turns, &mut work));
            }
        }
    }
    loops.sort_by(|a, b| b.worth().total_cmp(&a.worth()));
    let mut is_taken = vec![false; statements.len()];
    loops.retain(|it| {
        let is_free = !is_taken[it.statements.clone()].contains(&true);
        is_taken[it.statements.clone()].iter_mut().for_each(|is_taken| *is_taken |= is_free);
        is_free
    });
    loops.sort_by_key(|it| it.statements.start);
    loops
}

/// The start, period and length of each maximal run that holds its period at least twice, shortest periods first.
fn tandem_repeats(shapes: &[u32]) -> Vec<(usize, usize, usize)> {
    let mut runs = Vec::new();
    for period in 1..=LONGEST_TURN.min(shapes.len() / 2) {
        let mut start = 0;
        for end in period..=shapes.len() {
            if shapes.get(end) != Some(&shapes[end - period]) {
                runs.extend((end - start >= 2 * period).then_some((start, period, end - start)));
                start = end - period + 1;
            }
        }
    }
    runs
}

fn roll(function: Function, loops: Vec<Loop>, round: &mut Round, operations: &Operations) -> Result<()> {
    round.editor.change(function);
    let (name, mut tables, mut data_bytes) = ([&stem(function)[..], b".table"].concat(), Vec::new(), 0.0);
    // Last first, so that the values which a plan names are still there.
    for mut plan in loops.into_iter().rev() {
        round.editor.expect(function, plan.saving, plan.penalty);
        round.editor.describe("Rolled", plan.first_root().into(), None, || {
            format!("{} repeats of {} instructions become a loop", plan.turns, plan.owned.len() / plan.turns)
        });
        data_bytes += plan.columns.iter().map(|column| column.data_bytes()).sum::<f32>();
        tables.extend(plan.columns.iter_mut().filter_map(|column| column.store(&name)));
        emit::emit(&plan, operations);
    }
    round.editor.bond(vec![function], -data_bytes, tables);
    round.editor.tidy(function, "early-cse,adce")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_repeats_that_a_plain_search_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let shapes = (0..random.usize(..24)).map(|_| random.u32(..2)).collect_vec();
            let repeats = |start: usize, period: usize, end: usize| {
                end <= shapes.len() && (start + period..end).all(|at| shapes[at] == shapes[at - period])
            };
            let all = itertools::iproduct!(1..=shapes.len(), 0..shapes.len(), 0..=shapes.len());
            let maximal = all.filter(|&(period, start, end)| {
                end >= start + 2 * period
                    && repeats(start, period, end)
                    && !repeats(start, period, end + 1)
                    && (start == 0 || !repeats(start - 1, period, end))
            });
            let expected = maximal.map(|(period, start, end)| (start, period, end - start)).collect_vec();
            assert_eq!(tandem_repeats(&shapes), expected, "{shapes:?}");
        }
    }
}
