//! `cargo xtask fuzz`: the passes on random inputs.

mod narrow;
mod normalize;
mod reduce;
mod share;

use anyhow::{Context, Result};
use clap::{Args, ValueEnum};

#[derive(Args)]
pub struct Arguments {
    /// Areas to fuzz [default: all]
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
}

#[derive(Clone, Copy, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Area {
    /// whittle-normalize
    Normalize,
    /// whittle-narrow
    Narrow,
    /// whittle-reduce
    Reduce,
    /// whittle-outline and whittle-merge
    Share,
}

pub fn run(Arguments { areas, options }: &Arguments) -> Result<()> {
    for area in crate::chosen_or_all(areas) {
        eprintln!("Fuzzing {area} for {} s from seed {}", options.seconds, options.seed);
        let fuzz = match area {
            Area::Normalize => normalize::run,
            Area::Narrow => narrow::run,
            Area::Reduce => reduce::run,
            Area::Share => share::run,
        };
        fuzz(options).with_context(|| format!("`cargo xtask fuzz {area} --seed {}` failed", options.seed))?;
    }
    Ok(())
}
