//! Legality: the operation that gives a node's demanded bits in fewer bits, if there is one.

use super::facts::Facts;
use super::flow::BlockId;
use super::graph::{Graph, NodeId};
use super::interval::{Interval, power_of_two};
use super::op::{Op, Sign};
use super::product::HighProduct;
use super::range::{Fit, span, unwrapped};
use crate::llvm::{Flags, Opcode, Predicate};
use Sign::{Signed, Unsigned};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// Gives all the low bits.
    Plain(Op),
    /// A right shift that gives the demanded bits, and perhaps others above them.
    Inexact(Op),
    /// The first operand is the result.
    Identity,
    /// A saturating operation on the operands of the first operand.
    Saturating(Op),
    /// A saturating sum of the value that the first operand doubles, with itself.
    Doubled,
    /// The greater minus the lesser of the operands of the first operand.
    Distance(Sign),
    /// A right shift of a product, which is its first operand.
    HighProduct(HighProduct),
    /// A step on the way from a saturated sum to its clamp. It has another value than before.
    Saturated(Op),
    /// A shift by less: one that leaves only the sign, or one of two that extend a field in place. The first of those
    /// has another value than before.
    Shortened(Opcode, u32),
    /// A compare whose operand in `slot` does not fit, but can be clamped at the end of a block `before` the loop.
    Clamped { slot: u32, sign: Sign, before: BlockId },
}

/// Why a node has no narrow form.
#[derive(Clone, Copy, Debug)]
pub enum Obstacle {
    /// The operand in this slot has too many bits.
    Operand(usize),
    Signs,
    Overflow,
    Case,
}

impl Form {
    /// Whether it reads through its first operand, which must then be narrowed too.
    pub fn is_fused(self) -> bool {
        matches!(self, Form::Saturating(_) | Form::Doubled | Form::Distance(_) | Form::HighProduct(_))
    }

    /// Whether its value changes, so that its one user must be narrowed with it.
    pub fn is_link(self) -> bool {
        matches!(self, Form::Saturated(_) | Form::Shortened(Opcode::Shl, _))
    }

    pub fn clamps(self, operand: u32) -> bool {
        matches!(self, Form::Clamped { slot, .. } if slot == operand)
    }

    pub fn op(self) -> Option<Op> {
        match self {
            Form::Plain(op) | Form::Inexact(op) | Form::Saturating(op) | Form::Saturated(op) => Some(op),
            Form::Doubled => Some(Op::AddSat(Unsigned)),
            Form::Shortened(opcode, _) => Some(Op::Binary(opcode)),
            Form::Identity | Form::Distance(_) | Form::HighProduct(_) | Form::Clamped { .. } => None,
        }
    }
}

/// `width` is less than the node's working width.
pub fn narrow_form(facts: &Facts, node: NodeId, width: u32) -> Result<Form, Obstacle> {
    let query = Query { facts, node, width };
    query.plain().or_else(|obstacle| query.fused().or_else(|| query.clamped()).ok_or(obstacle))
}

/// `(int8_t)x` becomes `x << 24 >> 24`, which in 16 bits is `x << 8 >> 8`.
pub fn extension_in_place(graph: &Graph, left: NodeId, width: u32) -> Option<[(NodeId, Form); 2]> {
    let (Op::Binary(Opcode::Shl), &[at]) = (graph.nodes[left].op, graph.uses_of(left)) else { return None };
    let (right, whole) = (graph.uses[at].user, graph.nodes[left].width);
    (graph.nodes[right].op == Op::Binary(Opcode::AShr) && graph.uses[at].slot == 0).then_some(())?;
    let shortened = |shift: NodeId| {
        let amount = u32::try_from(graph.constant(graph.operand(shift, 1))?).ok().filter(|&amount| amount < whole)?;
        Some((shift, Form::Shortened(graph.nodes[shift].opcode()?, amount.checked_sub(whole - width)?)))
    };
    Some([shortened(left)?, shortened(right)?])
}

/// The flags that still hold in `width` bits, if the operands have all their low bits right.
pub fn surviving_flags(facts: &Facts, node: NodeId, width: u32) -> Flags {
    let info = &facts.graph.nodes[node];
    let mut kept = Flags::EXACT | Flags::DISJOINT;
    if let Op::Binary(opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl)) = info.op {
        let (left, right) = (facts.operand_range(node, 0), facts.operand_range(node, 1));
        for (sign, flag) in [(Signed, Flags::NSW), (Unsigned, Flags::NUW)] {
            let result = unwrapped(opcode, left, right, sign, info.width);
            let numbers = [left.read(sign), right.read(sign), result];
            kept.set(flag, numbers.iter().all(|numbers| numbers.lies_in(span(sign, width))));
        }
    }
    info.flags & kept
}

fn unsigned(predicate: Predicate) -> Predicate {
    match predicate {
        Predicate::Slt => Predicate::Ult,
        Predicate::Sle => Predicate::Ule,
        Predicate::Sgt => Predicate::Ugt,
        Predicate::Sge => Predicate::Uge,
        other => other,
    }
}

#[derive(Clone, Copy)]
struct Query<'a> {
    facts: &'a Facts<'a>,
    node: NodeId,
    width: u32,
}

impl Query<'_> {
    fn fit(self, slot: usize) -> Fit {
        self.facts.operand_fit(self.node, slot)
    }

    /// Requires the data operands to fit with `sign`.
    fn fitting(self, sign: Sign) -> Result<Sign, Obstacle> {
        let slots = || 0..self.facts.graph.data_uses(self.node).count();
        if slots().all(|slot| self.fit(slot).holds(sign, self.width)) {
            return Ok(sign);
        }
        let too_wide = slots().find(|&slot| self.fit(slot).extension_from(self.width).is_none());
        Err(too_wide.map_or(Obstacle::Signs, Obstacle::Operand))
    }

    /// The sign that orders the narrow operands as `sign` orders the wide ones. Sign extension keeps both orders.
    fn order(self, sign: Sign) -> Result<Sign, Obstacle> {
        self.fitting(Signed).map(|_| sign).or_else(|_| self.fitting(Unsigned))
    }

    fn plain(self) -> Result<Form, Obstacle> {
        let Self { facts, node, width } = self;
        let op = facts.graph.nodes[node].op;
        Ok(Form::Plain(match op {
            Op::Trunc | Op::Extend(_) => return Ok(Form::Identity),
            Op::Binary(Opcode::And) if self.keeps_every_bit() => return Ok(Form::Identity),
            _ if op.is_modular() => op,
            Op::Binary(opcode) if op.is_shift() => return self.shift(opcode),
            Op::Binary(Opcode::UDiv | Opcode::URem) => self.fitting(Unsigned).map(|_| op)?,
            Op::Binary(opcode @ (Opcode::SDiv | Opcode::SRem)) if self.fitting(Unsigned).is_ok() => {
                Op::Binary(if opcode == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem })
            }
            Op::Binary(Opcode::SDiv | Opcode::SRem) => {
                self.fitting(Signed)?;
                let [dividend, divisor] = [0, 1].map(|slot| facts.operand_range(node, slot).signed);
                let avoids_minimum = self.fit(0).signed < width || dividend.low > Interval::signed(width).low;
                (avoids_minimum || !divisor.contains(-1)).then_some(op).ok_or(Obstacle::Overflow)?
            }
            Op::Compare(Predicate::Eq | Predicate::Ne) if self.differ_by_little() => op,
            Op::Compare(predicate) => match self.order(Sign::of(predicate))? {
                Signed => op,
                Unsigned => Op::Compare(unsigned(predicate)),
            },
            Op::Min(sign) => Op::Min(self.order(sign)?),
            Op::Max(sign) => Op::Max(self.order(sign)?),
            Op::ReduceMin(sign) => Op::ReduceMin(self.order(sign)?),
            Op::ReduceMax(sign) => Op::ReduceMax(self.order(sign)?),
            Op::Abs if self.fitting(Unsigned).is_ok() => return Ok(Form::Identity),
            Op::Abs => self.fitting(Signed).map(|_| op)?,
            Op::SubSat(Unsigned) => self.fitting(Unsigned).map(|_| op)?,
            // Operands this small cannot saturate the wide type.
            Op::AddSat(sign) => self.fitting(sign).map(|_| Op::Binary(Opcode::Add))?,
            Op::SubSat(sign) => self.fitting(sign).map(|_| Op::Binary(Opcode::Sub))?,
            Op::ToFloat(Signed) => Op::ToFloat(self.fitting(Signed).or_else(|_| self.fitting(Unsigned))?),
            Op::ToFloat(Unsigned) => self.fitting(Unsigned).map(|_| op)?,
            Op::Switch => self.switch(Unsigned).or_else(|_| self.switch(Signed)).map(|()| op)?,
            _ => unreachable!("{op:?} has no working width"),
        }))
    }

    fn keeps_every_bit(self) -> bool {
        let mask = self.facts.graph.constant(self.facts.graph.operand(self.node, 1));
        mask.is_some_and(|mask| mask.trailing_ones() >= self.width)
    }

    /// Whether the operands are equal as soon as their low bits are.
    fn differ_by_little(self) -> bool {
        let [left, right] = [0, 1].map(|slot| self.facts.operand_range(self.node, slot).tightest());
        left.minus(right).magnitudes().lies_in(Interval::unsigned(self.width))
    }

    fn shift(self, opcode: Opcode) -> Result<Form, Obstacle> {
        let Self { facts, node, width } = self;
        let ((least, most), whole) = (facts.shift_amounts(node), facts.graph.nodes[node].width);
        let highest_read = facts.demanded[node].min(width) + most;
        let fits = |sign| self.fit(0).holds(sign, width);
        let leaves_only_sign = opcode != Opcode::Shl && least >= width && fits(Signed);
        match opcode {
            Opcode::LShr if leaves_only_sign && least == whole - 1 => Ok(Form::Shortened(opcode, width - 1)),
            _ if leaves_only_sign && (opcode == Opcode::AShr || most + width <= whole) => {
                Ok(Form::Shortened(Opcode::AShr, width - 1))
            }
            _ if most >= width => Err(Obstacle::Operand(1)),
            Opcode::Shl => Ok(Form::Plain(Op::Binary(opcode))),
            Opcode::AShr if fits(Signed) => Ok(Form::Plain(Op::Binary(opcode))),
            _ if fits(Unsigned) => Ok(Form::Plain(Op::Binary(Opcode::LShr))),
            _ if highest_read <= width => Ok(Form::Inexact(Op::Binary(Opcode::LShr))),
            // The zeros that the wide shift brings in stay above the demanded bits.
            _ if fits(Signed) && highest_read <= whole => Ok(Form::Inexact(Op::Binary(Opcode::AShr))),
            _ => Err(Obstacle::Operand(0)),
        }
    }

    fn switch(self, sign: Sign) -> Result<(), Obstacle> {
        self.fitting(sign)?;
        let is_held = |number: i128| Interval::point(number).lies_in(span(sign, self.width));
        let mut cases = self.facts.graph.nodes[self.node].inst().cases();
        cases.all(|(case, _)| case.as_signed().is_some_and(is_held)).then_some(()).ok_or(Obstacle::Case)
    }

    /// A value that avoids the ends of the narrow type compares with those ends as with anything beyond them.
    fn clamped(self) -> Option<Form> {
        let (graph, info) = (self.facts.graph, &self.facts.graph.nodes[self.node]);
        let (Op::Compare(predicate), flow) = (info.op, &graph.flow) else { return None };
        let before = flow.blocks[flow.loops[flow.blocks[info.block].innermost_loop?].header].dominator;
        let sign = if matches!(predicate, Predicate::Eq | Predicate::Ne) { Signed } else { Sign::of(predicate) };
        let all = span(sign, self.width);
        let inside = Interval::new(all.low + i128::from(sign == Signed), all.high - 1);
        let can_clamp = |&slot: &usize| {
            let bound = &graph.nodes[graph.operand(self.node, slot)];
            let is_outside = flow.blocks[bound.block].depth <= flow.blocks[before].depth;
            let is_invariant = is_outside && flow.dominates(bound.block, before) && bound.op != Op::Constant;
            is_invariant && self.facts.operand_range(self.node, 1 - slot).read(sign).lies_in(inside)
        };
        let has_room = flow.blocks[before].handle.terminator().opcode() == Opcode::Br;
        let is_hoisted = has_room && flow.blocks[before].depth < flow.blocks[info.block].depth && all.is_finite();
        (0..2).find(can_clamp).filter(|_| is_hoisted).map(|slot| Form::Clamped { slot: slot as u32, sign, before })
    }

    /// A sum or difference needs one more bit than its operands. Some users of it do not.
    fn fused(self) -> Option<Form> {
        let Self { facts, node, width } = self;
        let graph = facts.graph;
        let inner = Self { node: graph.operand(node, 0), ..self };
        let limit = || graph.constant(graph.operand(node, 1));
        // With a bit to spare, the wide sum cannot look negative.
        let is_top = || limit() == Some(power_of_two(width) - 1) && width <= 64 && width + 1 < graph.nodes[node].width;
        match (graph.nodes[node].op, graph.nodes[inner.node].op) {
            (Op::Abs, Op::Binary(Opcode::Sub)) => {
                let sign = inner.fitting(Unsigned).or_else(|_| inner.fitting(Signed)).ok()?;
                graph.operands(inner.node).all(|it| facts.ranges.may_read_twice(it)).then_some(Form::Distance(sign))
            }
            (Op::Max(Signed), Op::Binary(Opcode::Sub)) if limit() == Some(0) => {
                inner.fitting(Unsigned).ok().map(|sign| Form::Saturating(Op::SubSat(sign)))
            }
            (Op::Min(_), Op::Binary(Opcode::Add)) if is_top() => {
                inner.fitting(Unsigned).ok().map(|sign| Form::Saturating(Op::AddSat(sign)))
            }
            (Op::Min(_), Op::Binary(Opcode::Shl)) if is_top() && facts.shift_amounts(inner.node) == (1, 1) => {
                let is_steady = graph.operands(inner.node).all(|it| facts.ranges.may_read_twice(it));
                (inner.fit(0).holds(Unsigned, width) && is_steady).then_some(Form::Doubled)
            }
            _ => None,
        }
    }
}
