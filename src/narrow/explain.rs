//! Remarks: what was narrowed, or which value stopped it.

use super::form::{Obstacle, narrow_form};
use super::graph::{Graph, NodeId};
use super::op::Op;
use super::plan::{Piece, Planner};
use crate::llvm::{Block, Opcode, Remarks};
use rustc_hash::FxHashSet;

/// How many nodes behind a trunc are searched for the cause.
const SEARCH: usize = 64;

pub fn narrowed(remarks: Remarks, graph: &Graph, piece: &Piece) {
    let last = piece.nodes().next_back().expect("a piece has members");
    remarks.applied("Narrowed", graph.nodes[last].inst(), || {
        let from = piece.nodes().map(|node| graph.working_width(node)).max().unwrap_or(0);
        let count = piece.members.len();
        let plural = if count == 1 { "" } else { "s" };
        let lanes =
            if piece.factor > 0 { format!(", priced as a loop of {} lanes", piece.factor) } else { String::new() };
        format!("narrowed {count} instruction{plural} from i{from} to i{}{lanes}", piece.width)
    });
}

pub fn versioned(remarks: Remarks, header: Block, width: u32) {
    let message = || format!("copied the loop, to compute in i{width} where a check of its invariants allows that");
    remarks.applied("Versioned", header.terminator(), message);
}

pub fn split(remarks: Remarks, latch: Block, length: i128) {
    remarks.applied("SplitSum", latch.terminator(), || format!("split a long sum into parts of {length} iterations"));
}

/// Explains each trunc that still ends a wide computation.
pub fn refused(remarks: Remarks, planner: &Planner) {
    let (graph, widths) = (planner.facts.graph, planner.widths());
    for trunc in planner.facts.scope.iter().copied().filter(|&node| graph.nodes[node].op == Op::Trunc) {
        let (source, info) = (graph.operand(trunc, 0), &graph.nodes[trunc]);
        let whole = graph.working_width(source);
        // The widest is the easiest, so what stops it stops the others.
        let Some(&width) = widths.iter().rfind(|&&width| (info.width..whole).contains(&width)) else { continue };
        if graph.nodes[source].op.is_cast() {
            continue;
        }
        let (name, cause) = match obstacle(planner, source, width) {
            Some(cause) => ("Blocked", cause),
            None if planner.loses_legality(source, width) => ("IllegalType", "the target has no such type".to_owned()),
            None => ("NotCheaper", "it would be no cheaper".to_owned()),
        };
        remarks.missed(name, info.inst(), || format!("kept i{whole} and not i{width}: {cause}"));
    }
}

fn describe(graph: &Graph, node: NodeId) -> String {
    let (info, opcode) = (&graph.nodes[node], graph.nodes[node].opcode());
    match info.op {
        Op::Constant => "a constant".to_owned(),
        _ if info.value.has_name() => format!("%{}", info.value.name()),
        op => {
            op.intrinsic().or(opcode.map(Opcode::name)).map_or("an argument".to_owned(), |name| format!("the {name}"))
        }
    }
}

fn obstacle(planner: &Planner, start: NodeId, width: u32) -> Option<String> {
    let (facts, graph) = (planner.facts, planner.facts.graph);
    let (mut pending, mut seen) = (vec![start], FxHashSet::default());
    while let Some(node) = pending.pop().filter(|_| seen.len() < SEARCH) {
        if graph.working_width(node) <= width || !seen.insert(node) {
            continue;
        }
        let it = describe(graph, node);
        match narrow_form(facts, node, width) {
            Ok(_) if facts.demanded[node] > width && facts.restoring(node, width).is_none() => {
                return Some(format!("{} bits of {it} are used", facts.demanded[node]));
            }
            Ok(_) => pending.extend(graph.data_uses(node).map(|at| graph.uses[at].value)),
            Err(Obstacle::Operand(1)) if graph.nodes[node].op.is_shift() => {
                return Some(format!("{it} may shift by {}", facts.shift_amounts(node).1));
            }
            Err(Obstacle::Operand(slot)) => {
                let (operand, fit) = (describe(graph, graph.operand(node, slot)), facts.operand_fit(node, slot));
                return Some(format!("{it} reads {operand}, which may need {} bits", fit.signed.min(fit.unsigned)));
            }
            Err(Obstacle::Signs) => return Some(format!("the operands of {it} need one more bit for a sign")),
            Err(Obstacle::Overflow) => return Some(format!("{it} may divide the minimum by -1")),
            Err(Obstacle::Case) => return Some(format!("a case of {it} does not fit")),
        }
    }
    None
}
