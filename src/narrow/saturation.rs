//! Sums that overflow only where a clamp hides it.
//!
//! `min(max((a + b) >> 6, 0), 255)` is 255 for every sum from 16,320 up. If `a` and `b` fit 16 bits, the sum may
//! therefore stop at 32,767, which is what a saturating add does. The steps from the sum to the clamp are a *chain*.
//! Each step is monotonic, so it is enough that the ends of the true range and of the saturated one come out alike.

use super::facts::Facts;
use super::form::Form;
use super::graph::{Graph, NodeId};
use super::interval::Interval;
use super::op::{Op, Sign};
use super::range::span;
use crate::llvm::Opcode;
use smallvec::SmallVec;

const MOST_STEPS: usize = 4;

/// The sum comes first, and only the last node has its original value.
pub type Chain = SmallVec<(NodeId, Form), 4>;

/// The chain that starts at `sum`, if its operands are known to fit.
pub fn proved_chain(facts: &Facts, sum: NodeId, width: u32) -> Option<Chain> {
    let fits = |&sign: &Sign| (0..2).all(|slot| facts.operand_fit(sum, slot).holds(sign, width));
    is_sum(facts.graph, sum).then_some(())?;
    [Sign::Unsigned, Sign::Signed].into_iter().filter(fits).find_map(|sign| chain(facts, sum, sign, width))
}

pub fn is_sum(graph: &Graph, node: NodeId) -> bool {
    matches!(graph.nodes[node].op, Op::Binary(Opcode::Add | Opcode::Sub))
}

/// The chain that starts at `sum`, for those of its operands' values that fit with `sign`.
pub fn chain(facts: &Facts, sum: NodeId, sign: Sign, width: u32) -> Option<Chain> {
    let (graph, all) = (facts.graph, span(sign, width));
    let [left, right] = [0, 1].map(|slot| facts.operand_range(sum, slot).read(sign).meet(all));
    let (mut exact, op) = match graph.nodes[sum].op {
        Op::Binary(Opcode::Add) => (left.plus(right), Op::AddSat(sign)),
        _ => (left.minus(right), Op::SubSat(sign)),
    };
    let mut saturated = exact.meet(all);
    // With two bits to spare, the wide sum is the true one.
    if saturated == exact || saturated.is_empty() || width > 64 || width + 2 > graph.nodes[sum].width {
        return None;
    }
    let mut chain: Chain = [(sum, Form::Saturated(op))].into();
    for _ in 0..MOST_STEPS {
        let &[at] = graph.uses_of(chain.last()?.0) else { return None };
        let node = Some(graph.uses[at]).filter(|it| it.slot == 0 && graph.data_uses(it.user).count() == 2)?.user;
        let constant = Interval::point(graph.constant(graph.operand(node, 1))?);
        let shift = Op::Binary(if sign == Sign::Signed { Opcode::AShr } else { Opcode::LShr });
        let is_amount = constant.lies_in(Interval::new(0, i128::from(width) - 1));
        let (reading, op, step): (_, _, fn(Interval, Interval) -> Interval) = match graph.nodes[node].op {
            Op::Binary(Opcode::AShr) if is_amount => (Sign::Signed, shift, Interval::shifted_right),
            Op::Binary(Opcode::LShr) if is_amount => (Sign::Unsigned, shift, Interval::shifted_right),
            Op::Min(reading) => (reading, Op::Min(sign), Interval::least),
            Op::Max(reading) => (reading, Op::Max(sign), Interval::greatest),
            _ => return None,
        };
        if !constant.lies_in(all) || reading == Sign::Unsigned && exact.join(constant).low < 0 {
            return None;
        }
        (exact, saturated) = (step(exact, constant), step(saturated, constant));
        // A shift would keep its `exact` flag, which the saturated value need not satisfy.
        if exact == saturated && !op.is_shift() {
            chain.push((node, Form::Plain(op)));
            return Some(chain);
        }
        chain.push((node, Form::Saturated(op)));
    }
    None
}
