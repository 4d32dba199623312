//! Orders a function's blocks by structure alone: each after its predecessors, with loops kept whole.

use crate::graph::{self, Groups, Nesting};
use crate::llvm::{Block, Dominance, Function};
use rustc_hash::FxHashMap;

pub struct Layout {
    pub reachable: Vec<(Block, Dominance, Nesting)>,
    pub unreachable: Vec<Block>,
}

pub fn layout(function: Function) -> Layout {
    let (mut blocks, mut unreachable) = (Vec::new(), Vec::new());
    for (block, dominance) in function.blocks().zip(function.dominance()) {
        match dominance {
            Some(dominance) => blocks.push((block, dominance)),
            None => unreachable.push(block),
        }
    }
    if let [(only, dominance)] = blocks[..] {
        return Layout { reachable: vec![(only, dominance, Nesting::default())], unreachable };
    }
    let numbers: FxHashMap<Block, u32> = blocks.iter().map(|(block, _)| *block).zip(0..).collect();
    let mut edges = Vec::with_capacity(2 * blocks.len());
    for (from, (block, _)) in blocks.iter().enumerate() {
        let first = edges.len();
        edges.extend(block.successors().map(|target| (from, numbers[&target])));
        // A side path of one block comes before the main path, so that a region can hold it.
        edges[first..].sort_by_key(|&(_, to)| !blocks[to as usize].1.is_leaf());
    }
    let successors = Groups::new(blocks.len(), edges.iter().copied());
    let mut layout = graph::Layout::new(blocks.len(), &successors);
    layout.place_from(0);
    let nesting = layout.nesting();
    let placed = |&number: &u32| (blocks[number as usize].0, blocks[number as usize].1, nesting[number as usize]);
    Layout { reachable: layout.order.iter().map(placed).collect(), unreachable }
}
