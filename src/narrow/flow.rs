//! The reachable blocks, with their dominators and loops.

use crate::graph::{Groups, Layout, numbered};
use crate::llvm::{self, Analyses, Block, Function, Opcode};
use rustc_hash::FxHashMap;

/// Blocks are in preorder of the dominator tree, and only an edge that closes a cycle leads backwards.
pub type BlockId = usize;
pub type LoopId = usize;

pub struct BlockInfo {
    pub handle: Block,
    /// The entry names itself.
    pub dominator: BlockId,
    /// One past the last block that this dominates.
    pub subtree_end: BlockId,
    pub innermost_loop: Option<LoopId>,
    pub depth: u32,
    pub incoming_edges: u32,
}

pub struct Loop {
    /// `None` for the loops that LLVM is not asked about.
    pub handle: Option<llvm::Loop>,
    pub header: BlockId,
    pub has_inner_loop: bool,
    /// Without those of inner loops.
    pub blocks: Vec<BlockId>,
}

pub struct Flow {
    pub blocks: Vec<BlockInfo>,
    pub loops: Vec<Loop>,
    ids: FxHashMap<Block, BlockId>,
}

/// To count a loop's trips LLVM reads all branches above it, which is quadratic in a long row of loops.
const MOST_LOOPS: usize = 1024;
/// How far up the dominator tree a cast looks for a place outside a loop.
const SITE_SEARCH: usize = 16;

/// LLVM's loop analysis takes memory for each block times its depth.
pub const DEEPEST_NEST: u32 = 256;

pub fn nests_too_deep(function: Function) -> bool {
    if function.blocks().nth(DEEPEST_NEST as usize).is_none() {
        return false;
    }
    let blocks: Vec<Block> = function.blocks().collect();
    let (numbers, successors) = numbered(blocks.iter().copied(), |block, add| block.successors().for_each(add));
    let mut layout = Layout::new(numbers.len(), &successors);
    layout.place_from(0);
    layout.nesting().iter().any(|nesting| nesting.depth > DEEPEST_NEST)
}

/// The reachable blocks in postorder, and the number of edges into each.
fn postorder(entry: Block) -> (Vec<Block>, FxHashMap<Block, u32>) {
    let (mut order, mut edges) = (Vec::new(), FxHashMap::default());
    let mut path = vec![(entry, entry.successors())];
    while let Some((block, successors)) = path.last_mut() {
        match successors.next() {
            Some(next) => {
                if *edges.entry(next).and_modify(|count| *count += 1).or_insert(1) == 1 {
                    path.push((next, next.successors()));
                }
            }
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    (order, edges)
}

impl Flow {
    pub fn read(analyses: Analyses) -> Self {
        let (order, edges) = postorder(analyses.function.entry());
        let mut ids: FxHashMap<_, _> = order.iter().enumerate().map(|(at, &block)| (block, at)).collect();
        let entry = order.len() - 1;
        let parent = |&block| analyses.immediate_dominator(block).map_or(entry, |dominator| ids[&dominator]);
        let parents: Vec<_> = order[..entry].iter().map(parent).collect();
        let children = Groups::new(order.len(), parents.iter().copied().zip(0..));

        let (mut blocks, mut loops) = (Vec::<BlockInfo>::with_capacity(order.len()), Vec::<Loop>::new());
        let mut pending = vec![(entry, 0)];
        while let Some((at, dominator)) = pending.pop() {
            let (handle, id) = (order[at], blocks.len());
            ids.insert(handle, id);
            pending.extend(children.get(at).iter().map(|&child| (child, id)));
            let place = |around: Option<llvm::Loop>| {
                around
                    .map(|around| &blocks[ids[&around.header()]])
                    .map_or((None, 0), |it| (it.innermost_loop, it.depth))
            };
            let (innermost_loop, depth) = match analyses.innermost_loop(handle) {
                Some(own) if own.header() == handle => {
                    let (outer, depth) = place(own.outer());
                    outer.into_iter().for_each(|outer| loops[outer].has_inner_loop = true);
                    loops.push(Loop {
                        handle: (loops.len() < MOST_LOOPS).then_some(own),
                        header: id,
                        has_inner_loop: false,
                        blocks: Vec::new(),
                    });
                    (Some(loops.len() - 1), depth + 1)
                }
                around => place(around),
            };
            innermost_loop.into_iter().for_each(|own| loops[own].blocks.push(id));
            let incoming_edges = edges.get(&handle).copied().unwrap_or(0);
            blocks.push(BlockInfo { handle, dominator, subtree_end: id + 1, innermost_loop, depth, incoming_edges });
        }
        for id in (1..blocks.len()).rev() {
            let (dominator, end) = (blocks[id].dominator, blocks[id].subtree_end);
            blocks[dominator].subtree_end = blocks[dominator].subtree_end.max(end);
        }
        Self { blocks, loops, ids }
    }

    pub fn id(&self, block: Block) -> Option<BlockId> {
        self.ids.get(&block).copied()
    }

    pub fn dominates(&self, above: BlockId, below: BlockId) -> bool {
        (above..self.blocks[above].subtree_end).contains(&below)
    }

    pub fn loop_headed_by(&self, block: BlockId) -> Option<LoopId> {
        self.blocks[block].innermost_loop.filter(|&id| self.loops[id].header == block)
    }

    /// Whether an instruction other than a phi may be added to the block.
    pub fn has_room(&self, block: BlockId) -> bool {
        self.blocks[block].handle.terminator().opcode() != Opcode::CatchSwitch
    }

    /// The block for a cast between a definition and a use: the definition's own, or one in fewer loops.
    pub fn cast_site(&self, defined: BlockId, used: BlockId) -> BlockId {
        let depth = self.blocks[defined].depth;
        let above = std::iter::successors(Some(used), |&block| Some(self.blocks[block].dominator));
        let between = above.take(SITE_SEARCH).take_while(|&block| depth > 0 && block != defined);
        between.filter(|&block| self.blocks[block].depth < depth && self.has_room(block)).last().unwrap_or(defined)
    }
}
