//! Adjacency lists.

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

    pub fn get(&self, key: usize) -> &[T] {
        &self.members[self.bounds[key] as usize..self.bounds[key + 1] as usize]
    }
}
