//! `whittle-lto`: makes up for what a host's link-time optimization lacks. It joins a pipeline by itself.

mod rust;

use crate::analysis::target::Target;
use crate::llvm::backend::ObjectFormat;
use crate::llvm::{Function, Host, Module};
use crate::pass::{Change, Pass, PassInfo, Phase, Point};
use anyhow::Result;
use std::sync::Once;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-lto",
    build: |options| {
        let step = match options.choice(&["pre-link", "full-early", "thin-early", "thin-last"]) {
            Some("pre-link") => warn_if_linker_loads_no_plugin,
            Some("thin-early") => start_thin_back_end,
            Some("thin-last") => resume_optimizing,
            _ => start_full_lto,
        };
        Ok(Pass::Module(Box::new(step)))
    },
    required: true,
    automatic: |point| match point {
        Point::OptimizerLast(Phase::PreLink | Phase::Unknown) => Some("pre-link"),
        Point::FullLtoEarly => Some("full-early"),
        Point::ThinLtoEarly => Some("thin-early"),
        Point::OptimizerLast(Phase::PostLink) => Some("thin-last"),
        _ => None,
    },
};

/// Not a diagnostic of the host, which `-Werror` would turn into a failed build.
fn warn_if_linker_loads_no_plugin(module: Module, _: Host) -> Result<Change> {
    static WARNING: Once = Once::new();
    let linker = match Target::of(module).format() {
        ObjectFormat::Wasm => "wasm-ld",
        ObjectFormat::Coff => "lld-link",
        _ => return Ok(Change::Nothing),
    };
    if module.is_lto_input() && module.definitions().any(Function::is_for_size) {
        WARNING.call_once(|| {
            eprintln!(
                "whittle: warning: nothing will shrink: under -flto that is the linker's job, and {linker} loads no \
                 plugins. Compile without -flto"
            )
        });
    }
    Ok(Change::Nothing)
}

fn start_full_lto(module: Module, _: Host) -> Result<Change> {
    Ok(if rust::extend_size_level_to_library(module) { Change::Anything } else { Change::Nothing })
}

/// If a Rust program comes with its standard library, rustc has already optimized the two together. Doing so again
/// would double the build's time, and make the program larger.
fn start_thin_back_end(module: Module, host: Host) -> Result<Change> {
    let change = start_full_lto(module, host)?;
    host.skip_optional_passes(change != Change::Nothing);
    Ok(change)
}

fn resume_optimizing(_: Module, host: Host) -> Result<Change> {
    host.skip_optional_passes(false);
    Ok(Change::Nothing)
}
