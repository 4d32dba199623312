//! From a wrong result or a crashing command to a bug report.
//!
//! `bisect` finds the step of a pipeline or a build that goes wrong. `miscompile` and `crash` set the reducer to work
//! on a wrong result and on a command line. An `oracle` says whether a module still does what the input did, and
//! `toolchain` takes other people's command lines apart.

pub mod bisect;
pub mod crash;
pub mod miscompile;
mod oracle;
mod toolchain;

pub use oracle::Unfit;
pub use toolchain::{Line, shell_words};

use crate::llvm::{BackEnd, Context, Module, OwnedModule};
use anyhow::Result;
use std::time::Duration;

/// Gives a module that names only its triple the data layout that `opt` would.
pub fn infer_layout(module: Module) {
    if module.data_layout().is_empty()
        && !module.triple().is_empty()
        && let Ok(back_end) = BackEnd::new(&module.triple())
    {
        back_end.retarget(module);
    }
}

/// Many times the CPU time that any pipeline takes on the module.
fn ample_time(module: Module) -> Duration {
    let instructions = module.definitions().flat_map(|function| function.insts()).count();
    Duration::from_millis(20_000 + 5 * instructions as u64)
}

/// The module after a pipeline, which runs where a crash does no harm.
fn optimized<'a>(context: &'a Context, module: Module, pipeline: &str) -> Result<OwnedModule<'a>> {
    let bitcode = crate::sandbox::compile(ample_time(module), |_| {
        crate::plugin::run_named_passes(module, pipeline, None)?;
        module.verify().map(|()| module.to_bitcode())
    })?;
    context.reload(&bitcode)
}
