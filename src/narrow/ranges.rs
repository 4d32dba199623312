//! The range of every value, and of every use under its guards.
//!
//! Cycles start empty and grow until nothing changes. A phi that keeps growing jumps to the bound that its loop's
//! trip count gives, or else to the next type's limit. Later sweeps then take back what the jumps gave away.

use super::Job;
use super::graph::{Graph, NodeId, UseId};
use super::guards::Guards;
use super::interval::{Interval, power_of_two};
use super::op::{Op, Sign};
use super::outside::range_of_bounds;
use super::range::{Fit, Range, span};
use super::relation;
use super::undef::{Undef, Undefs};
use crate::llvm::{Opcode, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cell::{Cell, OnceCell, RefCell};

/// The sweeps after which a growing phi jumps to a limit, jumps to its whole type, and drags all others along.
const JUMP_AFTER: u32 = 2;
const LEAP_AFTER: u32 = 14;
const GIVE_UP_AFTER: u32 = 20;
/// The most operations between an accumulator and its next value.
const STEP_BUDGET: u32 = 24;
/// Bounds the work of asking LLVM, which reads all assumptions about a value each time.
const MOST_ASSUMPTIONS: usize = 64;

/// Ranges that a check has established, or that a forecast supposes.
pub type Assumed = FxHashMap<Value, Range>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Proved,
    /// Also uses the facts that `repair` can make true.
    Hopeful,
}

pub struct Ranges<'a> {
    pub graph: &'a Graph,
    job: &'a Job,
    pub undefs: Undefs<'a>,
    trust: Cell<Trust>,
    hopes: RefCell<FxHashSet<NodeId>>,
    assumed: FxHashMap<NodeId, Range>,
    guards: Guards,
    ranges: Vec<Range>,
    /// Whether the range follows from the operands, and is needed.
    pub is_computed: Vec<bool>,
    repeats: Vec<OnceCell<Option<u64>>>,
    /// From LLVM's known bits, for what intervals cannot say.
    known_fits: Vec<Fit>,
    has_few_assumptions: bool,
}

fn jump(old: Interval, new: Interval, all: Interval) -> Interval {
    let limits = || [7, 8, 15, 16, 31, 32, 63, 64].into_iter().map(power_of_two);
    let high = limits().map(|limit| limit - 1).find(|&limit| limit >= new.high).unwrap_or(all.high);
    let low = [1, 0].into_iter().chain(limits().step_by(2).map(|limit| -limit)).find(|&limit| limit <= new.low);
    let low = if new.low < old.low { low.unwrap_or(all.low) } else { old.low };
    Interval::new(low, if new.high > old.high { high } else { old.high }).meet(all)
}

/// The range of a computed node, by interval arithmetic alone.
pub fn from_operands(graph: &Graph, id: NodeId, range_at: impl Fn(UseId) -> Range) -> Range {
    let node = &graph.nodes[id];
    if node.op.only_moves() || node.op == Op::Freeze {
        return graph.data_uses(id).fold(Range::EMPTY, |all, at| all.join(range_at(at)));
    }
    let left = range_at(node.operands.start);
    let right = if graph.data_uses(id).count() > 1 { range_at(node.operands.start + 1) } else { left };
    if node.op == Op::Reduce(Opcode::Add) && node.inst().operand(0).ty().kind() == TypeKind::Vector {
        return Range::wrapping(left.tightest().times(Interval::point(node.lanes.into())), node.width);
    }
    Range::of(node.op, node.flags, left, right, node.width)
}

/// The bits to which frozen poison can be cut, without changing any value in `range`.
pub fn frozen_fit(range: Range, width: u32) -> Option<(Sign, u32)> {
    let mut narrower = [4, 8, 16, 32, 64].into_iter().filter(|&bits| bits < width);
    narrower.find_map(|bits| Some((range.fit(width).extension_from(bits)?, bits)))
}

impl<'a> Ranges<'a> {
    pub fn find(graph: &'a Graph, job: &'a Job, scope: &[NodeId], assumed: &Assumed, trust: Trust) -> Self {
        let mut this = Self {
            graph,
            job,
            undefs: Undefs::new(graph, &job.outside),
            trust: Cell::new(trust),
            hopes: RefCell::default(),
            assumed: assumed.iter().filter_map(|(&value, &range)| Some((graph.id(value)?, range))).collect(),
            guards: Guards::find(graph),
            ranges: graph.nodes.iter().map(|node| Range::full(node.width.max(1))).collect(),
            is_computed: vec![false; graph.nodes.len()],
            repeats: vec![OnceCell::new(); graph.flow.loops.len()],
            known_fits: graph.nodes.iter().map(|node| Fit { unsigned: node.width, signed: node.width }).collect(),
            has_few_assumptions: graph.nodes.iter().filter(|node| node.op == Op::Assume).count() <= MOST_ASSUMPTIONS,
        };
        let (mut pending, mut is_needed) = (scope.to_vec(), vec![false; graph.nodes.len()]);
        while let Some(node) = pending.pop() {
            if !std::mem::replace(&mut is_needed[node], true) {
                this.seed(node);
                for at in graph.data_uses(node) {
                    pending.extend(this.guards.of(at).map(|guard| guard.other).chain([graph.uses[at].value]));
                }
            }
        }
        let mut next = 0;
        while graph.instructions().contains(&next) {
            let (first, mut end) = (next, next + 1);
            let mut has_cycle = false;
            while next < end {
                for at in this.backward_uses(next) {
                    end = end.max(graph.in_block(graph.uses[at].block).end);
                    has_cycle = true;
                }
                next += 1;
            }
            if has_cycle {
                this.grow(first..end);
                this.shrink(first..end);
            } else if this.is_computed[first] {
                this.ranges[first] = this.evaluate(first);
            }
        }
        this
    }

    pub fn of(&self, node: NodeId) -> Range {
        self.ranges[node]
    }

    pub fn at(&self, at: UseId) -> Range {
        let value = self.graph.uses[at].value;
        let width = self.graph.nodes[value].width;
        self.guards.of(at).fold(self.ranges[value], |range, guard| {
            let guarded = if guard.offset == 0 {
                range.satisfying(guard.predicate, self.ranges[guard.other], width)
            } else {
                let sum = Range::full(width).satisfying(guard.predicate, self.ranges[guard.other], width);
                range.meet(Range::wrapping(sum.tightest().minus(Interval::point(guard.offset)), width), width)
            };
            if !guard.is_of_select || guarded != range && self.rely_on_reads(&[value]) { guarded } else { range }
        })
    }

    /// Whether two reads of the node agree, or will after a repair.
    pub fn may_read_twice(&self, node: NodeId) -> bool {
        self.undefs.of(node) <= if self.trust.get() == Trust::Hopeful { Undef::UnlessFrozen } else { Undef::Never }
    }

    /// As `may_read_twice`, and notes what must be repaired.
    fn rely_on_reads(&self, nodes: &[NodeId]) -> bool {
        let agree = nodes.iter().all(|&node| self.may_read_twice(node));
        self.hopes.borrow_mut().extend(nodes.iter().filter(|&&node| agree && self.undefs.of(node) != Undef::Never));
        agree
    }

    /// The nodes of which more was taken to be true than is proved, in no order. Later answers are all proved.
    pub fn end_hopes(&self) -> Vec<NodeId> {
        self.trust.set(Trust::Proved);
        self.hopes.borrow().iter().copied().collect()
    }

    pub fn fit(&self, node: NodeId) -> Fit {
        self.ranges[node].fit(self.graph.nodes[node].width).best(self.known_fits[node])
    }

    /// As `at`, with a second opinion from LLVM's known bits where the range is of little use.
    pub fn closely_at(&self, at: UseId) -> (Range, Fit) {
        let operand = self.graph.uses[at];
        let (value, user) = (&self.graph.nodes[operand.value], &self.graph.nodes[operand.user]);
        let mut range = self.at(at);
        let mut fit = range.fit(value.width).best(self.known_fits[operand.value]);
        let small = if user.op.is_shift() && operand.slot == 1 { 0 } else { 8 };
        if (user.op.is_shift() || user.op.is_division()) && value.op != Op::Constant && fit.unsigned > small {
            let (known, known_fit) = self.ask_llvm(value.value, value.width, Some(operand.user));
            let closer = range.meet(known, value.width);
            let closer_fit = closer.fit(value.width).best(fit).best(known_fit);
            if (closer, closer_fit) != (range, fit) && self.may_trust_llvm(operand.value) {
                (range, fit) = (closer, closer_fit);
            }
        }
        (range, fit)
    }

    /// Its known bits of a blend take two reads of the weight to agree.
    fn may_trust_llvm(&self, node: NodeId) -> bool {
        !relation::may_hold_blend(self.graph, node) || self.rely_on_reads(&[node])
    }

    fn ask_llvm(&self, value: Value, width: u32, place: Option<NodeId>) -> (Range, Fit) {
        let place = place.filter(|_| self.has_few_assumptions).map(|node| self.graph.nodes[node].inst());
        let bounds = self.job.analyses.bounds(value, place);
        (range_of_bounds(bounds, width), Fit { unsigned: bounds.unsigned_bits, signed: bounds.signed_bits })
    }

    fn seed(&mut self, id: NodeId) {
        let node = &self.graph.nodes[id];
        let is_computed = node.width > 0 && !matches!(node.op, Op::Constant | Op::Opaque | Op::Compare(_));
        self.is_computed[id] = is_computed;
        if let Some(number) = self.graph.constant(id).filter(|_| node.width <= 64) {
            self.ranges[id] = Range::wrapping(Interval::point(number), node.width);
        } else if node.op == Op::Constant && node.value.as_constant().is_some_and(|constant| constant.is_poison()) {
            self.ranges[id] = Range::EMPTY;
        } else if node.width > 64 && self.may_trust_llvm(id) || node.width > 1 && !is_computed {
            (self.ranges[id], self.known_fits[id]) = self.ask_llvm(node.value, node.width, None);
        }
        if is_computed {
            self.ranges[id] = Range::EMPTY;
        } else if node.op == Op::Opaque && node.width > 1 {
            let more = self.job.outside.range(node.value).into_iter().chain(self.assumed.get(&id).copied());
            self.ranges[id] = more.fold(self.ranges[id], |range, more| range.meet(more, node.width));
        }
    }

    /// The operands of a phi that close a cycle.
    fn backward_uses(&self, node: NodeId) -> impl Iterator<Item = UseId> + use<'a> {
        let (graph, is_computed, node) = (self.graph, self.is_computed[node], &self.graph.nodes[node]);
        let operands = if node.op == Op::Phi && is_computed { node.operands.clone() } else { 0..0 };
        operands.filter(move |&at| graph.uses[at].block >= node.block)
    }

    fn evaluate(&self, id: NodeId) -> Range {
        let node = &self.graph.nodes[id];
        let mut range = from_operands(self.graph, id, |at| self.at(at));
        if node.op == Op::Freeze && !node.inst().operand(0).is_never_poison() {
            let fit = frozen_fit(range, node.width).filter(|_| self.trust.get() == Trust::Hopeful);
            self.hopes.borrow_mut().extend(fit.map(|_| id));
            range = fit.map_or(Range::full(node.width), |(sign, bits)| Range::wrapping(span(sign, bits), node.width));
        } else if let Some(relation) = relation::find(self.graph, id, &|at| self.at(at)) {
            let related = range.meet(Range::wrapping(relation.numbers, node.width), node.width);
            if related != range && self.rely_on_reads(&relation.shared) {
                range = related;
            }
        }
        self.assumed.get(&id).map_or(range, |&assumed| range.meet(assumed, node.width))
    }

    fn grow(&mut self, nodes: std::ops::Range<NodeId>) {
        for sweep in 0.. {
            let mut grew = false;
            for id in nodes.clone() {
                if self.backward_uses(id).next().is_some() {
                    let grown = self.grown(id, sweep);
                    grew |= std::mem::replace(&mut self.ranges[id], grown) != grown;
                } else if self.is_computed[id] {
                    self.ranges[id] = self.evaluate(id);
                }
            }
            // The first sweep saw no value that comes around a cycle.
            if !grew && sweep > 0 {
                break;
            }
        }
    }

    fn grown(&self, phi: NodeId, sweep: u32) -> Range {
        let (old, width) = (self.ranges[phi], self.graph.nodes[phi].width);
        let (all, mut new) = (Range::full(width), old.join(self.evaluate(phi)));
        if sweep >= GIVE_UP_AFTER {
            return all;
        }
        let bound = if new != old && sweep > 0 { self.bound_by_trip_count(phi) } else { None };
        if let Some(bound) = bound.filter(|&bound| bound != all) {
            new = old.join(bound);
        }
        match sweep {
            _ if new == old || sweep < JUMP_AFTER => new,
            LEAP_AFTER.. => all,
            _ => Range {
                signed: jump(old.signed, new.signed, all.signed),
                unsigned: jump(old.unsigned, new.unsigned, all.unsigned),
            },
        }
    }

    fn shrink(&mut self, nodes: std::ops::Range<NodeId>) {
        for _ in 0..2 {
            let mut shrank = false;
            for id in nodes.clone() {
                if self.is_computed[id] && (shrank || self.graph.nodes[id].op == Op::Phi) {
                    let range = self.ranges[id].meet(self.evaluate(id), self.graph.nodes[id].width);
                    shrank |= std::mem::replace(&mut self.ranges[id], range) != range;
                }
            }
        }
    }

    /// For a phi that adds a step in each iteration: its start, plus as many steps as the loop can take.
    fn bound_by_trip_count(&self, phi: NodeId) -> Option<Range> {
        let (graph, node) = (self.graph, &self.graph.nodes[phi]);
        let around = graph.flow.loop_headed_by(node.block)?;
        let entries = node.operands.clone().filter(|&at| !graph.flow.dominates(node.block, graph.uses[at].block));
        let (start, steps) = (entries.fold(Range::EMPTY, |all, at| all.join(self.at(at))), self.steps(phi)?);
        let repeats = (*self.repeats[around].get_or_init(|| graph.flow.loops[around].handle?.max_repeats()))?;
        let reached = start.tightest().plus(steps.times(Interval::point(repeats.into())));
        Some(Range::wrapping(reached, node.width))
    }

    /// What one iteration can add to a phi in a loop's header. This includes zero.
    pub fn steps(&self, phi: NodeId) -> Option<Interval> {
        let (graph, mut budget) = (self.graph, STEP_BUDGET);
        let operands = graph.nodes[phi].operands.clone().map(|at| graph.uses[at]);
        let mut carried = operands.filter(|operand| graph.flow.dominates(graph.nodes[phi].block, operand.block));
        carried.try_fold(Interval::point(0), |all, next| Some(all.join(self.step(phi, next.value, &mut budget)?)))
    }

    /// What `value` adds to `phi` within one iteration. The budget bounds the recursion.
    fn step(&self, phi: NodeId, value: NodeId, budget: &mut u32) -> Option<Interval> {
        if value == phi {
            return Some(Interval::point(0));
        }
        let graph = self.graph;
        if value < phi || !graph.instructions().contains(&value) {
            return None;
        }
        *budget = budget.checked_sub(1)?;
        let mut from = |slot| self.step(phi, graph.operand(value, slot), budget);
        let amount = |slot| self.at(graph.operand_use(value, slot)).tightest();
        match graph.nodes[value].op {
            Op::Binary(Opcode::Add) => {
                from(0).map(|step| step.plus(amount(1))).or_else(|| Some(from(1)?.plus(amount(0))))
            }
            Op::Binary(Opcode::Sub) => Some(from(0)?.minus(amount(1))),
            Op::Select | Op::Phi if self.backward_uses(value).next().is_none() => graph
                .data_uses(value)
                .try_fold(Interval::EMPTY, |all, at| Some(all.join(self.step(phi, graph.uses[at].value, budget)?))),
            _ => None,
        }
    }
}
