//! The normal form and the diff, on the modules of `check-fuzz`.
//!
//! Each must pass `check-normalize verify`, and get the same code with and without debug info.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::process::Run;
use crate::product::Product;

/// csmith's programs take the longest.
const SOURCES: [&str; 7] = ["csmith", "stress", "near-copies", "stress", "near-copies", "stress", "near-copies"];

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    let (generator, checker) = (super::passes::checker(&product)?, product.checker("normalize")?);
    let (module, started, mut modules) = (tempfile::NamedTempFile::new()?, Instant::now(), 0);
    for seed in (options.seed..).take_while(|_| started.elapsed().as_secs() < options.seconds) {
        let arguments = ["generate", SOURCES[seed as usize % SOURCES.len()], &seed.to_string()];
        let text = Command::new(&generator).args(arguments).env("PATH", product.llvm.search_path()?).run()?.stdout;
        fs_err::write(&module, text)?;
        let mut verify = Command::new(&checker);
        verify.args(["verify", "--seeds=2", &format!("--seed={seed}")]).arg(module.path());
        let outcome = verify.run().and_then(|_| compare_without_debug_info(&product, module.path()));
        outcome.with_context(|| format!("in `check-fuzz {}`", arguments.join(" ")))?;
        modules += 1;
    }
    println!("normalize: no finding in {modules} modules");
    Ok(())
}

fn compare_without_debug_info(product: &Product, module: &Path) -> Result<()> {
    let normal = tempfile::NamedTempFile::new()?;
    let code = |flags: &[&str]| {
        product.opt("whittle-normalize", module).args(flags).arg("-o").arg(normal.path()).run()?;
        anyhow::Ok(product.opt("no-op-module", normal.path()).args(["-strip-debug", "-S"]).run()?.stdout)
    };
    ensure!(code(&[])? == code(&["-strip-debug"])?, "debug info changes the code");
    Ok(())
}
