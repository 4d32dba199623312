//! Plants faults in a copy of the legality code, one at a time, to show that the near-copies catch them.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::Options;
use crate::process::{self, Run};
use crate::product::target_dir;
use crate::report::Table;

const BATCH: u64 = 20;

/// What goes wrong, the file under `src`, and the text there with its replacement.
#[rustfmt::skip]
const FAULTS: [[&str; 4]; 12] = [
    ["flags are kept", "share/operation.rs", "shared.flags() & other.flags()", "shared.flags()"],
    ["the greater alignment is kept", "share/operation.rs", "own.min(theirs)", "own.max(theirs)"],
    ["metadata is kept", "share/operation.rs", "!theirs.contains(attachment)", "false"],
    ["attributes are kept", "share/operation.rs", "_ => theirs.contains(attribute)", "_ => true"],
    ["volatile matches plain", "share/operation.rs", "match opcode {", "match opcode { Opcode::Load => {}"],
    ["switch cases may differ", "share/operation.rs", "|(case, _)| case.id()", "|_| 0"],
    ["a caller with stack slots makes a tail call", "share/legality.rs", "inst.opcode() == Opcode::Alloca", "false"],
    ["a read crosses a write", "share/stream/schedule.rs", "Opcode::Load => Freedom::Reads", "Opcode::Load => Freedom::Pure"],
    ["a slot's end is always passed", "outline/markers.rs", "if is_always_passed(marker.before) &&", "if"],
    ["a call's exception goes to an invoke's pad", "outline/interface/exceptions.rs", "!range.clone().any(throws_past)", "true"],
    ["a resume leaves its pad", "outline/interface/exceptions.rs", "!resumes_outside_pad && !leaves", "true"],
    ["every address is anonymous", "merge/identity.rs", "UnnamedAddress::No => false", "UnnamedAddress::No => true"],
];

pub fn run(options: &Options) -> Result<()> {
    let (copy, target) = (target_dir().join("fuzz/faulty"), target_dir().join("fuzz/faulty-target"));
    fs_err::create_dir_all(&copy)?;
    let parts = ["Cargo.toml", "Cargo.lock", "build.rs", "src", "cxx-shim", "checks", "xtask"];
    Command::new("cp").current_dir(crate::root()).arg("-R").args(parts).arg(&copy).run()?;

    let mut table = Table::new("Planted faults", ["Fault", "Caught within this many modules"]);
    let mut missed = 0;
    for [name, file, right, wrong] in FAULTS {
        let path = copy.join("src").join(file);
        let text = fs_err::read_to_string(&path)?;
        ensure!(text.matches(right).count() == 1, "src/{file} should hold `{right}` once");
        eprintln!("Planting: {name}");
        fs_err::write(&path, text.replace(right, wrong))?;
        let mut build = process::cargo();
        build.current_dir(&copy).args(["build", "--example=check-fuzz"]).env("CARGO_TARGET_DIR", &target).run()?;
        fs_err::write(&path, text)?;

        let (started, mut modules, mut is_caught) = (Instant::now(), 0, false);
        while !is_caught && started.elapsed().as_secs() < options.seconds {
            let seeds = [format!("--seed={}", options.seed + modules), format!("--count={BATCH}")];
            let mut check = Command::new(target.join("debug/examples/check-fuzz"));
            is_caught = !check.args(["run", "near-copies"]).args(seeds).outcome()?.status.success();
            modules += BATCH;
        }
        missed += usize::from(!is_caught);
        table.row([name.to_owned(), if is_caught { modules.to_string() } else { format!("missed in {modules}") }]);
    }
    table.print();
    ensure!(missed == 0, "{missed} faults were missed");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_has_one_place() {
        for [name, file, right, _] in FAULTS {
            let text = fs_err::read_to_string(crate::root().join("src").join(file)).unwrap();
            assert_eq!(text.matches(right).count(), 1, "{name}");
        }
    }
}
