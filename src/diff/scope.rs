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
pub fn belongs_to_users(global: Global) -> bool {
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

/// Keeps the functions that match, and all that belongs to them on either side.
pub fn select(pairs: Vec<Pair>, modules: [Module; 2], patterns: &Patterns) -> Vec<Pair> {
    let numbers: FxHashMap<Global, usize> =
        pairs.iter().enumerate().flat_map(|(at, pair)| pair.sides().map(move |global| (global, at))).collect();
    let globals = modules.into_iter().flat_map(Module::globals);
    let mut members = globals.flat_map(|it| sections_of(it).into_iter().map(move |name| (name, it))).into_group_map();
    let is_named = |pair: &Pair| {
        pair.sides().any(|global| global.as_function().is_some())
            && patterns.matches(&pair.name) | patterns.matches(&pair.new_name)
    };
    let mut pending = pairs.iter().positions(is_named).collect_vec();
    let mut is_selected = vec![false; pairs.len()];
    while let Some(at) = pending.pop() {
        if std::mem::replace(&mut is_selected[at], true) {
            continue;
        }
        for used in pairs[at].sides().flat_map(used_by) {
            let pair = &pairs[numbers[&used]];
            pending.extend((belongs_to_users(used) || pair.name != pair.new_name).then_some(numbers[&used]));
            let entries = section_behind(used).and_then(|section| members.remove(&section));
            pending.extend(entries.into_iter().flatten().map(|entry| numbers[&entry]));
        }
    }
    pairs.into_iter().zip(is_selected).filter_map(|(pair, is_selected)| is_selected.then_some(pair)).collect()
}
