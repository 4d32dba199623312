//! How a reduction names the places where it can act.

/// Numbers the sites that a reduction offers, and hands back the chosen ones.
///
/// No edit may change what is offered after it, so the numbers do not depend on the choice, and choosing none counts
/// the sites.
pub struct Sites<'a> {
    is_chosen: &'a dyn Fn(usize) -> bool,
    offered: usize,
}

impl<'a> Sites<'a> {
    pub fn new(is_chosen: &'a dyn Fn(usize) -> bool) -> Self {
        Self { is_chosen, offered: 0 }
    }

    pub fn offer_one(&mut self) -> bool {
        self.offered += 1;
        (self.is_chosen)(self.offered - 1)
    }

    pub fn offer<T>(&mut self, sites: impl IntoIterator<Item = T>) -> Vec<T> {
        sites.into_iter().filter(|_| self.offer_one()).collect()
    }

    pub fn count(&self) -> usize {
        self.offered
    }
}
