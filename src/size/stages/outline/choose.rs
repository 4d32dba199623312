//! Chooses the helpers of one round: greedily, the greatest saving first.
//!
//! A candidate waits in the queue under an upper bound, is priced when it comes up, and is priced again if a chosen
//! helper has taken some of its regions by the time it comes up again.

use super::borders::{Proposal, propose};
use super::interface::{Binding, Interface, Regions};
use super::price::{Price, upper_bound};
use crate::analysis::call_graph::Callee;
use crate::analysis::hash::mix;
use crate::similarity::repeats;
use crate::similarity::tokens::{Strictness, Tokens};
use crate::size::admission::{self, Admission, Refusal, User};
use crate::size::estimate::{Estimate, Frame, Prices};
use crate::size::share::properties::wants_speed;
use crate::size::share::stream::{Pos, Role, Source};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashSet};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;

/// Without costs, a shorter region is no more than the call that would replace it.
const MIN_INSTRUCTIONS: u32 = 2;
/// How many times over the candidates of one round may cover the stream.
const EFFORT: usize = 300;
/// The share of its constant arguments that a group may still shed by splitting.
const SPLIT_GAIN: f32 = 0.3;
/// By how many bytes a proposal may be off, and how far below zero a price ends the trying.
const SLACK: f32 = 10.0;
const LOSS_THAT_ENDS_TRYING: f32 = 30.0;
/// The share of a helper's bytes, and of a member's loss, that a split is charged before it is priced.
const SPLIT_PENALTY: f32 = 0.3;

pub struct Choice {
    pub interface: Interface,
    estimate: Estimate,
    /// Its savings are less the penalties.
    pub price: Price,
    /// The saving, less the penalties.
    worth: f32,
}

struct Candidate {
    regions: Regions,
    /// The best part of the regions, once priced.
    plan: Option<Box<Choice>>,
}

struct Chooser<'a, 'b> {
    prices: &'a Prices<'a>,
    tokens: &'a Tokens<'a>,
    cost: bool,
    is_cautious: bool,
    admission: &'a mut Admission<'b>,
    frames: Vec<Frame>,
    weights: Vec<f32>,
    /// For each function, whether calls must stay out of its inner loops.
    guards_loops: Vec<bool>,
    queue: BinaryHeap<(i64, Reverse<usize>)>,
    candidates: Vec<Option<Candidate>>,
    seen: FxHashSet<u64>,
    /// The ends of the chosen regions, by their starts.
    taken: BTreeMap<Pos, Pos>,
    /// The same for each node, as bytes, which are quick to search.
    is_taken: Vec<u8>,
    effort: usize,
}

/// Returns those that were admitted.
pub fn choose(
    prices: &Prices,
    tokens: &Tokens,
    levels: &[Strictness],
    cost: bool,
    is_cautious: bool,
    admission: &mut Admission,
) -> Vec<Choice> {
    let stream = prices.stream;
    let mut chooser = Chooser {
        prices,
        tokens,
        cost,
        is_cautious,
        frames: stream.functions.iter().map(|function| prices.frame(function)).collect(),
        weights: stream.functions.iter().map(|info| admission.linked_share(info.function)).collect(),
        admission,
        guards_loops: stream.functions.iter().map(|info| cost && wants_speed(info.function)).collect(),
        queue: BinaryHeap::new(),
        candidates: Vec::new(),
        seen: FxHashSet::default(),
        taken: BTreeMap::new(),
        is_taken: vec![0; stream.nodes.len()],
        effort: EFFORT * stream.nodes.len() + 1_000_000,
    };
    for &strictness in levels {
        for group in repeats::find(&tokens.at(strictness), if cost { 1 } else { MIN_INSTRUCTIONS }) {
            chooser.offer(Regions { anchors: group.starts, offsets: 0..group.length });
        }
    }
    chooser.run()
}

impl Chooser<'_, '_> {
    fn enqueue(&mut self, priority: f32, candidate: Candidate) {
        self.queue.push(((priority * 16.0) as i64, Reverse(self.candidates.len())));
        self.candidates.push(Some(candidate));
    }

    fn offer(&mut self, regions: Regions) {
        if regions.anchors.len() < 2 || regions.offsets.is_empty() {
            return;
        }
        let bound = if self.cost { upper_bound(self.prices, &regions) } else { Self::size(&regions) };
        let key = || regions.ranges().fold(regions.len().into(), |hash, range| mix(hash, range.start.into()));
        if bound > 0.0 && self.seen.insert(key()) {
            self.enqueue(bound, Candidate { regions, plan: None });
        }
    }

    /// What ranks a candidate when costs do not: long regions first.
    fn size(regions: &Regions) -> f32 {
        (regions.anchors.len() - 1) as f32 * (regions.len() as f32).powi(2)
    }

    /// The first chosen region that `range` meets.
    fn obstacle(&self, range: &Range<Pos>) -> Option<Range<Pos>> {
        if !self.is_taken[range.start as usize..range.end as usize].contains(&1) {
            return None;
        }
        let before = self.taken.range(..=range.start).next_back().filter(|(_, end)| **end > range.start);
        before.or_else(|| self.taken.range(range.clone()).next()).map(|(&start, &end)| start..end)
    }

    fn run(mut self) -> Vec<Choice> {
        let mut chosen = Vec::new();
        while let Some((_, Reverse(index))) = self.queue.pop() {
            let Candidate { regions, plan } = self.candidates[index].take().expect("each is queued once");
            match plan.filter(|plan| plan.interface.regions.ranges().all(|range| self.obstacle(&range).is_none())) {
                Some(plan) => {
                    match self.admission.offer(&self.proposal(&plan)) {
                        Ok(()) => {}
                        Err(Refusal::NotWanted) => continue,
                        Err(Refusal::Unfit(is_unfit, reason)) => {
                            self.offer_fit_parts(&plan.interface.regions, &is_unfit, reason);
                            continue;
                        }
                    }
                    let used = &plan.interface.regions;
                    for range in used.ranges() {
                        self.is_taken[range.start as usize..range.end as usize].fill(1);
                        self.taken.insert(range.start, range.end);
                    }
                    let rest =
                        regions.anchors.iter().copied().filter(|anchor| used.anchors.binary_search(anchor).is_err());
                    self.offer(Regions { anchors: rest.collect(), offsets: regions.offsets.clone() });
                    self.offer(Regions {
                        anchors: regions.anchors.clone(),
                        offsets: regions.offsets.start..used.offsets.start,
                    });
                    self.offer(Regions { anchors: regions.anchors, offsets: used.offsets.end..regions.offsets.end });
                    chosen.push(*plan);
                }
                None => self.examine(regions),
            }
        }
        log::debug!("{} helpers chosen, with {} steps to spare", chosen.len(), self.effort);
        chosen
    }

    fn proposal(&self, Choice { interface, estimate, price, .. }: &Choice) -> admission::Proposal {
        let (prices, stream) = (self.prices, self.prices.stream);
        let user = |(member, range): (usize, Range<Pos>)| {
            let (info, saving) = (stream.function_of(range.start), price.savings[member] + price.penalties[member]);
            User { function: info.function, bytes: prices.bytes(info.nodes.clone()), saving }
        };
        // Where a callee is a parameter, the helper may call that of any member.
        let passed = interface
            .operands
            .iter()
            .filter(|(.., role, binding)| *role == Role::Callee && matches!(binding, Binding::Parameter(_)));
        let calls = passed.flat_map(|(offset, ..)| {
            interface.regions.ranges().map(move |range| stream[range.start + offset].instruction())
        });
        admission::Proposal {
            users: interface.regions.ranges().enumerate().map(user).collect(),
            estimate: *estimate,
            shared_bytes: price.helper,
            callees: calls.filter_map(|call| Callee::of(call.as_call()?)).unique().collect(),
            ..admission::Proposal::default()
        }
    }

    fn offer_fit_parts(&mut self, regions: &Regions, is_unfit: &[bool], reason: &str) {
        self.explain(regions, reason);
        let users = regions.anchors.iter().map(|&anchor| self.prices.stream.function_of(anchor).function).collect_vec();
        for part in self.admission.fit_parts(&users, is_unfit) {
            let anchors = part.into_iter().map(|member| regions.anchors[member]).collect();
            self.offer(Regions { anchors, offsets: regions.offsets.clone() });
        }
    }

    fn examine(&mut self, regions: Regions) {
        let obstacles: Vec<_> = regions.ranges().map(|range| self.obstacle(&range)).collect();
        if obstacles.iter().any(Option::is_some) {
            return self.offer_free_parts(&regions, &obstacles);
        }
        if let Some(offset) = self.is_cautious.then(|| self.first_risk(&regions)).flatten() {
            let Range { start, end } = regions.offsets;
            self.offer(Regions { anchors: regions.anchors.clone(), offsets: start..offset });
            return self.offer(Regions { anchors: regions.anchors, offsets: offset.max(start + 1)..end });
        }
        let Some(left) = self.effort.checked_sub(regions.anchors.len() * regions.len() as usize) else { return };
        self.effort = left;
        let mut refusal = None;
        let mut best: Option<Choice> = None;
        let proposals = propose(self.prices, self.tokens, &regions, self.cost);
        for Proposal { offsets, gain, constants } in proposals {
            let split_gain = if regions.anchors.len() > 2 && best.is_none() { SPLIT_GAIN * constants } else { 0.0 };
            if gain + split_gain + SLACK < best.as_ref().map_or(0.0, |best| best.worth.max(0.0)) {
                break;
            }
            match self.plan(Regions { anchors: regions.anchors.clone(), offsets }, &regions, best.is_none()) {
                Ok(choice) if best.as_ref().is_none_or(|best| choice.worth > best.worth) => best = Some(choice),
                Ok(_) => {}
                Err(reason) => refusal = refusal.or(Some(reason)),
            }
            if best.as_ref().is_some_and(|best| !self.cost || best.worth < -LOSS_THAT_ENDS_TRYING) {
                break;
            }
        }
        match (best.filter(|best| best.worth > 0.0), refusal) {
            (Some(best), _) => self.enqueue(best.worth, Candidate { regions, plan: Some(Box::new(best)) }),
            (None, Some(reason)) => self.explain(&regions, reason),
            (None, None) => {}
        }
    }

    /// The least offset of a tail call, or of a node that a lifetime marker parts from the one before it.
    fn first_risk(&self, regions: &Regions) -> Option<u32> {
        let stream = self.prices.stream;
        let risk = |(anchor, range): (&Pos, Range<Pos>)| {
            let marker = stream.markers_in(range.start + 1..range.end).iter().find(|marker| marker.slot.is_some());
            let tail_call = range.clone().find(|&pos| stream[pos].is_tail_call);
            Some(marker.map(|marker| marker.before).into_iter().chain(tail_call).min()? - anchor)
        };
        regions.anchors.iter().zip(regions.ranges()).filter_map(risk).min()
    }

    fn explain(&self, regions: &Regions, reason: &str) {
        let stream = self.prices.stream;
        let Some(inst) = regions.range(0).find_map(|pos| stream[pos].inst) else { return };
        let count = stream.instructions_in(regions.range(0));
        self.admission
            .explain(inst, || format!("{} copies of {count} instructions stay: {reason}", regions.anchors.len()));
    }

    /// Offers the members that are still whole, and all members up to and past the first obstacle.
    fn offer_free_parts(&mut self, regions: &Regions, obstacles: &[Option<Range<Pos>>]) {
        let members = || regions.anchors.iter().copied().zip(obstacles);
        let whole = members().filter(|(_, obstacle)| obstacle.is_none()).map(|(anchor, _)| anchor);
        self.offer(Regions { anchors: whole.collect(), offsets: regions.offsets.clone() });
        let Range { start, end } = regions.offsets;
        let blocked = |(anchor, obstacle): (Pos, &Option<Range<Pos>>)| {
            obstacle.as_ref().map(|range| range.start.saturating_sub(anchor).max(start)..(range.end - anchor).min(end))
        };
        let partly_free: Vec<Pos> =
            members().filter(|&member| blocked(member) != Some(start..end)).map(|(anchor, _)| anchor).collect();
        let mut parts: Vec<Range<u32>> = members().filter_map(blocked).filter(|part| *part != (start..end)).collect();
        parts.sort_by_key(|part| (part.start, part.end));
        if let Some(typical) = parts.get(parts.len() / 2) {
            self.offer(Regions { anchors: partly_free.clone(), offsets: start..typical.start });
            self.offer(Regions { anchors: partly_free, offsets: typical.end..end });
        }
    }

    /// Whether a call in place of `range` would run on each turn of an inner loop that wants speed.
    fn slows_loop(&self, range: &Range<Pos>) -> bool {
        let stream = self.prices.stream;
        let block = stream.block_of(range.start);
        let holds_loop = stream[range.start].is_label() && block.nesting.is_header && block.entries.last < range.end;
        self.guards_loops[block.function as usize] && block.nesting.is_innermost && !holds_loop
    }

    fn plan(&mut self, mut regions: Regions, whole: &Regions, may_split: bool) -> Result<Choice, &'static str> {
        let (prices, stream) = (self.prices, self.prices.stream);
        let Range { start, end } = regions.offsets;
        regions.anchors.retain(|anchor| !self.slows_loop(&(anchor + start..anchor + end)));
        let mut is_first = may_split;
        loop {
            if regions.anchors.len() < 2 {
                return Err("a call would slow an inner loop, or save nothing");
            }
            let interface = Interface::of(stream, self.tokens, regions)?;
            if let Some(offset) = interface.lost_tail_call(prices) {
                self.offer(Regions { anchors: interface.regions.anchors, offsets: start..start + offset });
                return Err("a tail call would keep its frame");
            }
            if !self.cost {
                let is_long = stream.instructions_in(interface.regions.range(0)) >= MIN_INSTRUCTIONS;
                let saving = if is_long { Self::size(&interface.regions) } else { 0.0 };
                let nothing = vec![0.0; interface.regions.anchors.len()];
                let price = Price { helper: 0.0, savings: nothing.clone(), penalties: nothing };
                return Ok(Choice { estimate: Estimate { saving, variance: 0.0 }, worth: saving, price, interface });
            }
            if !interface.is_callable(prices.model) {
                return Err("the helper's arguments or results exceed the registers");
            }
            let mut price = interface.price(prices, &self.frames);
            for ((saving, penalty), range) in
                price.savings.iter_mut().zip(&price.penalties).zip(interface.regions.ranges())
            {
                *saving = *saving * self.weights[stream.block_of(range.start).function as usize] - penalty;
            }
            if std::mem::take(&mut is_first) {
                self.offer_specialized(&interface, &price, whole);
            }
            let worth = price.savings.iter().filter(|saving| **saving > 0.0).sum::<f32>() - price.helper;
            if worth <= 0.0 || price.savings.iter().all(|saving| *saving > 0.0) {
                let saving = worth + price.penalties.iter().sum::<f32>();
                let estimate = Estimate { saving, variance: interface.variance(prices, &self.frames) };
                return Ok(Choice { interface, estimate, price, worth });
            }
            regions = interface.regions;
            let mut savings = price.savings.iter();
            regions.anchors.retain(|_| savings.next().is_some_and(|saving| *saving > 0.0));
        }
    }

    /// Splits the members by the parameter that saves most when it is a constant of the helper.
    fn offer_specialized(&mut self, interface: &Interface, price: &Price, whole: &Regions) {
        let anchors = &interface.regions.anchors;
        let mut best: (f32, Vec<Vec<Pos>>) = (0.0, Vec::new());
        for (_, sources) in interface.parameters.iter().filter(|_| anchors.len() > 2) {
            let mut classes: IndexMap<Option<Source>, (f32, Vec<Pos>), FxBuildHasher> = IndexMap::default();
            for (member, source) in sources.iter().enumerate() {
                let constant = source.filter(|source| source.is_constant());
                let spared = constant.map_or(0.0, |constant| self.prices.passing_bytes(constant, 0));
                let class = classes.entry(constant).or_default();
                class.0 += spared + price.savings[member].min(0.0) * SPLIT_PENALTY;
                class.1.push(anchors[member]);
            }
            let worth = |class: &(f32, Vec<Pos>)| {
                if class.1.len() > 1 && class.1.len() < anchors.len() {
                    class.0 - price.helper * SPLIT_PENALTY
                } else {
                    0.0
                }
            };
            let total: f32 = classes.values().map(|class| worth(class).max(0.0)).sum();
            if total > best.0 {
                let (own, pooled): (Vec<_>, Vec<_>) = classes.into_values().partition(|class| worth(class) > 0.0);
                let mut rest: Vec<Pos> = pooled.into_iter().flat_map(|(_, anchors)| anchors).collect();
                rest.sort_unstable();
                best = (total, own.into_iter().map(|(_, anchors)| anchors).chain([rest]).collect());
            }
        }
        for anchors in best.1 {
            self.offer(Regions { anchors, offsets: whole.offsets.clone() });
        }
    }
}
