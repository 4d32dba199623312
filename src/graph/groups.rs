//! Adjacency lists.

use rustc_hash::FxHashMap;
use std::hash::Hash;

/// A list for each of the keys `0..count`, in one allocation.
#[derive(Default)]
pub struct Groups<T> {
    bounds: Vec<u32>,
    members: Vec<T>,
}

impl<T: Copy + Default> Groups<T> {
    /// Each list keeps the order of `entries`.
    pub fn new(count: usize, entries: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut bounds = vec![0; count + 2];
        entries.clone().for_each(|(key, _)| bounds[key + 2] += 1);
        (1..bounds.len()).for_each(|at| bounds[at] += bounds[at - 1]);
        let mut members = vec![T::default(); bounds[count + 1] as usize];
        entries.for_each(|(key, member)| {
            members[bounds[key + 1] as usize] = member;
            bounds[key + 1] += 1;
        });
        Self { bounds, members }
    }

    pub fn get_mut(&mut self, key: usize) -> &mut [T] {
        &mut self.members[self.bounds[key] as usize..self.bounds[key + 1] as usize]
    }

    pub fn get(&self, key: usize) -> &[T] {
        &self.members[self.bounds[key] as usize..self.bounds[key + 1] as usize]
    }
}

/// Numbers `nodes` in order, and lists for each the numbers of the targets that `visit` names.
pub fn numbered<T: Copy + Eq + Hash>(
    nodes: impl Iterator<Item = T> + Clone,
    visit: impl Fn(T, &mut dyn FnMut(T)),
) -> (FxHashMap<T, u32>, Groups<u32>) {
    let numbers: FxHashMap<T, u32> = nodes.clone().zip(0..).collect();
    let (mut bounds, mut members) = (vec![0], Vec::with_capacity(2 * numbers.len()));
    for node in nodes {
        visit(node, &mut |target| members.push(numbers[&target]));
        bounds.push(members.len() as u32);
    }
    (numbers, Groups { bounds, members })
}
