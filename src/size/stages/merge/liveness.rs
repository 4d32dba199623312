//! Ends the life of each variable of a shared body where no member needs it.
//!
//! The guards let paths seem possible that no member takes, such as past a definition and on to its use. Along those a
//! value would stay alive, often around whole loops, and take a register and phis. So liveness is found for each
//! member along its own edges, and the variable is set to poison wherever control enters its true range from outside.

use super::family::Mask;
use crate::graph::Groups;
use crate::llvm::{Block, Builder, Function, Inst, Opcode, Value};
use rustc_hash::FxHashMap;

/// Which members run each part of a body.
#[derive(Default)]
pub struct Paths {
    pub blocks: FxHashMap<Block, Mask>,
    /// The edges out of guards. Any other edge is taken by all who run its block.
    pub edges: FxHashMap<(Block, Block), Mask>,
    /// For each load of a variable, who uses the result.
    pub loads: FxHashMap<Inst, Mask>,
}

/// A block, and the readers of a load in it or `None` for a store.
type Access = (usize, Option<Mask>);

/// The state of one variable in one block.
#[derive(Clone, Copy, Default)]
struct Life {
    is_set: bool,
    on_entry: Mask,
    on_exit: Mask,
}

impl Paths {
    /// `variables` are the stack slots that only loads and stores name.
    pub fn cut_false_lives(&self, body: Function, variables: &[Inst]) {
        let blocks: Vec<Block> = body.blocks().collect();
        let numbers: FxHashMap<Block, usize> = blocks.iter().copied().zip(0..).collect();
        let mut edges = Vec::new();
        for (from, &block) in blocks.iter().enumerate() {
            let members = |to| self.edges.get(&(block, to)).copied().unwrap_or_else(|| self.blocks[&block]);
            edges.extend(block.successors().map(|to| (numbers[&to], (from, members(to)))));
        }
        let predecessors = Groups::new(blocks.len(), edges.iter().copied());
        let accesses = self.accesses(&blocks, variables);

        for (index, &variable) in variables.iter().enumerate() {
            let poison = variable.source_type().expect("a variable is an alloca").poison();
            for from in dead_entrances(&predecessors, accesses.get(index)) {
                Builder::before(blocks[from].terminator()).store(*poison, *variable);
            }
        }
    }

    /// For each variable, in order.
    fn accesses(&self, blocks: &[Block], variables: &[Inst]) -> Groups<Access> {
        let indices: FxHashMap<Value, usize> = variables.iter().map(|variable| **variable).zip(0..).collect();
        let mut found = Vec::new();
        for (number, block) in blocks.iter().enumerate() {
            for inst in block.insts().filter(|inst| matches!(inst.opcode(), Opcode::Load | Opcode::Store)) {
                let index = inst.operands().next_back().and_then(|address| indices.get(&address));
                found.extend(index.map(|&index| (index, (number, self.loads.get(&inst).copied()))));
            }
        }
        Groups::new(variables.len(), found.iter().copied())
    }
}

/// The blocks that lead into a variable's live range, though no member needs it on leaving them. This is backward
/// data flow by a worklist, for all members at once. `predecessors` tells who takes each edge.
fn dead_entrances(predecessors: &Groups<(usize, Mask)>, accesses: &[Access]) -> Vec<usize> {
    let mut lives: FxHashMap<usize, Life> = FxHashMap::default();
    for &(block, readers) in accesses {
        let life = lives.entry(block).or_default();
        life.on_entry |= readers.filter(|_| !life.is_set).unwrap_or(0);
        life.is_set |= readers.is_none();
    }
    let mut pending: Vec<usize> = lives.iter().filter(|(_, life)| life.on_entry != 0).map(|it| *it.0).collect();
    let mut sources = Vec::new();
    while let Some(block) = pending.pop() {
        let needing = lives[&block].on_entry;
        for &(from, members) in predecessors.get(block) {
            let life = lives.entry(from).or_default();
            sources.extend((life.on_exit | needing & members == 0).then_some(from));
            life.on_exit |= needing & members;
            if !life.is_set && life.on_exit & !life.on_entry != 0 {
                life.on_entry |= life.on_exit;
                pending.push(from);
            }
        }
    }
    sources.sort_unstable();
    sources.dedup();
    sources.retain(|from| lives[from].on_exit == 0);
    sources
}

#[cfg(test)]
mod tests {
    use super::*;
    use itertools::Itertools;

    /// Whether some path of `member` from the start of `block` meets one of its loads before any store.
    fn is_live(edges: &[(usize, usize, Mask)], accesses: &[Access], member: Mask, block: usize) -> bool {
        let (mut pending, mut seen) = (vec![block], vec![block]);
        while let Some(block) = pending.pop() {
            match accesses.iter().find(|(at, readers)| *at == block && readers.is_none_or(|it| it & member != 0)) {
                Some((_, Some(_))) => return true,
                Some((_, None)) => continue,
                None => {}
            }
            for &(_, to, _) in edges.iter().filter(|&&(from, _, members)| from == block && members & member != 0) {
                pending.extend((!seen.contains(&to)).then_some(to));
                seen.push(to);
            }
        }
        false
    }

    #[test]
    fn agrees_with_a_search_for_each_member() {
        let (mut random, mut found) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..2000 {
            let count = random.usize(1..8);
            let edges =
                (0..2 * count).map(|_| (random.usize(..count), random.usize(..count), random.u32(1..8))).collect_vec();
            let accesses =
                (0..4).map(|_| (random.usize(..count), random.bool().then_some(random.u32(1..8)))).collect_vec();
            let needing =
                |block| [1, 2, 4].into_iter().filter(|&it| is_live(&edges, &accesses, it, block)).sum::<Mask>();
            let is_dead_entrance = |block: &usize| {
                let mut exits =
                    edges.iter().filter(|edge| edge.0 == *block).map(|&(_, to, members)| (needing(to), members));
                exits.clone().any(|(needing, _)| needing != 0) && exits.all(|(needing, members)| needing & members == 0)
            };
            let expected = (0..count).filter(is_dead_entrance).collect_vec();
            let predecessors = Groups::new(count, edges.iter().map(|&(from, to, members)| (to, (from, members))));
            assert_eq!(dead_entrances(&predecessors, &accesses), expected, "{edges:?}, {accesses:?}");
            found += expected.len();
        }
        assert!(found > 100);
    }
}
