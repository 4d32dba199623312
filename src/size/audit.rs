//! A second look at a round that saves little, on targets with a machine outliner.
//!
//! The outliner works on the whole module, so a function that no stage touched can lose the partner that it shared code
//! with. A trial of the changed functions alone does not show that. One of the whole module does.

use super::measure::{Batch, module_bytes, module_code};
use crate::analysis::target::Target;
use crate::llvm::{Host, Module};

/// A larger module is not copied. The more a round changes there, the more its errors cancel.
const MOST_INSTRUCTIONS: usize = 30_000;
/// A saving is sure if it is this many bytes, and this many times the root of the bytes that changed.
const SURE_BYTES: f32 = 64.0;
const SURE_FACTOR: f32 = 4.0;

pub fn is_marginal(saving: f32, changed_bytes: f32) -> bool {
    saving < SURE_BYTES + SURE_FACTOR * changed_bytes.sqrt()
}

/// A copy of the module's code before a round, where one is due.
pub struct Audit(Option<Batch>);

impl Audit {
    pub fn begin(module: Module) -> Self {
        let is_small = || module.definitions().map(super::triage::length).sum::<usize>() <= MOST_INSTRUCTIONS;
        Self((Target::of(module).has_machine_outliner() && is_small()).then(|| module_code(module)))
    }

    pub fn has_grown(self, module: Module, host: Host, data_saving: f32) -> bool {
        let with_data = |code: i64| code + data_saving as i64;
        self.0.is_some_and(|before| before.total_bytes(host).map(with_data) < module_bytes(module, host))
    }
}
