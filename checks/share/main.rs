//! Tools that check the size passes: near-copies to run them on, and a fit of the cost model.

mod calibrate;
mod compare;
mod generate;
mod interpret;

use anyhow::Result;
use clap::Parser;
use std::path::PathBuf;
use std::time::{Duration, Instant};

#[derive(Parser)]
enum Command {
    /// Print the module of near-copies that a seed gives
    Generate { seed: u64 },
    /// Run the size passes on such modules, and compare their behaviour before and after
    Compare {
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = u64::MAX, hide_default_value = true)]
        count: u64,
        #[arg(long, default_value_t = 60)]
        seconds: u64,
    },
    /// Fit one target's weights to the back end, and print them
    Calibrate {
        /// Pairs of a module and the object that `llc -function-sections` made of it
        files: Vec<PathBuf>,
    },
}

fn compare(first: u64, count: u64, time: Duration) -> Result<()> {
    let (started, mut tally) = (Instant::now(), compare::Tally::default());
    for seed in (first..first.saturating_add(count)).take_while(|_| started.elapsed() < time) {
        compare::check_seed(seed, &mut tally)?;
    }
    println!("{} modules and {} runs agree; resume with --seed {}", tally.modules, tally.runs, first + tally.modules);
    for (pipeline, changed) in compare::PIPELINES.iter().zip(tally.changed) {
        println!("{changed:>8} changed by {pipeline}");
    }
    Ok(())
}

fn main() -> Result<()> {
    match Command::parse() {
        Command::Generate { seed } => {
            compare::input(&whittle::llvm::Context::new(), seed).map(|module| print!("{}", *module))
        }
        Command::Compare { seed, count, seconds } => compare(seed, count, Duration::from_secs(seconds)),
        Command::Calibrate { files } => calibrate::run(&files),
    }
}
