//! Applies chains of reductions to random modules and those of the lit suite, and checks that each step gives valid IR.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use super::Options;
use crate::corpus::files_in;
use crate::process::Run;
use crate::product::{Product, target_dir};

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    let checker = product.checker("reduce")?;
    let findings = target_dir().join("fuzz/reduce");
    fs_err::create_dir_all(&findings)?;
    let mut samples = files_in(&crate::root().join("lit-tests/reduce/Inputs"))?;
    samples.retain(|path| path.extension().is_some_and(|extension| extension == "ll"));

    let (scratch, started) = (tempfile::tempdir()?, Instant::now());
    let random_module = scratch.path().join("stress.ll");
    let mut rounds = 0;
    for seed in (options.seed..).take_while(|_| started.elapsed().as_secs() < options.seconds) {
        let mut stress = product.llvm.tool("llvm-stress");
        stress.arg(format!("-seed={}", seed as u32)).args(["-size=200", "-o"]).arg(&random_module).run()?;
        let mut check = Command::new(&checker);
        check.args(["--subsets=1", "--chained=200", "--seed", &seed.to_string(), "--keep"]).arg(&findings);
        check
            .arg(&random_module)
            .args(&samples)
            .run()
            .with_context(|| format!("inputs are in {}", findings.display()))?;
        rounds += 1;
    }
    println!("reduce: no finding in {rounds} seeds");
    Ok(())
}
