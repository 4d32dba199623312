//! A total order of the nodes that does not depend on the input's order: the tie-break of last resort.
//!
//! Arguments, blocks and steps have fixed places. Every other node gets a colour from its operands and its users, in
//! sweeps that carry information the whole length of a chain. Nodes that still share a colour are as good as
//! interchangeable; one walk numbers them, so that each choice among them agrees with the choices before it.

use super::digest::{self, mix, unordered};
use super::graph::{Graph, Id, Table};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// Each round crosses one more loop edge. The final walk finishes longer cycles.
const MOST_ROUNDS: usize = 8;

/// A colour, and a number among the nodes of that colour.
pub type Rank = (u64, u32);

pub fn find(graph: &Graph, identities: &Table<u64>) -> Table<Rank> {
    // Places count within a block, so that an edit elsewhere leaves them alone.
    let first_colour = |id: Id| match (graph[id].motion(), graph[id].block) {
        (Some(motion), block) => {
            let steps_left = graph[graph.terminator(block)].deadline - graph[id].deadline;
            mix(identities[id], identities[block] ^ (u64::from(steps_left) << 8 | motion as u64))
        }
        (None, _) => mix(identities[id], 0),
    };
    let colours = Table(graph.ids().map(first_colour).collect());
    let tied = graph.ids().filter(|&id| graph[id].motion().is_some_and(|motion| !motion.is_step())).collect();
    let mut refinement = Refinement { graph, previous: colours.clone(), colours, tied };
    refinement.refine();
    if !refinement.tied.is_empty() {
        for &id in &refinement.tied {
            refinement.colours[id] = mix(refinement.colours[id], digest::of_details(graph[id].inst()));
        }
        refinement.refine();
    }
    let numbers = refinement.number_ties();
    Table(refinement.colours.0.into_iter().zip(numbers.0).collect())
}

struct Refinement<'a> {
    graph: &'a Graph,
    colours: Table<u64>,
    /// The colours before the sweep in progress.
    previous: Table<u64>,
    /// The nodes that share their colour, in id order.
    tied: Vec<Id>,
}

impl Refinement<'_> {
    fn refine(&mut self) {
        let mut surplus = self.drop_unique();
        for _ in 0..MOST_ROUNDS {
            for at in 0..self.tied.len() {
                self.learn_from_operands(self.tied[at]);
            }
            self.drop_unique();
            for at in (0..self.tied.len()).rev() {
                self.learn_from_users(self.tied[at]);
            }
            let before = std::mem::replace(&mut surplus, self.drop_unique());
            if surplus == 0 || surplus == before {
                break;
            }
        }
    }

    /// The colours across an edge: the old ones, where the input's order decides which end a sweep meets first.
    fn colours_across(&self, definition: Id, user: Id) -> &Table<u64> {
        let limit = if self.graph[user].is_phi() { self.graph[user].block } else { user };
        if definition < limit { &self.colours } else { &self.previous }
    }

    fn role(&self, user: Id, role: u32) -> u64 {
        if self.graph[user].is_phi() { self.colours[Id(role)] } else { role.into() }
    }

    fn learn_from_operands(&mut self, id: Id) {
        let colour = |source| self.colours_across(source, id)[source];
        let operands =
            self.graph.operands(id).iter().map(|operand| mix(self.role(id, operand.role), operand.hash(colour)));
        self.colours[id] = mix(self.colours[id], unordered(operands));
    }

    fn learn_from_users(&mut self, id: Id) {
        let users = self
            .graph
            .uses(id)
            .iter()
            .map(|&(user, role)| mix(self.role(user, role), self.colours_across(id, user)[user]));
        self.colours[id] = mix(self.colours[id], unordered(users));
    }

    /// Ends a sweep. Returns how many more colours it takes to leave no tie.
    fn drop_unique(&mut self) -> usize {
        let mut is_shared = FxHashMap::with_capacity_and_hasher(self.tied.len(), Default::default());
        for &id in &self.tied {
            self.previous[id] = self.colours[id];
            is_shared.entry(self.colours[id]).and_modify(|shared| *shared = true).or_insert(false);
        }
        let surplus = self.tied.len() - is_shared.len();
        self.tied.retain(|&id| is_shared[&self.colours[id]]);
        surplus
    }

    fn number_ties(&self) -> Table<u32> {
        let mut walk = Walk { refinement: self, numbers: self.graph.table(|_| 0), count: 0 };
        if !self.tied.is_empty() {
            self.tied.iter().for_each(|&id| walk.numbers[id] = Walk::OPEN);
            let by_colour = self.graph.ids().sorted_by_key(|&id| self.colours[id]);
            let (open, settled): (Vec<Id>, Vec<Id>) = by_colour.partition(|&id| walk.numbers[id] == Walk::OPEN);
            for id in settled {
                walk.number(walk.open_neighbours(id, false), false);
            }
            for id in open {
                walk.number(vec![id], true);
            }
        }
        walk.numbers
    }
}

struct Walk<'a> {
    refinement: &'a Refinement<'a>,
    numbers: Table<u32>,
    count: u32,
}

impl Walk<'_> {
    const OPEN: u32 = u32::MAX;

    /// Numbers the tied nodes that `pending` leads to, depth first.
    fn number(&mut self, mut pending: Vec<Id>, may_choose: bool) {
        while let Some(id) = pending.pop() {
            if self.numbers[id] == Self::OPEN {
                self.count += 1;
                self.numbers[id] = self.count;
                pending.extend(self.open_neighbours(id, may_choose));
            }
        }
    }

    /// The next to visit comes last. Neighbours that look the same from here are left out, unless `may_choose`.
    fn open_neighbours(&self, id: Id, may_choose: bool) -> Vec<Id> {
        let Refinement { graph, colours, .. } = self.refinement;
        let operands = graph.operands(id).iter().filter_map(|operand| Some((false, operand.role, operand.node()?)));
        let users = graph.uses(id).iter().map(|&(user, role)| (true, role, user));
        let open = operands.chain(users).filter(|&(_, _, other)| self.numbers[other] == Self::OPEN);
        let mut edges = open.map(|(is_user, role, other)| ((is_user, role, colours[other]), other)).collect_vec();
        edges.sort_unstable();
        edges.dedup();
        let groups = edges.chunk_by(|one, other| one.0 == other.0).filter(|group| may_choose || group.len() == 1);
        groups.flatten().rev().map(|&(_, other)| other).collect()
    }
}
