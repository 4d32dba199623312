//! The `whittle` command.

mod diff;
mod flags;
mod manual;
mod reduce;
mod similar;

use clap::{CommandFactory, Parser};
use std::process::ExitCode;

/// Compare, search and reduce LLVM IR, and set up builds for the Whittle plugin
#[derive(Parser)]
#[command(name = "whittle", version = concat!(env!("CARGO_PKG_VERSION"), " (LLVM ", env!("WHITTLE_LLVM_MAJOR"), ")"))]
enum Command {
    Diff(diff::Arguments),
    Similar(similar::Arguments),
    Reduce(reduce::Arguments),
    Flags(flags::Arguments),
    #[command(hide = true)]
    Manual(manual::Arguments),
}

fn main() -> ExitCode {
    let command = Command::try_parse().unwrap_or_else(|error| {
        // `reduce` keeps 2 for an uninteresting input.
        let reducing = std::env::args_os().nth(1).is_some_and(|name| name == "reduce");
        if reducing && error.use_stderr() {
            eprint!("{error}");
            std::process::exit(1);
        }
        error.exit()
    });
    whittle::plugin::start_logging();
    let (outcome, failure) = match command {
        Command::Diff(arguments) => (diff::run(arguments), 2),
        Command::Similar(arguments) => (similar::run(arguments), 1),
        Command::Reduce(arguments) => (reduce::run(arguments), 1),
        Command::Flags(arguments) => (flags::run(arguments), 1),
        Command::Manual(arguments) => (manual::run(arguments, Command::command()), 1),
    };
    outcome.unwrap_or_else(|error| {
        let reader_left = error.downcast_ref().map(std::io::Error::kind) == Some(std::io::ErrorKind::BrokenPipe);
        if !reader_left {
            eprintln!("whittle: {error:#}");
        }
        ExitCode::from(failure)
    })
}
