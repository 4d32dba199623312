//! Inputs and measurements for `whittle-normalize` and `whittle diff`. It shares no decision with either.

mod edits;
mod measure;
mod scramble;

use anyhow::{Result, ensure};
use clap::Parser;
use fastrand::Rng;
use std::path::PathBuf;
use whittle::llvm::Context;

#[derive(Parser)]
enum Command {
    /// Print the module with new names, and with everything shuffled that has no fixed order
    Scramble {
        file: PathBuf,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Print the module with one instruction inserted in each function of ten or more
    Insert {
        file: PathBuf,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Print, as JSON, how canonical a pass is and how far it spreads an edit
    Measure {
        file: PathBuf,
        #[arg(long, default_value = "whittle-normalize")]
        pass: String,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Print, as JSON, what `whittle diff` makes of scrambles, insertions and real changes
    MeasureDiff {
        file: PathBuf,
        #[arg(long, default_value_t = 1)]
        seed: u64,
    },
    /// Fail unless the pass keeps every dependence and gives one text, and the diff reports exactly the real changes
    Verify {
        files: Vec<PathBuf>,
        #[arg(long, default_value_t = 1)]
        seed: u64,
        /// How many seeds to try on each file
        #[arg(long, default_value_t = 10)]
        seeds: u64,
    },
}

fn main() -> Result<()> {
    let context = Context::new();
    match Command::parse() {
        Command::Scramble { file, seed } => {
            let module = context.read(&file)?;
            print!("{}", *scramble::scrambled(&module, &mut Rng::with_seed(seed))?);
        }
        Command::Insert { file, seed } => {
            print!("{}", *measure::with_insertions(&context.read(&file)?, &mut Rng::with_seed(seed))?.0);
        }
        Command::Measure { file, pass, seed } => {
            let figures = measure::pass(&context.read(&file)?, &pass, &mut Rng::with_seed(seed))?;
            println!("{}", serde_json::to_string(&figures)?);
        }
        Command::MeasureDiff { file, seed } => {
            let figures = measure::diff(&context.read(&file)?, &mut Rng::with_seed(seed))?;
            println!("{}", serde_json::to_string(&figures)?);
        }
        Command::Verify { files, seed, seeds } => {
            let mut changes = 0;
            for file in &files {
                let module = context.read(file)?;
                for seed in seed..seed + seeds {
                    let outcome = measure::verify(&module, &mut Rng::with_seed(seed));
                    changes += outcome.map_err(|error| error.context(format!("{}, seed {seed}", file.display())))?;
                }
            }
            ensure!(!files.is_empty(), "no file was given");
            println!("verified {} scrambles and {changes} real changes", files.len() as u64 * seeds);
        }
    }
    Ok(())
}
