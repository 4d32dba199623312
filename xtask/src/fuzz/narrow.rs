//! Proves random graphs with z3, and runs random loops against their unoptimized build.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::packages::{self, Package};
use crate::process::{Outcome, Run};
use crate::product::Product;
use crate::report::{self, Table};

const GRAPHS_PER_BATCH: u64 = 1000;
const LOOPS_PER_BATCH: u64 = 100;

pub fn run(options: &Options) -> Result<()> {
    packages::require(&[Package::program("z3")])?;
    let product = Product::build()?;
    let checker = product.checker("narrow")?;
    let (started, mut totals, mut batches) = (Instant::now(), [0; 4], 0);
    let mut borders = 0;
    while started.elapsed().as_secs() < options.seconds {
        let seed = options.seed.wrapping_add(batches * GRAPHS_PER_BATCH);
        let check = |what: &str, count: u64| {
            Command::new(&checker).args([what, &format!("--seed={seed}"), &format!("--count={count}")]).run()
        };
        let summary = check("graphs", GRAPHS_PER_BATCH)?.stdout;
        let counts = summary.split(' ').filter_map(|word| word.parse::<u64>().ok());
        totals.iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        compare_builds(&product, &check("loops", LOOPS_PER_BATCH)?.stdout)
            .with_context(|| format!("in `check-narrow loops --seed={seed} --count={LOOPS_PER_BATCH}`"))?;
        let tested = test_borders(&product, &check("borders", LOOPS_PER_BATCH)?.stdout, "none")?;
        ensure!(tested.status.success(), "in `check-narrow borders`, {}", tested.stdout);
        borders += tested.stdout.split(' ').filter_map(|word| word.parse::<u64>().ok()).nth(1).unwrap_or(0);
        batches += 1;
    }
    let mut table = Table::new(
        "whittle-narrow",
        ["graphs proved", "timed out", "unchanged", "arguments as undef", "loops run", "borders"],
    );
    table.row(totals.into_iter().chain([2 * batches * LOOPS_PER_BATCH, borders]).map(report::count));
    table.print();
    Ok(())
}

/// Builds and runs a program of `check-narrow borders`. A faulty build of the plugin has `fault`.
pub fn test_borders(product: &Product, program: &str, fault: &str) -> Result<Outcome> {
    let dir = tempfile::tempdir()?;
    let (source, executable) = (dir.path().join("borders.c"), dir.path().join("borders"));
    fs_err::write(&source, program)?;
    let mut clang = product.llvm.tool("clang");
    clang.args(["-w", "-O2", "-march=native", "-fwrapv", "-fno-strict-aliasing"]);
    clang.args(["-fsanitize-coverage=trace-pc", "-fno-sanitize-link-runtime"]).env("FAULT", fault);
    clang.arg(format!("-fpass-plugin={}", product.plugin().display())).arg(&source).arg("-o").arg(&executable).run()?;
    Command::new(&executable).outcome()
}

/// A loop that LLVM gets wrong by itself is no finding.
fn compare_builds(product: &Product, program: &str) -> Result<()> {
    let dir = tempfile::tempdir()?;
    let (source, executable) = (dir.path().join("loops.c"), dir.path().join("loops"));
    fs_err::write(&source, program)?;
    let output = |level: &str, plugin: Option<&Path>| -> Result<String> {
        let mut clang = product.llvm.tool("clang");
        clang.args(["-w", "-fwrapv", "-march=native", level]).arg(&source).arg("-o").arg(&executable);
        clang.args(plugin.map(|plugin| format!("-fpass-plugin={}", plugin.display()))).run()?;
        Ok(Command::new(&executable).run()?.stdout)
    };
    let (expected, narrowed) = (output("-O0", None)?, output("-O3", Some(&product.plugin()))?);
    if narrowed != expected {
        let plain = output("-O3", None)?;
        for ((expected, narrowed), plain) in expected.lines().zip(narrowed.lines()).zip(plain.lines()) {
            ensure!(narrowed == expected || plain != expected, "a loop printed `{narrowed}`, not `{expected}`");
        }
    }
    Ok(())
}
