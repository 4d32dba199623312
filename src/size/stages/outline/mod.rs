//! Moves each group of similar regions into one helper function.
//!
//! ```text
//! void a(int *p) { lock(p); p[1] += 3; unlock(p); ... }        void a(int *p) { a.outlined(p, 3); ... }
//! void b(int *p) { ... lock(p); p[1] += 8; unlock(p); }   =>   void b(int *p) { ... a.outlined(p, 8); }
//!                                                              static void a.outlined(int *p, int k) {
//!                                                                lock(p); p[1] += k; unlock(p);
//!                                                              }
//! ```
//!
//! A *region* is a run of the stream with one entry. Its *interface* is what crosses its border: parameters, results
//! and exits. A sweep finds repeats by parameterized matching, and chooses among them (`choose`, which has `borders`
//! propose a range, `interface` check it and `price` weigh it). Only then does it edit: `helper` builds each function,
//! and `replace` puts in the calls. A second sweep finds repeats among the calls and helpers of the first. Each is
//! linear in the module, since the search and the choice have budgets.
//!
//! A function whose changes broke a promise gets a second, cautious round: no helper calls another, and no region holds
//! a lifetime marker or a tail call.

mod borders;
mod choose;
mod helper;
mod interface;
mod markers;
mod price;
mod replace;

use super::Round;
use crate::llvm::Function;
use crate::pass::working_on;
use crate::similarity::tokens::{Strictness, Tokens};
use crate::size::estimate::Prices;
use anyhow::Result;
use itertools::Itertools;
use replace::Replacer;

/// How strictly each sweep matches. A looser match has more members, and a stricter one fewer parameters.
const SWEEPS: [&[Strictness]; 2] = [&[Strictness::Shape, Strictness::Immediates], &[Strictness::Immediates]];
const ONE_SWEEP: [&[Strictness]; 1] = [&[Strictness::Shape]];

pub fn run(round: &mut Round) -> Result<()> {
    let mut functions = std::mem::take(&mut round.functions);
    let sweeps = if round.is_last() {
        functions.retain(|&function| round.editor.was_refused(function));
        &SWEEPS[..1]
    } else if round.settings.cost {
        &SWEEPS[..]
    } else {
        // A second sweep would only wrap the calls of the first.
        &ONE_SWEEP
    };
    for levels in sweeps {
        functions = sweep(round, &functions, levels)?;
    }
    Ok(())
}

/// Returns the functions that it changed or made.
fn sweep(round: &mut Round, functions: &[Function], levels: &[Strictness]) -> Result<Vec<Function>> {
    let stream = round.stream(functions);
    let prices = Prices::new(&stream, round.model).with_penalties(round.penalties(&stream));
    let chosen = choose::choose(
        &prices,
        &Tokens::new(&stream),
        levels,
        round.settings.cost,
        round.is_last(),
        &mut round.admission,
    );
    drop(prices);

    let (editor, mut replacer) = (&mut *round.editor, Replacer::new(&stream));
    let host_of = |start| stream.function_of(start).function;
    let ranges = || chosen.iter().flat_map(|choice| choice.interface.regions.ranges());
    let hosts = ranges().map(|range| range.start).sorted().map(host_of).dedup().collect_vec();
    for &host in &hosts {
        editor.change(host);
        editor.put_off(host);
    }
    let helpers = chosen.iter().map(|choice| helper::build(&stream, &choice.interface)).collect_vec();
    ranges().for_each(|range| replacer.prepare(range));
    for (choice, &helper) in chosen.iter().zip(&helpers) {
        let regions = &choice.interface.regions;
        working_on(host_of(regions.range(0).start));
        editor.adopt(helper, regions.ranges().map(|range| host_of(range.start)));
        let (count, copies) = (stream.instructions_in(regions.range(0)), regions.anchors.len());
        for (member, call) in replacer.replace(&choice.interface, helper).into_iter().enumerate() {
            let penalty = choice.price.penalties[member];
            editor.expect(call.function(), choice.price.savings[member] + penalty, penalty);
            editor.describe("Outlined", (*call).into(), Some(helper), || {
                format!("{count} instructions, one of {copies} copies, moved to {}", helper.name())
            });
        }
    }
    replacer.finish();
    helpers.iter().try_for_each(|&helper| editor.tidy(helper, "simplifycfg,instsimplify"))?;
    Ok([hosts, helpers].concat())
}
