//! Lists the nodes of each turn so that those which play the same part have the same index.
//!
//! Only the children of commutative operations leave a choice, and any choice is correct. A good one has each leaf be what
//! the same leaf of the next turn *was one turn earlier*. That is known for the results of statements, and is learned for
//! the values that the first turns start from, going from the last turn to the first.

use super::statements::{Operation, Statement, Tree};
use crate::llvm::Value;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// For each turn, its nodes in preorder.
pub fn align(statements: &[Statement], period: usize) -> Vec<Vec<&Tree>> {
    let roots = || statements.iter().map(|statement| statement.root.value());
    let mut aligner = Aligner { earlier: roots().skip(period).zip(roots()).collect() };
    let mut turns: Vec<Vec<&Tree>> = Vec::new();
    for turn in statements.chunks(period).rev() {
        let mut nodes = Vec::new();
        match turns.last() {
            None => turn.iter().for_each(|statement| statement.tree.push_preorder(&mut nodes)),
            Some(next) => {
                turn.iter().for_each(|statement| aligner.push(&statement.tree, next, &mut nodes));
                aligner.learn(&nodes, next);
            }
        }
        turns.push(nodes);
    }
    turns.reverse();
    turns
}

struct Aligner {
    earlier: FxHashMap<Value, Value>,
}

impl Aligner {
    fn push<'a>(&self, tree: &'a Tree, next: &[&Tree], nodes: &mut Vec<&'a Tree>) {
        nodes.push(tree);
        if !tree.is_unordered {
            return tree.children.iter().for_each(|child| self.push(child, next, nodes));
        }
        for alike in tree.children.chunk_by(|a, b| a.shape == b.shape) {
            let places = next[nodes.len()..].chunks(alike[0].nodes).take(alike.len()).collect_vec();
            self.assign(alike, &places).into_iter().for_each(|child| self.push(child, next, nodes));
        }
    }

    /// A child for each place. The best fits go first, and the rest keep their order.
    fn assign<'a>(&self, children: &'a [Tree], places: &[&[&Tree]]) -> Vec<&'a Tree> {
        if children.len() == 1 {
            return vec![&children[0]];
        }
        let pairs = (0..places.len()).cartesian_product(0..children.len());
        let fits = pairs.map(|(place, child)| (Reverse(self.fit(&children[child], places[place])), place, child));
        let (mut chosen, mut is_placed) = (vec![None; places.len()], vec![false; children.len()]);
        for (_, place, child) in fits.sorted() {
            if chosen[place].is_none() && !is_placed[child] {
                (chosen[place], is_placed[child]) = (Some(&children[child]), true);
            }
        }
        chosen.into_iter().flatten().collect()
    }

    /// How many leaves of `child` are those that `place` leads one to expect. That a leaf stays as it is counts half.
    fn fit(&self, child: &Tree, place: &[&Tree]) -> usize {
        let leaf = |node: &&Tree| if let Operation::Leaf(value) = node.operation { Some(value) } else { None };
        let mut nodes = Vec::new();
        child.push_preorder(&mut nodes);
        let expected =
            place.iter().filter_map(leaf).map(|value| self.earlier.get(&value).map_or((value, 1), |&it| (it, 2)));
        expected.filter(|(value, _)| nodes.iter().filter_map(leaf).contains(value)).map(|(_, weight)| weight).sum()
    }

    fn learn(&mut self, nodes: &[&Tree], next: &[&Tree]) {
        for (own, later) in nodes.iter().zip(next).filter_map(|(own, later)| own.leaf().zip(later.leaf())) {
            if later.as_constant().is_none() {
                self.earlier.entry(later).or_insert(own);
            }
        }
    }
}
