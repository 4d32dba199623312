//! Which values must fit for a loop to be narrowed, and with which sign.
//!
//! A need is taken up only if it is likely to be met. The *probe* tells: it gives each invariant a few small values,
//! and a value that is too large even then, such as a 16-bit sample times a scale, is left wide.

use super::body::Body;
use crate::llvm::{Opcode, Value};
use crate::narrow::form::narrow_form;
use crate::narrow::graph::{Graph, NodeId, UseId};
use crate::narrow::interval::Interval;
use crate::narrow::op::{Op, Sign};
use crate::narrow::product::{self, Factors, HighProduct};
use crate::narrow::range::{Range, span};
use crate::narrow::ranges::{self, Assumed};
use crate::narrow::saturation;
use Sign::{Signed, Unsigned};
use rustc_hash::{FxHashMap, FxHashSet};

const PROBE: Interval = Interval { low: 0, high: 7 };
/// How many users down a clamp or shift still says something of a value's sign.
const LOOKAHEAD: usize = 4;

/// `node` must fit in `bits` for `user` to be narrowed.
#[derive(Clone, Copy)]
pub struct Need {
    pub node: NodeId,
    pub sign: Sign,
    pub bits: u32,
    pub user: NodeId,
}

impl Need {
    /// Records the need as met by `value`, which stands for the node.
    pub fn assume(&self, graph: &Graph, value: Value, assumed: &mut Assumed) {
        let width = graph.nodes[self.node].width;
        let range = Range::wrapping(span(self.sign, self.bits), width);
        assumed.entry(value).and_modify(|known| *known = known.meet(range, width)).or_insert(range);
    }
}

struct Search<'a> {
    body: &'a Body<'a>,
    probed: FxHashMap<NodeId, Range>,
}

pub fn find(body: &Body) -> Vec<Need> {
    let (graph, search) = (body.graph, Search::probe(body));
    let (mut needs, mut in_chains) = (Vec::new(), FxHashSet::default());
    for node in body.vector_nodes().filter(|&node| graph.working_width(node) > body.width) {
        if saturation::is_sum(graph, node) {
            if let Some((chain, found)) = search.saturated(node) {
                in_chains.extend(chain.iter().map(|link| link.0));
                needs.extend(found);
            }
        } else if !in_chains.contains(&node) && narrow_form(body.facts, node, body.width).is_err() {
            let found = if graph.nodes[node].op.is_shift() { search.shift(node) } else { search.operands(node) };
            needs.extend(found.into_iter().flatten());
        }
    }
    needs
}

impl<'a> Search<'a> {
    fn probe(body: &'a Body) -> Self {
        let mut this = Self { body, probed: FxHashMap::default() };
        for &node in &body.invariants {
            let known = body.facts.ranges.of(node).tightest();
            let nearest = PROBE.greatest(Interval::point(known.low)).least(Interval::point(known.high));
            this.probed.insert(node, Range::wrapping(nearest, body.graph.nodes[node].width));
        }
        for &node in &body.dependents {
            this.probed.insert(node, ranges::from_operands(body.graph, node, |at| this.at(at)));
        }
        this
    }

    fn at(&self, at: UseId) -> Range {
        self.probed.get(&self.body.graph.uses[at].value).copied().unwrap_or_else(|| self.body.facts.ranges.at(at))
    }

    /// What it takes for each use to fit in its bits, if that is likely.
    fn fitting(&self, user: NodeId, sign: Sign, uses: impl IntoIterator<Item = (UseId, u32)>) -> Option<Vec<Need>> {
        let fits = |range: Range, bits| range.read(sign).lies_in(span(sign, bits));
        let unproved = uses.into_iter().filter(|&(at, bits)| !fits(self.body.facts.ranges.at(at), bits));
        let need = |(at, bits): (UseId, u32)| {
            let node = self.body.graph.uses[at].value;
            (self.body.is_checkable(node) && fits(self.at(at), bits)).then_some(Need { node, sign, bits, user })
        };
        unproved.map(need).collect()
    }

    /// The signs to try for the operands of `user`, the likelier first.
    fn signs(&self, user: NodeId) -> [Sign; 2] {
        let graph = self.body.graph;
        let is_scaling = |op: Op| op.is_shift() || op.is_division() || op == Op::Binary(Opcode::Mul);
        let later = || std::iter::successors(Some(user), |&node| graph.users(node).next()).take(LOOKAHEAD);
        let hint = |node: NodeId| match graph.nodes[node].op {
            // A shift by half the width leaves a result that needs all the other bits.
            Op::Binary(Opcode::LShr | Opcode::AShr) => {
                self.amount(node).filter(|&it| 2 * it >= self.body.width).and(Some(false))
            }
            Op::Max(Signed) | Op::Abs => Some(true),
            _ => None,
        };
        let is_scaled = || later().chain(graph.operands(user)).any(|node| is_scaling(graph.nodes[node].op));
        let is_negative = graph.data_uses(user).any(|at| self.at(at).signed.low < 0)
            || self.probed.get(&user).is_some_and(|range| range.signed.low < 0);
        if is_negative || later().find_map(hint).unwrap_or_else(|| !is_scaled()) {
            [Signed, Unsigned]
        } else {
            [Unsigned, Signed]
        }
    }

    fn amount(&self, shift: NodeId) -> Option<u32> {
        self.body.graph.constant(self.body.graph.operand(shift, 1))?.try_into().ok()
    }

    fn data(&self, node: NodeId) -> impl Iterator<Item = (UseId, u32)> {
        self.body.graph.data_uses(node).map(|at| (at, self.body.width))
    }

    fn operands(&self, node: NodeId) -> Option<Vec<Need>> {
        self.signs(node).into_iter().find_map(|sign| self.fitting(node, sign, self.data(node)))
    }

    /// If a clamp hides the overflow of a sum, only its operands must fit.
    fn saturated(&self, sum: NodeId) -> Option<(saturation::Chain, Vec<Need>)> {
        let sign = self.signs(sum)[0];
        let chain = saturation::chain(self.body.facts, sum, sign, self.body.width)?;
        Some((chain, self.fitting(sum, sign, self.data(sum))?))
    }

    fn shift(&self, shift: NodeId) -> Option<Vec<Need>> {
        let Body { graph, facts, width, .. } = *self.body;
        if let Some(needs) = self.high_product(shift) {
            return Some(needs);
        }
        let [value, amount] = [0, 1].map(|slot| graph.operand_use(shift, slot));
        if graph.nodes[shift].op != Op::Binary(Opcode::Shl) && self.amount(shift) == Some(graph.nodes[shift].width - 1)
        {
            return self.fitting(shift, Signed, [(value, width)]);
        }
        let mut needs = self.fitting(shift, Unsigned, [(amount, width.ilog2())])?;
        let highest_read = facts.demanded[shift].min(width) + facts.shift_amounts(shift).1.min(width - 1);
        if graph.nodes[shift].op != Op::Binary(Opcode::Shl) && highest_read > width {
            // Nobody scales a value that fits so far down that next to nothing is left.
            self.amount(shift).is_none_or(|amount| amount <= width / 2 + 1).then_some(())?;
            let signs =
                if graph.nodes[shift].op == Op::Binary(Opcode::LShr) { [Unsigned; 2] } else { self.signs(shift) };
            needs.extend(signs.into_iter().find_map(|sign| self.fitting(shift, sign, [(value, width)]))?);
        }
        Some(needs)
    }

    fn high_product(&self, shift: NodeId) -> Option<Vec<Need>> {
        let Body { graph, facts, width, survey, .. } = *self.body;
        survey.job.costs.has_high_product(width).then_some(())?;
        if HighProduct::find(facts, shift, width).is_some() {
            return Some(Vec::new());
        }
        let (amount, factorings) = product::factorings(graph, shift, width)?;
        let with = |factors: Factors| {
            let sign = if factors.uses.iter().any(|&at| self.at(at).signed.low < 0) { Signed } else { Unsigned };
            let known = factors.bits(facts, sign, width);
            let unknown = (0..2).filter(|&slot| known[slot].is_none()).map(|slot| factors.uses[slot]);
            let room: u32 = known.iter().flatten().map(|bits| width - bits).sum();
            let bits = width - width.saturating_sub(amount + room);
            // A scale that cannot even be 1.0 would seldom pass.
            let is_likely = bits == width || bits > amount + u32::from(sign == Signed);
            (is_likely && (factors.scale == 1 || known[1].is_some())).then_some(())?;
            self.fitting(shift, sign, unknown.map(|at| (at, bits))).filter(|needs| !needs.is_empty())
        };
        factorings.into_iter().find_map(with)
    }
}
