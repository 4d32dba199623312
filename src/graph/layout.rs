//! The order of blocks: each after the blocks that lead to it, loops in one piece, the first successor first.
//!
//! It follows from the edges alone, so it needs no tie-break for the blocks that the entry reaches.

use super::Groups;
use petgraph::unionfind::UnionFind;
use std::collections::BinaryHeap;

const UNSEEN: u32 = u32::MAX;

/// Where a block stands among the loops. A header counts as part of its loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nesting {
    pub depth: u32,
    pub is_header: bool,
    pub is_innermost: bool,
}

pub struct Layout<'a> {
    successors: &'a Groups<u32>,
    predecessors: Groups<u32>,
    /// Blocks in depth-first preorder.
    visited: Vec<u32>,
    /// For each block, the span of `visited` that it and its descendants take.
    spans: Vec<(u32, u32)>,
    /// The header of the innermost loop around a block. A header is not inside its own loop.
    loop_around: Vec<Option<u32>>,
    merged_loops: UnionFind<u32>,
    depths: Vec<u32>,
    unplaced_predecessors: Vec<u32>,
    pub order: Vec<u32>,
}

impl<'a> Layout<'a> {
    pub fn new(count: usize, successors: &'a Groups<u32>) -> Self {
        let edges = (0..count).flat_map(|from| successors.get(from).iter().map(move |&to| (to as usize, from as u32)));
        Self {
            successors,
            predecessors: Groups::new(count, edges),
            visited: Vec::with_capacity(count),
            spans: vec![(UNSEEN, UNSEEN); count],
            loop_around: vec![None; count],
            merged_loops: UnionFind::new(count),
            depths: vec![0; count],
            unplaced_predecessors: vec![0; count],
            order: Vec::with_capacity(count),
        }
    }

    pub fn is_placed(&self, block: u32) -> bool {
        self.spans[block as usize].0 != UNSEEN
    }

    pub fn has_predecessors(&self, block: u32) -> bool {
        self.predecessors.get(block as usize).iter().any(|&source| source != block)
    }

    /// Appends `root` and what it reaches, unless they are placed already.
    pub fn place_from(&mut self, root: u32) {
        if !self.is_placed(root) {
            let first = self.visited.len();
            self.search(root);
            self.find_loops(first);
            self.emit(root);
        }
    }

    /// For each block, once all that matter are placed.
    pub fn nesting(&self) -> Vec<Nesting> {
        let count = self.depths.len();
        let closes_loop = |header: usize| {
            self.predecessors.get(header).iter().any(|&source| self.descends_from(source, header as u32))
        };
        let is_header: Vec<bool> = (0..count).map(closes_loop).collect();
        let mut has_inner_loop = vec![false; count];
        for outer in (0..count).filter(|&block| is_header[block]).filter_map(|header| self.loop_around[header]) {
            has_inner_loop[outer as usize] = true;
        }
        let nesting = |block: usize| {
            let header = if is_header[block] { Some(block as u32) } else { self.loop_around[block] };
            Nesting {
                depth: self.depths[block] + u32::from(is_header[block]),
                is_header: is_header[block],
                is_innermost: header.is_some_and(|header| !has_inner_loop[header as usize]),
            }
        };
        (0..count).map(nesting).collect()
    }

    fn descends_from(&self, block: u32, ancestor: u32) -> bool {
        let (start, end) = self.spans[ancestor as usize];
        (start..end).contains(&self.spans[block as usize].0)
    }

    fn search(&mut self, root: u32) {
        let mut path = vec![(root, 0)];
        while let Some((block, next)) = path.pop() {
            if next == 0 {
                self.spans[block as usize].0 = self.visited.len() as u32;
                self.visited.push(block);
            }
            let Some(&target) = self.successors.get(block as usize).get(next) else {
                self.spans[block as usize].1 = self.visited.len() as u32;
                continue;
            };
            path.push((block, next + 1));
            if !self.is_placed(target) {
                path.push((target, 0));
            }
        }
    }

    /// Tarjan's loop nesting: inner loops first, each collapsed into its header. Side entries are ignored.
    fn find_loops(&mut self, first: usize) {
        // The sets' own representatives are arbitrary, so this maps each to its outermost header.
        let mut header_of_set = rustc_hash::FxHashMap::default();
        let mut pending = Vec::new();
        for &header in self.visited[first..].iter().rev() {
            pending.extend_from_slice(self.predecessors.get(header as usize));
            while let Some(block) = pending.pop() {
                if !self.descends_from(block, header) || self.merged_loops.equiv(block, header) {
                    continue;
                }
                let member = header_of_set.get(&self.merged_loops.find_mut(block)).copied().unwrap_or(block);
                self.loop_around[member as usize] = Some(header);
                self.merged_loops.union(member, header);
                header_of_set.insert(self.merged_loops.find_mut(header), header);
                pending.extend_from_slice(self.predecessors.get(member as usize));
            }
        }
        for &block in &self.visited[first..] {
            let around = self.loop_around[block as usize];
            self.depths[block as usize] = around.map_or(0, |header| self.depths[header as usize] + 1);
        }
    }

    /// A topological order that takes the deepest ready block, and among those the one that became ready last.
    fn emit(&mut self, root: u32) {
        let (first, successors) = (self.spans[root as usize].0 as usize, self.successors);
        let leads_on = |layout: &Self, from, to| layout.descends_from(to, root) && !layout.descends_from(from, to);
        for at in first..self.visited.len() {
            let block = self.visited[at];
            for &target in successors.get(block as usize) {
                self.unplaced_predecessors[target as usize] += u32::from(leads_on(self, block, target));
            }
        }
        let (mut ready, mut clock) = (BinaryHeap::from([(0, 0, root)]), 0u32);
        while let Some((_, _, block)) = ready.pop() {
            self.order.push(block);
            for &target in successors.get(block as usize).iter().rev() {
                if leads_on(self, block, target) {
                    self.unplaced_predecessors[target as usize] -= 1;
                    if self.unplaced_predecessors[target as usize] == 0 {
                        clock += 1;
                        ready.push((self.depths[target as usize], clock, target));
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn laid_out<T>(successors: &[&[u32]], read: impl Fn(Layout) -> T) -> T {
        let edges = successors.iter().enumerate().flat_map(|(from, targets)| targets.iter().map(move |&to| (from, to)));
        let groups = Groups::new(successors.len(), edges);
        let mut layout = Layout::new(successors.len(), &groups);
        (0..successors.len() as u32).for_each(|root| layout.place_from(root));
        read(layout)
    }

    fn order(successors: &[&[u32]]) -> Vec<u32> {
        laid_out(successors, |layout| layout.order)
    }

    #[test]
    fn only_the_inner_of_two_loops_is_innermost() {
        let nesting = laid_out(&[&[1], &[2], &[2, 3], &[1, 4], &[]], |layout| layout.nesting());
        let facts = Vec::from_iter(nesting.iter().map(|it| (it.depth, it.is_header, it.is_innermost)));
        assert_eq!(facts, [(0, false, false), (1, true, false), (2, true, true), (1, false, false), (0, false, false)]);
    }

    #[test]
    fn a_join_follows_both_arms() {
        assert_eq!(order(&[&[3, 2], &[], &[1], &[1]]), [0, 3, 2, 1]);
    }

    #[test]
    fn a_loop_comes_before_its_exits() {
        assert_eq!(order(&[&[1], &[2, 3], &[], &[4, 5], &[], &[1]]), [0, 1, 3, 5, 4, 2]);
    }

    #[test]
    fn irreducible_and_unreachable_blocks_are_placed_once() {
        assert_eq!(order(&[&[1, 2], &[2], &[1], &[4, 1], &[3]]), [0, 1, 2, 3, 4]);
    }
}
