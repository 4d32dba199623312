//! Chooses which sites to try next. It knows only how many there are, and how each try ended.
//!
//! Sites before the cursor are needed. A try applies a window of sites at the cursor. If it succeeds they vanish, and
//! the next window is wider. If it fails, the window is halved down to the first needed site; the half that must hold
//! it is never tried whole. So `k` needed sites among `n` cost about `k log(n/k)` tries. While the module is large,
//! each halving also tries to drop all that lies beyond, so that the tries get cheaper too.

use std::ops::Range;

/// A hasty search widens its grain after this many needed windows with no success between them.
const PATIENCE: usize = 3;
const GALLOP: usize = 4;
/// So many instructions slow each test down by more than it costs to start one.
const HEAVY_TAIL: usize = 768;

#[derive(Clone, Debug)]
pub struct Search {
    count: usize,
    /// The size of the module, which is taken to be spread evenly over the sites.
    instructions: usize,
    cursor: usize,
    /// The width of the next window, while none is suspect.
    stride: usize,
    /// The width of a window at the cursor that is known to hold a needed site.
    suspect: Option<usize>,
    /// Sites removed since the last needed one.
    gap: usize,
    mean_gap: usize,
    /// Windows kept since the last success.
    streak: usize,
    /// Whether a second needed site was found beyond the suspect window.
    tail_is_needed: bool,
    hasty: bool,
    hurried: bool,
}

impl Search {
    /// `expected` is how many sites an earlier search had to keep. A hasty search hurries past long runs of needed
    /// sites, which other reductions may remove more cheaply.
    pub fn new(count: usize, instructions: usize, expected: usize, hasty: bool) -> Self {
        let stride = if expected == 0 { count } else { count / (2 * expected) };
        let stride = stride.max(1);
        let mean_gap = if expected == 0 { 0 } else { stride };
        Self {
            count,
            instructions,
            cursor: 0,
            stride,
            suspect: None,
            gap: 0,
            mean_gap,
            streak: 0,
            tail_is_needed: false,
            hasty,
            hurried: false,
        }
    }

    fn heavy_tail(&self) -> Option<Range<usize>> {
        let tail = self.cursor + self.suspect?..self.count;
        (!self.tail_is_needed && tail.len() * self.instructions > HEAVY_TAIL * self.count).then_some(tail)
    }

    pub fn window(&self) -> Option<Range<usize>> {
        let width = self.suspect.map_or(self.stride, |suspect| suspect / 2);
        self.heavy_tail().or((self.cursor < self.count).then(|| self.cursor..self.count.min(self.cursor + width)))
    }

    /// The number of sites that were found to be needed.
    pub fn kept(&self) -> usize {
        self.cursor
    }

    /// Whether some sites were only tried together with others.
    pub fn hurried(&self) -> bool {
        self.hurried
    }

    fn width(&self) -> usize {
        self.window().map_or(0, |window| window.len())
    }

    /// The widest window that is kept without being halved.
    fn grain(&self) -> usize {
        if self.hasty { 1 << (self.streak / PATIENCE) } else { 1 }
    }

    pub fn fail(&mut self) {
        match self.heavy_tail() {
            Some(_) => self.tail_is_needed = true,
            None => self.narrow_to(self.width()),
        }
    }

    /// Takes the number of sites and instructions that the reduced module has.
    pub fn succeed(&mut self, count: usize, instructions: usize) {
        let (width, was_tail) = (self.width(), self.heavy_tail().is_some());
        let numbers_hold = count + width == self.count;
        // Sites that come back must not hold the search up for ever.
        if count >= self.count {
            self.cursor += width;
        }
        (self.count, self.instructions) = (count, instructions);
        if was_tail && numbers_hold {
            return;
        }
        (self.gap, self.streak) = (self.gap + width, 0);
        match self.suspect.take() {
            Some(suspect) if numbers_hold => self.narrow_to(suspect - width),
            Some(suspect) => self.stride = suspect.saturating_sub(width).div_ceil(2).max(1),
            None => self.stride = width * GALLOP,
        }
    }

    /// Notes that the next `width` sites hold a needed one.
    fn narrow_to(&mut self, width: usize) {
        self.suspect = (width > self.grain()).then_some(width);
        if self.suspect.is_some() {
            return;
        }
        // Often one site is all that a failure needs.
        let was_first = self.cursor == 0 && self.mean_gap == 0;
        self.hurried |= width > 1;
        self.cursor += width;
        self.streak += 1;
        let rest = self.count - self.cursor;
        if !was_first {
            self.mean_gap = (self.mean_gap + self.gap) / 2;
        }
        self.stride = if was_first && rest > 2 { rest } else { self.mean_gap.max(self.grain()) };
        self.gap = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The sites that remain, and the number of tries.
    fn run(count: usize, hasty: bool, passes: impl Fn(&[usize]) -> bool) -> (Vec<usize>, usize) {
        let (mut sites, mut tries) = (Vec::from_iter(0..count), 0);
        let mut search = Search::new(count, count, 0, hasty);
        while let Some(window) = search.window() {
            let candidate = [&sites[..window.start], &sites[window.end..]].concat();
            tries += 1;
            if passes(&candidate) {
                sites = candidate;
                search.succeed(sites.len(), sites.len());
            } else {
                search.fail();
            }
        }
        (sites, tries)
    }

    #[test]
    fn exactly_the_needed_sites_remain() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (count, density) = (random.usize(0..200), random.f64().powi(3));
            let needed = Vec::from_iter((0..count).filter(|_| random.f64() < density));
            let (sites, tries) = run(count, false, |sites| needed.iter().all(|site| sites.contains(site)));
            assert_eq!(sites, needed);
            assert!(tries <= count * 3 / 2 + 20, "{tries} tries for {count} sites");
        }
    }

    #[test]
    fn one_needed_site_costs_a_binary_search() {
        // Each halving of more than `HEAVY_TAIL` instructions may take a second try, for the tail.
        for (count, most) in [(512, 11), (1024, 13), (8192, 19)] {
            for needed in [0, 1, count / 2 - 6, count - 2, count - 1] {
                let (sites, tries) = run(count, false, |sites| sites.contains(&needed));
                assert_eq!(sites, [needed]);
                assert!(tries <= most, "{tries} tries for site {needed} of {count}");
            }
        }
    }

    #[test]
    fn a_large_module_shrinks_wherever_the_needed_site_is() {
        for needed in [0, 33_333, 99_999] {
            let work = std::cell::Cell::new(0);
            let (sites, _) = run(100_000, false, |sites| {
                work.set(work.get() + sites.len());
                sites.contains(&needed)
            });
            assert_eq!(sites, [needed]);
            assert!(work.get() < 250_000, "{}", work.get());
        }
    }

    #[test]
    fn sites_that_never_vanish_end_the_search_too() {
        let mut search = Search::new(9, 9, 3, false);
        for _ in 0..9 {
            search.window().inspect(|_| search.succeed(9, 9));
        }
        assert_eq!(search.window(), None);
    }

    #[test]
    fn haste_bounds_the_cost_of_a_reduction_that_never_helps() {
        let (sites, tries) = run(100_000, true, |_| false);
        assert_eq!(sites.len(), 100_000);
        assert!(tries < 120, "{tries}");
    }
}
