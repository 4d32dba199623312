//! The repeated code of whole programs, ranked by the bytes that it wastes. No byte is counted twice.

use super::repeats::{self, Group};
use super::tokens::{Strictness, Tokens};
use super::weights::Weights;
use crate::llvm::{Function, Linkage, Module};
use crate::size::share::stream::{Pos, Role, Source, Stream};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

pub struct Survey {
    pub stream: Stream,
    /// The bytes of each of the stream's functions.
    pub function_bytes: Vec<u64>,
    /// The most wasteful first.
    pub repeats: Vec<Repeat>,
}

pub struct Repeat {
    pub copies: Vec<Range<Pos>>,
    /// The bytes of each copy. All but the largest are waste.
    pub bytes: Vec<u64>,
    pub differences: Vec<Difference>,
}

/// A constant or callee that is not the same in all copies.
pub struct Difference {
    /// The nodes that use it, from the start of a copy.
    pub offsets: Vec<u32>,
    /// Its index among the operands of the first of those nodes, in the first copy.
    pub index: usize,
    pub is_callee: bool,
    /// One for each copy.
    pub sources: Vec<Source>,
}

impl Repeat {
    pub fn waste(&self) -> u64 {
        self.bytes.iter().sum::<u64>() - self.bytes.iter().max().unwrap_or(&0)
    }
}

/// The definitions that a linker would keep: of those that several files may hold, the first.
pub fn linked_functions(modules: &[Module]) -> Vec<Function> {
    let mut seen = FxHashSet::default();
    let mut is_kept = |function: &Function| match function.linkage() {
        Linkage::AvailableExternally => false,
        Linkage::LinkOnce | Linkage::LinkOnceOdr | Linkage::Weak | Linkage::WeakOdr => {
            seen.insert(function.name_bytes())
        }
        _ => true,
    };
    modules.iter().flat_map(|module| module.definitions()).filter(|function| is_kept(function)).collect()
}

/// All maximal groups of at least `min_instructions`, which may overlap each other.
pub fn groups(stream: &Stream, tokens: &Tokens, min_instructions: u32) -> Vec<Group> {
    let mut groups = repeats::find(&tokens.at(Strictness::Shape), min_instructions);
    groups.retain(|group| stream.instructions_in(group.range(0)) >= min_instructions);
    groups
}

impl Survey {
    pub fn new(stream: Stream, weights: &Weights, min_instructions: u32) -> Self {
        let tokens = Tokens::new(&stream);
        let weigh = |copies: Vec<Range<Pos>>| {
            let bytes = copies.iter().map(|copy| weights.of(copy).round() as u64).collect();
            Repeat { copies, bytes, differences: Vec::new() }
        };
        let mut groups = groups(&stream, &tokens, min_instructions);
        let waste = |group: &Group| weigh(group.ranges().collect()).waste();
        let mut queue: BinaryHeap<_> =
            groups.iter().enumerate().map(|(index, group)| (waste(group), Reverse(index))).collect();
        let (mut is_counted, mut repeats) = (vec![0u8; stream.nodes.len()], Vec::new());
        while let Some((expected, Reverse(index))) = queue.pop() {
            let Group { starts, length } = &mut groups[index];
            starts.retain(|&start| !is_counted[start as usize..][..*length as usize].contains(&1));
            let mut repeat = weigh(groups[index].ranges().collect());
            if repeat.waste() < expected {
                queue.push((repeat.waste(), Reverse(index)));
            } else if expected > 0 {
                repeat.copies.iter().for_each(|copy| is_counted[copy.start as usize..copy.end as usize].fill(1));
                repeat.differences = differences(&stream, &tokens, &repeat.copies);
                repeats.push(repeat);
            }
        }
        let function_bytes = stream.functions.iter().map(|info| weights.of(&info.nodes).round() as u64).collect();
        Self { stream, function_bytes, repeats }
    }
}

fn differences(stream: &Stream, tokens: &Tokens, copies: &[Range<Pos>]) -> Vec<Difference> {
    let mut found: indexmap::IndexMap<Vec<Source>, Difference> = Default::default();
    for offset in 0..copies[0].len() as u32 {
        for slot in 0..stream.operands(copies[0].start + offset).len() {
            let operand = |copy: &Range<Pos>| tokens.operand(copy.start, copy.start + offset, slot);
            let sources = copies.iter().map(|copy| operand(copy).source);
            if sources.clone().any(Source::is_constant) && !sources.clone().all_equal() {
                let first = operand(&copies[0]);
                let difference = found.entry(sources.collect()).or_insert_with_key(|sources| Difference {
                    offsets: Vec::new(),
                    index: first.index as usize,
                    is_callee: first.role == Role::Callee,
                    sources: sources.clone(),
                });
                difference.offsets.push(offset);
            }
        }
    }
    found.into_values().collect()
}
