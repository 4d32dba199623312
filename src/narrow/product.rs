//! Products of which only the high part is used, for targets that compute the high half in one instruction.
//!
//! `(a * b) >> 16` on 16-bit factors is `pmulhuw`. A greater shift shifts that result. For a lesser one the factors
//! are first *lifted*, if they have the room: `(byte * k) >> 8` is the high half of `(byte << 8) * k`.

use super::emit::{number, resize};
use super::facts::Facts;
use super::graph::{Graph, NodeId, UseId};
use super::interval::Interval;
use super::op::{Op, Sign};
use super::range::span;
use crate::llvm::{Builder, Opcode, Value};

/// Two values, and a constant that goes with the second. LLVM turns `(y * 257) * k` into `(k * 257) * y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Factors {
    pub uses: [UseId; 2],
    pub scale: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HighProduct {
    pub factors: Factors,
    pub sign: Sign,
    pub lifts: [u32; 2],
    /// What the high half is shifted by.
    pub rest: u32,
}

/// The constant by which a node multiplies its first operand.
pub fn scale_of(graph: &Graph, node: NodeId) -> Option<u32> {
    let is_product = graph.nodes[node].op == Op::Binary(Opcode::Mul);
    is_product.then(|| graph.constant(graph.operand(node, 1)))??.try_into().ok().filter(|&scale| scale > 0)
}

/// The amount of a shift that takes the high part of a product, and the ways to split the product.
pub fn factorings(graph: &Graph, shift: NodeId, width: u32) -> Option<(u32, Vec<Factors>)> {
    let info = &graph.nodes[shift];
    (matches!(info.op, Op::Binary(Opcode::LShr | Opcode::AShr)) && info.width >= 2 * width).then_some(())?;
    let product = Some(graph.operand(shift, 0)).filter(|&it| graph.nodes[it].op == Op::Binary(Opcode::Mul))?;
    let amount = graph.constant(graph.operand(shift, 1))?.try_into().ok().filter(|it| (1..2 * width).contains(it))?;
    let uses = [0, 1].map(|slot| graph.operand_use(product, slot));
    let scaled = (0..2).filter_map(|slot| {
        let inner = graph.uses[uses[slot]].value;
        Some(Factors { scale: scale_of(graph, inner)?, uses: [graph.operand_use(inner, 0), uses[1 - slot]] })
    });
    Some((amount, scaled.chain([Factors { uses, scale: 1 }]).collect()))
}

impl Factors {
    /// The bits that each factor needs, if it fits in `width`.
    pub fn bits(self, facts: &Facts, sign: Sign, width: u32) -> [Option<u32>; 2] {
        [(self.uses[0], 1), (self.uses[1], self.scale)].map(|(at, scale)| {
            let numbers = facts.ranges.at(at).read(sign).times(Interval::point(scale.into()));
            let bits = if sign == Sign::Signed { numbers.signed_bits() } else { numbers.unsigned_bits() };
            bits.filter(|_| numbers.lies_in(span(sign, width))).map(|bits| bits.max(1))
        })
    }
}

impl HighProduct {
    pub fn find(facts: &Facts, shift: NodeId, width: u32) -> Option<Self> {
        let (graph, info) = (facts.graph, &facts.graph.nodes[shift]);
        let (amount, factorings) = factorings(graph, shift, width)?;
        let shifts_in = if info.op == Op::Binary(Opcode::AShr) { Sign::Signed } else { Sign::Unsigned };
        let with = |factors: Factors, sign| {
            let is_positive = || sign == Sign::Unsigned && facts.operand_range(shift, 0).signed.low >= 0;
            (amount + width <= info.width || sign == shifts_in || is_positive()).then_some(())?;
            let [first, second] = factors.bits(facts, sign, width);
            let (rooms, lift) = ([width - first?, width - second?], width.saturating_sub(amount));
            // Lifting a value from outside the loop costs nothing.
            let depth = |slot: usize| graph.flow.blocks[graph.nodes[graph.uses[factors.uses[slot]].value].block].depth;
            let own = if depth(0) <= depth(1) { lift.min(rooms[0]) } else { lift.saturating_sub(rooms[1]) };
            let found = Self { factors, sign, lifts: [own, lift - own], rest: amount.saturating_sub(width) };
            (lift <= rooms[0] + rooms[1]).then_some(found)
        };
        let with_any_sign = |factors| with(factors, Sign::Unsigned).or_else(|| with(factors, Sign::Signed));
        factorings.into_iter().rev().find_map(with_any_sign).filter(|found| !found.is_written_so(graph, shift, width))
    }

    /// A back end finds the instruction only if it sees both extensions in the product's own block.
    fn is_written_so(self, graph: &Graph, shift: NodeId, width: u32) -> bool {
        let is_in_sight = |at: UseId| {
            let (node, info) = (graph.uses[at].value, &graph.nodes[graph.uses[at].value]);
            let is_extension = matches!(info.op, Op::Extend(_)) && graph.working_width(node) <= width;
            info.op == Op::Constant || is_extension && info.block == graph.uses[at].block
        };
        let is_cut = |user: NodeId| graph.nodes[user].op == Op::Trunc && graph.nodes[user].width <= width;
        let is_plain = self.lifts == [0, 0] && self.factors.scale == 1;
        is_plain && self.factors.uses.into_iter().all(is_in_sight) && graph.users(shift).all(is_cut)
    }

    /// `inputs` are the two factors, in `width` bits.
    pub fn build(self, builder: &Builder, inputs: &[Value], width: u32) -> Value {
        let apply = |opcode, value: Value, by: u32, neutral| {
            if by == neutral { value } else { builder.binary(opcode, value, number(value, by)) }
        };
        let [left, right] = [(0, 1), (1, self.factors.scale)].map(|(slot, scale)| {
            let lifted = apply(Opcode::Shl, apply(Opcode::Mul, inputs[slot], scale, 1), self.lifts[slot], 0);
            resize(builder, lifted, 2 * width, self.sign)
        });
        let high = apply(Opcode::LShr, builder.binary(Opcode::Mul, left, right), width, 0);
        let shift = if self.sign == Sign::Signed { Opcode::AShr } else { Opcode::LShr };
        apply(shift, resize(builder, high, width, self.sign), self.rest, 0)
    }
}
