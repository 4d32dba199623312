//! `whittle-outline`: one helper function for each group of similar regions.
//!
//! A *region* is a run of the stream with one entry. Its *interface* is what crosses its border: parameters, results
//! and exits. A round reads the module, finds repeats, and chooses among them (`choose`, which has `borders` propose a
//! range, `interface` check it and `price` weigh it). Only then does it edit: `helper` builds each function, and
//! `replace` puts in the calls. Later rounds find repeats among the calls and helpers of earlier ones. Each round is
//! linear in the module, since the search and the choice have budgets.

mod borders;
mod choose;
mod helper;
mod interface;
mod markers;
mod price;
mod replace;

use crate::llvm::{Function, Remarks};
use crate::pass::{PassInfo, working_on};
use crate::similarity::tokens::{Strictness, Tokens};
use crate::size::estimate::Prices;
use crate::size::session::{Session, Settings, saving_clause, size_pass};
use crate::size::share::stream::Stream;
use anyhow::Result;
use itertools::Itertools;
use replace::Replacer;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-outline",
    build: |options| Ok(size_pass(vec![(Settings::PLAIN.read(options)?, outline)])),
    required: false,
    automatic: |_| None,
};

/// How strictly each round matches. A looser match has more members, and a stricter one fewer parameters.
const ROUNDS: [&[Strictness]; 2] = [&[Strictness::Shape, Strictness::Immediates], &[Strictness::Immediates]];

pub fn outline(session: &mut Session) -> Result<()> {
    if !session.settings.cost {
        // A second round would only wrap the calls of the first.
        return round(session, &session.functions(), &[Strictness::Shape]).map(drop);
    }
    let mut functions = session.functions();
    for levels in ROUNDS {
        functions = round(session, &functions, levels)?;
    }
    Ok(())
}

/// Returns the functions that it changed or made.
fn round(session: &mut Session, functions: &[Function], levels: &[Strictness]) -> Result<Vec<Function>> {
    let remarks = Remarks::new(c"whittle-outline", session.module);
    let stream = Stream::of(functions);
    let penalties = session.penalties(&stream);
    let prices = Prices::new(&stream, &session.model).with_penalties(penalties);
    let mut chosen = choose::choose(session, &prices, &Tokens::new(&stream), levels, remarks);
    drop(prices);
    for choose::Choice { interface, estimate, .. } in &chosen {
        log::debug!(
            "{:?} would save {:.0} ± {:.0} bytes",
            interface.regions,
            estimate.saving,
            estimate.variance.sqrt()
        );
    }
    let mut verdicts = session.admit(&chosen.iter().map(|choice| choice.estimate).collect_vec()).into_iter();
    chosen.retain(|_| verdicts.next() == Some(true));

    let mut replacer = Replacer::new(&stream);
    let helpers: Vec<_> = chosen.iter().map(|choice| helper::build(&stream, &choice.interface)).collect();
    chosen.iter().flat_map(|choice| choice.interface.regions.ranges()).for_each(|range| replacer.prepare(range));
    for (choice, &helper) in chosen.iter().zip(&helpers) {
        let regions = &choice.interface.regions;
        working_on(stream.function_of(regions.range(0).start).function);
        let (count, copies) = (stream.instructions_in(regions.range(0)), regions.anchors.len());
        for call in replacer.replace(&choice.interface, helper) {
            remarks.applied("Outlined", *call, || {
                let saving = saving_clause(session.settings.cost.then_some(choice.estimate));
                format!("{count} instructions, one of {copies} copies, moved to {}{saving}", helper.name())
            });
        }
    }
    replacer.finish();
    for &helper in &helpers {
        session.tidy(helper, "simplifycfg,instsimplify")?;
        session.adopt(helper);
    }
    let starts = chosen.iter().flat_map(|choice| choice.interface.regions.ranges()).map(|range| range.start).sorted();
    Ok(starts.map(|start| stream.function_of(start).function).dedup().chain(helpers).collect())
}
