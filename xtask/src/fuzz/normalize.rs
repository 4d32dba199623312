//! `whittle-normalize` and `whittle diff` on csmith programs and llvm-stress modules.
//!
//! Every module must pass `check-normalize verify`. A program must also print what it printed before, with and without
//! a following -O2, and get the same code with and without debug info.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::packages::{self, Package};
use crate::process::Run;
use crate::product::Product;

const CSMITH_HEADERS: &str = "/usr/include/csmith";
/// A module costs about this much less than a program.
const MODULES_PER_PROGRAM: u64 = 10;

struct Fuzzer {
    product: Product,
    checker: PathBuf,
    scratch: tempfile::TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    packages::require(&[Package::program("csmith"), Package::new("libcsmith-dev", CSMITH_HEADERS)])?;
    let product = Product::build()?;
    let fuzzer = Fuzzer { checker: product.checker("normalize")?, product, scratch: tempfile::tempdir()? };
    let end = Instant::now() + Duration::from_secs(options.seconds);
    let (mut modules, mut programs, mut finished) = (0, 0, 0);
    for seed in (options.seed..).take_while(|_| Instant::now() < end) {
        if seed % (MODULES_PER_PROGRAM + 1) == 0 {
            finished += u64::from(fuzzer.program(seed).with_context(|| format!("csmith seed {seed}"))?);
            programs += 1;
        } else {
            fuzzer.module(seed).with_context(|| format!("llvm-stress seed {seed}"))?;
            modules += 1;
        }
    }
    println!(
        "normalize: no finding in {modules} modules and {programs} programs, of which {finished} ran to their end"
    );
    Ok(())
}

impl Fuzzer {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn verify(&self, module: &Path, seed: u64) -> Result<()> {
        Command::new(&self.checker)
            .arg("verify")
            .arg(module)
            .args(["--seeds=2", &format!("--seed={seed}")])
            .run()
            .map(drop)
    }

    fn module(&self, seed: u64) -> Result<()> {
        let (module, size) = (self.file("stress.ll"), 20 + seed % 7 * 60);
        let mut stress = self.product.llvm.tool("llvm-stress");
        stress.args([format!("-seed={}", seed as u32), format!("-size={size}")]).arg("-o").arg(&module).run()?;
        self.verify(&module, seed)
    }

    /// Returns whether the program ended in time, so that its output could be compared.
    fn program(&self, seed: u64) -> Result<bool> {
        let [source, plain, debug, normal] = ["a.c", "plain.bc", "debug.bc", "normal.bc"].map(|name| self.file(name));
        let mut csmith = Command::new("csmith");
        csmith.current_dir(self.scratch.path()).args(["--seed", &seed.to_string(), "--max-funcs", "5", "-o"]);
        csmith.arg(&source).run()?;
        let level = ["-O0", "-O1", "-O2"][(seed % 3) as usize];
        let mut clang = self.product.llvm.tool("clang");
        clang.args(["-w", "-g", "-c", "-emit-llvm", "-Xclang", "-disable-O0-optnone", level, "-I", CSMITH_HEADERS]);
        clang.arg(&source).arg("-o").arg(&debug).run()?;
        self.verify(&debug, seed)?;

        self.product.opt("whittle-normalize", &debug).arg("-o").arg(&normal).run()?;
        self.product.opt("whittle-normalize", &debug).args(["-strip-debug", "-o"]).arg(&plain).run()?;
        let code = |module: &Path| {
            let text = self.product.opt("no-op-module", module).args(["-strip-debug", "-S"]).run()?.stdout;
            anyhow::Ok(text.lines().skip(1).map(String::from).collect::<Vec<_>>())
        };
        ensure!(code(&plain)? == code(&normal)?, "debug info changes the code");

        let Some(expected) = self.output(&debug, "-O0", "1")? else { return Ok(false) };
        for level in ["-O0", "-O2"] {
            ensure!(self.output(&normal, level, "20")?.as_ref() == Some(&expected), "the output differs at {level}");
        }
        Ok(true)
    }

    fn output(&self, module: &Path, level: &str, seconds: &str) -> Result<Option<String>> {
        let program = self.file("a.out");
        self.product.llvm.tool("clang").args(["-w", level]).arg(module).arg("-o").arg(&program).run()?;
        let outcome = Command::new("timeout").arg(seconds).arg(&program).outcome()?;
        Ok(outcome.status.success().then_some(outcome.stdout))
    }
}
