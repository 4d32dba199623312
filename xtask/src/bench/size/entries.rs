//! Each library linked from one of its functions alone, where code that sharing keeps alive has nowhere to hide.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use itertools::Itertools;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::ratio;
use crate::bench::Options;
use crate::corpus::{Build, Level, Objects, Program, Target};
use crate::image;
use crate::report::{self, Table, change, count};

const TOLERATED_RATIO: f64 = 1.005;

/// What one entry point keeps alive.
#[derive(Serialize, Deserialize)]
struct Linked {
    bytes: u64,
    undefined: BTreeSet<String>,
}

/// By the name of the entry point.
type Links = BTreeMap<String, Linked>;

/// One entry point, without and with the plugin.
struct Entry<'a> {
    name: &'a str,
    before: &'a Linked,
    after: &'a Linked,
}

impl Entry<'_> {
    fn ratio(&self) -> f64 {
        ratio(self.after.bytes, self.before.bytes)
    }

    fn grows(&self) -> bool {
        self.ratio() > TOLERATED_RATIO
    }

    fn new_undefined(&self) -> String {
        self.after.undefined.difference(&self.before.undefined).join(" ")
    }

    fn cells(&self) -> [String; 4] {
        [self.name.into(), count(self.before.bytes), count(self.after.bytes), change(self.ratio())]
    }
}

pub fn run(options: &Options) -> Result<()> {
    let plugin_flags = options.size.product()?.flags("clang", "")?;
    for &target in options.targets(&[Target::host()?]) {
        if target == Target::Wasm32 {
            eprintln!("Leaving out {target}: `entries` reads ELF files");
        } else {
            run_on(target, &plugin_flags, options)?;
        }
    }
    Ok(())
}

fn run_on(target: Target, plugin_flags: &[String], options: &Options) -> Result<()> {
    let over = format!("Over {}", change(TOLERATED_RATIO));
    let sizes = ["Loaded bytes", "With the plugin", "Change"];
    let mut summary = Table::new(
        format!("Each library for {target} at -Oz, linked from one function at a time"),
        [&["Library", "Entry points", &over, "With new undefined symbols", "Median", "Worst"], &sizes[..]].concat(),
    );
    let mut details = Table::new(
        "The entry points that grow by more than that, or need a new undefined symbol",
        [&["Library", "Entry point"], &sizes[..], &["New undefined symbols"]].concat(),
    );
    for build in options.builds(target, Level::Oz)?.iter().filter(|build| build.program != Program::Rust) {
        let before = options.size.baseline(build, "entries", || {
            let objects = compile(build, &[])?;
            let names: Vec<_> =
                objects.files.iter().map(|file| image::public_functions(file)).flatten_ok().try_collect()?;
            link_each(build, &objects, names)
        })?;
        ensure!(!before.is_empty(), "{build} has no public function");
        let after = link_each(build, &compile(build, plugin_flags)?, before.keys().cloned().collect())?;

        let (library, entries) = (build.program.to_string(), worst_first(&before, &after));
        let totals = [
            library.clone(),
            entries.len().to_string(),
            entries.iter().filter(|entry| entry.grows()).count().to_string(),
            entries.iter().filter(|entry| !entry.new_undefined().is_empty()).count().to_string(),
            change(report::median(&entries.iter().map(Entry::ratio).collect_vec())),
        ];
        summary.row(totals.into_iter().chain(entries[0].cells()));
        for entry in entries.iter().filter(|entry| entry.grows() || !entry.new_undefined().is_empty()) {
            details.row([library.clone()].into_iter().chain(entry.cells()).chain([entry.new_undefined()]));
        }
    }
    [summary, details].iter().filter(|table| !table.is_empty()).for_each(Table::print);
    Ok(())
}

fn compile(build: &Build, flags: &[String]) -> Result<Objects> {
    // Without it, one variable keeps alive every function that any table in its file points to.
    build.objects(&[flags, &["-fdata-sections".into()]].concat())
}

fn link_each(build: &Build, objects: &Objects, names: Vec<String>) -> Result<Links> {
    let bar = report::progress(format!("Linking {build}"), names.len());
    let link = |name: String| {
        let image = build.entry_image(&objects.files, &name)?;
        Ok((name, Linked { bytes: image.loaded_bytes(), undefined: image.undefined }))
    };
    names.into_par_iter().map(link).inspect(|_| bar.inc(1)).collect()
}

fn worst_first<'a>(before: &'a Links, after: &'a Links) -> Vec<Entry<'a>> {
    let entries = before.iter().map(|(name, before)| Entry { name, before, after: &after[name] });
    entries.sorted_by(|a, b| b.ratio().total_cmp(&a.ratio())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_growth_past_the_limit_and_new_symbols_count() {
        let link = |name: &str, bytes, symbols: &[&str]| {
            (name.to_owned(), Linked { bytes, undefined: symbols.iter().map(ToString::to_string).collect() })
        };
        let before = Links::from([link("a", 1000, &["free", "puts"]), link("b", 1000, &["puts"])]);
        let after = Links::from([link("a", 1005, &["exit", "puts"]), link("b", 1006, &[])]);
        let entries = worst_first(&before, &after);
        let found = entries.iter().map(|entry| (entry.name, entry.grows(), entry.new_undefined())).collect_vec();
        assert_eq!(found, [("b", true, String::new()), ("a", false, "exit".into())]);
    }
}
