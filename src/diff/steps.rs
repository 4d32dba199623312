//! `whittle diff --steps`: what each pass of a pipeline changes.
//!
//! The module that the passes work on is never edited. Each global has a *snapshot*: the normalized text of a copy of
//! it, and a fingerprint of the original. After a pass, the globals that it could reach get a new fingerprint, and only
//! those for which it differs are copied and normalized again. The copy is named after the last snapshot, so what one
//! step shows as new is what the next shows as old.

use super::listing::{self, Listing};
use super::matching::Naming;
use super::order::{self, Sections};
use super::printed::Printed;
use super::report::{self, Change, Kind};
use super::settings::Settings;
use super::{scope, strip};
use crate::llvm::observe::PassRun;
use crate::llvm::{Global, Module, Type, Value};
use anyhow::{Context, Result};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

type Name = Vec<u8>;

#[derive(Default)]
struct Snapshot {
    fingerprint: u64,
    /// A module with the global in it. Empty for a function that is not followed.
    text: String,
    naming: Option<Naming>,
    ty: Option<Type>,
    uses: Vec<Name>,
}

pub struct History<'a> {
    module: Module,
    settings: &'a Settings,
    snapshots: IndexMap<Name, Snapshot>,
    /// The module without its globals.
    header: String,
    sections: Sections,
    /// Names for the globals that have none.
    unnamed: FxHashMap<Global, Name>,
    unnamed_count: usize,
    /// With `--function`, what it covers now.
    covered: Option<FxHashSet<Name>>,
    /// The definitions of metadata that the input has, or that a step has shown.
    known_definitions: FxHashSet<String>,
}

impl<'a> History<'a> {
    pub fn new(module: Module, settings: &'a Settings) -> Self {
        module.name_numbered_types();
        let mut history = Self {
            module,
            settings,
            snapshots: IndexMap::new(),
            header: String::new(),
            sections: Sections::default(),
            unnamed: FxHashMap::default(),
            unnamed_count: 0,
            covered: (!settings.functions.is_empty()).then(FxHashSet::default),
            known_definitions: FxHashSet::default(),
        };
        let names = history.all_names();
        history.update(names, true, |_| Ok(())).expect("nothing is verified");
        history
    }

    /// The changes since the last call. Fails if the pass left invalid IR, which cannot be normalized.
    pub fn after(&mut self, run: &PassRun) -> Result<Vec<Change>> {
        let is_whole = run.functions.is_empty() || run.functions.iter().any(Vec::is_empty);
        let names = if is_whole { self.all_names() } else { run.functions.iter().map(|it| self.find(it)).collect() };
        let mut module = run.functions.is_empty().then_some(self.module);
        let verify = |global: Global| match global.as_function() {
            Some(function) if !run.functions.is_empty() => function.verify(),
            // Once, and only if something changed.
            _ => module.take().map_or(Ok(()), Module::verify),
        };
        self.update(names, is_whole, verify).with_context(|| format!("{run} left invalid IR"))
    }

    fn name(&mut self, global: Global) -> Name {
        if global.has_name() {
            return global.name_bytes();
        }
        let next = || {
            self.unnamed_count += 1;
            format!("unnamed.{}", self.unnamed_count - 1).into_bytes()
        };
        self.unnamed.entry(global).or_insert_with(next).clone()
    }

    fn find(&self, name: &[u8]) -> (Name, Option<Global>) {
        (name.to_vec(), self.module.global(name))
    }

    /// All that exists, and then all that no longer does.
    fn all_names(&mut self) -> IndexMap<Name, Option<Global>> {
        let mut names: IndexMap<_, _> = self.module.globals().map(|it| (self.name(it), Some(it))).collect();
        self.unnamed.retain(|global, name| names.get(name) == Some(&Some(*global)));
        self.snapshots.keys().for_each(|name| _ = names.entry(name.clone()).or_default());
        names
    }

    /// Looks at `names`, and at what else a pass may touch when it changes one of them.
    fn update(
        &mut self,
        mut names: IndexMap<Name, Option<Global>>,
        is_whole: bool,
        mut verify: impl FnMut(Global) -> Result<()>,
    ) -> Result<Vec<Change>> {
        let (mut revisions, mut done) = (Vec::new(), 0);
        while let Some((name, &global)) = names.get_index(done) {
            let (name, global) = (name.clone(), global.filter(|&global| !is_dead(global)));
            done += 1;
            let fingerprint = global.map(Global::fingerprint);
            if fingerprint == self.snapshots.get(&name).map(|snapshot| snapshot.fingerprint) {
                continue;
            }
            global.map(&mut verify).transpose()?;
            let old = self.snapshots.get_mut(&name).map(std::mem::take).unwrap_or_default();
            let mut used = Vec::new();
            match global.zip(fingerprint) {
                Some((global, fingerprint)) => {
                    let snapshot = self.snapshot(global, fingerprint, old.naming.as_ref(), &mut used);
                    self.snapshots.insert(name.clone(), snapshot);
                }
                None => _ = self.snapshots.swap_remove(&name),
            }
            if !is_whole {
                self.add_neighbours(&mut names, global, &old, used);
            }
            revisions.push((name, old.text));
        }
        Ok(self.changes(revisions, is_whole))
    }

    /// A pass on one function may declare a callee, add a table or align a variable. One on a cycle of the call graph
    /// may also drop a callee that it inlined, or give a function other parameters and so change its callers.
    fn add_neighbours(
        &mut self,
        names: &mut IndexMap<Name, Option<Global>>,
        global: Option<Global>,
        old: &Snapshot,
        used: Vec<(Name, Global)>,
    ) {
        let still_used: FxHashSet<&Name> = used.iter().map(|(name, _)| name).collect();
        let dropped = old.uses.iter().filter(|name| !still_used.contains(name)).map(|name| self.find(name));
        // A global with no name cannot be looked up, so it waits for the next pass on the whole module.
        let dropped = dropped.filter(|(name, found)| found.is_some() || !name.starts_with(b"unnamed.")).collect_vec();
        let is_body = |(name, other): &(Name, Global)| {
            other.as_function().is_some() && !other.is_declaration() && self.snapshots.contains_key(name)
        };
        names.extend(used.into_iter().filter(|it| !is_body(it)).map(|(name, other)| (name, Some(other))));
        names.extend(dropped);
        if global.zip(old.ty).is_some_and(|(global, ty)| global.value_type() != ty) {
            for call in global.into_iter().flat_map(|global| global.users()).filter_map(Value::as_inst) {
                names.insert(self.name(*call.function()), Some(*call.function()));
            }
        }
    }

    fn snapshot(
        &mut self,
        global: Global,
        fingerprint: u64,
        model: Option<&Naming>,
        used: &mut Vec<(Name, Global)>,
    ) -> Snapshot {
        let (patterns, ty) = (&self.settings.functions, Some(global.value_type()));
        if global.as_function().is_some() && !patterns.is_empty() && !patterns.matches(&global.name_bytes()) {
            return Snapshot { fingerprint, ty, ..Snapshot::default() };
        }
        let excerpt = global.excerpt();
        for &(original, copy) in &excerpt.copies {
            let name = match original.as_global() {
                Some(other) => {
                    used.push((self.name(other), other));
                    self.name(other)
                }
                None => self.name_of_label(original),
            };
            copy.set_name(name);
        }
        let copy = excerpt.copies[0].1;
        strip::debug_info(*excerpt.module, self.settings);
        strip::ignored(*excerpt.module, self.settings);
        order::sort_list(copy);
        let naming = copy.as_function().filter(|it| !it.is_declaration()).map(|it| Naming::new(it, model));
        naming.iter().for_each(|naming| _ = naming.form.apply());
        let uses = used.iter().map(|(name, _)| name.clone()).collect();
        Snapshot { fingerprint, text: excerpt.module.text(), naming, ty, uses }
    }

    /// The address of a block of another function goes by the block's place among those whose address is taken.
    fn name_of_label(&mut self, address: Value) -> Name {
        let Some(block) = address.as_constant().and_then(|address| address.addressed_block()) else { return vec![] };
        let labels = block.function().blocks().filter(|other| other.has_address_taken());
        let place = labels.take_while(|&other| other != block).count();
        [self.name(*block.function()), format!(".label.{place}").into_bytes()].concat()
    }

    /// `revisions` has the name and the last text of each global that has a new snapshot, or none any more.
    fn changes(&mut self, mut revisions: Vec<(Name, String)>, is_whole: bool) -> Vec<Change> {
        if self.covered.is_some() && !revisions.is_empty() {
            let covered = self.find_covered();
            let before = self.covered.replace(covered).unwrap_or_default();
            revisions.retain(|(name, _)| before.contains(name) || self.covered.iter().any(|now| now.contains(name)));
        }
        let mut changes = Vec::new();
        if is_whole {
            let excerpt = self.module.excerpt_without_globals();
            strip::debug_info(*excerpt.module, self.settings);
            strip::ignored(*excerpt.module, self.settings);
            let before = std::mem::replace(&mut self.header, excerpt.module.text());
            revisions.push((Name::new(), before));
            let covered = self.covered.clone();
            let is_covered = |name: &Name| covered.as_ref().is_none_or(|covered| covered.contains(name));
            let sections = Sections::of(self.module, |global| Some(self.name(global)).filter(is_covered));
            changes = std::mem::replace(&mut self.sections, sections).changes_to(&self.sections, self.settings.context);
        }
        let mut definitions = IndexSet::new();
        for (name, before) in &revisions {
            let after = if name.is_empty() { Some(&self.header) } else { self.snapshots.get(name).map(|it| &it.text) };
            let texts = [&before[..], after.map_or("", |text| text)];
            if texts[0] == texts[1] {
                continue;
            }
            let sides =
                texts.map(|text| Listing::new(Printed::split(text), None, self.settings, |other| other == name));
            let unknown = sides[1].definitions().iter().filter(|&line| !self.known_definitions.contains(&line[..]));
            definitions.extend(unknown.map(|line| line.to_string()));
            changes.extend(listing::compare(&sides, |kind, listed, lines| {
                let is_subject = listed == name && !matches!(kind, Kind::Type | Kind::Metadata);
                is_subject.then(|| report::change(kind, name, lines, self.settings.context))?
            }));
        }
        let definitions = definitions.into_iter().collect_vec();
        changes.extend(report::change(Kind::Metadata, b"", [Some(&[]), Some(&definitions[..])], 0));
        self.known_definitions.extend(definitions);
        changes.sort_by_key(|change| change.kind);
        changes
    }

    fn find_covered(&mut self) -> FxHashSet<Name> {
        let followed = self.snapshots.iter().filter(|(_, snapshot)| !snapshot.text.is_empty());
        let named = followed.filter_map(|(name, _)| Some(*self.module.global(name)?.as_function()?));
        let covered = scope::covered(&[self.module], named, |_| None);
        covered.into_iter().map(|global| self.name(global)).collect()
    }
}

/// The inliner empties a function that nothing uses any more, and erases it much later.
fn is_dead(global: Global) -> bool {
    global.is_declaration() && global.linkage().is_local()
}
