//! Tools that check the size passes: a fit of the cost model, and a generator of near-copies.

mod calibrate;

use clap::Parser;
use std::path::PathBuf;

#[derive(Parser)]
enum Command {
    /// Fit one target's weights to the back end, and print them
    Calibrate {
        /// Pairs of a module and the object that `llc -function-sections` made of it
        files: Vec<PathBuf>,
    },
}

fn main() -> anyhow::Result<()> {
    match Command::parse() {
        Command::Calibrate { files } => calibrate::run(&files),
    }
}
