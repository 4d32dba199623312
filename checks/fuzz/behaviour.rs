//! What an unoptimized module does, which every result made from it must do too.

use crate::source::Source;
use crate::trace::{Event, trace};
use anyhow::{Context as _, Result, bail, ensure};
use std::process::Command;
use whittle::llvm::surgery::BackEnd;
use whittle::llvm::{Function, Module, OwnedModule};

const INPUTS: [[i64; 2]; 6] = [[0, 0], [2, 7], [300, 2], [-1, 1], [2147483647, 6], [4, -2147483648]];
const STEPS: u64 = 20_000;
/// Many of csmith's programs never end, and the rest end at once.
const SECONDS: &str = "0.4";
const PATIENT_SECONDS: &str = "60";

pub enum Behaviour {
    /// What each defined call of an entry function shows in the interpreter, which needs no optimizer to expose a
    /// broken promise.
    Traces(Vec<(String, [i64; 2], Vec<Event>)>),
    /// What the program prints, also after a following O2.
    Prints(Vec<u8>),
    /// It stays valid under O2, and the back end takes the result.
    Compiles,
}

/// What the program prints, if it ends well and in time.
fn execute(module: Module, seconds: &str) -> Result<Option<Vec<u8>>> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, module.to_bitcode())?;
    let output = Command::new("timeout").args([seconds, "lli", "-O0", "-jit-kind=mcjit"]).arg(file.path()).output()?;
    Ok(output.status.success().then_some(output.stdout))
}

fn optimized<'a>(module: &OwnedModule<'a>) -> Result<OwnedModule<'a>> {
    let copy = module.clone();
    copy.run_passes("default<O2>")?;
    copy.verify().map(|()| copy)
}

impl Behaviour {
    /// `None` for a module that shows nothing.
    pub fn of(source: Source, module: &OwnedModule) -> Result<Option<Self>> {
        Ok(match source {
            Source::NearCopies | Source::Patterns => {
                let run = |entry: Function, input| Some((entry.name(), input, trace(entry, input, STEPS).ok()?));
                let entries = module.definitions().filter(|function| function.name().starts_with("entry"));
                let runs = entries.flat_map(|entry| INPUTS.into_iter().filter_map(move |input| run(entry, input)));
                Some(Vec::from_iter(runs)).filter(|runs| !runs.is_empty()).map(Self::Traces)
            }
            Source::Csmith => execute(**module, SECONDS)?.map(Self::Prints),
            Source::Stress => Some(Self::Compiles),
        })
    }

    pub fn require_of(&self, module: &OwnedModule) -> Result<()> {
        match self {
            Self::Traces(runs) => {
                for (name, input, old) in runs {
                    let function = module.function(name).with_context(|| format!("{name} is gone"))?;
                    let new = match trace(function, *input, 20 * STEPS) {
                        Ok(new) => new,
                        Err(stop) => bail!("{name}{input:?} stops: {stop}"),
                    };
                    let is_same = new.len() == old.len() && new.iter().zip(old).all(|(new, old)| new.refines(old));
                    ensure!(is_same, "{name}{input:?} gave {old:?}, and now gives {new:?}");
                }
            }
            Self::Prints(old) => {
                for (result, when) in [(module, "at once"), (&optimized(module)?, "after O2")] {
                    let new = execute(**result, PATIENT_SECONDS)?.with_context(|| format!("it fails {when}"))?;
                    ensure!(new == *old, "it printed {}, and {when} {}", old.escape_ascii(), new.escape_ascii());
                }
            }
            Self::Compiles => BackEnd::new("")?.compile(*optimized(module)?)?,
        }
        Ok(())
    }
}
