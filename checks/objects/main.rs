//! Compiles modules with and without the plugin, and checks in the objects that what linked and ran still does.
//!
//! The status is 1 if a promise is broken, and 2 if a module could not be checked.

mod back_end;
#[path = "../fuzz/csmith.rs"]
mod csmith;
mod facts;
mod linker;
#[path = "../fuzz/near_copies/mod.rs"]
mod near_copies;
mod object;
mod pair;
#[path = "../fuzz/patterns.rs"]
mod patterns;
mod promise;
mod seeds;
mod tally;
#[cfg(test)]
mod tests;
mod trial;

use anyhow::{Context as _, Result};
use clap::{Args, Parser, ValueEnum};
use promise::{Group, Promise};
use seeds::Source;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;
use tally::Tally;
use whittle::llvm::surgery::BackEnd;
use whittle::llvm::{Context, Module, initialize_targets};

#[derive(Parser)]
enum Command {
    /// Print the pipeline and the module that a seed gives
    Generate { source: Source, seed: u64 },
    /// Check the modules of some seeds. Each seed has one target and one pipeline
    Run {
        source: Source,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 100)]
        count: u64,
        /// Start no module after this time
        #[arg(long)]
        seconds: Option<u64>,
        /// Use this pipeline for every seed
        #[arg(long)]
        pipeline: Option<String>,
        #[command(flatten)]
        options: Options,
    },
    /// Check one pipeline on files of IR, each for its own target
    Check {
        pipeline: String,
        #[arg(required = true)]
        files: Vec<PathBuf>,
        /// Compile for this triple instead, which must have the same processor
        #[arg(long, value_name = "TRIPLE")]
        retarget: Option<String>,
        #[command(flatten)]
        options: Options,
    },
}

#[derive(Args)]
struct Options {
    /// Check only this group of promises
    #[arg(long)]
    group: Option<Group>,
    /// Check only these promises
    #[arg(long, value_delimiter = ',', conflicts_with = "group")]
    promise: Vec<Promise>,
    /// List every finding, and not only the first few of each promise
    #[arg(long)]
    all: bool,
    /// Name each module before it is checked, to find one that ends the process
    #[arg(long)]
    verbose: bool,
    #[arg(long, default_value_t = 1)]
    jobs: usize,
}

impl Options {
    fn promises(&self) -> Vec<Promise> {
        let is_in_group = |promise: &Promise| self.group.is_none_or(|group| promise.group() == group);
        let all = || Promise::value_variants().iter().copied().filter(is_in_group).collect();
        if self.promise.is_empty() { all() } else { self.promise.clone() }
    }

    /// Checks the modules that `origin` names, from index 0 until it gives `None`. `check` returns its pipeline too.
    fn check_each(
        &self,
        origin: impl Fn(u64) -> Option<String> + Sync,
        check: impl Fn(&Context, u64) -> Result<(String, trial::Verdict)> + Sync,
    ) -> Result<Tally> {
        let (next, tally) = (AtomicU64::new(0), Mutex::new(Tally::default()));
        let work = || loop {
            let index = next.fetch_add(1, Relaxed);
            let Some(origin) = origin(index) else { return anyhow::Ok(()) };
            if self.verbose {
                eprintln!("{origin}");
            }
            let (pipeline, verdict) = check(&Context::new(), index).with_context(|| origin.clone())?;
            tally.lock().unwrap().add(&origin, &pipeline, &verdict, self.all);
        };
        std::thread::scope(|scope| {
            // LLVM recurses as deeply as on a compiler's main thread.
            let spawn = |_| std::thread::Builder::new().stack_size(64 << 20).spawn_scoped(scope, work);
            let workers = (0..self.jobs.max(1)).map(spawn).collect::<Result<Vec<_>, _>>()?;
            workers.into_iter().try_for_each(|worker| worker.join().expect("a worker panicked"))
        })?;
        Ok(tally.into_inner()?)
    }
}

fn retarget(module: Module, triple: &str) -> Result<()> {
    BackEnd::new(triple)?.retarget(module);
    if triple.contains("apple") {
        module.globals().filter(|global| global.is_object()).for_each(|global| global.set_comdat(None));
    }
    Ok(())
}

/// Returns whether all promises hold.
fn run(command: Command) -> Result<bool> {
    let tally = match command {
        Command::Generate { source, seed } => {
            let context = Context::new();
            let case = source.case(&context, seed)?;
            print!("; {}\n{}", case.pipeline, *case.module);
            return Ok(true);
        }
        Command::Run { source, seed, count, seconds, pipeline, options } => {
            let (mut promises, started) = (options.promises(), Instant::now());
            promises.retain(|&promise| source.shows(promise));
            let is_in_time = || seconds.is_none_or(|seconds| started.elapsed().as_secs() < seconds);
            let origin = |index| (index < count && is_in_time()).then(|| format!("seed {}", seed + index));
            options.check_each(origin, |context, index| {
                let case = source.case(context, seed + index)?;
                let pipeline = pipeline.as_deref().unwrap_or(case.pipeline);
                Ok((pipeline.into(), trial::run(&case.module, pipeline, &promises)?))
            })?
        }
        Command::Check { pipeline, files, retarget: triple, options } => {
            let origin = |index| files.get(index as usize).map(|file| file.display().to_string());
            options.check_each(origin, |context, index| {
                let module = context.read(&files[index as usize])?;
                triple.as_ref().map_or(Ok(()), |triple| retarget(*module, triple))?;
                Ok((pipeline.clone(), trial::run(&module, &pipeline, &options.promises())?))
            })?
        }
    };
    print!("{tally}");
    Ok(tally.is_clean())
}

fn main() -> ExitCode {
    initialize_targets();
    match run(Command::parse()) {
        Ok(is_clean) => ExitCode::from(u8::from(!is_clean)),
        Err(error) => {
            eprintln!("check-objects: {error:#}");
            ExitCode::from(2)
        }
    }
}
