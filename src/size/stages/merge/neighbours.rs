//! Finds each function's likely near-copies by MinHash with banding, in time near linear in the number of functions.
//!
//! A function's *sketch* holds the least hash of its pairs of adjacent symbols, under several hash functions. Two
//! sketches agree in about the share that the functions do. Sorting by parts of the sketch brings alike ones together.

use super::member::Member;
use crate::analysis::hash::mix;
use crate::size::share::stream::Stream;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;
use std::cmp::Reverse;

const HASHES: usize = 16;
const BAND: usize = 2;
/// How far apart two functions may lie in one sorted order.
const WINDOW: usize = 4;
/// How many hashes of two sketches must agree, and how many partners a function gets.
const LEAST_LIKENESS: usize = 7;
const PARTNERS: usize = 6;

struct Sketch {
    kind: usize,
    /// The hash of all symbols in order.
    shape: u64,
    symbols: [u32; HASHES],
    details: [u32; HASHES],
}

fn least_hashes(words: impl Iterator<Item = u32>) -> [u32; HASHES] {
    let mut least = [u32::MAX; HASHES];
    for (a, b) in words.tuple_windows() {
        let hash = mix(a.into(), u64::from(b) << 32);
        for (index, least) in least.iter_mut().enumerate() {
            let varied = (hash as u32).wrapping_add(((hash >> 32) as u32 | 1).wrapping_mul(index as u32));
            *least = (*least).min((varied ^ varied >> 15).wrapping_mul(0x2c1b_3c6d));
        }
    }
    least
}

/// Pairs of indices into `members`, the lower first.
pub fn likely_pairs(stream: &Stream, members: &[Member]) -> Vec<(usize, usize)> {
    let mut kinds: IndexSet<u64, FxBuildHasher> = IndexSet::default();
    let sketch = |member: &Member| {
        let symbols = member.nodes.iter().map(|&pos| stream[pos].symbol);
        Sketch {
            kind: kinds.insert_full(member.kind).0,
            shape: symbols.clone().fold(0, |hash, symbol| mix(hash, symbol.into())),
            symbols: least_hashes(symbols),
            details: least_hashes(member.details.iter().copied()),
        }
    };
    let sketches: Vec<Sketch> = members.iter().map(sketch).collect();
    let likeness = |a: usize, b: usize| {
        let agreeing = |x: &[u32], y: &[u32]| x.iter().zip(y).filter(|(x, y)| x == y).count();
        let (x, y, sizes) = (&sketches[a], &sketches[b], [members[a].nodes.len(), members[b].nodes.len()]);
        let score = agreeing(&x.symbols, &y.symbols)
            + agreeing(&x.details, &y.details)
            + if x.shape == y.shape { HASHES / 2 } else { 0 };
        score * 16 * sizes[0].min(sizes[1]) / sizes[0].max(sizes[1])
    };
    let least = LEAST_LIKENESS * 16;

    let mut near: Vec<Vec<(Reverse<usize>, usize, usize)>> = vec![Vec::new(); members.len()];
    let mut order: Vec<usize> = (0..members.len()).collect();
    for band in 0..=2 * HASHES / BAND {
        let bucket = |at: usize| {
            let sketch = &sketches[at];
            let part = sketch.symbols.chunks(BAND).chain(sketch.details.chunks(BAND)).nth(band);
            (sketch.kind, part.map_or(sketch.shape, |part| u64::from(part[0]) << 32 | u64::from(part[1])))
        };
        order.sort_by_cached_key(|&at| {
            (bucket(at), members[at].nodes.len(), sketches[at].shape, sketches[at].details, at)
        });
        for (rank, &a) in order.iter().enumerate() {
            for &b in order[rank + 1..].iter().take(WINDOW).take_while(|&&b| bucket(b) == bucket(a)) {
                let score = likeness(a, b);
                if score >= least {
                    near[a].push((Reverse(score), a.abs_diff(b), b));
                    near[b].push((Reverse(score), a.abs_diff(b), a));
                }
            }
        }
    }
    let best = |(a, near): (usize, Vec<_>)| {
        near.into_iter()
            .sorted_unstable()
            .dedup()
            .take(PARTNERS)
            .map(move |(_, _, b): (_, _, usize)| (a.min(b), a.max(b)))
    };
    near.into_iter().enumerate().flat_map(best).sorted_unstable().dedup().collect()
}
