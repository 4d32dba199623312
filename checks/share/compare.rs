//! Checks that the size passes keep the behaviour of generated modules.

use crate::generate;
use crate::interpret::{Datum, Event, trace};
use anyhow::{Context as _, Result, bail, ensure};
use whittle::llvm::{Context, Module, OwnedModule};
use whittle::plugin::run_pipeline;

pub const PIPELINES: [&str; 5] = [
    "whittle-outline<no-cost>",
    "whittle-merge<no-cost>",
    "whittle-shrink",
    "whittle-shrink<no-cost;per-file>,whittle-shrink<no-cost>",
    "whittle-outline,whittle-merge",
];

const INPUTS: [[i64; 2]; 6] = [[0, 0], [2, 7], [300, 2], [-1, 1], [2147483647, 6], [4, -2147483648]];
const STEPS: u32 = 20_000;

#[derive(Default)]
pub struct Tally {
    pub modules: u64,
    /// For each pipeline, how many modules it changed.
    pub changed: [u64; PIPELINES.len()],
    /// Runs of an original that were defined, and so compared.
    pub runs: u64,
}

pub fn input(context: &Context, seed: u64) -> Result<OwnedModule<'_>> {
    let module = context.parse(generate::module(seed).as_bytes(), "near-copies")?;
    // Cleaning up makes phis with many entries and shared tails. Without it, unreachable blocks remain.
    module.run_passes(
        ["mem2reg", "mem2reg,simplifycfg<no-switch-range-to-icmp;no-speculate-blocks>"][seed as usize % 2],
    )?;
    Ok(module)
}

/// Poison in the original allows anything in its place.
fn refines(new: &Event, old: &Event) -> bool {
    use {Datum::Poison, Event::*};
    new == old
        || matches!(
            (new, old),
            (Observed(_), Observed(Poison)) | (Returned(_), Returned(Poison)) | (Memory(..), Memory(.., Poison))
        )
}

type Run = (String, [i64; 2], Vec<Event>);

fn check(module: Module, pipeline: &str, runs: &[Run]) -> Result<()> {
    run_pipeline(module, pipeline)?;
    module.verify()?;
    for (name, input, old) in runs {
        let function = module.function(name).with_context(|| format!("{name} is gone"))?;
        let new = match trace(function, *input, 20 * STEPS) {
            Ok(new) => new,
            Err(stop) => bail!("{name}{input:?} stops: {stop:?}"),
        };
        let is_same = new.len() == old.len() && new.iter().zip(old).all(|(new, old)| refines(new, old));
        ensure!(is_same, "{name}{input:?} gave {old:?}, and now gives {new:?}");
    }
    Ok(())
}

pub fn check_seed(seed: u64, tally: &mut Tally) -> Result<()> {
    let context = Context::new();
    let original = input(&context, seed)?;
    let entries = original.functions().filter(|function| function.name().starts_with("entry"));
    let run_all = |entry: whittle::llvm::Function| {
        INPUTS.into_iter().filter_map(move |input| Some((entry.name(), input, trace(entry, input, STEPS).ok()?)))
    };
    let runs: Vec<Run> = entries.flat_map(run_all).collect();
    let size = |module: Module| module.definitions().map(|function| function.insts().count()).collect::<Vec<_>>();
    for (pipeline, changed) in PIPELINES.iter().zip(&mut tally.changed) {
        let module = original.clone();
        check(*module, pipeline, &runs).with_context(|| format!("`check-share generate {seed}` under {pipeline}"))?;
        *changed += u64::from(size(*module) != size(*original));
    }
    tally.modules += 1;
    tally.runs += runs.len() as u64;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::interpret::Stop;

    #[test]
    fn near_copies_keep_their_behaviour() {
        let mut tally = Tally::default();
        (0..60).for_each(|seed| check_seed(seed, &mut tally).unwrap());
        assert!(tally.runs > 600 && tally.changed.iter().all(|&changed| changed > 20), "{:?}", tally.changed);
    }

    fn run(body: &str) -> Result<Vec<Event>, Stop> {
        let text = format!(
            "declare void @llvm.lifetime.end.p0(i64, ptr)
             define void @poke(ptr %p) {{ store i32 1, ptr %p  ret void }}
             define i32 @f(i32 %x, i32 %y) {{ %slot = alloca i32  {body} }}"
        );
        trace(Context::new().parse(text.as_bytes(), "test").unwrap().function("f").unwrap(), [2147483647, 1], 100)
    }

    #[test]
    fn the_interpreter_notices_broken_promises() {
        assert_eq!(run("%s = add i32 %x, %y  ret i32 %s").unwrap(), [Event::Returned(Datum::Integer(-2147483648))]);
        assert_eq!(run("%s = add nsw i32 %x, %y  ret i32 %s").unwrap(), [Event::Returned(Datum::Poison)]);
        assert!(run("call void @poke(ptr %slot)  ret i32 0").is_ok());
        assert!(matches!(run("tail call void @poke(ptr %slot)  ret i32 0"), Err(Stop::Undefined(_))));
        let late = "call void @llvm.lifetime.end.p0(i64 4, ptr %slot)  call void @poke(ptr %slot)  ret i32 0";
        assert!(matches!(run(late), Err(Stop::Undefined(_))));
    }
}
