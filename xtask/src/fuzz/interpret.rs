//! Compares the interpreter with machine code on csmith's programs.

use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result};

use super::Options;
use crate::process::Run;
use crate::product::Product;

const BATCH: u64 = 20;

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    let (checker, started) = (product.checker("interpret")?, Instant::now());
    let (mut seed, mut done) = (options.seed, 0);
    while done < options.count && started.elapsed().as_secs() < options.seconds {
        let batch = BATCH.min(options.count - done);
        let mut check = Command::new(&checker);
        check.args(["csmith", &format!("--seed={seed}"), &format!("--count={batch}")]);
        let lines = check.env("PATH", product.llvm.search_path()?).run()?.stdout;
        let last = lines.lines().next_back().and_then(|line| line.split([' ', ':']).nth(1)?.parse::<u64>().ok());
        (seed, done) = (last.context("the checker named no seed")? + 1, done + batch);
    }
    println!("interpret: {done} programs agree; resume with --seed {seed}");
    Ok(())
}
