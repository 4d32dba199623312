//! Copies a loop, and puts the check before the two.
//!
//! ```text
//! gate:   if the loop is short, go to the copy
//! fork:   the hoisted loads; if no store overlaps them and the test passes, go on, and else to the copy
//! entry:  the invariants, cut to the bits that the test allows them
//! ```

use super::body::Body;
use super::{LEAST_TRIPS, VERSIONED, Version};
use crate::llvm::{Builder, Inst, Opcode, Predicate, Value};
use crate::narrow::emit::{confine, number};
use crate::narrow::explain;
use crate::narrow::graph::NodeId;
use crate::narrow::op::Op;
use crate::narrow::ranges::Assumed;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// What stands for a node in the narrow loop, if not its own value.
type Substitutes = FxHashMap<NodeId, Value>;

/// `None` if LLVM no longer counts the loop once it is isolated. Then no check is made and nothing is assumed.
pub fn apply(version: &Version, assumed: &mut Assumed) -> Option<()> {
    let Version { body, needs, test } = version;
    let (graph, handle) = (body.graph, body.graph.flow.loops[body.id].handle?);
    let gate = handle.isolate();
    let repeats = handle.build_repeats().filter(|count| count.ty().int_width() > Some(LEAST_TRIPS.ilog2()))?;
    let fork = gate.terminator().split_before();
    handle.forget();
    let loads = body.hoisted.iter().map(|&node| &graph.nodes[node]).filter(|node| node.op == Op::Opaque);
    let (loads, no) = (loads.map(|node| node.inst()).collect_vec(), repeats.ty().with_int_width(1).zero().value());
    let overlaps = if loads.is_empty() { no } else { handle.build_overlap_test(&loads)? };
    handle.set_hint(VERSIONED, 1);
    let branch = handle.copy();
    let (entry, copy) = branch.successors().collect_tuple()?;

    let (jump, builder) = (gate.terminator(), Builder::before(gate.terminator()));
    builder.branch(builder.icmp(Predicate::Ult, repeats, number(repeats, LEAST_TRIPS - 1)), copy, fork);
    jump.erase();

    let mut values = hoist(body, branch);
    let (builder, mut frozen) = (Builder::before(branch), FxHashMap::default());
    let mut freeze = |value: Value| *frozen.entry(value).or_insert_with(|| builder.freeze(value));
    let value_of = |values: &Substitutes, node| values.get(&node).copied().unwrap_or(graph.nodes[node].value);
    let is_separate = builder.icmp(Predicate::Eq, overlaps, no);
    branch.set_condition(test.build(&builder, is_separate, |node| freeze(value_of(&values, node))));

    let (builder, mut pinned) = (Builder::before(entry.terminator()), FxHashMap::default());
    for &node in &body.invariants {
        let tightest = needs.iter().filter(|need| need.node == node).min_by_key(|need| need.bits);
        // The loop must see the very value that passed the test.
        if tightest.is_some() || test.reads(node) && !value_of(&values, node).is_never_undef() {
            let tested = freeze(value_of(&values, node));
            let fit = tightest.map(|need| (need.sign, need.bits));
            let pin =
                || fit.map_or_else(|| builder.freeze(tested), |(sign, bits)| confine(&builder, tested, sign, bits));
            let own = *pinned.entry((tested, fit)).or_insert_with(pin);
            assumed.insert(own, body.facts.ranges.of(node));
            substitute(body, node, own, &mut values);
        }
    }
    for &node in &body.scaled {
        let [factor, scale] = [0, 1].map(|slot| value_of(&values, graph.operand(node, slot)));
        substitute(body, node, builder.binary(Opcode::Mul, factor, scale), &mut values);
    }
    needs.iter().for_each(|need| need.assume(graph, value_of(&values, need.node), assumed));
    handle.forget();
    explain::versioned(body.survey.job.remarks, handle.header(), body.width);
    Some(())
}

/// Moves the invariant loads and their users before `place`. An unrolled loop has each several times.
fn hoist(body: &Body, place: Inst) -> Substitutes {
    let (mut firsts, mut values) = (FxHashMap::default(), Substitutes::default());
    for &node in &body.hoisted {
        let inst = body.graph.nodes[node].inst();
        let key = (inst.opcode(), inst.flags(), inst.ty(), inst.operands().collect_vec());
        let first = *firsts.entry(key).or_insert(inst);
        if first == inst {
            inst.move_before(place);
            inst.metadata().into_iter().for_each(|(kind, _)| inst.set_metadata(kind, None));
        } else {
            inst.replace_uses_with(first);
            inst.erase();
            values.insert(node, *first);
        }
    }
    values
}

fn substitute(body: &Body, node: NodeId, new: Value, values: &mut Substitutes) {
    let graph = body.graph;
    let is_in_body = |user: NodeId| {
        let (info, header) = (&graph.nodes[user], graph.flow.loops[body.id].header);
        // A new preheader reorders the entries of the header's phis, so the graph's slots no longer hold for them.
        let is_carried = info.op == Op::Phi && info.block == header;
        body.survey.vector.is_vector[user]
            && graph.flow.blocks[info.block].innermost_loop == Some(body.id)
            && !is_carried
    };
    graph.uses_of(node).iter().filter(|&&at| is_in_body(graph.uses[at].user)).for_each(|&at| graph.set_use(at, new));
    values.insert(node, new);
}
