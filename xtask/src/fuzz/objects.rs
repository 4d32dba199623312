//! Has `check-objects` compare objects with and without the plugin: of random modules, and of the corpus's files.

use std::process::Command;

use anyhow::{Result, ensure};
use itertools::iproduct;

use super::Options;
use crate::corpus::{Build, Level, Target};
use crate::process::Run;
use crate::product::Product;

/// The corpus is compiled for Linux and WASI, so the other formats get the x86-64 files with another triple.
const OTHER_FORMATS: [&str; 2] = ["x86_64-apple-macosx13.0.0", "x86_64-w64-windows-gnu"];

/// What a compiler runs on a file that is not meant for LTO.
const FILE_PIPELINE: &str = "whittle-shrink<size-only;per-file>";

/// Builds the checker, and returns what starts one of its subcommands.
fn checker(options: &Options) -> Result<impl Fn(&str) -> Command> {
    let product = Product::build()?;
    let (program, search_path) = (product.checker("objects")?, product.llvm.search_path()?);
    Ok(move |subcommand: &str| {
        let mut command = Command::new(&program);
        command.args([subcommand, &format!("--jobs={}", rayon::current_num_threads())]).env("PATH", &search_path);
        command.args(options.promise.iter().map(|promise| format!("--promise={promise}")));
        command.args(options.group.iter().map(|group| format!("--group={group}")));
        command
    })
}

/// `source` is one of the checker's.
pub fn run(options: &Options, source: &str) -> Result<()> {
    if source == "csmith" {
        super::passes::require_csmith()?;
    }
    let Options { seed, count, seconds, .. } = options;
    let limits = [format!("--seed={seed}"), format!("--count={count}"), format!("--seconds={seconds}")];
    checker(options)?("run").arg(source).args(limits).show()
}

pub fn run_on_corpus(options: &Options) -> Result<()> {
    let checker = checker(options)?;
    let mut failures = Vec::new();
    let targets = crate::chosen_or_all(&options.target).iter().map(|&target| (target, None));
    let formats = OTHER_FORMATS.map(|triple| (Target::X86_64, Some(triple)));
    let formats = targets.chain(formats.into_iter().filter(|_| options.target.is_empty()));
    let programs = crate::chosen_or_all(&options.program);
    for ((target, triple), &program, level) in iproduct!(formats, programs, [Level::Oz, Level::Os]) {
        if program.sources().is_none() || program.obstacle(target).is_some() {
            continue;
        }
        let build = Build::new(program, target, level)?;
        let name = triple.map_or(build.to_string(), |triple| format!("{build} as {triple}"));
        println!("\n{name}");
        let mut check = checker("check");
        check.args(triple.map(|triple| format!("--retarget={triple}"))).arg(FILE_PIPELINE).args(build.bitcode_files()?);
        failures.extend((!check.status()?.success()).then_some(name));
    }
    ensure!(failures.is_empty(), "the checker does not pass {}", failures.join(", "));
    Ok(())
}
