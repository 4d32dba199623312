//! All that is known about the values: their ranges, and how many of their low bits anyone needs.

use super::graph::{Graph, NodeId, UseId};
use super::interval::{Interval, bit_length};
use super::op::{Op, Sign};
use super::range::{Fit, Range};
use super::ranges::Ranges;
use crate::llvm::Opcode;
use std::cell::OnceCell;

pub struct Facts<'a> {
    pub graph: &'a Graph,
    /// The nodes that may be narrowed, in order. Only they and their sources have ranges of any use.
    pub scope: &'a [NodeId],
    pub ranges: Ranges<'a>,
    /// The low bits of each node that can affect the program.
    pub demanded: Vec<u32>,
    operands: Vec<OnceCell<Box<(Range, Fit)>>>,
}

/// How often a demand may grow around a cycle before it becomes the whole width.
const MOST_RAISES: u8 = 6;

impl<'a> Facts<'a> {
    pub fn find(graph: &'a Graph, ranges: Ranges<'a>, scope: &'a [NodeId]) -> Self {
        let operands = vec![OnceCell::new(); graph.uses.len()];
        let mut facts = Self { graph, scope, ranges, demanded: vec![0; graph.nodes.len()], operands };
        let mut raises = vec![0; graph.nodes.len()];
        for next in graph.instructions().rev() {
            let mut pending: smallvec::SmallVec<NodeId, 8> = [next].into();
            while let Some(node) = pending.pop() {
                for at in graph.nodes[node].operands.clone() {
                    let (value, bits) = (graph.uses[at].value, facts.demanded_at(at));
                    if bits > facts.demanded[value] {
                        facts.demanded[value] =
                            if raises[value] < MOST_RAISES { bits } else { graph.nodes[value].width };
                        // An earlier node still has its turn to come.
                        if value >= next {
                            raises[value] += 1;
                            pending.push(value);
                        }
                    }
                }
            }
        }
        facts
    }

    fn operand(&self, node: NodeId, slot: usize) -> &(Range, Fit) {
        let at = self.graph.operand_use(node, slot);
        self.operands[at].get_or_init(|| Box::new(self.ranges.closely_at(at)))
    }

    pub fn operand_range(&self, node: NodeId, slot: usize) -> Range {
        self.operand(node, slot).0
    }

    pub fn operand_fit(&self, node: NodeId, slot: usize) -> Fit {
        self.operand(node, slot).1
    }

    /// The least and greatest amount of a shift that is not poison.
    pub fn shift_amounts(&self, shift: NodeId) -> (u32, u32) {
        let amounts = self.operand_range(shift, 1).shift_amounts(self.graph.nodes[shift].width);
        let Interval { low, high } = if amounts.is_empty() { Interval::point(0) } else { amounts };
        (low as u32, high as u32)
    }

    /// The low bits of its value that a use needs.
    pub fn demanded_at(&self, at: UseId) -> u32 {
        let (graph, operand) = (self.graph, self.graph.uses[at]);
        let (whole, wanted) = (graph.nodes[operand.value].width, self.demanded[operand.user]);
        let bits = match (graph.nodes[operand.user].op, operand.slot) {
            // A call may carry attributes that speak of all its bits.
            (op, slot) if !op.is_data(slot) || op.intrinsic().is_some() => whole,
            (Op::Binary(Opcode::And), slot) => {
                let mask = graph.constant(graph.operand(operand.user, 1 - slot as usize));
                mask.filter(|&mask| mask >= 0).map_or(wanted, |mask| wanted.min(bit_length(mask)))
            }
            (op, 0) if op.is_shift() && !self.ranges.is_computed[operand.user] => whole,
            (Op::Binary(Opcode::Shl), 0) => wanted.saturating_sub(self.shift_amounts(operand.user).0),
            (Op::Binary(Opcode::LShr | Opcode::AShr), 0) => wanted + self.shift_amounts(operand.user).1,
            (op, _) if op.is_modular() || op.is_cast() => wanted,
            _ => whole,
        };
        bits.min(whole)
    }

    /// The extension that gives back the whole node from its low `width` bits.
    pub fn restoring(&self, node: NodeId, width: u32) -> Option<Sign> {
        self.ranges.fit(node).extension_from(width)
    }
}
