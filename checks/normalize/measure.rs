//! The figures and properties. Each makes one edit in every function of a copy, and looks at the functions one by one.

use crate::edits::{self, CHANGES};
use crate::scramble::{check_dependences, scrambled};
use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use imara_diff::{Algorithm, Diff, InternedInput};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Serialize;
use std::collections::BTreeMap;
use whittle::diff::{self, Change, Kind};
use whittle::llvm::text::tokens::{Token, tokens};
use whittle::llvm::{Module, OwnedModule};
use whittle::plugin::run_pipeline;

/// In a smaller function no edit can spread, which would flatter any normalizer.
const SMALLEST_EDITED: usize = 10;

#[derive(Serialize)]
pub struct PassFigures {
    functions: usize,
    changed_by_second_run: Vec<String>,
    changed_by_scramble: Vec<String>,
    /// For each insertion, the lines that `diff` marks.
    insertion_lines: Vec<usize>,
}

#[derive(Serialize)]
pub struct DiffFigures {
    reported_after_scramble: Vec<String>,
    insertion_lines: Vec<usize>,
    changes: BTreeMap<&'static str, usize>,
    missed_changes: Vec<String>,
}

/// The text of each function, with metadata and attribute groups numbered as if it were alone in its module.
fn function_texts(module: Module, with_records: bool) -> Vec<String> {
    let text = module.to_string();
    let renumbered = |definition: &str| {
        let mut numbers = FxHashMap::default();
        let mut text = String::new();
        let lines = definition.lines().take_while(|&line| line != "}");
        for line in lines.filter(|line| with_records || !line.trim_start().starts_with("#dbg_")) {
            for (token, piece) in tokens(line) {
                let next = numbers.len();
                match token {
                    Token::Metadata(_) | Token::Attributes(_) => {
                        text += &format!("{}{}", &piece[..1], numbers.entry(piece).or_insert(next))
                    }
                    _ => text += piece,
                }
            }
            text.push('\n');
        }
        text
    };
    text.split("\ndefine ").skip(1).map(renumbered).collect()
}

/// A scramble leaves debug records behind as it moves instructions, so they are left out.
fn after(pass: &str, module: Module) -> Result<Vec<String>> {
    run_pipeline(module, pass)?;
    Ok(function_texts(module, false))
}

fn line_changes(old: &str, new: &str) -> usize {
    let diff = Diff::compute(Algorithm::MyersMinimal, &InternedInput::new(old, new));
    (diff.count_additions() + diff.count_removals()) as usize
}

/// A copy with one instruction inserted where it can be, and for each definition whether it got one.
pub fn with_insertions<'a>(module: &OwnedModule<'a>, rng: &mut Rng) -> Result<(OwnedModule<'a>, Vec<bool>)> {
    let copy = module.clone();
    let large = copy.definitions().map(|function| (function, function.insts().count() >= SMALLEST_EDITED));
    let edited = large.map(|(function, is_large)| is_large && edits::somewhere(function, rng, edits::insert)).collect();
    copy.verify().context("an insertion broke the module")?;
    Ok((copy, edited))
}

pub fn pass(module: &OwnedModule, pass: &str, rng: &mut Rng) -> Result<PassFigures> {
    let normalized = module.clone();
    let normal = after(pass, *normalized)?;
    let differing = |normal: &[String], texts: Vec<String>| {
        let compared = module.definitions().zip(normal.iter().zip(texts));
        let differing = compared.filter(|(_, (normal, other))| *normal != other);
        differing.map(|(function, _)| function.name()).collect()
    };
    let first_run = function_texts(*normalized, true);
    run_pipeline(*normalized, pass)?;
    let changed_by_second_run = differing(&first_run, function_texts(*normalized, true));
    let changed_by_scramble = differing(&normal, after(pass, *scrambled(module, rng)?)?);
    let (copy, edited) = with_insertions(module, rng)?;
    let pairs = normal.iter().zip(after(pass, *copy)?).zip(edited).filter(|(_, is_edited)| *is_edited);
    let insertion_lines = pairs.map(|((old, new), _)| line_changes(old, &new)).collect();
    Ok(PassFigures { functions: normal.len(), changed_by_second_run, changed_by_scramble, insertion_lines })
}

fn compare(old: &OwnedModule, new: OwnedModule) -> Vec<Change> {
    diff::compare(*old.clone(), *new, &diff::Settings::default())
}

pub fn diff(module: &OwnedModule, rng: &mut Rng) -> Result<DiffFigures> {
    let reported_after_scramble = compare(module, scrambled(module, rng)?).into_iter().map(|it| it.name).collect();
    let insertions = compare(module, with_insertions(module, rng)?.0);
    let insertion_lines = insertions.iter().map(|change| change.added + change.removed).collect();

    let copy = module.clone();
    let mut made = Vec::new();
    for function in copy.definitions() {
        let (kind, edit) = CHANGES[rng.usize(..CHANGES.len())];
        made.extend(edits::somewhere(function, rng, edit).then(|| (kind, function.name())));
    }
    let reported = compare(module, scrambled(&copy, rng)?).into_iter().filter(|change| change.kind == Kind::Function);
    let reported = reported.map(|change| change.name).counts();
    let missed = made.iter().filter(|(_, name)| !reported.contains_key(name));
    let missed_changes = missed.map(|(kind, name)| format!("{kind} in @{name}")).collect();
    let changes = made.iter().map(|(kind, _)| *kind).counts().into_iter().collect();
    Ok(DiffFigures { reported_after_scramble, insertion_lines, changes, missed_changes })
}

/// Returns how many real changes it tried.
pub fn verify(module: &OwnedModule, rng: &mut Rng) -> Result<usize> {
    let shuffled = scrambled(module, rng)?;
    check_dependences(*shuffled, || run_pipeline(*shuffled, "whittle-normalize"))?;
    shuffled.verify().context("the pass broke the module")?;
    let (pass, diff) = (pass(module, "whittle-normalize", rng)?, diff(module, rng)?);
    let faults = [
        ("a second run changed", pass.changed_by_second_run),
        ("a scramble changed", pass.changed_by_scramble),
        ("the diff of a scramble shows", diff.reported_after_scramble),
        ("the diff missed", diff.missed_changes),
    ];
    for (fault, names) in faults {
        ensure!(names.is_empty(), "{fault}: {}", names.join(", "));
    }
    Ok(diff.changes.values().sum())
}
