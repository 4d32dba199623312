//! Long sums: strip mining, so that a narrow partial sum cannot overflow.
//!
//! ```text
//! for (i = 0; i < n; i++)          for (i = 0; i < n; total += part)
//!   total += bytes[i];        =>     for (part = 0, j = 0; j < 256 && i < n; j++, i++)
//!                                      part += bytes[i];
//! ```
//!
//! The edit is right for any length of strip, since it changes no width. The inner loop's trip count then bounds the
//! partial sum, and the next round narrows it like any other value.

use super::emit::{call, number};
use super::flow::LoopId;
use super::graph::{Graph, NodeId};
use super::interval::Interval;
use super::loops::VectorLoop;
use super::op::{Op, Sign};
use super::range::{Range, span};
use super::ranges::{Assumed, Ranges, Trust};
use super::survey::Survey;
use super::{MOST_COPIED_LOOPS, explain};
use crate::llvm::{Block, Builder, Flags, Opcode, Phi, Predicate, Value};
use itertools::Itertools;

/// Strips are multiples of this, so that they fill a few vectors and leave no remainder.
const GRAIN: i128 = 128;
const LONGEST_STRIP: i128 = 1 << 30;
/// The instructions between two strips: adding up the lanes, and entering the vector loop again.
const STRIP_COST: f64 = 24.0;
/// For each load or store of a loop that stores, which may test for overlap on each entry.
const OVERLAP_TEST_COST: f64 = 4.0;
/// The share of a loop's cost that must be saved.
const LEAST_SAVING: f64 = 0.1;

/// A reduction that only adds to its phi.
struct Sum<'a> {
    chain: &'a [NodeId],
    /// What one iteration adds.
    steps: Interval,
}

struct Strips<'a> {
    id: LoopId,
    sums: Vec<&'a Sum<'a>>,
    length: i128,
    saving: f64,
}

/// Tells whether it changed the function.
pub fn split_loops(survey: &Survey, assumed: &Assumed) -> bool {
    let graph = &survey.graph;
    let additive = |(id, body): (LoopId, &'_ VectorLoop)| {
        let is_long = body.most_iterations > GRAIN as u64;
        is_long && body.reductions.iter().any(|chain| only_adds(graph, id, chain))
    };
    let loops = survey.vector_loops().filter(|&it| additive(it)).take(MOST_COPIED_LOOPS).collect_vec();
    if loops.is_empty() {
        return false;
    }
    let facts = survey.facts(assumed, Trust::Proved);
    let sums = loops.iter().map(|&(id, body)| sums_of(&facts.ranges, id, body)).collect_vec();
    let (planner, mut plain) = (survey.planner(&facts), None);
    let mut best: Vec<Option<Strips>> = loops.iter().map(|_| None).collect();
    for width in [32, 16, 8] {
        let proposals = loops.iter().zip(&sums).map(|(&(id, body), sums)| propose(graph, id, body, sums, width));
        let (proposals, mut bounded) = (proposals.collect_vec(), assumed.clone());
        if proposals.iter().all(Option::is_none) {
            continue;
        }
        proposals.iter().flatten().for_each(|strips| strips.assume(graph, &mut bounded));
        let (plain, forecast) = (plain.get_or_insert_with(|| survey.forecast(assumed)), survey.forecast(&bounded));
        for ((best, strips), &(id, body)) in best.iter_mut().zip(proposals).zip(&loops) {
            let Some(strips) = strips else { continue };
            let tests = if body.has_store { OVERLAP_TEST_COST * body.accesses as f64 } else { 0.0 };
            let saving = forecast.savings[id] - plain.savings[id] - (STRIP_COST + tests) / strips.length as f64;
            let least = LEAST_SAVING * (planner.cost_of_element(id) - plain.savings[id]);
            if saving > best.as_ref().map_or(least.max(0.0), |best| best.saving) {
                *best = Some(Strips { saving, ..strips });
            }
        }
    }
    let can_count = |strips: &Strips| graph.flow.loops[strips.id].handle.is_some_and(|it| it.can_count_on_entry());
    let chosen = best.into_iter().flatten().filter(can_count).collect_vec();
    chosen.iter().for_each(|strips| _ = strips.apply(survey));
    !chosen.is_empty()
}

/// Whether an iteration turns the phi into itself plus something else, and only the last sum is seen outside.
fn only_adds(graph: &Graph, id: LoopId, chain: &[NodeId]) -> bool {
    let (phi, is_own) = (chain[0], |node: NodeId| chain.contains(&node));
    let is_linear = |&node: &NodeId| match graph.nodes[node].op {
        Op::Binary(Opcode::Add) => is_own(graph.operand(node, 0)) != is_own(graph.operand(node, 1)),
        Op::Binary(Opcode::Sub) => is_own(graph.operand(node, 0)) && !is_own(graph.operand(node, 1)),
        Op::Select | Op::Phi => graph.data_uses(node).all(|at| is_own(graph.uses[at].value)),
        _ => false,
    };
    let is_private = |&node: &NodeId| {
        let is_last = graph.operands(phi).contains(&node);
        let is_outside = |user: NodeId| graph.flow.blocks[graph.nodes[user].block].innermost_loop != Some(id);
        graph.users(node).all(|user| is_own(user) || is_last && is_outside(user))
    };
    (9..=128).contains(&graph.nodes[phi].width) && chain[1..].iter().all(is_linear) && chain.iter().all(is_private)
}

fn sums_of<'a>(ranges: &Ranges, id: LoopId, body: &'a VectorLoop) -> Vec<Sum<'a>> {
    let chains = body.reductions.iter().filter(|chain| only_adds(ranges.graph, id, chain));
    chains.filter_map(|chain| Some(Sum { chain, steps: ranges.steps(chain[0])? })).collect()
}

/// The longest strips in which the sums fit `width`.
fn propose<'a>(graph: &Graph, id: LoopId, body: &VectorLoop, sums: &'a [Sum], width: u32) -> Option<Strips<'a>> {
    let longest = |sum: &Sum| {
        let all = span(if sum.steps.low < 0 { Sign::Signed } else { Sign::Unsigned }, width);
        let upward = all.high / sum.steps.high.max(1);
        (if sum.steps.low < 0 { upward.min(all.low / sum.steps.low) } else { upward }).min(LONGEST_STRIP)
    };
    let sums = sums.iter().filter(|sum| graph.nodes[sum.chain[0]].width > width && longest(sum) >= GRAIN).collect_vec();
    let length = sums.iter().map(|sum| longest(sum)).min()? / GRAIN * GRAIN;
    (length < body.most_iterations.into()).then_some(Strips { id, sums, length, saving: 0.0 })
}

fn incoming(phi: Phi, block: Block) -> Value {
    phi.incoming().find(|entry| entry.1 == block).expect("the block leads to the phi").0
}

impl Strips<'_> {
    fn assume(&self, graph: &Graph, assumed: &mut Assumed) {
        for sum in &self.sums {
            let reached = sum.steps.times(Interval::point(self.length));
            let nodes = sum.chain.iter().map(|&node| &graph.nodes[node]);
            assumed.extend(nodes.map(|node| (node.value, Range::wrapping(reached, node.width))));
        }
    }

    /// The preheader's end becomes the outer loop's header, and the exit's start becomes its latch.
    fn apply(&self, survey: &Survey) -> Option<()> {
        let (graph, this) = (&survey.graph, &survey.graph.flow.loops[self.id]);
        let (handle, latch) = (this.handle?, graph.flow.blocks[*this.blocks.last()?].handle);
        let (header, preheader) = (handle.header(), handle.isolate());
        // A count of fewer bits than a strip's length belongs to a loop that is shorter than one strip.
        let holds_length = |count: &Value| count.ty().int_width() > Interval::point(self.length).unsigned_bits();
        let repeats = handle.build_repeats().filter(holds_length)?;
        let outer_latch = latch.successors().find(|&next| next != header)?;
        let outer_header = preheader.terminator().split_before();
        let exit = outer_latch.first_non_phi().split_before();
        let [before, after] = [outer_header, outer_latch].map(|block| Builder::before(block.terminator()));

        let live_outs = outer_latch.phis().collect_vec();
        for phi in header.phis().collect_vec() {
            let (start, next) = (incoming(phi, outer_header), incoming(phi, latch));
            let [carried, last] = [(&before, outer_header), (&after, outer_latch)].map(|it| it.0.phi(it.1, phi.ty()));
            last.set_incoming([(next, latch)]);
            let (mut inner_start, mut outer_next) = (carried.value(), last.value());
            if let Some(sum) = self.sums.iter().find(|sum| graph.nodes[sum.chain[0]].value == phi.value()) {
                (inner_start, outer_next) = (number(next, 0), after.binary(Opcode::Add, inner_start, outer_next));
                live_outs.iter().filter(|it| it.operand(0) == next).for_each(|it| it.replace_uses_with(outer_next));
                for inst in sum.chain.iter().map(|&node| graph.nodes[node].inst()) {
                    inst.set_flags(Flags::empty());
                    inst.drop_debug_values();
                }
            }
            carried.set_incoming([(start, preheader), (outer_next, outer_latch)]);
            phi.set_incoming([(inner_start, outer_header), (next, latch)]);
        }

        let (left, most) = (before.phi(outer_header, repeats.ty()), number(repeats, self.length - 1));
        let rest = after.binary(Opcode::Sub, left.value(), number(repeats, self.length));
        left.set_incoming([(repeats, preheader), (rest, outer_latch)]);
        let jump = outer_latch.terminator();
        after.branch(after.icmp(Predicate::Ugt, left.value(), most), outer_header, exit);
        jump.erase();
        let length = call(&before, Op::Min(Sign::Unsigned), &[left.value(), most]);
        count_trips(outer_header, header, latch, before.binary(Opcode::Add, length, number(repeats, 1)));
        handle.forget();
        explain::split(survey.job.remarks, latch, self.length);
        Some(())
    }
}

/// Makes a loop end after `trips` iterations.
fn count_trips(preheader: Block, header: Block, latch: Block, trips: Value) {
    let (branch, builder) = (latch.terminator(), Builder::before(latch.terminator()));
    let done = builder.phi(header, trips.ty());
    let next = builder.binary(Opcode::Add, done.value(), number(trips, 1));
    done.set_incoming([(number(trips, 0), preheader), (next, latch)]);
    let predicate = if latch.successors().next() == Some(header) { Predicate::Ne } else { Predicate::Eq };
    let old = branch.condition().and_then(Value::as_inst);
    branch.set_condition(builder.icmp(predicate, next, trips));
    old.filter(|old| old.opcode() == Opcode::ICmp && !old.is_used())
        .into_iter()
        .for_each(|old| old.erase_with_poison());
}
