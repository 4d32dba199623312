//! Decides whether a round that saves little may stay, given what the trial of its changed functions cannot see.
//!
//! The machine outliner works on the whole module, so a function that no stage touched can lose the partner that it
//! shared code with. Only a trial of the whole module shows that.

use super::measure::{Batch, length, module_bytes, module_code};
use crate::analysis::target::has_machine_outliner;
use crate::llvm::{Host, Module};

/// Compiling a larger module twice more would take too long.
const MOST_INSTRUCTIONS: usize = 8_000;
/// What an object may gain in padding at the end of its unwind table.
const PADDING: f32 = 4.0;
/// A saving is sure if it is this many bytes, and this many times the root of the bytes that changed.
const SURE_BYTES: f32 = 64.0;
const SURE_FACTOR: f32 = 4.0;
/// The confidence that a saving needs in a module that is too large to compile.
const UNCHECKED_CONFIDENCE: f32 = 0.5;

/// What trials have measured.
#[derive(Clone, Copy, Default)]
pub struct Gain {
    pub saving: f32,
    /// The bytes that the changed functions had.
    pub changed_bytes: f32,
}

impl Gain {
    pub fn plus(self, more: Self) -> Self {
        Self { saving: self.saving + more.saving, changed_bytes: self.changed_bytes + more.changed_bytes }
    }

    /// At least 1 where the outliner cannot turn it into a loss.
    fn confidence(self) -> f32 {
        self.saving / (SURE_BYTES + SURE_FACTOR * self.changed_bytes.sqrt())
    }
}

/// How a module's rounds are checked.
pub enum Audit {
    NoOutliner,
    /// With a copy of the module's code before the round.
    Small(Batch),
    Large,
}

impl Audit {
    pub fn begin(module: Module) -> Self {
        if !has_machine_outliner(module) {
            Self::NoOutliner
        } else if module.definitions().map(length).sum::<usize>() <= MOST_INSTRUCTIONS {
            Self::Small(module_code(module))
        } else {
            Self::Large
        }
    }

    /// `gain` is that of all rounds so far, and `data_saving` that of this one.
    pub fn passes(self, module: Module, host: Host, gain: Gain, data_saving: f32) -> bool {
        match self {
            _ if gain.saving < PADDING => false,
            Self::Small(before) if gain.confidence() < 1.0 => {
                before.total_bytes(host).map(|code| code + data_saving as i64) >= module_bytes(module, host)
            }
            Self::Large => gain.confidence() >= UNCHECKED_CONFIDENCE,
            Self::NoOutliner | Self::Small(_) => true,
        }
    }
}
