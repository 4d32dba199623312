//! Where random modules come from, and which pipelines they go through. LLVM's tools are taken from `PATH`.

use anyhow::{Context as _, Result, ensure};
use std::process::Command;
use whittle::llvm::{Context, OwnedModule};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Source {
    /// Functions that are alike but for a flag, attribute, constant, callee, edge or statement
    NearCopies,
    /// csmith's C programs
    Csmith,
    /// llvm-stress's functions, which have odd types but cannot run
    Stress,
}

/// Each pass alone, then twice and together.
pub const PIPELINES: [&str; 6] = [
    "whittle-outline<no-cost>",
    "whittle-merge<no-cost>",
    "whittle-shrink",
    "whittle-narrow",
    "whittle-normalize",
    "whittle-narrow,whittle-shrink<no-cost;per-file>,whittle-normalize,whittle-shrink<no-cost>,whittle-narrow",
];

fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}

fn csmith(seed: u64) -> Result<Vec<u8>> {
    // csmith leaves a file behind.
    let dir = tempfile::tempdir()?;
    let limits = ["--max-funcs", "4", "--max-block-depth", "4", "--max-array-dim", "2"];
    output_of(Command::new("csmith").current_dir(&dir).args(limits).args(["--seed", &seed.to_string(), "-o", "a.c"]))?;
    let level = ["-O2", "-Os", "-Oz"][seed as usize % 3];
    let debug = ["-g0", "-g"][usize::from(seed.is_multiple_of(4))];
    let flags = ["-w", "-I/usr/include/csmith", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-o", "-"];
    output_of(Command::new("clang").current_dir(&dir).args(flags).args([level, debug, "a.c"]))
}

/// Two functions from one seed, of different lengths, start alike.
fn stress(seed: u64) -> Result<Vec<u8>> {
    let function = |size: u64| -> Result<String> {
        let arguments = [format!("-seed={}", seed as u32), format!("-size={size}")];
        let text = String::from_utf8(output_of(Command::new("llvm-stress").args(arguments))?)?;
        let start = text.find("define").context("llvm-stress wrote no function")?;
        Ok(text[start..].replace("@autogen", &format!("@size{size}")))
    };
    Ok((function(40)? + &function(41 + seed % 12)?).into())
}

impl Source {
    /// The module as its front end wrote it.
    pub fn module(self, context: &Context, seed: u64) -> Result<OwnedModule<'_>> {
        let bytes = match self {
            Self::NearCopies => crate::near_copies::module(seed).into(),
            Self::Csmith => csmith(seed)?,
            Self::Stress => stress(seed)?,
        };
        context.parse(&bytes, &format!("seed {seed}"))
    }

    /// LLVM's passes that come before one of `PIPELINES`.
    pub fn preparation(self, seed: u64) -> &'static str {
        let choices: &[&str] = match self {
            // Cleaning up makes phis with many entries and shared tails. Without it, unreachable blocks remain.
            Self::NearCopies => &["mem2reg", "mem2reg,simplifycfg<no-switch-range-to-icmp;no-speculate-blocks>"],
            // The full pipelines fold most of such a program away.
            Self::Csmith => &["sroa", "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"],
            Self::Stress => &["no-op-module"],
        };
        choices[(seed / 4) as usize % choices.len()]
    }

    /// The pipelines of real builds, which the plugin joins by itself.
    pub fn compiler_pipelines(self) -> &'static [&'static str] {
        if self == Self::Csmith { &["default<O3>"] } else { &[] }
    }
}
