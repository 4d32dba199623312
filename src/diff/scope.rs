//! What `--function` covers beside the functions that it names.
//!
//! A function is its code and the data that belongs to it, such as a switch table. What has a name of its own, such as
//! a callee, stands for itself, unless that name is no proof of which one it is.

use super::order::sections_of;
use super::pairing::Pair;
use super::settings::Patterns;
use crate::llvm::{Global, Module, Value};
use crate::normalize::digest::without_numbers;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// Whether a global is compared along with a function that uses it.
fn belongs_to_users(global: Global) -> bool {
    let (name, is_local) = (global.name_bytes(), global.linkage().is_local());
    match global.as_function() {
        Some(_) => is_local && (name.is_empty() || without_numbers(&name) != name),
        None => is_local || global.is_constant_variable() && !global.is_declaration(),
    }
}

/// The globals that the code or the initializer of `global` refers to.
fn used_by(global: Global) -> Vec<Global> {
    let insts = global.as_function().into_iter().flat_map(|function| function.insts());
    let mut pending = insts.map(Value::from).chain([global.value()]).collect_vec();
    let (mut seen, mut used) = (FxHashSet::default(), Vec::new());
    while let Some(user) = pending.pop() {
        for constant in user.operands().filter_map(Value::as_constant).filter(|&it| seen.insert(it)) {
            match constant.as_global() {
                Some(other) => used.push(other),
                None => pending.push(*constant),
            }
        }
    }
    used
}

/// The symbols `__start_NAME` and `__stop_NAME`, which the linker defines, lead to the members of that section.
fn section_behind(global: Global) -> Option<String> {
    let name = global.name();
    name.strip_prefix("__start_").or(name.strip_prefix("__stop_")).map(String::from)
}

/// The functions that are `named`, and all that belongs to them. `counterpart` gives the same global in the other
/// module, and whether it has another name there.
pub fn covered(
    modules: &[Module],
    named: impl Iterator<Item = Global>,
    counterpart: impl Fn(Global) -> Option<(Global, bool)>,
) -> FxHashSet<Global> {
    let globals = modules.iter().flat_map(|module| module.globals());
    let mut members = globals.flat_map(|it| sections_of(it).into_iter().map(move |name| (name, it))).into_group_map();
    let (mut pending, mut covered) = (named.collect_vec(), FxHashSet::default());
    while let Some(global) = pending.pop() {
        if !covered.insert(global) {
            continue;
        }
        pending.extend(counterpart(global).map(|(other, _)| other));
        for used in used_by(global) {
            let has_two_names = counterpart(used).is_some_and(|(_, has_other_name)| has_other_name);
            pending.extend((has_two_names || belongs_to_users(used)).then_some(used));
            pending.extend(section_behind(used).and_then(|section| members.remove(&section)).unwrap_or_default());
        }
    }
    covered
}

/// Keeps the pairs that `patterns` cover.
pub fn select(mut pairs: Vec<Pair>, modules: [Module; 2], patterns: &Patterns) -> Vec<Pair> {
    let both = pairs.iter().filter_map(|pair| Some((pair.old?, pair.new?, pair.name != pair.new_name)));
    let counterparts: FxHashMap<_, _> =
        both.flat_map(|(old, new, is_other)| [(old, (new, is_other)), (new, (old, is_other))]).collect();
    let is_named = |pair: &&Pair| {
        pair.sides().any(|global| global.as_function().is_some())
            && patterns.matches(&pair.name) | patterns.matches(&pair.new_name)
    };
    let named = pairs.iter().filter(is_named).flat_map(Pair::sides);
    let covered = covered(&modules, named, |global| counterparts.get(&global).copied());
    pairs.retain(|pair| pair.sides().any(|global| covered.contains(&global)));
    pairs
}
