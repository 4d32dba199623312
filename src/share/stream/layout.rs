//! Orders a function's blocks by structure alone: each after its predecessors, with loops kept whole.

use crate::llvm::{Block, BlockFacts, Function};
use rustc_hash::FxHashMap;
use std::collections::BinaryHeap;

/// A side path that dominates no more blocks than this comes before the main path, so that a region can hold it.
const SIDE_PATH_BLOCKS: u32 = 1;

pub struct Layout {
    pub reachable: Vec<(Block, BlockFacts)>,
    pub unreachable: Vec<Block>,
}

pub fn layout(function: Function) -> Layout {
    let (mut blocks, mut unreachable) = (Vec::new(), Vec::new());
    for (block, facts) in function.blocks().zip(function.block_facts()) {
        match facts {
            Some(facts) => blocks.push((block, facts)),
            None => unreachable.push(block),
        }
    }
    if blocks.len() == 1 {
        return Layout { reachable: blocks, unreachable };
    }
    let index: FxHashMap<Block, usize> = blocks.iter().enumerate().map(|(at, (block, _))| (*block, at)).collect();
    let forward_successors = |from: usize| {
        let (blocks, index) = (&blocks, &index);
        let is_forward = move |to: &usize| blocks[from].1.reverse_post_order < blocks[*to].1.reverse_post_order;
        blocks[from].0.successors().map(move |successor| index[&successor]).filter(is_forward)
    };
    let mut unplaced_predecessors = vec![0u32; blocks.len()];
    for to in (0..blocks.len()).flat_map(forward_successors) {
        unplaced_predecessors[to] += 1;
    }

    let mut reachable = Vec::with_capacity(blocks.len());
    let mut ready = BinaryHeap::from([(0, 0, false, 0, 0)]);
    while let Some((.., from)) = ready.pop() {
        reachable.push(blocks[from]);
        for (rank, to) in forward_successors(from).rev().enumerate() {
            unplaced_predecessors[to] -= 1;
            if unplaced_predecessors[to] == 0 {
                let facts = blocks[to].1;
                let open_loops = facts.loop_depth - u32::from(facts.is_loop_header);
                ready.push((open_loops, reachable.len(), facts.dominated_count() < SIDE_PATH_BLOCKS, rank, to));
            }
        }
    }
    Layout { reachable, unreachable }
}
