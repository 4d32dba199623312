//! Makes true what a hopeful plan took for granted, so that the next plan needs no hope.
//!
//! ```text
//! %w = load i8, ptr %p         %w = load i8, ptr %p        %f = freeze i32 %byte     %f = freeze i32 %byte
//! (%w is read twice)      =>   %once = freeze i8 %w                              =>  %small = and i32 %f, 255
//! ```
//!
//! Both edits only choose among the values that `undef` or frozen poison could have had.

use super::emit::confine;
use super::facts::Facts;
use super::form::Form;
use super::graph::{Graph, NodeId};
use super::op::Op;
use super::plan::Piece;
use super::ranges::frozen_fit;
use super::undef::{self, Undef};
use crate::llvm::{Builder, Value};
use itertools::Itertools;

/// The values whose reads were taken to agree, and the freezes that were taken to be small.
pub fn hopes(facts: &Facts, pieces: &[Piece]) -> Vec<NodeId> {
    let graph = facts.graph;
    let members = pieces.iter().flat_map(|piece| &piece.members);
    let rereading = members.filter(|it| matches!(it.1, Form::Distance(_) | Form::Doubled));
    let read_twice = rereading.flat_map(|&(node, _)| graph.operands(graph.operand(node, 0)));
    let unproved = read_twice.filter(|&node| facts.ranges.undefs.of(node) != Undef::Never);
    facts.ranges.end_hopes().into_iter().chain(unproved).collect()
}

/// Repairs the `hopes` that `pieces` are computed from.
pub fn apply(proved: &Facts, hopes: &[NodeId], pieces: &[Piece]) {
    let graph = proved.graph;
    let (mut matters, mut needs_freeze) = (vec![false; graph.nodes.len()], vec![false; graph.nodes.len()]);
    graph.mark_sources(&mut matters, pieces.iter().flat_map(Piece::nodes).collect(), |_| true);
    let hopes = hopes.iter().copied().filter(|&node| matters[node]).sorted().dedup();
    let (freezes, read_twice): (Vec<_>, Vec<_>) = hopes.partition(|&node| graph.nodes[node].op == Op::Freeze);
    graph.mark_sources(&mut needs_freeze, read_twice, |node| proved.ranges.undefs.of(node) == Undef::UnlessFrozen);

    for freeze in freezes {
        if let Some((sign, bits)) = frozen_fit(proved.operand_range(freeze, 0), graph.nodes[freeze].width) {
            interpose(graph, freeze, |builder, value| confine(builder, value, sign, bits));
        }
    }
    for leaf in (0..graph.nodes.len()).filter(|&node| needs_freeze[node] && undef::is_leaf(graph.nodes[node].op)) {
        interpose(graph, leaf, Builder::freeze);
    }
}

/// Puts a new value between a node and its users.
fn interpose(graph: &Graph, node: NodeId, make: impl FnOnce(&Builder, Value) -> Value) {
    let value = graph.nodes[node].value;
    let builder = match value.as_inst() {
        Some(inst) => Builder::before(inst.next().expect("the value is no terminator")).located_like(inst),
        None => Builder::before(graph.flow.blocks[0].handle.first_non_phi()),
    };
    let new = make(&builder, value);
    graph.uses_of(node).iter().for_each(|&at| graph.set_use(at, new));
}
