//! Has `check-fuzz` run every pass on random modules, on all cores, and reduces what it finds.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use anyhow::{Result, bail};

use super::Options;
use crate::packages::{self, Package};
use crate::process::Run;
use crate::product::{Product, target_dir};
use crate::report::{self, Table};

/// Status 101 is a panic of the checker itself, on IR that it cannot run.
const STILL_FAILS: &str = r#""$0" check "$@"; test $? -ne 0 -a $? -ne 101"#;

/// The modules that were checked, then how many of them each pipeline changed.
type Tally = Vec<(String, u64)>;

struct Fuzzer<'a> {
    product: &'a Product,
    checker: PathBuf,
    source: &'a str,
}

pub fn require_csmith() -> Result<()> {
    packages::require(&[Package::program("csmith"), Package::new("libcsmith-dev", "/usr/include/csmith/csmith.h")])
}

/// Builds `check-fuzz`, and installs what it runs.
pub fn checker(product: &Product) -> Result<PathBuf> {
    require_csmith()?;
    product.checker("fuzz")
}

/// `batch` seeds take about a second.
pub fn run(options: &Options, source: &str, batch: u64) -> Result<()> {
    let product = Product::build()?;
    let fuzzer = Fuzzer { checker: checker(&product)?, product: &product, source };
    let (next_seed, total, started) = (AtomicU64::new(options.seed), Mutex::new(Tally::new()), Instant::now());
    let failure = Mutex::new(None);
    let is_done = || {
        let modules = total.lock().unwrap().first().map_or(0, |(_, modules)| *modules);
        started.elapsed().as_secs() >= options.seconds || modules >= options.count || failure.lock().unwrap().is_some()
    };
    rayon::broadcast(|_| {
        while !is_done() {
            match fuzzer.batch(next_seed.fetch_add(batch, Relaxed), batch) {
                Ok(tally) => add(&mut total.lock().unwrap(), tally),
                Err(error) => *failure.lock().unwrap() = Some(error),
            }
        }
    });
    let mut table = Table::new(format!("{source}: the modules that each pipeline changed"), ["", "Count"]);
    total.into_inner()?.into_iter().for_each(|(name, count)| table.row([name, report::count(count)]));
    table.print();
    println!("\nResume with --seed {}", next_seed.into_inner());
    failure.into_inner()?.map_or(Ok(()), Err)
}

fn add(total: &mut Tally, tally: Tally) {
    for (name, count) in tally {
        match total.iter_mut().find(|(known, _)| *known == name) {
            Some((_, sum)) => *sum += count,
            None => total.push((name, count)),
        }
    }
}

impl Fuzzer<'_> {
    fn batch(&self, seed: u64, count: u64) -> Result<Tally> {
        let trial = tempfile::tempdir()?;
        let mut check = Command::new(&self.checker);
        check.args(["run", self.source, &format!("--seed={seed}"), &format!("--count={count}"), "--keep"]);
        let outcome = check.arg(trial.path()).env("PATH", self.product.llvm.search_path()?).outcome()?;
        if !outcome.status.success() {
            let reduced = self.reduce(trial.path(), seed).unwrap_or_else(|error| format!("{error:#}"));
            bail!("{check:?} ended with {}\n{}\n{reduced}", outcome.status, outcome.stderr);
        }
        Ok(serde_json::from_str(&outcome.stdout)?)
    }

    /// Says where the result is.
    fn reduce(&self, trial: &Path, seed: u64) -> Result<String> {
        let pipeline = fs_err::read_to_string(trial.join("pipeline"))?;
        let finding = target_dir().join(format!("fuzz/{}-{seed}.ll", self.source));
        fs_err::create_dir_all(target_dir().join("fuzz"))?;
        eprintln!("Reducing a finding of {pipeline} into {}", finding.display());
        let mut reduce = self.product.whittle();
        // The checker finds entry functions by their names, and `lli` needs the target.
        reduce.args(["reduce", "--quiet", "--skip-delta-passes=names,target", "--test=sh", "-o"]).arg(&finding);
        for argument in ["-c".as_ref(), STILL_FAILS.as_ref(), &*self.checker, self.source.as_ref(), pipeline.as_ref()] {
            reduce.arg("--test-arg").arg(argument);
        }
        reduce.arg(trial.join("input.bc")).env("PATH", self.product.llvm.search_path()?).run()?;
        Ok(format!("To see it again: check-fuzz check {} '{pipeline}' {}", self.source, finding.display()))
    }
}
