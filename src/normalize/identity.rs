//! What each node is named after.
//!
//! A node takes its label and the one nearest *clue* that no other nameless node has: an operand, its block, a user.
//! So an edit renames a node only by touching that one clue. The kinds of clue are tried from the most to the least
//! durable. Look-alikes that no clue tells apart are counted off within their class.

use super::digest::{mix, unordered};
use super::graph::{Graph, Id, Kind, Operand, Table};
use crate::llvm::Opcode;
use rustc_hash::FxHashMap;

/// How far a node's identity may pass to its users. A new identity travels as far.
const NEIGHBOUR_ROUNDS: usize = 2;

pub struct Identities {
    /// For a node with no clue of its own, its class.
    pub hashes: Table<u64>,
    /// A node counts in its class even when it has a clue, so that gaining one does not renumber the others.
    classes: Table<u64>,
}

impl Identities {
    /// Counts off the look-alikes, in `order`.
    pub fn made_unique(&self, order: &[Id]) -> Table<u64> {
        let mut unique = self.hashes.clone();
        self.count_off(order, |id, hash| unique[id] = hash);
        unique
    }

    fn count_off(&self, order: &[Id], mut assign: impl FnMut(Id, u64)) {
        let has_no_clue = |id: Id| self.hashes[id] == self.classes[id];
        let needed = order.iter().filter(|&&id| has_no_clue(id));
        let mut counts: FxHashMap<u64, u64> = needed.map(|&id| (self.classes[id], 0)).collect();
        for &id in order {
            if let Some(count) = counts.get_mut(&self.classes[id]) {
                *count += 1;
                if has_no_clue(id) {
                    assign(id, mix(self.classes[id], *count));
                }
            }
        }
    }
}

pub fn find(graph: &Graph) -> Identities {
    let identities = Identities { hashes: graph.table(|node| node.label), classes: graph.table(|_| u64::MAX) };
    let mut search =
        Search { identities, nameless: Vec::new(), round: 0, clues: Vec::new(), owners: FxHashMap::default() };
    identify_blocks(graph, &mut search);
    identify_values(graph, &mut search);
    search.identities
}

struct Search {
    identities: Identities,
    nameless: Vec<Id>,
    round: u64,
    clues: Vec<(Id, u64)>,
    /// `None` for a clue that several nodes have.
    owners: FxHashMap<u64, Option<Id>>,
}

impl Search {
    fn start(&mut self, nodes: impl Iterator<Item = Id>, class: impl Fn(&Table<u64>, Id) -> u64) {
        self.nameless = nodes.collect();
        for &id in &self.nameless {
            let class = class(&self.identities.hashes, id);
            (self.identities.classes[id], self.identities.hashes[id]) = (class, class);
        }
    }

    /// Names each nameless node after the least of its clues that no other has.
    fn try_clues(&mut self, clues_of: impl Fn(&Table<u64>, Id, &mut dyn FnMut(u64))) {
        self.round += 1;
        self.clues.clear();
        self.owners.clear();
        for &id in &self.nameless {
            clues_of(&self.identities.hashes, id, &mut |clue| self.clues.push((id, clue)));
        }
        self.owners.reserve(self.clues.len());
        for &(id, clue) in &self.clues {
            self.owners.entry(clue).and_modify(|owner| *owner = owner.filter(|&other| other == id)).or_insert(Some(id));
        }
        let Identities { hashes, classes } = &mut self.identities;
        for own in self.clues.chunk_by(|one, other| one.0 == other.0) {
            if let Some(&(id, clue)) = own.iter().filter(|(_, clue)| self.owners[clue].is_some()).min() {
                hashes[id] = mix(clue, self.round);
            }
        }
        self.nameless.retain(|&id| hashes[id] == classes[id]);
    }
}

/// A new name for a block changes many lines, so blocks go by their branches first, which most edits leave alone.
fn identify_blocks(graph: &Graph, search: &mut Search) {
    let entries = |block| graph.uses(block).iter().map(|&(branch, role)| (graph[branch].block, u64::from(role)));
    let exits = |block| {
        let operands = graph.operands(graph.terminator(block)).iter();
        operands.filter_map(|operand| Some((operand.node().filter(|&id| graph[id].is_block())?, operand.role.into())))
    };
    let labels = |block, wanted: fn(Opcode) -> bool| {
        graph.insts(block).filter(move |&id| graph[id].opcode().is_some_and(wanted)).map(|id| graph[id].label)
    };
    let for_blocks = |hash: &dyn Fn(Id) -> u64| {
        let mut table = graph.table(|_| 0);
        graph.blocks.iter().for_each(|&block| table[block] = hash(block));
        table
    };
    let widen = |near: &Table<u64>| {
        let across = |(other, role): (Id, u64)| mix(near[other], role);
        for_blocks(&|block| {
            mix(near[block] ^ unordered(entries(block).map(across)), unordered(exits(block).map(across)))
        })
    };
    let own = for_blocks(&|block| {
        unordered(labels(block, |opcode| opcode.is_terminator() || matches!(opcode, Opcode::ICmp | Opcode::FCmp)))
    });
    let near = widen(&own);
    let far = widen(&near);
    let calls = for_blocks(&|block| unordered(labels(block, |opcode| opcode == Opcode::Call)));

    search.start(graph.blocks[1..].iter().copied(), |_, block| far[block]);
    search.try_clues(|_, block, offer| offer(own[block]));
    search.try_clues(|_, block, offer| entries(block).for_each(|(from, role)| offer(mix(own[from], role))));
    search.try_clues(|_, block, offer| offer(near[block]));
    search.try_clues(|_, block, offer| labels(block, |opcode| opcode == Opcode::Call).for_each(offer));
    search.try_clues(|_, block, offer| offer(far[block]));
    search.try_clues(|_, block, offer| entries(block).for_each(|(from, role)| offer(mix(calls[from], role))));
    search.try_clues(|_, block, offer| {
        labels(block, |opcode| opcode == Opcode::Store).for_each(|label| offer(mix(near[block], label)))
    });
    let mut counted = Vec::new();
    search.identities.count_off(&graph.blocks, |block, hash| counted.push((block, hash)));
    counted.into_iter().for_each(|(block, hash)| search.identities.hashes[block] = hash);
}

fn identify_values(graph: &Graph, search: &mut Search) {
    // A phi's roles are block numbers, which are positions.
    let role_in = |user: Id, role: u32| if graph[user].is_phi() { 0 } else { u64::from(role) };
    let by_operand = |id: Id, base: u64, hash: &dyn Fn(Id) -> u64, offer: &mut dyn FnMut(u64)| {
        for operand in graph.operands(id).iter().filter(|operand| operand.node().is_some()) {
            offer(mix(base ^ role_in(id, operand.role), operand.hash(hash)));
        }
    };
    let by_user = |id: Id, base: u64, hash: &dyn Fn(Id) -> u64, offer: &mut dyn FnMut(u64)| {
        graph.uses(id).iter().for_each(|&(user, role)| offer(mix(base ^ role_in(user, role), hash(user))));
    };
    let label = |id: Id| graph[id].label;
    let in_block = |hashes: &Table<u64>, id: Id| mix(label(id), hashes[graph[id].block]);
    let with_operands = Table(
        graph
            .ids()
            .map(|id| mix(label(id), unordered(graph.operands(id).iter().filter_map(Operand::node).map(label))))
            .collect(),
    );

    let values = graph.ids().filter(|&id| graph[id].has_result && matches!(graph[id].kind, Kind::Inst(..)));
    search.start(values, in_block);
    search.try_clues(|_, id, offer| offer(label(id)));
    search.try_clues(|_, id, offer| by_operand(id, label(id), &label, offer));
    search.try_clues(|hashes, id, offer| offer(hashes[id]));
    search.try_clues(|hashes, id, offer| by_operand(id, hashes[id], &label, offer));
    search.try_clues(|hashes, id, offer| by_user(id, hashes[id], &label, offer));
    search.try_clues(|hashes, id, offer| by_operand(id, hashes[id], &|source| with_operands[source], offer));
    search.try_clues(|hashes, id, offer| {
        by_user(id, hashes[id], &|user| mix(with_operands[user], hashes[graph[user].block]), offer)
    });
    for _ in 0..NEIGHBOUR_ROUNDS {
        search.try_clues(|hashes, id, offer| by_operand(id, hashes[id], &|source| hashes[source], offer));
    }
}
