//! Plants a fault in each rule of a copy of the narrowing pass, to show that the prover or the border tests catch it.

use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::Options;
use super::faults::faulty_build;
use super::narrow::test_borders;
use crate::process::{Outcome, Run};
use crate::product::Product;
use crate::report::Table;

const BATCH: u64 = 100;
/// Random graphs seldom come this close to the condition of a rule.
const NEAR_MISSES: &str = "lit-tests/narrow/near-misses.ll";

/// Whether the batch from a seed shows a fault.
type Judge<'a> = &'a dyn Fn(&str, u64) -> Result<bool>;

/// As in `faults`. z3 must find a counterexample to each.
#[rustfmt::skip]
const REFUTED: [[&str; 4]; 9] = [
    ["a select's arm agrees with its condition", "narrow/ranges.rs", "!guard.is_of_select", "true"],
    ["a relation needs no freeze", "narrow/ranges.rs", "self.rely_on_reads(&relation.shared)", "true"],
    ["a distance needs no freeze", "narrow/repair.rs", "facts.ranges.undefs.of(node) != Undef::Never", "false"],
    ["frozen poison keeps its range", "narrow/ranges.rs", "!node.inst().operand(0).is_never_poison()", "false"],
    ["a minimum counts as a maximum", "narrow/relation.rs", "graph.nodes[node].op == op", "matches!(graph.nodes[node].op, Op::Min(_) | Op::Max(_))"],
    ["a clamp hides overflow at one end only", "narrow/saturation.rs", "exact == saturated", "exact.low == saturated.low && matches!(op, Op::Min(_) | Op::Max(_))"],
    ["any far shift leaves only the sign", "narrow/form.rs", "least == whole - 1", "true"],
    ["any left shift doubles", "narrow/form.rs", "facts.shift_amounts(inner.node) == (1, 1)", "true"],
    ["a field is extended from one bit more", "narrow/form.rs", "amount.checked_sub(whole - width)", "(amount + 1).checked_sub(whole - width)"],
];

/// A loop must give a wrong result with each.
#[rustfmt::skip]
const OBSERVED: [[&str; 4]; 9] = [
    ["a check admits one number more", "narrow/version/test.rs", "number(zero, limit)", "number(zero, if predicate == Predicate::Sle { limit + 1 } else { limit })"],
    ["a check has no lower limit", "narrow/version/test.rs", "!known.lies_in(side)", "!known.lies_in(side) && predicate == Predicate::Sle"],
    ["a difference pairs like ends", "narrow/version/test.rs", "Ends { low: right.high, high: right.low }", "right"],
    ["stores never reach the weights", "narrow/version/edit.rs", "loads.is_empty()", "true"],
    ["a high product is lifted too far", "narrow/product.rs", "[width - first?, width - second?]", "[width + 1 - first?, width + 1 - second?]"],
    ["a sum's last strip is lost", "narrow/sums.rs", "after.icmp(Predicate::Ugt, left.value(), most)", "after.icmp(Predicate::Ugt, left.value(), number(repeats, self.length))"],
    ["a sum's terms count half", "narrow/ranges.rs", "self.at(graph.operand_use(value, slot)).tightest()", "self.at(graph.operand_use(value, slot)).tightest().over(Interval::point(2))"],
    ["a table has no large entry", "narrow/outside.rs", "Interval::point(entry?)", "Interval::point(entry?.min(64))"],
    ["a local function returns one small number", "narrow/outside.rs", "Some(end.operand(0))", "Some(end.operand(0).ty().unsigned(64).value())"],
];

pub fn run(options: &Options) -> Result<()> {
    let product =
        Product::prebuilt(&faulty_build(REFUTED.into_iter().chain(OBSERVED), &["--lib", "--example=check-narrow"])?)?;
    let checker = product.plugin().with_file_name("examples/check-narrow");
    let check = |what: &str, fault: &str, seed: u64| {
        Command::new(&checker)
            .args([what, &format!("--seed={seed}"), &format!("--count={BATCH}")])
            .env("FAULT", fault)
            .outcome()
    };
    let (near_misses, narrowed) = (crate::root().join(NEAR_MISSES), tempfile::NamedTempFile::new()?);
    let is_refuted = |fault: &str, seed| {
        product.opt("whittle-narrow", &near_misses).arg("-o").arg(narrowed.path()).env("FAULT", fault).run()?;
        let proof = Command::new(&checker).arg("prove").arg(&near_misses).arg(narrowed.path()).outcome()?;
        let refutes = |outcome: Outcome| outcome.stderr.contains("counterexample");
        Ok(refutes(proof) || refutes(check("graphs", fault, seed)?))
    };
    let is_observed = |fault: &str, seed| {
        let outcome = test_borders(&product, &check("borders", fault, seed)?.stdout, fault)?;
        anyhow::Ok(outcome.stdout.contains("is wrong"))
    };
    let judges: [(_, &[_], Judge); 2] = [("z3", &REFUTED, &is_refuted), ("running", &OBSERVED, &is_observed)];
    let mut table = Table::new("Planted faults", ["Fault", "Caught by", "Within this many functions"]);
    for (judge, faults, is_caught) in judges {
        for &[name, ..] in faults {
            let (started, mut seed) = (Instant::now(), options.seed);
            while !is_caught(name, seed)? {
                ensure!(started.elapsed().as_secs() < options.seconds, "'{name}' was missed up to seed {seed}");
                seed += BATCH;
            }
            ensure!(!is_caught("none", seed)?, "the functions from seed {seed} fail with no fault too");
            table.row([name, judge, &(seed - options.seed + BATCH).to_string()]);
        }
    }
    table.print();
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_fault_has_a_place() {
        super::super::faults::assert_places(REFUTED.into_iter().chain(OBSERVED));
    }
}
