//! Interval arithmetic whose ends are computed at run time, from the invariants.
//!
//! With bytes `a` and `b`, the range of `a * u + b * v` is from `min(0, 255 * u) + min(0, 255 * v)` to the same with
//! `max`. A node is congruent to some number between its ends. Where an operation reads more than the low bits, a
//! condition requires that the ends lie within the type, which makes the node equal to that number.
//!
//! The terms are computed in 64 bits. Each has a static enclosure, which shows that it cannot overflow while all
//! earlier conditions hold, and spares the conditions that cannot fail.

use super::body::Body;
use super::needs::Need;
use crate::llvm::{Builder, Opcode, Predicate, Value};
use crate::narrow::emit::{call, number, resize};
use crate::narrow::graph::{NodeId, UseId};
use crate::narrow::interval::Interval;
use crate::narrow::op::{Op, Sign};
use crate::narrow::range::span;
use Opcode::*;
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

const BITS: u32 = 64;
/// A larger invariant fails the check. This leaves room for a product.
const INVARIANT_BITS: u32 = 32;
const MOST_TERMS: usize = 1024;
const LEAST: Op = Op::Min(Sign::Signed);
const GREATEST: Op = Op::Max(Sign::Signed);

type TermId = usize;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    Number(i128),
    Invariant(NodeId, Sign),
    Apply(Op, TermId, TermId),
}

#[derive(Clone, Copy)]
struct Ends {
    low: TermId,
    high: TermId,
}

#[derive(Default)]
pub struct Test {
    /// With their enclosures. Operands come first.
    terms: IndexMap<Term, Interval>,
    conditions: Vec<(TermId, Predicate, i128)>,
}

struct Derivation<'a> {
    body: &'a Body<'a>,
    test: Test,
    ends: FxHashMap<NodeId, Ends>,
}

impl Test {
    /// A test that passes only if all `needs` are met in each iteration.
    pub fn derive(body: &Body, needs: &[Need]) -> Option<Self> {
        let mut this = Derivation { body, test: Self::default(), ends: FxHashMap::default() };
        let mut matters = vec![false; body.graph.nodes.len()];
        let needed = needs.iter().map(|need| need.node).collect();
        body.graph.mark_sources(&mut matters, needed, |node| body.dependents.contains(&node));
        let invariants = body.invariants.iter().filter(|&&node| needs.iter().any(|need| need.node == node));
        for &node in invariants.chain(body.dependents.iter().filter(|&&node| matters[node])) {
            let ends = if body.invariants.contains(&node) { this.invariant(node)? } else { this.evaluate(node)? };
            for need in needs.iter().filter(|need| need.node == node) {
                this.require(ends, span(need.sign, need.bits))?;
            }
            this.ends.insert(node, ends);
        }
        Some(this.test)
    }

    pub fn reads(&self, node: NodeId) -> bool {
        [Sign::Signed, Sign::Unsigned].into_iter().any(|sign| self.terms.contains_key(&Term::Invariant(node, sign)))
    }

    /// `read` gives an invariant, which is neither `undef` nor poison. The result is also false unless `so_far`.
    pub fn build(&self, builder: &Builder, so_far: Value, mut read: impl FnMut(NodeId) -> Value) -> Value {
        let mut is_used = vec![false; self.terms.len()];
        self.conditions.iter().for_each(|condition| is_used[condition.0] = true);
        for (id, term) in self.terms.keys().enumerate().rev() {
            if let (&Term::Apply(_, left, right), true) = (term, is_used[id]) {
                (is_used[left], is_used[right]) = (true, true);
            }
        }
        let zero = so_far.ty().with_int_width(BITS).zero().value();
        let mut values = vec![zero; self.terms.len()];
        for (id, &term) in self.terms.keys().enumerate().filter(|&(id, _)| is_used[id]) {
            values[id] = match term {
                Term::Number(constant) => number(zero, constant),
                Term::Invariant(node, sign) => resize(builder, read(node), BITS, sign),
                // Where an earlier condition fails, too large an amount must not make the whole test poison.
                Term::Apply(op @ Op::Binary(opcode), value, amount) if op.is_shift() => {
                    builder.binary(opcode, values[value], builder.binary(And, values[amount], number(zero, BITS - 1)))
                }
                Term::Apply(Op::Binary(opcode), left, right) => builder.binary(opcode, values[left], values[right]),
                Term::Apply(op, left, right) => call(builder, op, &[values[left], values[right]]),
            };
        }
        self.conditions.iter().fold(so_far, |all, &(term, predicate, limit)| {
            builder.binary(And, builder.icmp(predicate, values[term], number(zero, limit)), all)
        })
    }
}

impl Derivation<'_> {
    fn add(&mut self, term: Term, enclosure: Interval) -> Option<TermId> {
        let term = enclosure.as_point().map_or(term, Term::Number);
        let fits = !enclosure.is_empty() && enclosure.lies_in(Interval::signed(BITS));
        (fits && self.test.terms.len() < MOST_TERMS).then(|| {
            let entry = self.test.terms.entry(term);
            let id = entry.index();
            entry.or_insert(enclosure);
            id
        })
    }

    fn number(&mut self, number: i128) -> Option<TermId> {
        self.add(Term::Number(number), Interval::point(number))
    }

    fn apply(&mut self, op: Op, left: TermId, right: TermId) -> Option<TermId> {
        let (a, b) = (self.test.terms[left], self.test.terms[right]);
        let enclosure = match op {
            LEAST | GREATEST if left == right || a.high <= b.low => {
                return Some(if op == LEAST { left } else { right });
            }
            LEAST | GREATEST if b.high <= a.low => return Some(if op == LEAST { right } else { left }),
            LEAST => a.least(b),
            GREATEST => a.greatest(b),
            Op::Binary(Add) => a.plus(b),
            Op::Binary(Sub) => a.minus(b),
            Op::Binary(Mul) => a.times(b),
            Op::Binary(Shl) => a.times(b.powers()),
            Op::Binary(AShr) => a.shifted_right(b),
            Op::Binary(SDiv) => a.over(b),
            _ => unreachable!("no term is a {op:?}"),
        };
        self.add(Term::Apply(op, left, right), enclosure)
    }

    /// `None` if the condition can never hold.
    fn require(&mut self, ends: Ends, allowed: Interval) -> Option<()> {
        (!allowed.is_empty()).then_some(())?;
        for (term, predicate, limit) in
            [(ends.low, Predicate::Sge, allowed.low), (ends.high, Predicate::Sle, allowed.high)]
        {
            let known = self.test.terms[term];
            let side = if predicate == Predicate::Sge {
                Interval::new(limit, known.high)
            } else {
                Interval::new(known.low, limit)
            };
            if !known.lies_in(side) {
                self.test.conditions.push((term, predicate, limit));
                self.test.terms[term] = Some(known.meet(side)).filter(|rest| !rest.is_empty())?;
            }
        }
        // The low end is never above the high one, so each limit now holds for both.
        for term in [ends.low, ends.high] {
            self.test.terms[term] = Some(self.test.terms[term].meet(allowed)).filter(|rest| !rest.is_empty())?;
        }
        Some(())
    }

    fn invariant(&mut self, node: NodeId) -> Option<Ends> {
        let range = self.body.facts.ranges.of(node);
        let sign = if range.tightest() == range.signed { Sign::Signed } else { Sign::Unsigned };
        let small = Interval::signed(INVARIANT_BITS).join(Interval::unsigned(INVARIANT_BITS));
        // Its known range is tested too. That does not hold for frozen poison, or outside the branch that gave it.
        let width = self.body.graph.nodes[node].width;
        let all = span(if width == BITS { Sign::Signed } else { sign }, width);
        let term = self.add(Term::Invariant(node, sign), all)?;
        let ends = Ends { low: term, high: term };
        self.require(ends, range.read(sign).meet(small)).map(|()| ends)
    }

    /// With a `sign`, the ends hold the operand itself, read with that sign.
    fn operand(&mut self, at: UseId, sign: Option<Sign>) -> Option<Ends> {
        let (body, node) = (self.body, self.body.graph.uses[at].value);
        if !body.is_checkable(node) {
            let range = body.facts.ranges.at(at);
            let numbers = sign.map_or(range.tightest(), |sign| range.read(sign));
            return Some(Ends { low: self.number(numbers.low)?, high: self.number(numbers.high)? });
        }
        let ends = if body.invariants.contains(&node) { self.invariant(node)? } else { self.ends[&node] };
        sign.map_or(Some(()), |sign| self.require(ends, span(sign, body.graph.nodes[node].width))).map(|()| ends)
    }

    /// For an operation that is monotonic in each operand.
    fn corners(&mut self, op: Op, left: Ends, right: Ends) -> Option<Ends> {
        let pairs = [(left.low, right.low), (left.low, right.high), (left.high, right.low), (left.high, right.high)];
        let corners: Vec<_> =
            pairs.into_iter().map(|(left, right)| self.apply(op, left, right)).collect::<Option<_>>()?;
        self.join(corners.into_iter().map(|term| Ends { low: term, high: term }).collect())
    }

    fn each_end(&mut self, op: Op, left: Ends, right: Ends) -> Option<Ends> {
        Some(Ends { low: self.apply(op, left.low, right.low)?, high: self.apply(op, left.high, right.high)? })
    }

    fn join(&mut self, mut all: Vec<Ends>) -> Option<Ends> {
        all.dedup_by_key(|ends| (ends.low, ends.high));
        let first = all.pop()?;
        all.into_iter().try_fold(first, |a, b| {
            Some(Ends { low: self.apply(LEAST, a.low, b.low)?, high: self.apply(GREATEST, a.high, b.high)? })
        })
    }

    fn evaluate(&mut self, node: NodeId) -> Option<Ends> {
        let (graph, op) = (self.body.graph, self.body.graph.nodes[node].op);
        let reading = match op {
            Op::Binary(LShr | UDiv) => Some(Sign::Unsigned),
            Op::Binary(AShr | SDiv) | Op::Abs => Some(Sign::Signed),
            Op::Min(sign) | Op::Max(sign) | Op::Extend(sign) => Some(sign),
            _ => None,
        };
        let operands: Vec<_> = graph.data_uses(node).map(|at| self.operand(at, reading)).collect::<Option<_>>()?;
        let (left, right) = (operands[0], operands[operands.len() - 1]);
        if op.is_shift() {
            self.require(right, Interval::new(0, i128::from(graph.nodes[node].width.min(INVARIANT_BITS)) - 1))?;
        }
        match op {
            Op::Binary(Add | Or) => self.each_end(Op::Binary(Add), left, right),
            Op::Binary(Sub) => self.each_end(op, left, Ends { low: right.high, high: right.low }),
            Op::Binary(Mul | Shl) => self.corners(op, left, right),
            Op::Binary(LShr | AShr) if right.low == right.high => self.each_end(Op::Binary(AShr), left, right),
            Op::Binary(LShr | AShr) => self.corners(Op::Binary(AShr), left, right),
            Op::Binary(UDiv | SDiv) => self.each_end(Op::Binary(SDiv), left, right),
            Op::Min(_) => self.each_end(LEAST, left, right),
            Op::Max(_) => self.each_end(GREATEST, left, right),
            Op::Abs => {
                let zero = self.number(0)?;
                let negated = self.apply(Op::Binary(Sub), zero, left.low)?;
                Some(Ends { low: zero, high: self.apply(GREATEST, negated, left.high)? })
            }
            Op::Extend(_) | Op::Select | Op::Phi => self.join(operands),
            _ => unreachable!("{op:?} is not monotonic"),
        }
    }
}
