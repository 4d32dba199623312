//! Plants faults in a copy of the legality code, and turns them on one at a time to show that the near-copies catch them.

use std::path::PathBuf;
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::Options;
use crate::process::{self, Run};
use crate::product::target_dir;
use crate::report::Table;

const BATCH: u64 = 20;

/// What goes wrong, the file under `src`, and an expression there with its replacement. A rule that two places
/// enforce is broken in both.
#[rustfmt::skip]
const FAULTS: [[&str; 4]; 14] = [
    ["flags are kept", "size/share/operation.rs", "shared.flags() & other.flags()", "shared.flags()"],
    ["the greater alignment is kept", "size/share/operation.rs", "own.min(theirs)", "own.max(theirs)"],
    ["metadata is kept", "size/share/operation.rs", "!theirs.contains(attachment)", "false"],
    ["attributes are kept", "size/share/operation.rs", "theirs.contains(attribute)", "true"],
    ["volatile matches plain", "size/share/operation.rs", "inst.is_volatile()", "false"],
    ["switch cases may differ", "size/share/operation.rs", "case.id()", "0"],
    ["a caller with stack slots makes a tail call", "size/share/legality.rs", "inst.opcode() == Opcode::Alloca", "false"],
    ["a read crosses a write", "size/share/stream/schedule.rs", "effects.is_empty()", "(effects - Effects::READS).is_empty()"],
    ["a slot's end is always passed", "size/stages/outline/markers.rs", "is_always_passed(marker.before)", "true"],
    ["a call's exception goes to an invoke's pad", "size/stages/outline/interface/exceptions.rs", "!range.clone().any(throws_past)", "true"],
    ["a call's exception goes to an invoke's pad", "size/stages/outline/borders.rs", "usize::from(!throws)", "1"],
    ["a resume leaves its pad", "size/stages/outline/interface/exceptions.rs", "!resumes_outside_pad && !leaves", "true"],
    ["a resume leaves its pad", "size/stages/outline/borders.rs", "node.opcode == Opcode::Resume && !has_pad", "false"],
    ["every address is anonymous", "size/share/identity.rs", "function.unnamed_address()", "UnnamedAddress::Global"],
];

/// Faults that only an object shows: the promise by which `check-objects` must catch each, and then as in `FAULTS`.
#[rustfmt::skip]
const OBJECT_FAULTS: &[(&str, [&str; 4])] = &[
    ("sections", ["sections may differ", "size/share/properties.rs", "function.section()", "None"]),
    ("references", ["any callee may be a parameter", "size/share/callees.rs", "is_defined()", "true"]),
    ("comdats", ["every helper is a comdat", "size/share/publish.rs", "users[function].iter().all(is_inline)", "true"]),
    ("public-names", ["a thunk calls its twin by name", "size/editor.rs", "function.linkage().is_local()", "true"]),
    ("dead-symbols", ["every symbol is defined", "analysis/references.rs", "self.may_be_undefined[node.index()]", "false"]),
    ("dead-bytes", ["entry points may grow", "size/budget.rs", "*bytes > 0.0", "false"]),
    ("canaries", ["canaries may come and go", "size/verdict.rs", "has_canary != original.had_canary", "false"]),
    ("canaries", ["canaries may come and go", "size/stages/merge/member.rs", "function.needs_canary()", "false"]),
    ("canaries", ["canaries may come and go", "size/share/properties.rs", "matches!(rule(attribute.name()), Rule::Equal)", "matches!(rule(attribute.name()), Rule::Equal) && !attribute.name().starts_with(\"ssp\")"]),
    ("cycles", ["cycles may close", "size/admission.rs", "target.is_bare_metal()", "false"]),
    ("indirect-calls", ["no-indirect-calls is ignored", "size/settings.rs", "self.indirect_calls", "true"]),
    ("skipped", ["calls in a skipped function change", "size/eligibility.rs", "!self.opted_out.contains(&function)", "true"]),
    ("lines", ["shared code has no lines", "size/share/body.rs", "function.add_subprogram_like(source, suffix)", "source == function"]),
    ("jumps", ["jumps may be lost", "size/measure/promises.rs", "self.loses_jump(old, &chain)", "false"]),
    ("jumps", ["jumps may be lost", "size/stages/outline/interface/calling.rs", "range.clone().position(is_jump)", "None::<usize>"]),
    ("jumps", ["jumps may be lost", "size/stages/merge/align.rs", "self.prices.stream[pos].is_tail_call", "false"]),
    ("frames", ["frames may grow", "size/measure/promises.rs", "chain.stack_bytes > most_stack", "false"]),
    ("library-calls", ["library calls may appear", "size/measure/promises.rs", "!old.library_calls.iter().any(|it| it == *callee)", "false"]),
    ("library-calls", ["library calls may appear", "size/share/legality.rs", "is_wide()", "false"]),
    ("growth", ["every proposal stays", "size/verdict.rs", "price(item.worth)", "if item.is_new { 1 } else { 99 }"]),
];

/// Each place of each fault, with its promise if it has one.
fn faults() -> impl Iterator<Item = (Option<&'static str>, [&'static str; 4])> {
    let in_objects = OBJECT_FAULTS.iter().map(|&(promise, place)| (Some(promise), place));
    FAULTS.into_iter().map(|place| (None, place)).chain(in_objects)
}

/// Builds Cargo's `targets` so that they have the fault which `FAULT` names, and returns their folder.
pub fn faulty_build(places: impl Iterator<Item = [&'static str; 4]>, targets: &[&str]) -> Result<PathBuf> {
    let (copy, target) = (target_dir().join("fuzz/faulty"), target_dir().join("fuzz/faulty-target"));
    fs_err::create_dir_all(&copy)?;
    let parts = ["Cargo.toml", "Cargo.lock", "build.rs", "src", "cxx-shim", "checks", "xtask"];
    Command::new("cp").current_dir(crate::root()).arg("-Rp").args(parts).arg(&copy).run()?;
    for [name, file, right, wrong] in places {
        let path = copy.join("src").join(file);
        let choice =
            format!("(if std::env::var(\"FAULT\").is_ok_and(|it| it == {name:?}) {{ {wrong} }} else {{ {right} }})");
        fs_err::write(&path, fs_err::read_to_string(&path)?.replace(right, &choice))?;
    }
    let mut build = process::cargo();
    build.arg("build").args(targets);
    build.current_dir(&copy).env("CARGO_TARGET_DIR", &target).run()?;
    Ok(target.join("debug"))
}

pub fn run(options: &Options) -> Result<()> {
    let targets = ["--example=check-fuzz", "--example=check-objects"];
    let checkers = faulty_build(faults().map(|fault| fault.1), &targets)?.join("examples");
    let passes = |fault: &str, promise: Option<&str>, seed: u64| {
        let mut check = Command::new(checkers.join(if promise.is_some() { "check-objects" } else { "check-fuzz" }));
        check.args(["run", "near-copies", &format!("--seed={seed}"), &format!("--count={BATCH}")]).env("FAULT", fault);
        let outcome = check.args(promise.map(|promise| format!("--promise={promise}"))).outcome()?;
        // A crash would not show that the promise is checked.
        let is_verdict = promise.is_none() || matches!(outcome.status.code(), Some(0 | 1));
        ensure!(is_verdict, "{check:?} ended with {}\n{}", outcome.status, outcome.stderr);
        Ok(outcome.status.success())
    };
    let mut table = Table::new("Planted faults", ["Fault", "Caught by", "Within this many modules"]);
    for (promise, name) in faults().map(|(promise, [name, ..])| (promise, name)).dedup() {
        let (started, mut seed) = (Instant::now(), options.seed);
        while passes(name, promise, seed)? {
            ensure!(started.elapsed().as_secs() < options.seconds, "'{name}' was missed up to seed {seed}");
            seed += BATCH;
        }
        ensure!(passes("none", promise, seed)?, "the near-copies from seed {seed} fail with no fault too");
        table.row([name, promise.unwrap_or("behaviour"), &(seed - options.seed + BATCH).to_string()]);
    }
    table.print();
    Ok(())
}

#[cfg(test)]
pub fn assert_places(places: impl Iterator<Item = [&'static str; 4]>) {
    for [name, file, right, _] in places {
        let text = fs_err::read_to_string(crate::root().join("src").join(file)).unwrap();
        assert!(text.contains(right), "{name}");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_has_a_place() {
        assert_places(faults().map(|fault| fault.1));
    }
}
