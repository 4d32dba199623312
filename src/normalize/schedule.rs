//! The order of operands, and of the instructions in each block.
//!
//! An instruction is *due* at the first step that needs it or that it may not cross, and stands just before that step.
//! The function is filled from its end, so that whatever is free to choose goes in the order of its first use.

use super::digest::{mix, unordered};
use super::graph::{Graph, Id, Motion, Operand, Source, Symmetry, Table};
use super::rank::Rank;
use std::cmp::Ordering;

const UNUSED: (u32, u32) = (u32::MAX, 0);

pub struct Schedule {
    /// The nodes as the text lists them. A block has the same place as in the graph.
    pub order: Vec<Id>,
    /// Whether the first two operands trade places.
    pub swapped: Table<bool>,
}

impl Schedule {
    pub(super) fn new(graph: &Graph, identities: &Table<u64>, ranks: &Table<Rank>) -> Self {
        let descents = descents(graph, identities);
        let key = |id: Id| (descents[id], ranks[id]);
        let swapped = Table(graph.ids().map(|id| should_swap(graph[id].symmetry, graph.operands(id), key)).collect());
        let mut filler = Filler {
            graph,
            schedule: Self { order: graph.ids().collect(), swapped },
            due: graph.table(|node| node.deadline),
            is_needed: graph.table(|_| false),
            is_taken: graph.table(|_| false),
            first_use: graph.table(|_| UNUSED),
            end: 0,
            run: Vec::new(),
            pending: Vec::new(),
        };
        graph.blocks.iter().rev().for_each(|&block| filler.fill(block, key));
        filler.schedule
    }

    /// The operands in their normal order.
    pub fn operands<'a>(&self, graph: &'a Graph, id: Id) -> impl DoubleEndedIterator<Item = &'a Operand> + use<'a> {
        let (operands, swapped) = (graph.operands(id), self.swapped[id]);
        (0..operands.len()).map(move |at| &operands[if swapped && at < 2 { 1 - at } else { at }])
    }
}

/// Where a value comes from, in terms that change ever more easily. Sorting by it keeps two expressions in their order
/// when arithmetic is added to one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Descent {
    /// One of the arguments, phis, allocas or steps that it is computed from.
    root: u64,
    /// The same, but a read counts as one too.
    leaf: u64,
    own: u64,
    /// All that it is computed from, back to those roots.
    whole: u64,
}

fn descents(graph: &Graph, identities: &Table<u64>) -> Table<Descent> {
    let mut descents =
        Table(identities.0.iter().map(|&own| Descent { root: own, leaf: own, own, whole: own }).collect());
    for id in graph.ids().filter(|&id| graph[id].motion().is_some_and(Motion::floats)) {
        let sources = graph.operands(id).iter().filter_map(Operand::node).map(|source| descents[source]);
        let own = identities[id];
        let is_read = graph[id].motion() == Some(Motion::Read);
        descents[id] = Descent {
            root: sources.clone().map(|source| source.root).max().unwrap_or(own),
            leaf: sources.clone().map(|source| source.leaf).max().filter(|_| !is_read).unwrap_or(own),
            own,
            whole: mix(own, unordered(sources.map(|source| source.whole))),
        };
    }
    descents
}

/// Constants go right. Otherwise a compare reads "less than", and commutative operands ascend.
fn should_swap<Key: Ord>(symmetry: Symmetry, operands: &[Operand], key: impl Fn(Id) -> Key) -> bool {
    let ([left, right, ..], false) = (operands, symmetry == Symmetry::None) else { return false };
    let order = match (left.source, right.source, symmetry) {
        (Source::Node(left), Source::Node(right), Symmetry::Commutative) => key(left).cmp(&key(right)),
        (Source::Node(_), Source::Node(_), _) => Ordering::Equal,
        (left, right, _) => left.cmp(&right),
    };
    order.is_gt() || order.is_eq() && symmetry == Symmetry::Greater
}

struct Filler<'a> {
    graph: &'a Graph,
    schedule: Schedule,
    due: Table<u32>,
    /// Whether something that is due at the same step uses it.
    is_needed: Table<bool>,
    is_taken: Table<bool>,
    /// The place and operand number of the earliest use that is placed so far.
    first_use: Table<(u32, u32)>,
    /// The places from here on are filled.
    end: usize,
    /// The instructions of the step in hand, in their order.
    run: Vec<Id>,
    pending: Vec<(Id, bool)>,
}

impl Filler<'_> {
    fn fill<Key: Ord>(&mut self, block: Id, key: impl Fn(Id) -> Key) {
        let graph = self.graph;
        self.end = graph.terminator(block).index() + 1;
        let mut openers = Vec::new();
        // What no step in its run needs, and the steps themselves.
        let mut roots = Vec::new();
        for id in graph.insts(block).rev() {
            if graph[id].motion().is_some_and(Motion::opens_block) {
                openers.push(id);
                continue;
            }
            if !self.is_needed[id] {
                roots.push(id);
            }
            for source in graph.operands(id).iter().filter_map(Operand::node) {
                if self.floats_in(source, block) && self.due[id] <= self.due[source] {
                    (self.due[source], self.is_needed[source]) = (self.due[id], true);
                }
            }
        }
        roots.sort_by_key(|&id| std::cmp::Reverse(self.due[id]));
        let mut rest = &mut roots[..];
        while let Some(&first) = rest.first() {
            let count = rest.iter().take_while(|&&id| self.due[id] == self.due[first]).count();
            let (same_step, others) = rest.split_at_mut(count);
            same_step.sort_unstable_by_key(|&id| (graph[id].is_step(), self.first_use[id], key(id)));
            same_step.iter().for_each(|&root| self.take_with_operands(root, block));
            self.place_run();
            rest = others;
        }
        openers.sort_unstable_by_key(|&id| (graph[id].motion(), self.first_use[id], key(id)));
        let (phis, others) = openers.split_at(openers.partition_point(|&id| graph[id].is_phi()));
        self.take_phis(phis, block);
        self.run.extend(others);
        self.place_run();
    }

    /// Starts the run with sorted phis. One that only other phis here use follows them, in the order of their uses.
    fn take_phis(&mut self, phis: &[Id], block: Id) {
        let (graph, mut followed) = (self.graph, 0);
        for &phi in phis {
            while self.first_use[phi] == UNUSED && followed < self.run.len() {
                let sources = graph.operands(self.run[followed]).iter().filter_map(Operand::node);
                sources.filter(|&id| graph[id].is_phi() && graph[id].block == block).for_each(|id| self.take(id));
                followed += 1;
            }
            self.take(phi);
        }
    }

    fn take(&mut self, id: Id) {
        if !std::mem::replace(&mut self.is_taken[id], true) {
            self.run.push(id);
        }
    }

    fn floats_in(&self, id: Id, block: Id) -> bool {
        let node = &self.graph[id];
        node.block == block && node.motion().is_some_and(Motion::floats)
    }

    /// Appends to the run what `root` needs and is due with it, depth first, and then `root`.
    fn take_with_operands(&mut self, root: Id, block: Id) {
        self.pending.push((root, false));
        while let Some((id, has_operands)) = self.pending.pop() {
            if has_operands {
                self.run.push(id);
            } else if !std::mem::replace(&mut self.is_taken[id], true) {
                self.pending.push((id, true));
                for source in self.schedule.operands(self.graph, id).rev().filter_map(Operand::node) {
                    if self.floats_in(source, block) && self.due[source] == self.due[root] {
                        self.pending.push((source, false));
                    }
                }
            }
        }
    }

    fn place_run(&mut self) {
        while let Some(id) = self.run.pop() {
            self.end -= 1;
            self.schedule.order[self.end] = id;
            for (operand, at) in self.schedule.operands(self.graph, id).zip(0..) {
                if let Some(source) = operand.node() {
                    self.first_use[source] = self.first_use[source].min((self.end as u32, at));
                }
            }
        }
    }
}
