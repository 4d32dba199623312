//! `whittle-shrink`: the size pipeline.

pub mod estimate;
mod session;
pub mod share;
pub mod stages;

use crate::options::Options;
use crate::pass::{Pass, PassInfo, Phase, Point};
use crate::size::session::{Settings, Stage, size_pass};
use anyhow::Result;
use stages::{merge, outline};

pub const PASS: PassInfo = PassInfo {
    name: "whittle-shrink",
    build,
    required: false,
    // It runs once, in the last pipeline before the back end.
    automatic: |point| match point {
        Point::OptimizerLast(Phase::Compile) => Some("size-only;per-file"),
        Point::OptimizerLast(Phase::Unknown) => Some("size-only;per-file;skip-lto-input"),
        Point::OptimizerLast(Phase::PostLink) | Point::FullLtoLast => Some("size-only"),
        _ => None,
    },
};

/// Whole functions come first, since outlining from two near-copies would hide that they are.
pub const STAGES: [&str; 2] = [merge::PASS.name, outline::PASS.name];

fn build(options: &mut Options) -> Result<Pass> {
    let common = Settings::PLAIN.with_icf().read(options)?;
    let mut stages: Vec<Stage> = Vec::new();
    for (name, work) in STAGES.into_iter().zip([merge::merge, outline::outline]) {
        let Some(text) = options.stage(name) else { continue };
        let mut own = Options::new(&text);
        stages.push((common.read(&mut own)?, work));
        own.finish()?;
    }
    Ok(size_pass(stages))
}
