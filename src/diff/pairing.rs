//! Finds each global of the old module in the new one.
//!
//! A name that a person or a mangler chose is trusted. Names with counters, Rust symbols whose hash changed, and
//! renamed definitions go by a list of criteria, from the surest to the boldest. Each new pair can tell its neighbours
//! apart, so the list starts over after every success. A declaration is nothing but its name, so it goes by that alone.

use super::symbol;
use super::symbol_use::SymbolUse;
use crate::llvm::{Global, Module, Value};
use crate::normalize::digest::{self, mix, of_bytes, unordered};
use itertools::{EitherOrBoth, Itertools};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

const MOST_RESTARTS: usize = 32;
/// The share of their instructions that two functions of different names must have in common.
const RENAME_PERCENT: usize = 60;
/// Candidates for a rename share one of this many min-hashes (MinHash).
const SKETCHES: u64 = 16;
const CANDIDATES_PER_SKETCH: usize = 8;
const CONSTANT_PARTS: usize = 1 << 16;

pub struct Pair {
    pub old: Option<Global>,
    pub new: Option<Global>,
    /// What both are called from now on.
    pub name: Vec<u8>,
    pub new_name: Vec<u8>,
    /// The names differ in more than counters and hashes, or the program can tell them apart.
    pub is_renamed: bool,
}

impl Pair {
    pub fn sides(&self) -> impl Iterator<Item = Global> + use<> {
        self.old.into_iter().chain(self.new)
    }
}

/// Only a global that its name does not pair has a content, details, shapes and neighbours.
struct Summary {
    global: Global,
    name: Vec<u8>,
    /// The part of the name that outlasts a rebuild. Zero for anonymous data.
    stem: u64,
    content: u64,
    /// A rough hash of flags and metadata, which is all that tells some instances of a generic function apart.
    details: u64,
    /// A sorted hash for each instruction.
    shapes: Vec<u64>,
    references: Vec<usize>,
    referrers: Vec<usize>,
    partner: Option<usize>,
}

#[derive(Clone, Copy)]
struct Key {
    name: u64,
    stem: u64,
    content: u64,
    details: u64,
    references: u64,
    referrers: u64,
}

type Criterion = fn(Key) -> Option<[u64; 4]>;

/// What must be equal, and whether several that are equal pair up in module order.
const CRITERIA: [(Criterion, bool); 12] = [
    (|key| Some([key.stem, key.content, key.references, key.referrers]), false),
    (|key| Some([key.stem, key.content, 0, key.referrers]), false),
    (|key| Some([key.stem, key.content, key.references, 0]), false),
    (|key| (key.stem != 0).then_some([key.stem, 0, 0, 0]), false),
    (|key| Some([key.name, key.content, key.references, key.referrers]), false),
    (|key| Some([key.stem, key.content ^ key.details, key.references, key.referrers]), false),
    (|key| Some([key.stem, key.content ^ key.details, key.references, key.referrers]), true),
    (|key| Some([key.stem, key.content, key.references, key.referrers]), true),
    (|key| Some([key.stem, 0, 0, key.referrers]), false),
    (|key| Some([key.stem, key.content, 0, 0]), true),
    (|key| Some([key.name, 0, 0, 0]), false),
    (|key| Some([0, key.content, key.references, key.referrers]), true),
];

/// Pairs the globals, and gives each pair one name that no other pair has.
pub fn pair_and_rename(old: Module, new: Module) -> Vec<Pair> {
    let mut sides = [old, new].map(summarize);
    pair_by_name(&mut sides);
    sides.iter_mut().for_each(|side| describe_unpaired(side));
    let (mut next, mut restarts) = (0, 0);
    while let Some(&(criterion, takes_ties)) = CRITERIA.get(next) {
        next += 1;
        let candidate =
            |tags: &[u64], own: &Summary| criterion(key(tags, own)).filter(|_| !own.global.is_declaration());
        if pair_by(&mut sides, takes_ties, candidate) && restarts < MOST_RESTARTS {
            (next, restarts) = (0, restarts + 1);
        }
    }
    pair_similar(&mut sides);

    let [old_side, new_side] = &sides;
    let mut taken: FxHashSet<Vec<u8>> = old_side.iter().map(|own| own.name.clone()).collect();
    let [old_use, new_use] = [old, new].map(SymbolUse::of);
    let is_renamed = |was: &Summary, is: &Summary| {
        was.name != is.name
            && (was.stem != is.stem || old_use.name_matters(was.global) || new_use.name_matters(is.global))
    };
    let kept = old_side.iter().map(|own| {
        let partner = own.partner.map(|at| &new_side[at]);
        Pair {
            old: Some(own.global),
            new: partner.map(|partner| partner.global),
            name: own.name.clone(),
            new_name: partner.unwrap_or(own).name.clone(),
            is_renamed: partner.is_some_and(|partner| is_renamed(own, partner)),
        }
    });
    let added = new_side.iter().filter(|own| own.partner.is_none()).map(|own| {
        let mut name = own.name.clone();
        while !taken.insert(name.clone()) {
            name.extend(b".new");
        }
        Pair { old: None, new: Some(own.global), name, new_name: own.name.clone(), is_renamed: false }
    });
    let pairs = kept.chain(added).collect_vec();
    let renamed = pairs.iter().filter(|pair| pair.name != pair.new_name);
    new.rename_globals(&renamed.filter_map(|pair| Some((pair.new?, pair.name.clone()))).collect_vec());
    pairs
}

/// Local names that differ only in their counters are a family. A counter is trusted while the family has the same
/// members on both sides, but never for anonymous data, which is numbered by first use.
fn pair_by_name(sides: &mut [Vec<Summary>; 2]) {
    let family = |own: &Summary| of_bytes(digest::without_numbers(&own.name));
    let mut members: FxHashMap<u64, [u64; 2]> = FxHashMap::default();
    for (which, side) in sides.iter().enumerate() {
        side.iter().for_each(|own| members.entry(family(own)).or_default()[which] ^= of_bytes(&own.name));
    }
    pair_by(sides, false, |_, own| {
        let [old, new] = members[&family(own)];
        let is_steady = old == new && (own.stem != 0 || old == family(own));
        (is_steady || !own.global.linkage().is_local()).then(|| [of_bytes(&own.name), 0, 0, 0])
    });
}

fn stem(global: Global) -> u64 {
    let name = global.name();
    // An exported name is an interface, counter and all. ThinLTO exports local names with a suffix.
    let has_counter = global.linkage().is_local() || name.contains(".llvm.");
    let plain = if has_counter { digest::without_numbers(name.as_bytes()) } else { name.as_bytes() };
    match symbol::rust_path(&name[..plain.len()]) {
        _ if digest::is_anonymous(global) => 0,
        Some(path) => of_bytes(path),
        None => of_bytes(plain),
    }
}

fn summarize(module: Module) -> Vec<Summary> {
    let stems = module.globals().map(stem).collect_vec();
    // An unnamed global prints as its place in the module, which a pair could not share.
    module
        .globals()
        .filter(|global| !global.has_name())
        .zip(0..)
        .for_each(|(it, at)| it.set_name(format!("unnamed.{at}")));
    let summary = |(global, stem): (Global, u64)| {
        let (name, shapes, references, referrers) = (global.name_bytes(), Vec::new(), Vec::new(), Vec::new());
        Summary { global, name, stem, content: 0, details: 0, shapes, references, referrers, partner: None }
    };
    module.globals().zip(stems).map(summary).collect()
}

fn describe_unpaired(side: &mut [Summary]) {
    let numbers: FxHashMap<Global, usize> = side.iter().map(|own| own.global).zip(0..).collect();
    for own in side.iter_mut().filter(|own| own.partner.is_none()) {
        let global = own.global;
        let mut of_constants = |user: Value| {
            let constants = user.operands().filter(|operand| operand.as_constant().is_some());
            unordered(constants.map(|constant| {
                digest::of_constant(constant, CONSTANT_PARTS, |other| {
                    own.references.push(numbers[&other]);
                    0
                })
            }))
        };
        let insts = || global.as_function().into_iter().flat_map(|function| function.insts());
        let shapes = insts().map(|inst| mix(digest::of_operation(inst, inst.opcode()), of_constants(*inst)));
        own.shapes = shapes.sorted_unstable().collect();
        let outline = of_constants(global.value()) ^ digest::of_type(global.value_type());
        own.content = mix(outline, unordered(own.shapes.iter().copied()));
        own.details = unordered(insts().map(|inst| mix(inst.flags().bits().into(), inst.metadata().len() as u64)));
        own.referrers = referrers(global).iter().map(|referrer| numbers[referrer]).collect();
    }
}

/// The globals whose code or initializer refers to `global`, once for each use.
fn referrers(global: Global) -> Vec<Global> {
    let (mut pending, mut seen, mut found) = (vec![global.value()], FxHashSet::default(), Vec::new());
    while let Some(used) = pending.pop() {
        for user in used.users() {
            match user.as_inst().map(|inst| *inst.function()).or(user.as_global()) {
                Some(referrer) => found.push(referrer),
                None => pending.extend(seen.insert(user).then_some(user)),
            }
        }
    }
    found
}

/// `tags` holds what each global of the same side looks like to its neighbours.
fn key(tags: &[u64], own: &Summary) -> Key {
    let neighbours = |numbers: &[usize]| unordered(numbers.iter().map(|&number| tags[number]));
    Key {
        name: of_bytes(&own.name),
        stem: own.stem,
        content: own.content,
        details: own.details,
        references: neighbours(&own.references),
        referrers: neighbours(&own.referrers),
    }
}

fn unpaired(side: &[Summary]) -> impl Iterator<Item = (usize, &Summary)> {
    side.iter().enumerate().filter(|(_, own)| own.partner.is_none())
}

fn join(sides: &mut [Vec<Summary>; 2], old: usize, new: usize) {
    (sides[0][old].partner, sides[1][new].partner) = (Some(new), Some(old));
}

/// Returns whether it found a pair.
fn pair_by(
    sides: &mut [Vec<Summary>; 2],
    takes_ties: bool,
    key: impl Fn(&[u64], &Summary) -> Option<[u64; 4]>,
) -> bool {
    let mut groups: FxHashMap<[u64; 4], [Vec<usize>; 2]> = FxHashMap::default();
    for (which, side) in sides.iter().enumerate() {
        let tag = |(at, own): (usize, &Summary)| match own.partner {
            Some(partner) => mix([at, partner][which] as u64, 0),
            None => mix(own.content, 1),
        };
        let tags = side.iter().enumerate().map(tag).collect_vec();
        for (at, key) in unpaired(side).filter_map(|(at, own)| Some((at, key(&tags, own)?))) {
            groups.entry(key).or_default()[which].push(at);
        }
    }
    let clear = groups.into_values().filter(|[old, new]| takes_ties || old.len() == 1 && new.len() == 1);
    clear.flat_map(|[old, new]| old.into_iter().zip(new)).map(|(old, new)| join(sides, old, new)).count() > 0
}

/// Pairs the remaining definitions that share a stem or most of their instructions, the most alike first.
fn pair_similar(sides: &mut [Vec<Summary>; 2]) {
    let [old, new] = &*sides;
    let sketches = |own: &Summary| {
        let least = (0..SKETCHES).filter_map(|seed| own.shapes.iter().map(|&shape| mix(shape, seed)).min());
        least.chain((!own.shapes.is_empty()).then_some(own.stem)).collect_vec()
    };
    let by_sketch = unpaired(new).flat_map(|(at, own)| sketches(own).into_iter().map(move |sketch| (sketch, at)));
    let by_sketch = by_sketch.into_group_map();
    let mut candidates = Vec::new();
    for (at, own) in unpaired(old) {
        let near = sketches(own).into_iter().filter_map(|sketch| by_sketch.get(&sketch));
        for &other in near.flat_map(|group| group.iter().take(CANDIDATES_PER_SKETCH)).unique() {
            let shared = own.shapes.iter().merge_join_by(&new[other].shapes, Ord::cmp).filter(EitherOrBoth::is_both);
            let percent = 200 * shared.count() / (own.shapes.len() + new[other].shapes.len());
            let shares_stem = own.stem == new[other].stem;
            if shares_stem || percent >= RENAME_PERCENT {
                candidates.push((Reverse((shares_stem, percent)), at, other));
            }
        }
    }
    for (_, old, new) in candidates.into_iter().sorted_unstable() {
        if sides[0][old].partner.is_none() && sides[1][new].partner.is_none() {
            join(sides, old, new);
        }
    }
}
