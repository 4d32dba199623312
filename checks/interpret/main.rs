//! Runs modules in the interpreter, and compares it with machine code on csmith's programs.

#[path = "../fuzz/csmith.rs"]
mod csmith;

use anyhow::{Result, bail};
use clap::Parser;
use itertools::Itertools;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;
use whittle::interpret::{self, DEFAULT_STEPS, Ending, Machine, Program, Scalar, Stop, World};
use whittle::llvm::{Context, Function};
use whittle::sandbox::{self, Native};

/// Many of csmith's programs never end, and the rest end at once.
const NATIVE_LIMIT: Duration = Duration::from_millis(30);

#[derive(Parser)]
enum Command {
    /// Run `main`, and pass on its output and status; or say why it has no result, and exit with 99
    Run {
        file: PathBuf,
        #[arg(long, default_value_t = DEFAULT_STEPS)]
        steps: u64,
    },
    /// Call each external function on a fresh memory, and print its result or why it has none
    Calls { file: PathBuf },
    /// Compare on so many programs that end, and print a line for each seed
    Csmith {
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 10)]
        count: usize,
    },
}

/// Whether the program ends. Every fourth is also interpreted after O2, which brings flags, attributes and vectors.
fn agrees(seed: u64) -> Result<bool> {
    let context = Context::new();
    let full_size = ["--max-funcs", "10", "--max-block-depth", "5", "--max-array-dim", "3"];
    let limits: &[&str] = if seed.is_multiple_of(3) { &full_size } else { &[] };
    // csmith takes the addresses of packed fields, and then makes misaligned accesses through them.
    let options = [limits, &["--no-packed-struct"]].concat();
    let module = context.parse(&csmith::bitcode(seed, &options, &["-O2"])?, "csmith")?;
    let Native::Ended(expected) = sandbox::run_natively(*module, false, NATIVE_LIMIT)? else { return Ok(false) };
    for pipeline in ["no-op-module"].into_iter().chain(seed.is_multiple_of(4).then_some("default<O2>")) {
        module.run_passes(pipeline)?;
        match interpret::run(*module, 10 * DEFAULT_STEPS) {
            Ok(run) if run.behaviour == expected => {}
            Ok(run) => bail!("after {pipeline}, it gives {:?}, and as machine code {expected:?}", run.behaviour),
            Err(stop) => bail!("after {pipeline}: {stop}"),
        }
    }
    Ok(true)
}

fn call(function: Function) -> Result<String, Stop> {
    let program = Program::new(function.module(), World::First)?;
    let result = Machine::new(&program, 10_000)?.call(function, &[])?.unwrap_or_default();
    let text = |scalar: &Scalar| match scalar.is_defined() {
        true => scalar.bits.to_string(),
        false => if scalar.is_poison() { "poison" } else { "undef" }.to_owned(),
    };
    Ok(format!("gives [{}]", result.iter().map(text).join(" ")))
}

fn main() -> Result<ExitCode> {
    whittle::llvm::initialize_targets();
    match Command::parse() {
        Command::Run { file, steps } => {
            let context = Context::new();
            let module = context.read(&file)?;
            let run = interpret::run(*module, steps).inspect_err(|stop: &Stop| println!("{stop}"));
            let Ok(interpret::Run { behaviour, .. }) = run else { return Ok(ExitCode::from(99)) };
            std::io::stdout().write_all(&behaviour.output)?;
            Ok(ExitCode::from(if let Ending::Exit(status) = behaviour.ending { status } else { 134 }))
        }
        Command::Calls { file } => {
            let context = Context::new();
            let module = context.read(&file)?;
            for function in module.definitions().filter(|function| !function.linkage().is_local()) {
                println!("{}: {}", function.name(), call(function).unwrap_or_else(|stop| stop.to_string()));
            }
            Ok(ExitCode::SUCCESS)
        }
        Command::Csmith { seed, count } => {
            let verdicts =
                (seed..).map(|seed| (seed, agrees(seed))).filter(|(_, verdict)| !matches!(verdict, Ok(false)));
            let mut status = ExitCode::SUCCESS;
            for (seed, verdict) in verdicts.take(count) {
                match verdict {
                    Ok(_) => println!("seed {seed}: agrees"),
                    Err(finding) => {
                        println!("seed {seed}: {finding:#}");
                        status = ExitCode::FAILURE;
                    }
                }
            }
            Ok(status)
        }
    }
}
