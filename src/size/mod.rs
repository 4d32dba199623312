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
mod transaction;
mod triage;
mod verdict;

use crate::options::Options;
use crate::pass::{Pass, PassInfo, Phase, Point};
use anyhow::Result;
use settings::{Effort, Settings};

pub const SHRINK: PassInfo = PassInfo {
    name: "whittle-shrink",
    build,
    required: false,
    // It runs once, in the last pipeline before the back end.
    automatic: |point| match point {
        Point::OptimizerLast(Phase::Compile) => Some("size-only;per-file;sections=host;prune"),
        Point::OptimizerLast(Phase::Unknown) => Some("size-only;per-file;sections=host;prune;skip-lto-input"),
        Point::OptimizerLast(Phase::PreLink) => Some("lto-input"),
        Point::OptimizerLast(Phase::PostLink) => Some("size-only;lto;prune"),
        Point::FullLtoLast => Some("size-only;lto"),
        _ => None,
    },
};

/// A pass that `whittle-shrink` is made of.
pub struct Part {
    pub info: PassInfo,
    runs: Runs,
}

/// When a part runs unasked.
enum Runs {
    Always,
    /// Made at every legal place, its rewrites would leave little to share.
    WithCosts,
    AtMax,
}

macro_rules! part {
    ($name:literal, $runs:ident) => {
        Part {
            info: PassInfo {
                name: $name,
                build: |options| alone($name, options),
                required: false,
                automatic: |_| None,
            },
            runs: Runs::$runs,
        }
    };
}

/// In the order in which they run. Whole functions come first, since any other edit to two near-copies may hide that they
/// are. What needs no call comes before outlining, and choices for the back end come last.
pub static PARTS: [Part; 8] = [
    part!("whittle-merge", Always),
    part!("whittle-inline", AtMax),
    part!("whittle-tables", AtMax),
    part!("whittle-reroll", WithCosts),
    part!("whittle-tails", WithCosts),
    part!("whittle-outline", Always),
    part!("whittle-variants", AtMax),
    part!("whittle-frames", WithCosts),
];

fn alone(name: &'static str, options: &mut Options) -> Result<Pass> {
    Ok(driver::pass(vec![(name, Settings::PLAIN.read(options)?)]))
}

fn build(options: &mut Options) -> Result<Pass> {
    let common = Settings { icf: true, ..Settings::PLAIN }.read(options)?;
    let mut parts = Vec::new();
    for Part { info, runs } in &PARTS {
        let is_due = match runs {
            _ if common.effort == Effort::Max => true,
            Runs::Always => true,
            Runs::WithCosts => common.cost,
            Runs::AtMax => false,
        };
        let Some(text) = options.stage(info.name, is_due) else { continue };
        let mut own = Options::new(&text);
        parts.push((info.name, common.read(&mut own)?));
        own.finish()?;
    }
    Ok(driver::pass(parts))
}
