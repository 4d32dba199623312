//! `whittle reduce` beside llvm-reduce, on hard shapes, and on random subsets of sites.

mod jobs;

use std::path::Path;

use anyhow::{Result, ensure};

use self::jobs::{JOBS, Job};
use super::Options;
use crate::corpus::{Level, Program, Target};
use crate::process::{self, Run};
use crate::product::Product;
use crate::report::{self, Table, count, seconds};

/// llvm-reduce's fastest setting, which gives the same result as its default.
pub const TUNING: &str = "--skip-verify-interesting-after-counting-chunks";

pub fn run(options: &Options) -> Result<()> {
    let product = options.size.product()?;
    beside_llvm_reduce(&product, options)?;
    if options.programs.is_empty() {
        hard_shapes(&product)?;
    }
    subsets(&product, options)
}

/// One finished reduction.
struct Measured {
    cpu_seconds: f64,
    tests: u64,
    instructions: u64,
    bytes: u64,
}

impl Measured {
    fn result(&self) -> String {
        format!("{}, {}", self.instructions, count(self.bytes))
    }
}

/// In printed IR, only an instruction is indented by exactly two spaces, apart from the end of a switch.
pub fn instructions(text: &str) -> u64 {
    text.lines().filter(|line| line.strip_prefix("  ").is_some_and(|rest| !rest.starts_with([' ', ']']))).count() as u64
}

/// Runs a reducer in `dir`, and checks its result with the job's script.
fn measure(mut reducer: std::process::Command, dir: &Path) -> Result<Measured> {
    fs_err::write(dir.join("runs"), "")?;
    let cpu_seconds = reducer.current_dir(dir).args(["input.ll", "-o", "result.ll"]).run()?.cpu_seconds;
    let tests = fs_err::metadata(dir.join("runs"))?.len();
    std::process::Command::new(dir.join("test.sh")).arg("result.ll").current_dir(dir).run()?;
    let text = fs_err::read_to_string(dir.join("result.ll"))?;
    Ok(Measured { cpu_seconds, tests, instructions: instructions(&text), bytes: text.len() as u64 })
}

fn beside_llvm_reduce(product: &Product, options: &Options) -> Result<()> {
    let header = ["Job", "Instructions", "llvm-reduce", "Whittle", "CPU ratio", "Their result", "Our result"];
    let mut scripted = Table::new("Reducing with the same script: tests, CPU; instructions, bytes", header);
    let header = ["Job", "Option", "llvm-reduce", "Whittle", "CPU ratio", "Their result", "Our result"];
    let mut built_in = Table::new("Reducing with the built-in tests", header);
    let is_chosen =
        |job: &&Job| job.program().map_or(options.programs.is_empty(), |own| options.programs().contains(&own));
    let jobs = Vec::from_iter(JOBS.iter().filter(is_chosen));
    let (bar, mut ratios) = (report::progress("Reducing", jobs.len()), Vec::new());
    for job in jobs {
        let dir = tempfile::tempdir()?;
        let input = job.prepare(&product.llvm, dir.path())?;
        let whittle = |test: &str| {
            let mut whittle = product.whittle();
            whittle.args(["reduce", test]);
            measure(whittle, dir.path())
        };
        let mut peer = product.llvm.tool("llvm-reduce");
        peer.args([TUNING, "--test=./test.sh"]);
        let (theirs, ours) = (measure(peer, dir.path())?, whittle("--test=./test.sh")?);
        let cost = |run: &Measured| format!("{}, {}", count(run.tests), seconds(run.cpu_seconds));
        let row = |second: String, own_cost: String, ours: &Measured| {
            let ratio = format!("{:.3}", ours.cpu_seconds / theirs.cpu_seconds);
            [job.name.to_owned(), second, cost(&theirs), own_cost, ratio, theirs.result(), ours.result()]
        };
        scripted.row(row(count(instructions(&input)), cost(&ours), &ours));
        ratios.push(ours.cpu_seconds / theirs.cpu_seconds);
        if let Some(option) = job.built_in {
            let forked = whittle(option)?;
            built_in.row(row(format!("`{option}`"), seconds(forked.cpu_seconds), &forked));
        }
        bar.inc(1);
    }
    if !ratios.is_empty() {
        scripted.row(["geometric mean", "", "", "", &format!("{:.3}", report::geometric_mean(ratios)), "", ""]);
        scripted.print();
        built_in.print();
    }
    Ok(())
}

/// The test keeps the line that defines one value or block in the middle of the module.
fn hard_shapes(product: &Product) -> Result<()> {
    let shapes = [
        ("chain", "%v", 15_000),
        ("stores", "%at", 8_000),
        ("blocks", "%c", 10_000),
        ("switch", "y", 10_000),
        ("functions", "@f.", 2_000),
    ];
    let generator = product.checker("shapes")?;
    let mut table = Table::new("Reducing hard shapes", ["Shape", "Size", "CPU", "Ten times the size", "Ratio", "Peak"]);
    for (shape, prefix, size) in shapes {
        let dir = tempfile::tempdir()?;
        let reduce = |size: u64| {
            let text = std::process::Command::new(&generator).args([shape, &size.to_string()]).run()?.stdout;
            fs_err::write(dir.path().join("input.ll"), text)?;
            let pattern = format!("--test-arg=^ *(define.*)?{prefix}{}( =|:|\\()", size / 3);
            let mut whittle = product.whittle();
            whittle.args(["reduce", "input.ll", "--test=grep", "--test-arg=-Eq", &pattern]).current_dir(&dir).run()
        };
        let (small, large) = (process::fastest_of(2, || reduce(size))?, reduce(size * 10)?);
        ensure!(instructions(&fs_err::read_to_string(dir.path().join("reduced.ll"))?) < 5, "{shape} stayed large");
        let ratio = format!("{:.1}", large.cpu_seconds / small.cpu_seconds);
        let [before, after] = [&small, &large].map(|run| seconds(run.cpu_seconds));
        table.row([shape.to_owned(), count(size), before, after, ratio, report::megabytes(large.peak_bytes)]);
    }
    table.print();
    Ok(())
}

fn subsets(product: &Product, options: &Options) -> Result<()> {
    let checker = product.checker("reduce")?;
    let mut table = Table::new("Every reduction on a seeded subset of its sites", ["Program", "Outcome"]);
    for build in options.builds(Target::X86_64, Level::Oz)? {
        // Small files give more subsets for the time.
        let inputs = if build.program == Program::Rust { vec![build.module()?] } else { build.bitcode_files()? };
        let outcome = std::process::Command::new(&checker).arg("--subsets=1").args(inputs).run()?;
        table.row([build.program.to_string(), outcome.stdout.trim().to_owned()]);
    }
    table.print();
    Ok(())
}
