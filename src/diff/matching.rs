//! Names the values and blocks of a function after those of its older self.
//!
//! Nodes vote for partners: by lining up in the two texts, by having one name, and by being the same operand or block
//! of two partners. The pairs with the most votes win, since each vote is a line that need not change. Most nodes both
//! line up exactly and have one name. Those are settled at once, so that the work follows the size of the change.

use super::report::differences;
use crate::llvm::Function;
use crate::normalize::digest::{mix, of_bytes, of_type, unordered};
use crate::normalize::graph::{Graph, Id, Kind, Operand, Symmetry, Table};
use crate::normalize::{self, NormalForm};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

type Likeness = fn(&Graph, Id) -> u64;

/// From the strictest: the votes that lining up gives, and what must be equal.
const LIKENESSES: [(u32, Likeness); 4] = [
    (4, |graph, id| {
        let sources = graph.operands(id).iter().filter_map(Operand::node);
        mix(graph[id].label, unordered(sources.map(|source| graph[source].label)))
    }),
    (3, |graph, id| graph[id].label),
    (2, |graph, id| mix(of_bytes(graph[id].opcode().map_or("", |opcode| opcode.name())), sort_of(graph, id))),
    (1, sort_of),
];
const VOTES_FOR_A_NAME: u32 = 2;
const VOTES_FOR_A_USE: u32 = 2;
const VOTES_FOR_A_LINE: u32 = 7;
/// Each lets agreement spread one use further.
const ROUNDS: usize = 3;

/// The pairs that are settled, and the votes for pairs of the other nodes.
#[derive(Clone)]
struct Votes {
    settled: Table<Option<Id>>,
    is_taken: Table<bool>,
    counts: FxHashMap<(Id, Id), u32>,
}

impl Votes {
    fn settle(&mut self, was: Id, is: Id) {
        (self.settled[is], self.is_taken[was]) = (Some(was), true);
    }

    fn add(&mut self, (was, is): (Id, Id), votes: u32) {
        if self.settled[is].is_none() && !self.is_taken[was] {
            *self.counts.entry((was, is)).or_default() += votes;
        }
    }
}

/// Only nodes of one sort can be partners.
fn sort_of(graph: &Graph, id: Id) -> u64 {
    of_type(graph[id].ty) ^ u64::from(graph[id].kind == Kind::Argument)
}

/// How a function was named and ordered. It can serve as a model after the function is gone.
pub struct Naming {
    pub form: NormalForm,
    /// Each node in the order that it had without a model, with a hash of the name that it had then.
    own: Vec<(Id, u64)>,
    has_own_names: bool,
}

impl Naming {
    /// Makes the function read like `model` where it can. It edits nothing yet.
    pub fn new(function: Function, model: Option<&Naming>) -> Self {
        let form = NormalForm::of(function, normalize::Settings::default());
        let own = form.schedule.order.iter().map(|&id| (id, of_bytes(&form.names[id]))).collect();
        let mut naming = Self { form, own, has_own_names: true };
        if let Some((model, partners)) = model.and_then(|model| Some((model, naming.partners_in(model)?))) {
            name_after(&mut naming.form, &model.form, &partners);
            naming.has_own_names = false;
        }
        naming
    }

    /// For each node, the one of `model` that it stands for. `None` if they have the same names already.
    fn partners_in(&self, model: &Naming) -> Option<Table<Option<Id>>> {
        if !self.own.iter().map(|(_, name)| name).eq(model.own.iter().map(|(_, name)| name)) {
            return Some(find_partners(model, self));
        }
        let mut partners = self.form.graph.table(|_| None);
        self.own.iter().zip(&model.own).for_each(|(&(is, _), &(was, _))| partners[is] = Some(was));
        (!model.has_own_names).then_some(partners)
    }
}

fn name_after(new: &mut NormalForm, old: &NormalForm, partners: &Table<Option<Id>>) {
    new.reorder_like(old, partners);
    face_operands_alike(new, old, partners);

    let mut taken: FxHashSet<Vec<u8>> = old.names.0.iter().cloned().collect();
    for id in new.schedule.order.iter().copied().filter(|&id| new.graph[id].has_result) {
        match partners[id] {
            Some(partner) => new.names[id].clone_from(&old.names[partner]),
            None => {
                while !taken.insert(new.names[id].clone()) {
                    new.names[id].push(b'_');
                }
            }
        }
    }
}

fn first_votes(model: &Naming, naming: &Naming) -> Votes {
    let (old, new) = (&model.form, &naming.form);
    let mut lined_up = Vec::new();
    let [was, is] = [old, new].map(|form| form.schedule.order.split_at(form.graph.blocks[0].index()));
    // Arguments go by position, unless one was added or removed.
    let keeps_arguments = was.0.len() == is.0.len();
    if !keeps_arguments {
        line_up([old, new], [was.0, is.0], LIKENESSES.len() - 1, &mut lined_up);
    }
    line_up([old, new], [was.1, is.1], 0, &mut lined_up);

    let (settled, is_taken) = (new.graph.table(|_| None), old.graph.table(|_| false));
    let mut votes = Votes { settled, is_taken, counts: FxHashMap::default() };
    is.0.iter().filter(|_| keeps_arguments).for_each(|&argument| votes.settle(argument, argument));
    let [old_names, new_names] = [model, naming].map(|side| {
        let mut names = side.form.graph.table(|_| 0);
        side.own.iter().for_each(|&(id, name)| names[id] = name);
        names
    });
    for ((was, is), weight) in lined_up {
        match weight == LIKENESSES[0].0 && old_names[was] == new_names[is] {
            true => votes.settle(was, is),
            false => votes.add((was, is), weight),
        }
    }
    let by_name: FxHashMap<u64, Id> =
        was.1.iter().filter(|&&id| !votes.is_taken[id]).map(|&id| (old_names[id], id)).collect();
    for &id in is.1.iter().filter(|&&id| new.graph[id].has_result) {
        by_name.get(&new_names[id]).into_iter().for_each(|&namesake| votes.add((namesake, id), VOTES_FOR_A_NAME));
    }
    votes
}

fn find_partners(model: &Naming, naming: &Naming) -> Table<Option<Id>> {
    let (old, new) = (&model.form, &naming.form);
    let first_votes = first_votes(model, naming);
    let mut partners = elect(first_votes.clone(), old, new);
    let mut by_line: FxHashMap<u64, Option<Id>> = FxHashMap::default();
    let open = old.graph.ids().filter(|&id| !first_votes.is_taken[id]);
    for (hash, id) in open.filter_map(|id| Some((line_hash(&old.graph, id, Some)?, id))) {
        by_line.entry(hash).and_modify(|only| *only = None).or_insert(Some(id));
    }
    for _ in 0..ROUNDS {
        let mut votes = first_votes.clone();
        for id in new.graph.ids().filter(|&id| first_votes.settled[id].is_none()) {
            let twin = line_hash(&new.graph, id, |source| partners[source]).and_then(|hash| *by_line.get(&hash)?);
            twin.into_iter().for_each(|twin| votes.add((twin, id), VOTES_FOR_A_LINE));
        }
        for (id, partner) in new.graph.ids().filter_map(|id| Some((id, partners[id]?))) {
            vote_for_sources(old, partner, new, id, &mut votes);
        }
        let elected = elect(votes, old, new);
        if std::mem::replace(&mut partners, elected).0 == partners.0 {
            break;
        }
    }
    partners
}

/// An instruction with its block and operands, in the terms of the old function.
fn line_hash(graph: &Graph, id: Id, in_old: impl Fn(Id) -> Option<Id>) -> Option<u64> {
    graph[id].opcode()?;
    let operands = graph.operands(id).iter().filter_map(|operand| Some((operand.node()?, operand.role)));
    let hashes = operands.map(|(source, role)| {
        let role = if graph[id].is_phi() { in_old(Id(role))?.0 } else { role };
        Some(mix(in_old(source)?.0.into(), role.into()))
    });
    Some(mix(graph[id].label ^ u64::from(in_old(graph[id].block)?.0), unordered(hashes.collect::<Option<Vec<_>>>()?)))
}

/// Lines up two stretches by one likeness, and what is left between the matches by the next.
fn line_up(forms: [&NormalForm; 2], [old, new]: [&[Id]; 2], level: usize, votes: &mut Vec<((Id, Id), u32)>) {
    let Some(&(weight, likeness)) = LIKENESSES.get(level).filter(|_| !old.is_empty() && !new.is_empty()) else {
        return;
    };
    let hashes = |side: usize, ids: &[Id]| ids.iter().map(|&id| likeness(&forms[side].graph, id)).collect_vec();
    let gaps = differences(&hashes(0, old), &hashes(1, new));
    let (mut old_at, mut new_at) = (0, 0);
    for [old_gap, new_gap] in gaps.into_iter().chain([[old.len()..old.len(), new.len()..new.len()]]) {
        votes.extend(old[old_at..old_gap.start].iter().zip(&new[new_at..]).map(|(&was, &is)| ((was, is), weight)));
        (old_at, new_at) = (old_gap.end, new_gap.end);
        line_up(forms, [&old[old_gap], &new[new_gap]], level + 1, votes);
    }
}

fn vote_for_sources(old: &NormalForm, was: Id, new: &NormalForm, is: Id, votes: &mut Votes) {
    if old.graph[was].opcode().is_none() || old.graph[was].opcode() != new.graph[is].opcode() {
        return;
    }
    votes.add((old.graph[was].block, new.graph[is].block), VOTES_FOR_A_USE);
    // Two commutative operands of one kind could go either way.
    let labels = old.graph.operands(was).iter().take(2).map(|operand| operand.node().map(|id| old.graph[id].label));
    let is_ambiguous =
        old.graph[was].symmetry == Symmetry::Commutative && labels.tuples().any(|(one, other)| one == other);
    if is_ambiguous || old.graph.operands(was).len() != new.graph.operands(is).len() {
        return;
    }
    for (before, after) in old.schedule.operands(&old.graph, was).zip(new.schedule.operands(&new.graph, is)) {
        let sources = before.node().zip(after.node());
        if let Some(pair) = sources.filter(|&(before, after)| old.graph[before].opcode() == new.graph[after].opcode()) {
            votes.add(pair, VOTES_FOR_A_USE);
        }
    }
}

fn elect(votes: Votes, old: &NormalForm, new: &NormalForm) -> Table<Option<Id>> {
    // Ids follow the input's order, so ties go by places in the normal order.
    let [old_places, new_places] = [old, new].map(|form| {
        let mut places = form.graph.table(|_| 0u32);
        form.schedule.order.iter().zip(0..).for_each(|(&id, place)| places[id] = place);
        places
    });
    let Votes { settled: mut partners, mut is_taken, counts } = votes;
    let ballots = counts.iter().map(|(&(was, is), &count)| (Reverse(count), old_places[was], new_places[is], was, is));
    for (.., was, is) in ballots.sorted_unstable() {
        let fits = || sort_of(&old.graph, was) == sort_of(&new.graph, is);
        if partners[is].is_none() && !is_taken[was] && fits() {
            (partners[is], is_taken[was]) = (Some(was), true);
        }
    }
    partners
}

/// Turns commutative operands to stand as their partners do.
fn face_operands_alike(new: &mut NormalForm, old: &NormalForm, partners: &Table<Option<Id>>) {
    for (is, was) in new.graph.ids().filter_map(|id| Some((id, partners[id]?))) {
        if new.graph[is].symmetry != Symmetry::Commutative {
            continue;
        }
        let before = old.schedule.operands(&old.graph, was).map(Operand::node).next_tuple();
        let after = new.schedule.operands(&new.graph, is).map(Operand::node).next_tuple();
        if let (Some((left, right)), Some((Some(first), Some(second)))) = (before, after) {
            let agreements = |one, other| {
                [(one, left), (other, right)].iter().filter(|it| it.1.is_some() && partners[it.0] == it.1).count()
            };
            new.schedule.swapped[is] ^= agreements(second, first) > agreements(first, second);
        }
    }
}
