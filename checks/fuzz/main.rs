//! Runs every pass on random modules, and checks that each result verifies, compiles and behaves as its input did.

mod behaviour;
mod csmith;
mod near_copies;
mod patterns;
mod source;
mod trace;

use anyhow::{Context as _, Result, ensure};
use behaviour::Behaviour;
use clap::Parser;
use indexmap::IndexMap;
use source::Source;
use std::ops::Range;
use std::path::{Path, PathBuf};
use whittle::llvm::{Context, OwnedModule, initialize_targets};
use whittle::plugin::run_pipeline;

#[derive(Parser)]
enum Command {
    /// Print the module that a seed gives
    Generate { source: Source, seed: u64 },
    /// Check the modules of some seeds, and print how many each pipeline changed, as JSON
    Run {
        source: Source,
        #[arg(long, default_value_t = 0)]
        seed: u64,
        #[arg(long, default_value_t = 100)]
        count: u64,
        /// Run only the pipelines that hold this text
        #[arg(long, value_name = "TEXT", default_value = "")]
        only: String,
        /// Keep the trial in hand in this folder, as `input.bc` and `pipeline`, so that it outlives a crash
        #[arg(long, value_name = "DIR")]
        keep: Option<PathBuf>,
    },
    /// Check one pipeline on one module, by the method of its source. A module that shows nothing passes
    Check { source: Source, pipeline: String, file: PathBuf },
}

/// The modules that were checked, and how many of them each pipeline changed.
type Tally = IndexMap<&'static str, u64>;

/// Returns whether the pipeline changed the module.
fn check(input: &OwnedModule, expected: &Behaviour, pipeline: &str) -> Result<bool> {
    let output = input.clone();
    let before = output.to_bitcode();
    run_pipeline(*output, pipeline)?;
    output.verify()?;
    let has_changed = output.to_bitcode() != before;
    if has_changed && let Err(finding) = expected.require_of(&output) {
        // LLVM has miscompiles of its own.
        ensure!(pipeline.starts_with("default<") && fails_without_plugin(input, expected, pipeline)?, finding);
    }
    Ok(has_changed)
}

fn fails_without_plugin(input: &OwnedModule, expected: &Behaviour, pipeline: &str) -> Result<bool> {
    let output = input.clone();
    output.run_passes(pipeline)?;
    Ok(expected.require_of(&output).is_err())
}

fn run(source: Source, seeds: Range<u64>, only: &str, keep: Option<&Path>) -> Result<Tally> {
    let keep = |name: &str, bytes: &[u8]| keep.map_or(Ok(()), |dir| std::fs::write(dir.join(name), bytes));
    let mut tally = Tally::from([("modules", 0)]);
    for seed in seeds {
        let context = Context::new();
        let raw = source.module(&context, seed)?;
        let Some(expected) = Behaviour::of(source, &raw)? else { continue };
        tally["modules"] += 1;
        let prepared = raw.clone();
        prepared.run_passes(source.preparation(seed))?;
        for (input, pipelines) in [(&raw, source.compiler_pipelines()), (&prepared, &source.pipelines())] {
            keep("input.bc", &input.to_bitcode())?;
            for &pipeline in pipelines.iter().filter(|pipeline| pipeline.contains(only)) {
                keep("pipeline", pipeline.as_bytes())?;
                let outcome =
                    check(input, &expected, pipeline).with_context(|| format!("seed {seed} under {pipeline}"));
                *tally.entry(pipeline).or_default() += u64::from(outcome?);
            }
        }
    }
    Ok(tally)
}

fn main() -> Result<()> {
    initialize_targets();
    let context = Context::new();
    match Command::parse() {
        Command::Generate { source, seed } => {
            let module = source.module(&context, seed)?;
            module.run_passes(source.preparation(seed))?;
            print!("{}", *module);
        }
        Command::Run { source, seed, count, only, keep } => {
            let tally = run(source, seed..seed.saturating_add(count), &only, keep.as_deref())?;
            println!("{}", serde_json::to_string(&Vec::from_iter(tally))?);
        }
        Command::Check { source, pipeline, file } => {
            let module = context.read(&file)?;
            if let Some(expected) = Behaviour::of(source, &module)? {
                check(&module, &expected, &pipeline)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_copies_keep_their_behaviour() {
        let tally = run(Source::NearCopies, 0..60, "", None).unwrap();
        assert!(tally.iter().all(|(name, &count)| count > 20 || name.contains("narrow")), "{tally:?}");
    }

    #[test]
    fn a_pipeline_that_changes_behaviour_is_a_finding() {
        let context = Context::new();
        let text = "define i32 @entry(i32 %x, i32 %y) { %r = add i32 %x, %y  ret i32 %r }";
        let module = context.parse(text.as_bytes(), "test").unwrap();
        let expected = Behaviour::of(Source::NearCopies, &module).unwrap().unwrap();
        let finding = check(&module, &expected, "whittle-delta<operands-zero>").unwrap_err();
        assert!(finding.to_string().contains("now gives"), "{finding}");
    }
}
