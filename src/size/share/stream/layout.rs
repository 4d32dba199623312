//! Orders a function's blocks by structure alone: each after its predecessors, with loops kept whole.

use crate::graph::{self, Nesting, numbered};
use crate::llvm::{Block, Dominance, Function};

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
    let (_, mut successors) = numbered(blocks.iter().map(|it| it.0), |block, add| block.successors().for_each(add));
    // A side path of one block comes before the main path, so that a region can hold it.
    (0..blocks.len()).for_each(|from| successors.get_mut(from).sort_by_key(|&to| !blocks[to as usize].1.is_leaf()));
    let mut layout = graph::Layout::new(blocks.len(), &successors);
    layout.place_from(0);
    let nesting = layout.nesting();
    let placed = |&number: &u32| (blocks[number as usize].0, blocks[number as usize].1, nesting[number as usize]);
    Layout { reachable: layout.order.iter().map(placed).collect(), unreachable }
}
