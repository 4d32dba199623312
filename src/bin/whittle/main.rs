//! The `whittle` command.

mod bisect;
mod diff;
mod flags;
mod manual;
mod reduce;
mod similar;

use clap::{CommandFactory, Parser};
use std::process::ExitCode;

/// The diff makes many short-lived tables while LLVM frees instructions, which fragments the C library's heap.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Compare, search, bisect and reduce LLVM IR, and set up builds for the Whittle plugin
#[derive(Parser)]
#[command(name = "whittle", version = concat!(env!("CARGO_PKG_VERSION"), " (LLVM ", env!("WHITTLE_LLVM_MAJOR"), ")"))]
enum Command {
    Diff(diff::Arguments),
    Similar(similar::Arguments),
    Bisect(bisect::Arguments),
    Reduce(reduce::Arguments),
    Flags(flags::Arguments),
    #[command(hide = true)]
    Manual(manual::Arguments),
}

fn main() -> ExitCode {
    let command = Command::try_parse_from(reduce::with_two_dashes(std::env::args_os(), &Command::command()))
        .unwrap_or_else(|error| {
            // `reduce` and `bisect` keep 2 for an uninteresting input.
            let reducing = std::env::args_os().nth(1).is_some_and(|name| name == "reduce" || name == "bisect");
            if reducing && error.use_stderr() {
                eprint!("{error}");
                std::process::exit(1);
            }
            error.exit()
        });
    whittle::plugin::start_logging();
    let failure = if matches!(command, Command::Diff(_)) { diff::TROUBLE } else { 1 };
    let outcome = whittle::llvm::crash::exit_with(failure).map_err(Into::into).and_then(|()| match command {
        Command::Diff(arguments) => diff::run(arguments),
        Command::Similar(arguments) => similar::run(arguments),
        Command::Bisect(arguments) => bisect::run(arguments),
        Command::Reduce(arguments) => reduce::run(arguments),
        Command::Flags(arguments) => flags::run(arguments),
        Command::Manual(arguments) => manual::run(arguments, Command::command()),
    });
    outcome.unwrap_or_else(|error| ExitCode::from(report(&error, failure)))
}

/// Prints an error, and passes its exit status on.
fn report(error: &anyhow::Error, status: u8) -> u8 {
    if !diff::has_reader_left(error) {
        eprintln!("whittle: {error:#}");
    }
    status
}
