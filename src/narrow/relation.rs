//! Bounds for expressions that read one value twice: blends, squares, and a maximum less a minimum.
//!
//! Intervals let each mention of `w` in `a * w + b * (255 - w)` vary alone. But an expression that is linear in `w`
//! has its extremes at the ends of `w`'s range, so it is evaluated with each such value pinned to one end or the other.

use super::graph::{Graph, NodeId, UseId};
use super::interval::Interval;
use super::op::{Op, Sign};
use super::range::{Range, span};
use crate::llvm::{Flags, Opcode};
use smallvec::SmallVec;

/// These also bound the recursion.
const MOST_TERMS: usize = 32;
const MOST_LEVELS: u32 = 8;
const MOST_PINNED: usize = 4;

/// The operands of a term come before it.
#[derive(Clone, Copy)]
enum Term {
    Number(Interval),
    /// A node, read as a number with a sign.
    Variable(NodeId, Sign, Interval),
    Sum(usize, usize),
    Difference(usize, usize),
    Product(usize, usize),
}

/// A node is congruent to one of `numbers`, if all reads of each `shared` value agree.
pub struct Relation {
    pub numbers: Interval,
    pub shared: SmallVec<NodeId, MOST_PINNED>,
}

struct Expression<'a> {
    graph: &'a Graph,
    range_at: &'a dyn Fn(UseId) -> Range,
    terms: SmallVec<Term, MOST_TERMS>,
}

fn is_sum(graph: &Graph, node: NodeId) -> bool {
    let node = &graph.nodes[node];
    matches!(node.op, Op::Binary(Opcode::Add | Opcode::Sub)) || node.flags.contains(Flags::DISJOINT)
}

/// Whether a product of two variables is among the summands, at most `levels` down.
fn has_product(graph: &Graph, node: NodeId, levels: u32) -> bool {
    match graph.nodes[node].op {
        Op::Binary(Opcode::Mul) => graph.nodes[graph.operand(node, 1)].op != Op::Constant,
        _ => levels > 0 && is_sum(graph, node) && graph.operands(node).any(|term| has_product(graph, term, levels - 1)),
    }
}

/// Whether a product of two variables may be among the sources that LLVM's known bits look at.
pub fn may_hold_blend(graph: &Graph, node: NodeId) -> bool {
    let mut pending = vec![(node, MOST_LEVELS)];
    for _ in 0..4 * MOST_TERMS {
        let Some((node, levels)) = pending.pop() else { return false };
        if has_product(graph, node, 0) {
            return true;
        }
        pending.extend(graph.data_uses(node).filter(|_| levels > 0).map(|at| (graph.uses[at].value, levels - 1)));
    }
    true
}

pub fn find(graph: &Graph, node: NodeId, range_at: &dyn Fn(UseId) -> Range) -> Option<Relation> {
    let operand = |slot| graph.operand(node, slot);
    let range = |slot| range_at(graph.operand_use(node, slot));
    match graph.nodes[node].op {
        Op::Binary(Opcode::Mul) if operand(0) == operand(1) => {
            let sizes = range(0).tightest().magnitudes();
            Some(Relation { numbers: sizes.times(sizes), shared: [operand(0)].into() })
        }
        _ if !is_sum(graph, node) => None,
        _ if has_product(graph, node, 3) => blend(graph, node, range_at),
        Op::Binary(Opcode::Sub) => [Sign::Unsigned, Sign::Signed].into_iter().find_map(|sign| {
            let between = value_between(graph, operand(0), operand(1), sign, &mut { MOST_TERMS })?;
            let numbers = range(0).read(sign).minus(range(1).read(sign)).greatest(Interval::point(0));
            Some(Relation { numbers, shared: [between].into() })
        }),
        _ => None,
    }
}

/// A value of which `high` is a maximum and `low` a minimum. The budget bounds the recursion.
fn value_between(graph: &Graph, high: NodeId, low: NodeId, sign: Sign, budget: &mut usize) -> Option<NodeId> {
    *budget = budget.checked_sub(1)?;
    let is = |node: NodeId, op: Op| graph.nodes[node].op == op || graph.nodes[node].op == Op::Extend(sign);
    if high == low {
        Some(high)
    } else if is(high, Op::Max(sign)) && high > low || !is(low, Op::Min(sign)) {
        let mut parts = graph.operands(high).filter(|_| is(high, Op::Max(sign)));
        parts.find_map(|part| value_between(graph, part, low, sign, budget))
    } else {
        graph.operands(low).find_map(|part| value_between(graph, high, part, sign, budget))
    }
}

fn blend(graph: &Graph, node: NodeId, range_at: &dyn Fn(UseId) -> Range) -> Option<Relation> {
    let mut expression = Expression { graph, range_at, terms: SmallVec::new() };
    expression.expand(node, None, MOST_LEVELS)?;
    let mut pinned: SmallVec<(NodeId, Sign, Interval), MOST_PINNED> = SmallVec::new();
    for (at, &term) in expression.terms.iter().enumerate() {
        let Term::Variable(node, sign, numbers) = term else { continue };
        let is_same = |other: &Term| matches!(*other, Term::Variable(id, read, _) if (id, read) == (node, sign));
        let is_second = expression.terms[..at].iter().filter(|other| is_same(other)).count() == 1;
        if is_second && numbers.is_finite() && pinned.len() < MOST_PINNED && expression.degree(is_same) == 1 {
            pinned.push((node, sign, numbers));
        }
    }
    if pinned.is_empty() || pinned.iter().any(|pin| pin.2.is_empty()) {
        return None;
    }
    let corner = |ends: usize| {
        expression.evaluate(0, |node, sign| {
            let at = pinned.iter().position(|pin| (pin.0, pin.1) == (node, sign))?;
            Some(if ends >> at & 1 == 0 { pinned[at].2.low } else { pinned[at].2.high })
        })
    };
    let numbers = (0..1 << pinned.len()).map(corner).reduce(Interval::join)?;
    Some(Relation { numbers, shared: pinned.iter().map(|pin| pin.0).collect() })
}

impl Expression<'_> {
    fn push(&mut self, term: Term) -> usize {
        self.terms.push(term);
        self.terms.len() - 1
    }

    /// Adds terms that are congruent to the operand. `sign` is the reading that a surrounding extension needs.
    fn operand(&mut self, at: UseId, sign: Option<Sign>, levels: u32) -> usize {
        let (node, range, before) = (self.graph.uses[at].value, (self.range_at)(at), self.terms.len());
        let expanded = (levels > 0 && before < MOST_TERMS).then(|| self.expand(node, sign, levels - 1)).flatten();
        expanded.unwrap_or_else(|| {
            self.terms.truncate(before);
            let sign = sign.unwrap_or(if range.tightest() == range.unsigned { Sign::Unsigned } else { Sign::Signed });
            let numbers = range.read(sign);
            self.push(numbers.as_point().map_or(Term::Variable(node, sign, numbers), |_| Term::Number(numbers)))
        })
    }

    fn expand(&mut self, node: NodeId, sign: Option<Sign>, levels: u32) -> Option<usize> {
        let graph = self.graph;
        let (left, right) = (graph.operand_use(node, 0), graph.operand_use(node, 1));
        let mut both = || (self.operand(left, sign, levels), self.operand(right, sign, levels));
        let term = match graph.nodes[node].op {
            Op::Binary(opcode) if opcode == Opcode::Mul || is_sum(graph, node) => match (opcode, both()) {
                (Opcode::Mul, (left, right)) => Term::Product(left, right),
                (Opcode::Sub, (left, right)) => Term::Difference(left, right),
                (_, (left, right)) => Term::Sum(left, right),
            },
            Op::Binary(Opcode::Shl) => {
                let amount = (self.range_at)(right).shift_amounts(graph.nodes[node].width).as_point()?;
                let factor = self.push(Term::Number(Interval::point(amount).powers()));
                Term::Product(self.operand(left, sign, levels), factor)
            }
            // Flipping all the bits that a value can have subtracts it from the mask.
            Op::Binary(Opcode::Xor) => {
                let mask = (self.range_at)(right).unsigned.as_point().filter(|mask| mask & (mask + 1) == 0)?;
                (self.range_at)(left).unsigned.lies_in(Interval::new(0, mask)).then_some(())?;
                Term::Difference(self.push(Term::Number(Interval::point(mask))), self.operand(left, sign, levels))
            }
            // Congruence in the narrower type is equality only within its span.
            Op::Extend(sign) => {
                let first = self.terms.len();
                let source = self.operand(left, Some(sign), levels);
                let is_equal = self.evaluate(first, |_, _| None).lies_in(span(sign, graph.working_width(node)));
                return is_equal.then_some(source);
            }
            _ => return None,
        };
        Some(self.push(term))
    }

    /// The power to which a variable is raised.
    fn degree(&self, is_variable: impl Fn(&Term) -> bool) -> u32 {
        let mut degrees: SmallVec<u32, MOST_TERMS> = SmallVec::new();
        for term in &self.terms {
            degrees.push(match *term {
                Term::Sum(left, right) | Term::Difference(left, right) => degrees[left].max(degrees[right]),
                Term::Product(left, right) => degrees[left] + degrees[right],
                _ => is_variable(term).into(),
            });
        }
        degrees[degrees.len() - 1]
    }

    /// The value of the last term, whose operands start at `first`.
    fn evaluate(&self, first: usize, pin: impl Fn(NodeId, Sign) -> Option<i128>) -> Interval {
        let mut values: SmallVec<Interval, MOST_TERMS> = SmallVec::new();
        for term in &self.terms[first..] {
            let value = |term: usize| values[term - first];
            values.push(match *term {
                Term::Number(numbers) => numbers,
                Term::Variable(node, sign, numbers) => pin(node, sign).map_or(numbers, Interval::point),
                Term::Sum(left, right) => value(left).plus(value(right)),
                Term::Difference(left, right) => value(left).minus(value(right)),
                Term::Product(left, right) => value(left).times(value(right)),
            });
        }
        values[values.len() - 1]
    }
}
