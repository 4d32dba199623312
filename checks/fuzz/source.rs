//! Where random modules come from, and which pipelines they go through. LLVM's tools are taken from `PATH`.

use crate::csmith::{self, output_of};
use crate::near_copies::{self, Format, Platform};
use anyhow::{Context as _, Result};
use std::process::Command;
use whittle::llvm::{Context, OwnedModule};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Source {
    /// Functions that are alike but for a flag, attribute, constant, callee, edge or statement
    NearCopies,
    /// Functions with unrolled turns, arms that end alike, constant tables and small callees
    Patterns,
    /// csmith's C programs
    Csmith,
    /// llvm-stress's functions, which have odd types but cannot run
    Stress,
}

/// Each pass alone, then twice and together.
const PIPELINES: [&str; 6] = [
    "whittle-outline<no-cost>",
    "whittle-merge<no-cost>",
    "whittle-shrink",
    "whittle-narrow",
    "whittle-normalize",
    "whittle-narrow,whittle-shrink<no-cost;per-file>,whittle-normalize,whittle-shrink<no-cost>,whittle-narrow",
];

/// The passes that work within one function, and all that `effort=max` runs.
const SEARCHING_PIPELINES: [&str; 8] = [
    "whittle-inline<no-cost>",
    "whittle-tables<no-cost>",
    "whittle-reroll<no-cost>",
    "whittle-tails<no-cost>",
    "whittle-variants<no-cost>",
    "whittle-frames<no-cost;effort=max>",
    "whittle-shrink<no-cost;effort=max>",
    "whittle-shrink<effort=max>",
];

const HOST: Platform = Platform { triple: "", format: Format::Elf, features: "", is_pic: true, is_small: false };

fn csmith(seed: u64) -> Result<Vec<u8>> {
    let level = ["-O2", "-Os", "-Oz"][seed as usize % 3];
    let debug = ["-g0", "-g"][usize::from(seed.is_multiple_of(4))];
    csmith::bitcode(seed, &[], &[level, debug])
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
            Self::NearCopies => near_copies::module(seed, &HOST).into(),
            Self::Patterns => crate::patterns::module(seed, &HOST).into(),
            Self::Csmith => csmith(seed)?,
            Self::Stress => stress(seed)?,
        };
        context.parse(&bytes, &format!("seed {seed}"))
    }

    /// LLVM's passes that come before one of `pipelines`.
    pub fn preparation(self, seed: u64) -> &'static str {
        let choices: &[&str] = match self {
            // Cleaning up makes phis with many entries and shared tails. Without it, unreachable blocks remain.
            Self::NearCopies => &["mem2reg", "mem2reg,simplifycfg<no-switch-range-to-icmp;no-speculate-blocks>"],
            Self::Patterns => {
                &["mem2reg", "function(mem2reg,gvn,reassociate,instcombine<no-verify-fixpoint>,simplifycfg)"]
            }
            // The full pipelines fold most of such a program away.
            Self::Csmith => &["sroa", "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg)"],
            Self::Stress => &["no-op-module"],
        };
        choices[(seed / 4) as usize % choices.len()]
    }

    pub fn pipelines(self) -> Vec<&'static str> {
        match self {
            Self::Patterns => SEARCHING_PIPELINES.into(),
            Self::NearCopies => [&PIPELINES[..], &["whittle-shrink<no-cost;effort=max>"]].concat(),
            Self::Csmith | Self::Stress => [&PIPELINES[..], &SEARCHING_PIPELINES].concat(),
        }
    }

    /// The pipelines of real builds, which the plugin joins by itself.
    pub fn compiler_pipelines(self) -> &'static [&'static str] {
        if self == Self::Csmith { &["default<O3>"] } else { &[] }
    }
}
