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

/// Builds a `check-fuzz` that has the fault which `FAULT` names.
fn faulty_checker() -> Result<PathBuf> {
    let (copy, target) = (target_dir().join("fuzz/faulty"), target_dir().join("fuzz/faulty-target"));
    fs_err::create_dir_all(&copy)?;
    let parts = ["Cargo.toml", "Cargo.lock", "build.rs", "src", "cxx-shim", "checks", "xtask"];
    Command::new("cp").current_dir(crate::root()).arg("-Rp").args(parts).arg(&copy).run()?;
    for [name, file, right, wrong] in FAULTS {
        let path = copy.join("src").join(file);
        let choice =
            format!("(if std::env::var(\"FAULT\").is_ok_and(|it| it == {name:?}) {{ {wrong} }} else {{ {right} }})");
        fs_err::write(&path, fs_err::read_to_string(&path)?.replace(right, &choice))?;
    }
    let mut build = process::cargo();
    build.current_dir(&copy).args(["build", "--example=check-fuzz"]).env("CARGO_TARGET_DIR", &target).run()?;
    Ok(target.join("debug/examples/check-fuzz"))
}

pub fn run(options: &Options) -> Result<()> {
    let checker = faulty_checker()?;
    let passes = |fault: &str, seed: u64| {
        let arguments = ["run", "near-copies", &format!("--seed={seed}"), &format!("--count={BATCH}")];
        anyhow::Ok(Command::new(&checker).args(arguments).env("FAULT", fault).outcome()?.status.success())
    };
    let mut table = Table::new("Planted faults", ["Fault", "Caught within this many modules"]);
    for name in FAULTS.map(|[name, ..]| name).into_iter().dedup() {
        let (started, mut seed) = (Instant::now(), options.seed);
        while passes(name, seed)? {
            ensure!(started.elapsed().as_secs() < options.seconds, "'{name}' was missed up to seed {seed}");
            seed += BATCH;
        }
        ensure!(passes("none", seed)?, "the near-copies from seed {seed} fail with no fault too");
        table.row([name.to_owned(), (seed - options.seed + BATCH).to_string()]);
    }
    table.print();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_has_a_place() {
        for [name, file, right, _] in FAULTS {
            let text = fs_err::read_to_string(crate::root().join("src").join(file)).unwrap();
            assert!(text.contains(right), "{name}");
        }
    }
}
