//! The module, target and pipeline that a seed stands for.

use crate::near_copies::{self, Format, Platform};
use crate::promise::Promise;
use anyhow::Result;
use fastrand::Rng;
use whittle::llvm::surgery::BackEnd;
use whittle::llvm::{Context, OwnedModule};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Source {
    /// Functions that are alike but for a callee, constant, attribute, linkage, section or statement
    NearCopies,
    /// Functions with unrolled turns, arms that end alike, constant tables and small callees, under `effort=max`
    Patterns,
    /// csmith's C programs at -Os and -Oz, which are checked only for growth
    Csmith,
}

const fn platform(triple: &'static str, format: Format, features: &'static str, is_pic: bool) -> Platform {
    Platform { triple, format, features, is_pic, is_small: true }
}

const PLATFORMS: [Platform; 12] = [
    platform("x86_64-unknown-linux-gnu", Format::Elf, "", true),
    platform("x86_64-unknown-linux-gnu", Format::Elf, "", false),
    platform("thumbv7m-unknown-none-eabi", Format::Elf, "+hwdiv", false),
    platform("thumbv7em-unknown-none-eabi", Format::Elf, "+hwdiv,+dsp", false),
    platform("aarch64-unknown-linux-gnu", Format::Elf, "+neon", true),
    platform("aarch64-unknown-none-elf", Format::Elf, "+neon", false),
    platform("riscv32-unknown-none-elf", Format::Elf, "+m,+c,+relax", false),
    platform("riscv64-unknown-linux-gnu", Format::Elf, "+m,+a,+c", true),
    platform("arm64-apple-macosx13.0.0", Format::MachO, "+neon", true),
    platform("x86_64-apple-macosx13.0.0", Format::MachO, "", true),
    platform("x86_64-w64-windows-gnu", Format::Coff, "", true),
    platform("wasm32-unknown-unknown", Format::Wasm, "+tail-call", false),
];

/// Without costs the passes make every legal rewrite, and with them they owe more.
const PIPELINES: [&str; 8] = [
    "whittle-shrink",
    "whittle-shrink<per-file>",
    "whittle-shrink<no-speed>",
    "whittle-shrink<no-speed;per-file>",
    "whittle-shrink<no-cost;per-file>",
    "whittle-shrink<no-cost;no-indirect-calls;skip=f1;skip=user2>",
    "whittle-outline<no-cost>",
    "whittle-merge<no-cost>",
];

const SEARCHING_PIPELINES: [&str; 4] = [
    "whittle-shrink<effort=max>",
    "whittle-shrink<effort=max;no-speed;per-file>",
    "whittle-shrink<effort=max;no-speed>",
    "whittle-shrink<no-speed;per-file>",
];

/// What an optimizer would have done first, so that the passes' own clean-up finds no dead code.
const PREPARATION: &str = "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce),globaldce";

const CSMITH_TARGETS: [&[&str]; 9] = [
    &["--target=x86_64-linux-gnu"],
    &["--target=thumbv7m-none-eabi"],
    &["--target=aarch64-linux-gnu"],
    &["--target=riscv32-none-elf"],
    &["--target=wasm32"],
    &["--target=i686-linux-gnu"],
    &["--target=powerpc-linux-gnu"],
    &["--target=thumbv6m-none-eabi"],
    &["--target=avr", "-mmcu=atmega2560"],
];

pub struct Case<'a> {
    pub module: OwnedModule<'a>,
    pub pipeline: &'static str,
}

/// Neighbouring seeds take one program through all targets and levels.
fn csmith(context: &Context, seed: u64) -> Result<Case<'_>> {
    let choices = 2 * CSMITH_TARGETS.len() as u64;
    let target = CSMITH_TARGETS[(seed % choices / 2) as usize];
    let (level, pipeline) = [("-Os", "default<Os>"), ("-Oz", "default<Oz>")][(seed % 2) as usize];
    // From LLVM 23 on, only the functions' attributes ask for size.
    let pipeline = if whittle::llvm::MAJOR < 23 { pipeline } else { "default<O2>" };
    let headers = concat!("-iquote", env!("CARGO_MANIFEST_DIR"), "/checks/objects/include");
    // csmith's bit-fields do not fit a 16-bit int.
    let language: &[&str] = if target[0].ends_with("avr") { &["--no-bitfields"] } else { &[] };
    let bitcode =
        crate::csmith::bitcode(seed / choices, language, &[target, &[level, "-nostdlibinc", headers]].concat())?;
    Ok(Case { module: context.parse(&bitcode, "csmith")?, pipeline })
}

fn generated<'a>(
    context: &'a Context,
    seed: u64,
    module: fn(u64, &Platform) -> String,
    pipelines: &[&'static str],
) -> Result<Case<'a>> {
    let platform = &PLATFORMS[Rng::with_seed(!seed).usize(..PLATFORMS.len())];
    let module = context.parse(module(seed, platform).as_bytes(), "generated")?;
    BackEnd::new(platform.triple)?.retarget(*module);
    module.run_passes(PREPARATION)?;
    Ok(Case { module, pipeline: pipelines[seed as usize % pipelines.len()] })
}

impl Source {
    pub fn case(self, context: &Context, seed: u64) -> Result<Case<'_>> {
        match self {
            Self::NearCopies => generated(context, seed, near_copies::module, &PIPELINES),
            Self::Patterns => generated(context, seed, crate::patterns::module, &SEARCHING_PIPELINES),
            Self::Csmith => csmith(context, seed),
        }
    }

    /// In a whole pipeline, an early change moves what LLVM inlines, so only sizes can be compared.
    pub fn shows(self, promise: Promise) -> bool {
        self != Self::Csmith || promise == Promise::Growth
    }
}
