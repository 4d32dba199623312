//! How time and memory grow with the input, and what loading the plugin costs.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use itertools::Itertools;

use super::Options;
use crate::corpus::{Build, Level, Program, Target};
use crate::process::{Outcome, Run, fastest_of};
use crate::product::Product;
use crate::report::{self, Table};

/// The shapes of `check-shapes`, each with its large size.
const SHAPES: [(&str, u64); 20] = [
    ("chain", 1_000_000),
    ("stores", 100_000),
    ("blocks", 100_000),
    ("nest", 100_000),
    ("switch", 100_000),
    ("ring", 100_000),
    ("twins", 100_000),
    ("unreachable", 100_000),
    ("functions", 20_000),
    ("graph", 70_000),
    ("truncs", 50_000),
    ("diamonds", 40_000),
    ("arms", 100_000),
    ("phis", 100_000),
    ("loops", 20_000),
    ("assumptions", 50_000),
    ("copies", 20_000),
    ("calls", 40_000),
    ("pair", 15_000),
    ("invokes", 30_000),
];
const PASSES: [(&str, &str); 7] = [
    // One linear sweep of LLVM's own shows how much of the growth is the machine's caches.
    ("LLVM's early-cse", "early-cse"),
    ("normalize", "whittle-normalize"),
    ("narrow", "whittle-narrow"),
    ("similarity", "print<whittle-similarity><summary>"),
    ("outline", "whittle-outline"),
    ("merge", "whittle-merge"),
    ("other size stages", "whittle-shrink<no-cost;effort=max;no-whittle-merge;no-whittle-outline;no-whittle-variants>"),
];
/// The shape on which `early-cse` takes many minutes, and is left out.
const NO_CONTROL: &str = "assumptions";
const COMMANDS: [&str; 2] = ["whittle diff", "whittle similar"];
/// Below these, a figure is mostly noise, and its growth is left out.
const LEAST_SECONDS: f64 = 0.002;
const LEAST_BYTES: u64 = 2 << 20;
const RUNS: usize = 2;
const LOADING_RUNS: usize = 200;

#[derive(Clone, Copy)]
struct Cost {
    seconds: f64,
    bytes: u64,
}

struct Bench {
    product: Product,
    inserter: PathBuf,
    dir: tempfile::TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    let generator = product.checker("shapes")?;
    let bench = Bench { inserter: product.checker("normalize")?, product, dir: tempfile::tempdir()? };
    let header = ["Input"].into_iter().chain(PASSES.map(|(name, _)| name)).chain(COMMANDS);
    let mut table = Table::new("CPU time and added memory, each with its growth from a tenth of the input", header);
    let is_chosen = |name: &str| options.shapes.is_empty() || options.shapes.iter().any(|chosen| chosen == name);
    let shapes = SHAPES.into_iter().filter(|(shape, _)| is_chosen(shape)).collect_vec();
    for (shape, size) in report::progress("Hard shapes", shapes.len()).wrap_iter(shapes.into_iter()) {
        let generate = |size: u64| {
            bench.assemble(&Command::new(&generator).args([shape, &size.to_string()]).run()?.stdout, &size.to_string())
        };
        let name = format!("{shape}, {}", report::count(size));
        table.row(bench.row(name, &generate(size / 10)?, &generate(size)?, usize::from(shape == NO_CONTROL))?);
    }
    if is_chosen("sqlite") {
        let module = Build::new(Program::Sqlite, Target::X86_64, Level::Oz)?.module()?;
        for (name, are_alike) in [("ten copies of SQLite, kept apart", false), ("ten copies of SQLite", true)] {
            table.row(bench.row(name.into(), &module, &bench.ten_copies(&module, are_alike)?, 0)?);
        }
    }
    table.print();
    bench.loading()
}

/// The CPU seconds in all of LLVM's timing reports.
fn reported_seconds(reports: &str) -> f64 {
    let reports = reports.split("===\n").tuple_windows().filter(|(title, _)| title.contains("execution timing report"));
    reports.filter_map(|(_, body)| body.split_whitespace().nth(3)?.parse::<f64>().ok()).sum()
}

impl Bench {
    fn assemble(&self, text: &str, name: &str) -> Result<PathBuf> {
        let [source, module] = ["ll", "bc"].map(|extension| self.dir.path().join(name).with_extension(extension));
        fs_err::write(&source, text)?;
        // LLVM's verifier is slow on some of the shapes.
        self.product.llvm.tool("llvm-as").arg("-disable-verify").arg(source).arg("-o").arg(&module).run()?;
        Ok(module)
    }

    /// Unless they `are_alike`, an attribute keeps the copies from sharing code with each other.
    fn ten_copies(&self, module: &Path, are_alike: bool) -> Result<PathBuf> {
        let joined = self.dir.path().join("joined.bc");
        // The linker renames internal symbols, and keeps those that the list of constructors reaches.
        let text = self.product.opt("internalize", module).arg("-S").run()?.stdout;
        let names =
            text.lines().filter_map(|line| Some(line.strip_prefix("define ")?.split_once('@')?.1.split_once('(')?.0));
        let used = names.map(|name| format!("ptr @{name}")).collect_vec();
        let list = format!("@all = appending global [{} x ptr] [{}]\n", used.len(), used.join(", "));
        let copy = |number: usize| {
            let mark = format!(" \"copy\"=\"{}\" }}", if are_alike { 0 } else { number });
            let marked =
                |line: &str| if line.starts_with("attributes ") { line.replace(" }", &mark) } else { line.into() };
            self.assemble(&(text.lines().map(marked).join("\n") + "\n" + &list), &format!("copy{number}"))
        };
        let copies: Vec<_> = (0..10).map(copy).try_collect()?;
        self.product.llvm.tool("llvm-link").args(copies).arg("-o").arg(&joined).run()?;
        Ok(joined)
    }

    /// A pass is timed by LLVM, and a command as a whole. Memory is counted beyond that of loading the module.
    fn costs(&self, module: &Path, skipped: usize) -> Result<Vec<Cost>> {
        let opt = |passes: &str| {
            let flags = ["-disable-output", "-disable-verify", "-time-passes"];
            fastest_of(RUNS, || self.product.opt(passes, module).args(flags).run())
        };
        let loaded = opt("no-op-module")?.peak_bytes;
        let cost = |seconds, outcome: &Outcome| Cost { seconds, bytes: outcome.peak_bytes.saturating_sub(loaded) };
        let mut costs = Vec::new();
        for (_, passes) in &PASSES[skipped..] {
            let outcome = opt(passes)?;
            costs.push(cost(reported_seconds(&outcome.stderr), &outcome));
        }
        let edited = self.assemble(&Command::new(&self.inserter).arg("insert").arg(module).run()?.stdout, "edited")?;
        let diff = self.product.whittle().arg("diff").args([module, &edited]).outcome()?;
        anyhow::ensure!(matches!(diff.status.code(), Some(0 | 1)), "whittle diff failed: {}", diff.stderr);
        let similar = self.product.whittle().arg("similar").arg(module).run()?;
        costs.extend([diff, similar].map(|outcome| cost(outcome.cpu_seconds, &outcome)));
        Ok(costs)
    }

    /// The first `skipped` passes get empty cells.
    fn row(&self, name: String, small: &Path, large: &Path, skipped: usize) -> Result<Vec<String>> {
        let growth = |ratio: f64, is_clear: bool| if is_clear { format!(" ({ratio:.0}x)") } else { String::new() };
        let cell = |(small, large): (Cost, Cost)| {
            let time = growth(large.seconds / small.seconds, small.seconds >= LEAST_SECONDS);
            let memory = growth(large.bytes as f64 / small.bytes as f64, small.bytes >= LEAST_BYTES);
            format!("{}{time}, {}{memory}", report::seconds(large.seconds), report::megabytes(large.bytes))
        };
        let cells = self.costs(small, skipped)?.into_iter().zip(self.costs(large, skipped)?).map(cell);
        Ok([name].into_iter().chain(vec![String::new(); skipped]).chain(cells).collect())
    }

    fn loading(&self) -> Result<()> {
        let plugin = format!("-fpass-plugin={}", self.product.plugin().display());
        let mut seconds = [Vec::new(), Vec::new()];
        for turn in 0..2 * LOADING_RUNS {
            let mut clang = self.product.llvm.tool("clang");
            clang
                .args(["-Oz", "-c", "-x", "c", "/dev/null", "-o", "/dev/null"])
                .args((turn % 2 == 1).then_some(&plugin));
            seconds[turn % 2].push(clang.run()?.cpu_seconds);
        }
        let [plain, loaded] =
            seconds.map(|runs| runs.into_iter().sorted_by(f64::total_cmp).collect_vec()[LOADING_RUNS / 2]);
        let title = format!("CPU time of clang -Oz on an empty file, median of {LOADING_RUNS} runs");
        let mut table = Table::new(title, ["Plain", "With the plugin", "Added"]);
        table.row([plain, loaded, loaded - plain].map(|seconds| format!("{:.2} ms", 1000.0 * seconds)));
        table.print();
        Ok(())
    }
}
