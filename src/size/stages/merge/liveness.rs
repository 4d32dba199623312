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
            let mut lives: FxHashMap<usize, Life> = FxHashMap::default();
            for &(block, readers) in accesses.get(index) {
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
            let poison = variable.source_type().expect("a variable is an alloca").poison();
            for from in sources.into_iter().filter(|from| lives[from].on_exit == 0) {
                Builder::before(blocks[from].terminator()).store(*poison, *variable);
            }
        }
    }

    /// For each variable in order: the block, and the readers of a load or `None` for a store.
    fn accesses(&self, blocks: &[Block], variables: &[Inst]) -> Groups<(usize, Option<Mask>)> {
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
