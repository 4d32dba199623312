//! `whittle-shrink`: the size pipeline.

use crate::pass::{PassInfo, Phase, Point};
use crate::share::session::{Session, size_pass};
use crate::{merge, outline};
use anyhow::Result;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-shrink",
    build: |options| size_pass(options, true, shrink),
    required: false,
    // It runs once, in the last pipeline before the back end.
    automatic: |point| match point {
        Point::OptimizerLast(Phase::Compile) => Some("size-only;per-file"),
        Point::OptimizerLast(Phase::Unknown) => Some("size-only;per-file;skip-lto-input"),
        Point::OptimizerLast(Phase::PostLink) | Point::FullLtoLast => Some("size-only"),
        _ => None,
    },
};

fn shrink(session: &mut Session) -> Result<()> {
    merge::merge(session)?;
    outline::outline(session)
}
