//! Compares two modules.

use super::bodies::Bodies;
use super::listing::{self, Listing};
use super::matching::Naming;
use super::order::{self, Sections};
use super::pairing::{self, Pair};
use super::printed::Printed;
use super::report::{self, Change, Kind};
use super::settings::Settings;
use super::{scope, strip, types};
use crate::llvm::{Global, Module};
use rustc_hash::FxHashMap;

/// Edits both modules as it goes.
pub fn compare(old: Module, new: Module, settings: &Settings) -> Vec<Change> {
    let modules = [old, new];
    for module in modules {
        // The reader has dropped any debug info that lacks this flag.
        if module.has_flag("Debug Info Version") {
            strip::debug_info(module, settings);
        }
        strip::ignored(module, settings);
    }
    let mut pairs = pairing::pair_and_rename(old, new);
    if !settings.functions.is_empty() {
        pairs = scope::select(pairs, modules, &settings.functions);
    }
    // Templates do not hold debug records.
    let mut bodies = modules.map(|module| (!settings.debug_info).then(|| Bodies::new(module)));
    pairs.iter().for_each(|pair| normalize(pair, &mut bodies));
    let pairs: FxHashMap<&[u8], &Pair> = pairs.iter().map(|pair| (&pair.name[..], pair)).collect();

    let texts = modules.map(Module::text);
    let mut printed = texts.each_ref().map(|text| Printed::split(text));
    types::unify(printed.each_mut().map(|side| &mut side.types));
    let [before, after] = printed;
    let listings = [(before, &bodies[0]), (after, &bodies[1])]
        .map(|(side, bodies)| Listing::new(side, bodies.as_ref(), settings, |name| pairs.contains_key(name)));
    let mut changes = listing::compare(&listings, |kind, name, lines| {
        let change = report::change(kind, name, lines, settings.context);
        match pairs.get(name).filter(|_| matches!(kind, Kind::Function | Kind::Global)) {
            Some(pair) if pair.name != pair.new_name => with_new_name(change, kind, pair),
            _ => change,
        }
    });

    if !settings.functions.is_empty() && pairs.values().all(|pair| pair.sides().count() < 2) {
        // The target matters only to a function that both sides have.
        changes.retain(|change| change.kind != Kind::Module);
    }

    let compared_name = |global: Global| Some(global.name_bytes()).filter(|name| pairs.contains_key(&name[..]));
    let [before, after] = modules.map(|module| Sections::of(module, compared_name));
    changes.extend(before.changes_to(&after, settings.context));
    changes.sort_by_key(|change| change.kind);
    changes
}

fn normalize(pair: &Pair, bodies: &mut [Option<Bodies>; 2]) {
    pair.sides().for_each(order::sort_list);
    let mut model = None;
    for (global, bodies) in [pair.old, pair.new].into_iter().zip(bodies) {
        let Some(function) = global.and_then(|it| it.as_function()).filter(|it| !it.is_declaration()) else { continue };
        let naming = Naming::new(function, model.as_ref());
        match bodies {
            Some(bodies) => bodies.take(function, &naming.form),
            None => _ = naming.form.apply(),
        }
        model = Some(naming);
    }
}

fn with_new_name(change: Option<Change>, kind: Kind, pair: &Pair) -> Option<Change> {
    let mut change = change.or_else(|| pair.is_renamed.then(|| Change::new(kind, &pair.name)))?;
    change.new_name = Some(String::from_utf8_lossy(&pair.new_name).into());
    if pair.is_renamed && change.status == report::Status::Changed {
        change.status = report::Status::Renamed;
    }
    Some(change)
}
