//! `whittle diff`: the real changes between two modules.
//!
//! Phases: `strip` removes what the user does not want compared; `pairing` finds each global of the old module in the
//! new one, which then takes its name; both sides are normalized, and `matching` names the new values after the old;
//! `listing` prints both and spells out what the text refers to by number; `report` compares the lines.
//!
//! Invariant: pairing and matching only choose names, and no two things get one name. A poor choice lengthens the diff,
//! but cannot hide a change.
//!
//! Cost: near-linear in the two modules, plus a line diff of each function that changed.

mod input;
mod listing;
mod matching;
mod metadata;
mod pairing;
mod report;
mod strip;
pub mod symbol;
pub mod tokens;
mod types;

pub use input::read;
pub use report::{Change, Hunk, Kind, Status};

use crate::llvm::{Function, Global, Module};
use crate::normalize::{self, NormalForm};
use anyhow::{Result, bail};
use indexmap::IndexMap;
use listing::{Entity, Listing};
use pairing::Pair;
use rustc_hash::FxHashMap;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Patterns for the functions to compare. With none, the whole module is compared.
    pub functions: Vec<String>,
    pub debug_info: bool,
    pub ignore_flags: bool,
    pub ignore_attributes: bool,
    pub ignore_metadata: bool,
    /// The unchanged lines shown around a change.
    pub context: usize,
}

/// Edits both modules as it goes.
pub fn compare(old: Module, new: Module, settings: &Settings) -> Result<Vec<Change>> {
    strip::ignored(old, settings);
    strip::ignored(new, settings);
    let pairs = select(pairing::pair_and_rename(old, new), &settings.functions)?;
    pairs.iter().for_each(normalize_pair);

    let (old_text, new_text) = (old.to_string(), new.to_string());
    let (mut old, mut new) = (Listing::new(&old_text, settings), Listing::new(&new_text, settings));
    new.types.name_after(&old.types);
    let pairs: FxHashMap<&[u8], &Pair> = pairs.iter().map(|pair| (&pair.name[..], pair)).collect();
    let is_selected = |entity: &Entity| {
        settings.functions.is_empty() || entity.kind == Kind::Function && pairs.contains_key(&entity.name[..])
    };
    let sides = [old.spell(is_selected), new.spell(is_selected)];
    let mut entities: IndexMap<_, [Option<&Entity>; 2]> = IndexMap::new();
    for (side, listed) in sides.iter().enumerate() {
        listed.iter().for_each(|entity| entities.entry((entity.kind, &entity.name)).or_default()[side] = Some(entity));
    }
    entities.sort_by_key(|(kind, _), _| *kind);
    let changes = entities.into_iter().filter_map(|((kind, name), [before, after])| {
        let pair = pairs.get(&name[..]).filter(|_| matches!(kind, Kind::Function | Kind::Global));
        let marked = before.zip(after).and_then(|(before, after)| new.mark_other_sharing(after, &old, before));
        let lines =
            [before.map(|entity| &entity.lines[..]), marked.as_deref().or(after.map(|entity| &entity.lines[..]))];
        report::change(kind, name, pair.copied(), lines, settings.context)
    });
    Ok(changes.collect())
}

fn select(mut pairs: Vec<Pair>, patterns: &[String]) -> Result<Vec<Pair>> {
    if patterns.is_empty() {
        return Ok(pairs);
    }
    let globs: Vec<_> = patterns.iter().map(|text| WildMatch::new(text.strip_prefix('@').unwrap_or(text))).collect();
    let mut has_match = vec![false; globs.len()];
    pairs.retain(|pair| {
        let is_function = [pair.old, pair.new].into_iter().flatten().any(|global| global.as_function().is_some());
        let names = [&pair.name, &pair.new_name].into_iter().filter(|_| is_function);
        let spellings: Vec<_> = names.flat_map(|name| symbol::spellings(&String::from_utf8_lossy(name))).collect();
        let matching = globs.iter().zip(&mut has_match).filter(|(glob, _)| spellings.iter().any(|it| glob.matches(it)));
        matching.map(|(_, found)| *found = true).count() > 0
    });
    if let Some(unused) = has_match.iter().position(|found| !found) {
        bail!("no function in either module matches '{}'; use * for any text", patterns[unused]);
    }
    Ok(pairs)
}

fn normalize_pair(pair: &Pair) {
    let form = |global: Option<Global>| {
        let function = global?.as_function().filter(|function: &Function| !function.is_declaration())?;
        Some(NormalForm::of(function, normalize::Settings::default()))
    };
    let (old, mut new) = (form(pair.old), form(pair.new));
    if let (Some(old), Some(new)) = (&old, &mut new) {
        matching::name_after(new, old);
    }
    for form in [old, new].into_iter().flatten() {
        form.apply();
    }
}
