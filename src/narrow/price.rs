//! What each node and cast costs the program: its cost, by how often it runs.

use super::cost::Costs;
use super::flow::{BlockId, LoopId};
use super::form::Form;
use super::graph::{Graph, NodeId};
use super::loops::VectorLoops;
use super::op::{Op, Sign};
use crate::llvm::{Opcode, OperandKind};

/// A cost of one, outside loops. It leaves room below to break ties.
const UNIT: u64 = 4096;
/// Added for each instruction, so that fewer win a tie.
const INSTRUCTION: i64 = 4;
const MIXED_LANES: i64 = 2;
const ITERATIONS: u64 = 8;
const DEEPEST: u32 = 4;

pub struct Prices<'a> {
    graph: &'a Graph,
    costs: &'a Costs,
    vector: &'a VectorLoops,
    /// The lanes of each loop; zero if it stays scalar.
    factors: Vec<u32>,
}

impl<'a> Prices<'a> {
    /// The vectorizer fills a register with the widest access or reduction, so the lanes depend on `reduction_width`.
    pub fn new(
        graph: &'a Graph,
        costs: &'a Costs,
        vector: &'a VectorLoops,
        reduction_width: impl Fn(&[NodeId]) -> u32,
    ) -> Self {
        let factors = vector.loops.iter().map(|predicted| {
            let Some(predicted) = predicted else { return 0 };
            let widest = predicted.reductions.iter().map(|chain| reduction_width(chain));
            let lanes = u64::from(costs.vector_bits / widest.fold(predicted.widest_access, u32::max));
            let lanes = lanes.min(predicted.most_iterations);
            if lanes < 2 { 0 } else { 1 << lanes.ilog2() }
        });
        Self { graph, costs, vector, factors: factors.collect() }
    }

    /// The lanes that the vectorizer will give the node where it is read or made in `block`.
    pub fn factor(&self, node: NodeId, block: BlockId) -> u32 {
        let is_vector =
            self.vector.is_vector[node] && self.graph.flow.blocks[block].innermost_loop == self.around(node);
        self.around(node).filter(|_| is_vector).map_or(0, |id| self.factors[id])
    }

    fn around(&self, node: NodeId) -> Option<usize> {
        self.graph.flow.blocks[self.graph.nodes[node].block].innermost_loop
    }

    fn runs(&self, block: BlockId) -> u64 {
        if self.costs.is_for_size { 1 } else { ITERATIONS.pow(self.graph.flow.blocks[block].depth.min(DEEPEST)) }
    }

    /// A price that is paid at `node`, as instructions for each element of the vector loop around it.
    pub fn for_element(&self, node: NodeId, price: i64) -> Option<(LoopId, f64)> {
        let id = self.around(node).filter(|&id| self.factors[id] > 0)?;
        Some((id, price as f64 / (self.runs(self.graph.nodes[node].block) * UNIT * u64::from(self.factors[id])) as f64))
    }

    fn weigh(&self, node: NodeId, block: BlockId, cost: impl FnOnce(u32) -> u64) -> i64 {
        let lanes = self.factor(node, block).max(self.graph.nodes[node].lanes);
        (cost(lanes) * self.runs(block) * UNIT) as i64 + INSTRUCTION
    }

    /// A cast of `node` in `block`.
    pub fn cast(&self, node: NodeId, block: BlockId, from: u32, to: u32, sign: Sign) -> i64 {
        let info = &self.graph.nodes[node];
        let source = if matches!(info.op, Op::Extend(_)) { self.graph.operand(node, 0) } else { node };
        let source = &self.graph.nodes[source];
        let of_load = source.op == Op::Opaque && source.opcode() == Some(Opcode::Load);
        let is_scalar = matches!(info.op, Op::ExtractLane | Op::Reduce(_) | Op::ReduceMin(_) | Op::ReduceMax(_));
        let cost = |lanes| self.costs.cast(from, to, sign, if is_scalar { 0 } else { lanes }, of_load);
        if from == to { 0 } else { self.weigh(node, block, cost) }
    }

    /// A cast that narrowing adds. Between lane widths that is shuffling, of which targets expect too little.
    pub fn border(&self, node: NodeId, block: BlockId, from: u32, to: u32, sign: Sign) -> i64 {
        let mixes_lanes = self.factor(node, block) > 0 || self.graph.nodes[node].lanes > 0 && from < to;
        self.cast(node, block, from, to, sign) * if mixes_lanes { MIXED_LANES } else { 1 }
    }

    /// The node's own operation, or another in its place, in `width` bits.
    pub fn operation(&self, node: NodeId, op: Op, width: u32) -> i64 {
        let (graph, info) = (self.graph, &self.graph.nodes[node]);
        let right = match (op, info.operands.len()) {
            (Op::Binary(_), 2) => graph.constant(graph.operand(node, 1)),
            _ => None,
        };
        let right = match right {
            Some(number) if number > 0 && number.count_ones() == 1 => OperandKind::PowerOfTwo,
            Some(_) => OperandKind::Constant,
            // One amount for all lanes is as quick as a constant.
            None if op.is_shift() && self.is_broadcast(node, graph.operand(node, 1)) => OperandKind::Constant,
            None => OperandKind::Variable,
        };
        match op {
            Op::Trunc => self.cast(node, info.block, width, info.width.min(width), Sign::Unsigned),
            Op::Extend(sign) => self.cast(node, info.block, width, info.width, sign),
            Op::ToFloat(sign) => {
                self.weigh(node, info.block, |lanes| self.costs.conversion(sign, width, info.value.ty(), lanes))
            }
            _ => self.weigh(node, info.block, |lanes| self.costs.operation(op, right, width, lanes)),
        }
    }

    /// Whether `user` will be a vector operation, and `operand` the same in all its lanes.
    fn is_broadcast(&self, user: NodeId, operand: NodeId) -> bool {
        self.vector.is_vector[user] && (self.around(operand) != self.around(user) || self.vector.is_invariant[operand])
    }

    pub fn wide(&self, node: NodeId) -> i64 {
        self.operation(node, self.graph.nodes[node].op, self.graph.working_width(node))
    }

    pub fn narrow(&self, node: NodeId, form: Form, width: u32) -> i64 {
        let (graph, info) = (self.graph, &self.graph.nodes[node]);
        let price = |op| self.operation(node, op, width);
        let own = match form {
            Form::Identity if info.op == Op::Trunc => price(Op::Trunc),
            Form::Identity | Form::Shortened(_, 0) => 0,
            Form::Shortened(..) => price(info.op),
            Form::Doubled => price(Op::AddSat(Sign::Unsigned)),
            Form::Distance(sign) => price(Op::Max(sign)) + price(Op::Min(sign)) + price(Op::Binary(Opcode::Sub)),
            Form::Plain(op) | Form::Inexact(op) | Form::Saturating(op) | Form::Saturated(op) => price(op),
            Form::HighProduct(product) => {
                let varies = |slot: usize| !self.is_broadcast(node, graph.uses[product.factors.uses[slot]].value);
                let lifts = (0..2).filter(|&slot| product.lifts[slot] > 0 && varies(slot)).count();
                let others = usize::from(product.factors.scale > 1) + usize::from(product.rest > 0);
                price(Op::Binary(Opcode::Mul)) * (1 + lifts + others) as i64
            }
            Form::Clamped { sign, before, .. } => {
                let limit = self.costs.operation(Op::Min(sign), OperandKind::Constant, graph.working_width(node), 0);
                price(info.op) + 3 * self.weigh(node, before, |_| limit)
            }
        };
        let first = graph.operand(node, 0);
        if form.is_fused() && graph.uses_of(first).len() == 1 {
            return own - self.operation(first, graph.nodes[first].op, width);
        }
        let factor = self.factor(node, info.block);
        if factor > 0 && factor * graph.working_width(node) <= self.costs.vector_bits && !info.op.is_cast() {
            // One register is one instruction, however little of it is used.
            return own.max(self.wide(node));
        }
        // A back end is free to do a legal scalar operation in a wider register.
        let may_promote = info.lanes == 0 && factor == 0 && self.costs.is_legal(width);
        if may_promote && matches!(form, Form::Plain(_) | Form::Inexact(_)) { own.min(self.wide(node)) } else { own }
    }
}
