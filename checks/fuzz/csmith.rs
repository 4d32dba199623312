//! csmith's C programs, as clang's front end gives them. Both tools are taken from `PATH`.

use anyhow::{Context as _, Result, ensure};
use std::process::Command;

pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

pub fn bitcode(seed: u64, csmith_flags: &[&str], clang_flags: &[&str]) -> Result<Vec<u8>> {
    // csmith leaves a file behind.
    let dir = tempfile::tempdir()?;
    let limits = ["--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2"];
    output_of(Command::new("csmith").current_dir(&dir).args(limits).args(csmith_flags).args([
        "--seed",
        &seed.to_string(),
        "-o",
        "a.c",
    ]))?;
    let flags = ["-w", "-I/usr/include/csmith", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-"];
    output_of(Command::new("clang").current_dir(&dir).args(flags).args(clang_flags).arg("a.c"))
}
