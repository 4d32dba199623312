//! `cargo xtask fuzz`: the passes on random inputs.

mod diff;
mod faults;
mod interpret;
mod narrow;
mod narrow_faults;
mod normalize;
mod objects;
mod passes;
mod reduce;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

use crate::corpus::{Program, Target};

#[derive(Args)]
pub struct Arguments {
    /// Areas to fuzz [default: all but corpus-objects]
    #[arg(value_name = "AREA")]
    areas: Vec<Area>,
    #[command(flatten)]
    options: Options,
}

#[derive(Args)]
pub struct Options {
    /// The first seed [default: random]
    #[arg(long, default_value_t = fastrand::u32(..).into(), hide_default_value = true)]
    pub seed: u64,
    /// How long to fuzz each area
    #[arg(long, default_value_t = 60)]
    pub seconds: u64,
    /// Stop sooner, once this many near-copies, csmith programs, llvm-stress modules or pairs are checked
    #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
    pub count: u64,
    /// In objects, check only this group of promises
    #[arg(long, value_parser = ["linker", "back-end"])]
    pub group: Option<String>,
    /// In objects, check only this promise
    #[arg(long, conflicts_with = "group")]
    pub promise: Option<String>,
    /// For corpus-objects, only these targets
    #[arg(long, value_delimiter = ',')]
    pub target: Vec<Target>,
    /// For corpus-objects, only these programs
    #[arg(long, value_delimiter = ',')]
    pub program: Vec<Program>,
}

#[derive(Clone, Copy, ValueEnum, strum::Display)]
#[strum(serialize_all = "kebab-case")]
enum Area {
    /// Every pass on generated near-copies, run in an interpreter that knows poison
    NearCopies,
    /// The passes of effort=max on generated functions that repeat themselves, in the same interpreter
    Patterns,
    /// Every pass on csmith's programs
    Csmith,
    /// Every pass on llvm-stress's modules
    Stress,
    /// That whittle-normalize gives one text, and that whittle diff reports exactly the real changes
    Normalize,
    /// That modules which whittle diff calls equal link and behave alike
    Diff,
    /// That z3 proves what whittle-narrow does
    Narrow,
    /// That the prover and the border tests catch faults planted in whittle-narrow
    NarrowFaults,
    /// That the interpreter agrees with machine code on csmith's programs
    Interpret,
    /// That every reduction gives valid IR
    Reduce,
    /// That the objects of generated modules keep the promises to the linker, the debugger and the back end
    Objects,
    /// The same for effort=max
    PatternObjects,
    /// That the objects of csmith's programs do not grow, on nine targets
    Growth,
    /// That the objects of the corpus's files keep the promises. It takes no seed and has no time limit
    CorpusObjects,
    /// That the near-copies catch faults planted in the legality code, by their behaviour or their objects
    Faults,
}

pub fn run(Arguments { areas, options }: &Arguments) -> Result<()> {
    for area in crate::chosen_or_all(areas) {
        if areas.is_empty() && matches!(area, Area::CorpusObjects) {
            continue;
        }
        eprintln!("Fuzzing {area} for {} s from seed {}", options.seconds, options.seed);
        let outcome = match area {
            Area::NearCopies => passes::run(options, "near-copies", 100),
            Area::Patterns => passes::run(options, "patterns", 20),
            Area::Csmith => passes::run(options, "csmith", 2),
            Area::Stress => passes::run(options, "stress", 20),
            Area::Normalize => normalize::run(options),
            Area::Diff => diff::run(options),
            Area::Narrow => narrow::run(options),
            Area::NarrowFaults => narrow_faults::run(options),
            Area::Interpret => interpret::run(options),
            Area::Reduce => reduce::run(options),
            Area::Objects => objects::run(options, "near-copies"),
            Area::PatternObjects => objects::run(options, "patterns"),
            Area::Growth => objects::run(options, "csmith"),
            Area::CorpusObjects => objects::run_on_corpus(options),
            Area::Faults => faults::run(options),
        };
        outcome.with_context(|| format!("`cargo xtask fuzz {area} --seed {}` failed", options.seed))?;
    }
    Ok(())
}
