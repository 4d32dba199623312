use std::process::ExitCode;

use clap::Parser;
use xtask::{bench, demo, fuzz, sid, test};

/// Builds, tests and measures Whittle. Installs the Debian or Ubuntu packages that a task lacks.
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build a real program with and without the plugin, run both, and print both sizes
    Demo(demo::Arguments),
    /// Run the lints, the unit tests and the lit tests
    Test(test::Arguments),
    /// Measure Whittle beside LLVM's own passes on real programs
    Bench(bench::Arguments),
    /// Check the passes on random inputs
    Fuzz(fuzz::Arguments),
    /// Run the tests, or another task, on the newest LLVM in a Debian sid of its own
    Sid(sid::Arguments),
}

fn main() -> ExitCode {
    let result = match Task::parse() {
        Task::Demo(arguments) => demo::run(&arguments),
        Task::Test(arguments) => test::run(&arguments),
        Task::Bench(arguments) => bench::run(&arguments),
        Task::Fuzz(arguments) => fuzz::run(&arguments),
        Task::Sid(arguments) => sid::run(&arguments),
    };
    result.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
