//! Loop versioning: a copy of a loop for the values of its invariants that let it be narrow.
//!
//! ```text
//! for (...)                                  if (n >= 16 && 0 <= 255 * u + 255 * v + 32 <= 65535 ...)
//!   d[i] = min((a[i] * u            =>         the loop, which the next round narrows
//!       + b[i] * v + 32) >> 6, 255);         else a copy, which stays wide
//! ```
//!
//! 1. `body` finds the values of the loop that depend on invariants.
//! 2. `needs` lists those that must fit the width for the loop to be narrowed.
//! 3. `test` does interval arithmetic on the invariants, to be run before the loop. So the check admits every
//!    combination of invariants for which intervals show that those values fit.
//! 4. If the planner finds that this pays, `edit` copies the loop.
//!
//! Only `test` and `edit` bear on correctness. A bad guess in `needs` makes a check that fails, or a useless one.

mod body;
mod edit;
mod needs;
mod test;

use super::MOST_COPIED_LOOPS;
use super::flow::LoopId;
use super::graph::NodeId;
use super::plan::Piece;
use super::ranges::{Assumed, Trust};
use super::survey::Survey;
use itertools::Itertools;
use std::ffi::CStr;
use {body::Body, needs::Need, test::Test};

/// Marks both versions, so that no later run copies them again.
const VERSIONED: &CStr = c"whittle.narrow.versioned";
/// A shorter run of the loop skips the check.
const LEAST_TRIPS: u64 = 16;
/// The share of a loop's cost that must be saved, since its code doubles.
const LEAST_SAVING: f64 = 0.2;

struct Version<'a> {
    body: Body<'a>,
    needs: Vec<Need>,
    test: Test,
}

/// Tells whether it changed the function. Adds what holds in the checked loops to `assumed`.
pub fn copy_loops(survey: &Survey, assumed: &mut Assumed) -> bool {
    let graph = &survey.graph;
    let is_candidate = |&id: &LoopId| {
        let is_new = graph.flow.loops[id].handle.is_some_and(|it| !it.has_hint(VERSIONED));
        is_new && body::reads_invariant(survey, id)
    };
    let long_loops = survey.vector_loops().filter(|(_, it)| it.most_iterations >= 2 * LEAST_TRIPS);
    let loops = long_loops.map(|(id, _)| id).filter(is_candidate).take(MOST_COPIED_LOOPS).collect_vec();
    if loops.is_empty() {
        return false;
    }
    let facts = survey.facts(assumed, Trust::Proved);
    let (planner, mut plain) = (survey.planner(&facts), None);
    let mut best: Vec<Option<(f64, Version)>> = loops.iter().map(|_| None).collect();
    for width in [32, 16, 8] {
        let bodies = loops.iter().map(|&id| Body::read(survey, &facts, id, width));
        let proposals = bodies.map(|body| (needs::find(&body), body)).collect_vec();
        let mut checked = assumed.clone();
        proposals
            .iter()
            .flat_map(|it| &it.0)
            .for_each(|need| need.assume(graph, graph.nodes[need.node].value, &mut checked));
        if proposals.iter().all(|it| it.0.is_empty()) {
            continue;
        }
        let (plain, forecast) = (plain.get_or_insert_with(|| survey.forecast(assumed)), survey.forecast(&checked));
        let mut is_narrowed = vec![false; graph.nodes.len()];
        graph.mark_sources(&mut is_narrowed, forecast.pieces.iter().flat_map(Piece::nodes).collect(), |_| true);
        for (best, (mut needs, body)) in best.iter_mut().zip(proposals) {
            needs.retain(|need| is_narrowed[need.user]);
            let saving = forecast.savings[body.id] - plain.savings[body.id];
            let least = LEAST_SAVING * (planner.cost_of_element(body.id) - plain.savings[body.id]);
            log::debug!("{}: i{width} saves {saving:.3} of {least:.3}", survey.job.analyses.function.name());
            if saving > best.as_ref().map_or(least.max(0.0), |best| best.0)
                && !needs.is_empty()
                && let Some(test) = Test::derive(&body, &needs)
            {
                *best = Some((saving, Version { body, needs, test }));
            }
        }
    }

    let mut chosen = best.into_iter().flatten().map(|it| it.1).collect_vec();
    // Copying a loop puts a phi between its values and their readers.
    let copied = chosen.iter().map(|version| Some(version.body.id)).collect_vec();
    chosen.retain(|Version { body, .. }| {
        let home = |&node: &NodeId| graph.flow.blocks[graph.nodes[node].block].innermost_loop;
        let mut homes = body.invariants.iter().chain(&body.scaled).map(home);
        let can_count = graph.flow.loops[body.id].handle.is_some_and(|it| it.can_count_on_entry());
        can_count && homes.all(|home| home == Some(body.id) || !copied.contains(&home))
    });
    chosen.iter().for_each(|version| _ = edit::apply(version, assumed));
    !chosen.is_empty()
}
