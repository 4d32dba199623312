//! Grows families from likely pairs: greedily, the member that saves the greatest share of its bytes first.
//!
//! Planning a family takes time in proportion to all its members. So a newcomer that has the family's shape, and differs
//! only where its members already do, is priced like the one before it, until the family has doubled.

use super::align::align;
use super::family::{Family, MAX_MEMBERS};
use super::member::Member;
use super::neighbours::likely_pairs;
use super::price::Pricer;
use crate::size::admission::Admission;
use crate::size::estimate::{Prices, Term};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many times over the alignments of one round may cover the members.
const EFFORT: usize = 400;
/// The share of its bytes that a member must save to join.
const LEAST_SHARE: f32 = 0.1;

struct Gathered<'a> {
    family: Family<'a>,
    saving: f32,
    /// What the last member to be planned cost in calls and choices, if it added no column to a family of two or more.
    entry_bytes: Option<f32>,
}

struct Gatherer<'a, 'b, 'c> {
    admission: &'b mut Admission<'c>,
    prices: &'a Prices<'a>,
    members: &'a [Member<'a>],
    cost: bool,
    families: Vec<Gathered<'a>>,
    family_of: Vec<Option<usize>>,
    effort: usize,
}

pub fn gather<'a>(
    prices: &'a Prices<'a>,
    members: &'a [Member<'a>],
    cost: bool,
    admission: &mut Admission,
) -> Vec<Family<'a>> {
    let effort = EFFORT * members.iter().map(|member| member.nodes.len()).sum::<usize>();
    let mut gatherer = Gatherer {
        admission,
        prices,
        members,
        cost,
        families: Vec::new(),
        family_of: vec![None; members.len()],
        effort,
    };
    let pairs = likely_pairs(prices.stream, members);
    let mut queue: BinaryHeap<_> =
        pairs.into_iter().filter_map(|(a, b)| Some((gatherer.try_pair(a, b)?.0, Reverse((a, b))))).collect();
    // For each member and family, the family's size when they last met, and the pair that speaks for them since.
    let mut meetings = FxHashMap::default();
    while let Some((expected, Reverse((a, b)))) = queue.pop() {
        if let Some((index, newcomer)) = gatherer.family_and_newcomer(a, b) {
            let size = gatherer.families[index].family.members.len();
            let last = meetings.entry((index, newcomer)).or_insert((size, (a, b)));
            if last.0 == size && last.1 != (a, b) {
                continue;
            }
            *last = (size, (a, b));
        }
        let Some((share, grown)) = gatherer.try_pair(a, b) else { continue };
        if share < expected - 50 {
            queue.push((share, Reverse((a, b))));
            continue;
        }
        let index = gatherer.family_of[a].or(gatherer.family_of[b]).unwrap_or(gatherer.families.len());
        (gatherer.family_of[a], gatherer.family_of[b]) = (Some(index), Some(index));
        match gatherer.families.get_mut(index) {
            Some(family) => *family = grown,
            None => gatherer.families.push(grown),
        }
    }
    gatherer.families.into_iter().filter(|gathered| gathered.saving > 0.0).map(|gathered| gathered.family).collect()
}

impl<'a> Gatherer<'a, '_, '_> {
    /// If just one of the two has a family: that, and the other one.
    fn family_and_newcomer(&self, a: usize, b: usize) -> Option<(usize, usize)> {
        self.family_of[a].map(|index| (index, b)).xor(self.family_of[b].map(|index| (index, a)))
    }

    /// Adds whichever of the two has no family to the other's. Returns the thousandths of its bytes that this saves.
    fn try_pair(&mut self, a: usize, b: usize) -> Option<(i32, Gathered<'a>)> {
        let single;
        let (family, saving, entry_bytes, member) = match self.family_and_newcomer(a, b) {
            Some((index, newcomer)) => {
                let Gathered { family, saving, entry_bytes } = &self.families[index];
                (family, *saving, *entry_bytes, &self.members[newcomer])
            }
            None if self.family_of[a].is_some() => return None,
            None => {
                single = Family::of(&self.members[a]);
                (&single, 0.0, None, &self.members[b])
            }
        };
        let personality = |member: &Member| member.function().personality();
        let clashes = |other: &&Member| personality(other).zip(personality(member)).is_some_and(|(x, y)| x != y);
        if family.members.len() == MAX_MEMBERS || family.members.iter().any(clashes) {
            return None;
        }
        let mut may_run = |user: &Member, code: &Member| {
            code.fixed_symbols.iter().all(|&it| self.admission.may_name(user.function(), it))
        };
        if !family.members.iter().all(|other| may_run(other, member) && may_run(member, other)) {
            self.admission.explain(member.function(), || {
                let (name, other) = (member.function().name(), family.members[0].function().name());
                format!("{name} is like {other}, but stays: one would keep alive a callee of the other")
            });
            return None;
        }
        self.effort =
            self.effort.checked_sub(family.columns.len() + member.nodes.len() * family.members.len().div_ceil(4))?;
        let members = family.members.iter().copied().chain([member]).collect();
        let grown = Family { members, columns: align(self.prices, family, member) };
        let matched = family.columns.len() + member.nodes.len() - grown.columns.len();
        if !self.cost {
            let share = (1000 * matched / member.nodes.len().max(family.columns.len())) as i32;
            return (share >= 500 && matched > 2)
                .then_some((share, Gathered { family: grown, saving: matched as f32, entry_bytes: None }));
        }
        if 4 * matched < member.nodes.len().min(family.columns.len()) {
            return None;
        }
        let (own_bytes, has_shape) = (member.weight * member.bytes, matched == grown.columns.len());
        let is_routine = has_shape && !grown.members.len().is_power_of_two() && family.expects(member);
        let new_saving = match entry_bytes.filter(|_| is_routine) {
            Some(entry_bytes) => saving + own_bytes - entry_bytes,
            None => {
                let pricer = Pricer { prices: self.prices, family: &grown, cost: true };
                let plan = pricer.plan(self.admission);
                pricer.worth(&plan).filter(|_| pricer.may_name_constants(&plan, self.admission))?
            }
        };
        let entry_bytes = (has_shape && family.members.len() > 1).then_some(own_bytes - (new_saving - saving));
        // The body's own overhead is paid once, so a pair of one shape may start a family that pays only later.
        let overhead = self.prices.model[Term::Function];
        let credit =
            if family.members.len() == 1 && has_shape { overhead + (1.0 - member.weight) * member.bytes } else { 0.0 };
        let share = (new_saving - saving + credit) / (member.bytes + overhead);
        (share > LEAST_SHARE)
            .then_some(((1000.0 * share) as i32, Gathered { family: grown, saving: new_saving, entry_bytes }))
    }
}
