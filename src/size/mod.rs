//! The size passes: `whittle-shrink`, and its stages as passes of their own.
//!
//! The `driver` runs the table of `stages` in rounds. A stage finds rewrites with the quick model (`estimate`), and
//! proposes them. `admission` refuses those that a linker or a stack analysis would mind. The stage makes the rest
//! through the `editor`, which keeps what they replace. Then `verdict` has the real back end `measure` the functions
//! before and after, and takes back what does not pay or breaks a promise.

mod admission;
mod audit;
mod budget;
mod driver;
mod editor;
mod eligibility;
pub mod estimate;
pub mod measure;
mod settings;
pub mod share;
mod stages;
mod summary;
mod triage;
mod verdict;

use crate::options::Options;
use crate::pass::{Pass, PassInfo, Phase, Point};
use anyhow::Result;
use settings::Settings;

pub const SHRINK: PassInfo = PassInfo {
    name: "whittle-shrink",
    build,
    required: false,
    // It runs once, in the last pipeline before the back end.
    automatic: |point| match point {
        Point::OptimizerLast(Phase::Compile) => Some("size-only;per-file;sections=host"),
        Point::OptimizerLast(Phase::Unknown) => Some("size-only;per-file;sections=host;skip-lto-input"),
        Point::OptimizerLast(Phase::PreLink) => Some("lto-input"),
        Point::OptimizerLast(Phase::PostLink) | Point::FullLtoLast => Some("size-only;lto"),
        _ => None,
    },
};

pub const MERGE: PassInfo = PassInfo {
    name: "whittle-merge",
    build: |options| alone(MERGE.name, options),
    required: false,
    automatic: |_| None,
};

pub const OUTLINE: PassInfo = PassInfo {
    name: "whittle-outline",
    build: |options| alone(OUTLINE.name, options),
    required: false,
    automatic: |_| None,
};

/// The passes that `whittle-shrink` is made of. Whole functions come first, since outlining from two near-copies would
/// hide that they are.
pub const PARTS: [&str; 2] = [MERGE.name, OUTLINE.name];

fn alone(name: &'static str, options: &mut Options) -> Result<Pass> {
    Ok(driver::pass(vec![(name, Settings::PLAIN.read(options)?)]))
}

fn build(options: &mut Options) -> Result<Pass> {
    let common = Settings { icf: true, ..Settings::PLAIN }.read(options)?;
    let mut parts = Vec::new();
    for name in PARTS {
        let Some(text) = options.stage(name) else { continue };
        let mut own = Options::new(&text);
        parts.push((name, common.read(&mut own)?));
        own.finish()?;
    }
    Ok(driver::pass(parts))
}
