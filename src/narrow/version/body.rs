//! The values of a loop whose size depends on its invariants.

use crate::llvm::{Flags, Opcode};
use crate::narrow::facts::Facts;
use crate::narrow::flow::LoopId;
use crate::narrow::graph::{Graph, NodeId, Use};
use crate::narrow::op::Op;
use crate::narrow::product::scale_of;
use crate::narrow::survey::Survey;
use indexmap::IndexSet;

pub struct Body<'a> {
    pub survey: &'a Survey<'a>,
    pub facts: &'a Facts<'a>,
    pub graph: &'a Graph,
    pub id: LoopId,
    /// The width that is aimed at.
    pub width: u32,
    /// Invariant loads, which are in the loop since a store might change them, and what follows from them. In order.
    pub hoisted: IndexSet<NodeId>,
    /// What the check may read.
    pub invariants: IndexSet<NodeId>,
    /// Invariants times a constant. The narrow loop computes them anew, so that the constant can join another factor.
    pub scaled: IndexSet<NodeId>,
    /// The nodes whose range the check can compute, in order: `scaled`, and then some of the loop's.
    pub dependents: IndexSet<NodeId>,
}

fn is_inside(graph: &Graph, id: LoopId, node: NodeId) -> bool {
    graph.flow.blocks[graph.nodes[node].block].innermost_loop == Some(id)
}

/// False for the start of a phi in the header.
fn is_read_inside(graph: &Graph, id: LoopId, operand: Use) -> bool {
    graph.flow.blocks[operand.block].innermost_loop == Some(id)
}

/// Whether a wide vector operation has an operand that is the same in each iteration.
pub fn reads_invariant(survey: &Survey, id: LoopId) -> bool {
    let graph = &survey.graph;
    let uses = graph.in_loop(id).filter(|&node| survey.vector.is_vector[node]).flat_map(|node| graph.data_uses(node));
    uses.filter(|&at| is_read_inside(graph, id, graph.uses[at])).any(|at| {
        let (node, info) = (graph.uses[at].value, &graph.nodes[graph.uses[at].value]);
        info.op != Op::Constant && info.width > 8 && (!is_inside(graph, id, node) || survey.vector.is_invariant[node])
    })
}

impl<'a> Body<'a> {
    pub fn read(survey: &'a Survey, facts: &'a Facts, id: LoopId, width: u32) -> Self {
        let (graph, (hoisted, invariants, scaled, dependents)) = (&survey.graph, Default::default());
        let mut this = Self { survey, facts, graph, id, width, hoisted, invariants, scaled, dependents };
        for node in graph.in_loop(id).filter(|&node| survey.vector.is_invariant[node]) {
            if this.can_hoist(node) {
                this.hoisted.insert(node);
            }
        }
        let nodes: Vec<_> = this.vector_nodes().collect();
        for operand in nodes.iter().flat_map(|&node| graph.data_uses(node)).map(|at| graph.uses[at]) {
            if !this.is_readable(operand.value) || !is_read_inside(graph, id, operand) {
                continue;
            }
            if scale_of(graph, operand.value).is_some() && this.is_readable(graph.operand(operand.value, 0)) {
                this.scaled.insert(operand.value);
                this.invariants.insert(graph.operand(operand.value, 0));
            } else {
                this.invariants.insert(operand.value);
            }
        }
        this.scaled.retain(|node| !this.invariants.contains(node));
        this.dependents = this.scaled.clone();
        for node in nodes {
            let is_small = facts.ranges.fit(node).extension_from(width / 2).is_some();
            let depends = graph.data_uses(node).any(|at| this.is_checkable(graph.uses[at].value));
            if depends && !is_small && (width + 1..=64).contains(&graph.nodes[node].width) && this.is_monotonic(node) {
                this.dependents.insert(node);
            }
        }
        this
    }

    pub fn vector_nodes(&self) -> impl Iterator<Item = NodeId> + use<'a> {
        let is_vector = &self.survey.vector.is_vector;
        self.graph.in_loop(self.id).filter(move |&node| is_vector[node])
    }

    pub fn is_checkable(&self, node: NodeId) -> bool {
        self.invariants.contains(&node) || self.dependents.contains(&node)
    }

    fn is_available(&self, node: NodeId) -> bool {
        !is_inside(self.graph, self.id, node) || self.hoisted.contains(&node)
    }

    fn is_readable(&self, node: NodeId) -> bool {
        let info = &self.graph.nodes[node];
        info.op != Op::Constant && (2..=64).contains(&info.width) && self.is_available(node)
    }

    /// A hoisted value may be made from memory that a store changes first, so it must not trap or promise anything.
    fn can_hoist(&self, node: NodeId) -> bool {
        let (info, handle) = (&self.graph.nodes[node], self.graph.flow.loops[self.id].handle);
        match info.op {
            Op::Opaque => handle.is_some_and(|it| it.can_separate_from_stores(info.inst())),
            Op::Binary(_) | Op::Trunc | Op::Extend(_) => {
                !info.op.is_division() && self.graph.operands(node).all(|operand| self.is_available(operand))
            }
            _ => false,
        }
    }

    /// Whether the ends of its range follow from the ends of its operands' ranges.
    fn is_monotonic(&self, node: NodeId) -> bool {
        use Opcode::*;
        let info = &self.graph.nodes[node];
        match info.op {
            Op::Binary(Add | Sub | Mul | Shl | LShr | AShr) => true,
            Op::Binary(Or) => info.flags.contains(Flags::DISJOINT),
            Op::Binary(UDiv | SDiv) => self.graph.constant(self.graph.operand(node, 1)).is_some_and(|it| it > 0),
            Op::Min(_) | Op::Max(_) | Op::Abs | Op::Select | Op::Extend(_) => true,
            Op::Phi => info.block != self.graph.flow.loops[self.id].header,
            _ => false,
        }
    }
}
