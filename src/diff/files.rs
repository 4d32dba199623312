//! Compares two files, each of which may hold several modules and members that are not IR.

use super::modules::compare;
use super::report::{self, Change, Kind};
use super::settings::Settings;
use crate::llvm::input::{self, Part};
use crate::llvm::{Context, Module};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_128;

/// `edit` is given each module of the new side first. For a program that ends soon: it does not free the last modules.
pub fn compare_files(
    [old, new]: [&[Part]; 2],
    settings: &Settings,
    edit: impl Fn(Module) -> Result<()>,
) -> Result<Vec<Change>> {
    let pairs = pair_parts(old, new);
    let is_whole = settings.functions.is_empty();
    let mut changes = Vec::from_iter(order_change(&pairs, old, settings).filter(|_| is_whole));
    for (position, &[was, is]) in pairs.iter().enumerate() {
        let parts = [was.map(|at| &old[at]), is.map(|at| &new[at])];
        let mut found = Vec::new();
        if parts.iter().flatten().all(|part| part.has_ir()) {
            // Separate contexts, so that both sides keep the names of their types.
            let mut contexts = [Context::new(), Context::new()];
            let absent = Part::empty();
            let modules = input::parse_two(parts.map(|part| part.unwrap_or(&absent)), &mut contexts)?;
            edit(*modules[1])?;
            found = compare(*modules[0], *modules[1], settings);
            if position + 1 == pairs.len() {
                // Freeing large modules takes as long as reading them.
                std::mem::forget(modules);
                std::mem::forget(contexts);
            }
        } else if is_whole {
            let lines = parts.map(|part| part.map(|part| [summary(part.bytes())]));
            found.extend(report::change(Kind::Member, b"", lines.each_ref().map(|it| Some(&it.as_ref()?[..])), 0));
        }
        let suffixes = parts.map(|part| part.map(|part| part.suffix.clone()).unwrap_or_default());
        changes.extend(found.into_iter().map(|change| Change { parts: suffixes.clone(), ..change }));
    }
    settings.functions.ensure_all_matched()?;
    Ok(changes)
}

fn summary(bytes: &[u8]) -> String {
    format!("{} bytes that are not IR, with hash {:032x}", bytes.len(), xxh3_128(bytes))
}

/// Parts pair by name. The others pair in order, since the members of an rlib have hashes in their names.
fn pair_parts(old: &[Part], new: &[Part]) -> Vec<[Option<usize>; 2]> {
    let mut partners = vec![None; old.len()];
    let mut is_taken = vec![false; new.len()];
    for goes_by_name in [true, false] {
        let key = |part: &Part| (part.has_ir(), goes_by_name.then(|| part.suffix.clone()));
        let mut waiting: FxHashMap<_, Vec<usize>> = FxHashMap::default();
        (0..new.len())
            .rev()
            .filter(|&at| !is_taken[at])
            .for_each(|at| waiting.entry(key(&new[at])).or_default().push(at));
        for (part, partner) in old.iter().zip(&mut partners).filter(|(_, partner)| partner.is_none()) {
            *partner = waiting.get_mut(&key(part)).and_then(Vec::pop);
            partner.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    let added = is_taken.iter().positions(|is_taken| !is_taken).map(|at| [None, Some(at)]);
    partners.into_iter().enumerate().map(|(at, partner)| [Some(at), partner]).chain(added).collect()
}

/// A linker takes a symbol from the first member that defines it, and lays the members out in order.
fn order_change(pairs: &[[Option<usize>; 2]], old: &[Part], settings: &Settings) -> Option<Change> {
    let both = pairs.iter().filter_map(|&[was, is]| was.zip(is)).collect_vec();
    let line = |&(was, _): &(usize, usize)| format!("{} {}", was + 1, old[was].suffix);
    let before = both.iter().map(line).collect_vec();
    let after = both.iter().sorted_by_key(|(_, is)| is).map(line).collect_vec();
    report::change(Kind::Archive, b"", [Some(&before[..]), Some(&after)], settings.context)
}
