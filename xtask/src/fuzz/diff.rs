//! Pairs of modules that the diff calls equal must link and behave alike.

use std::process::Command;

use anyhow::Result;

use super::Options;
use crate::process::Run;
use crate::product::{Product, target_dir};

pub fn run(Options { seed, count, seconds, .. }: &Options) -> Result<()> {
    let mut check = Command::new(Product::build()?.checker("diff")?);
    check.args([format!("--seed={seed}"), format!("--count={count}"), format!("--seconds={seconds}")]);
    check.arg("--keep").arg(target_dir().join("fuzz/diff")).show()
}
