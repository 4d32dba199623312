//! What the editor records of one round, and the verdict reads.

use super::measure::{Batch, Measurements};
use super::triage::Silhouette;
use crate::llvm::backend::Snapshot;
use crate::llvm::{Attribute, Function, Global, Place};
use indexmap::{IndexMap, IndexSet};

/// Where all the code of a function went.
#[derive(Clone, Copy, PartialEq)]
pub enum Forward {
    Body(Function),
    /// To an old function with the same code.
    Twin,
    /// It was inlined, and keeps its body for any caller that is taken back.
    Callers,
}

/// All that a stage may change of a function.
pub struct Backup {
    function: Function,
    body: Snapshot,
    attributes: Vec<Attribute>,
}

impl Backup {
    pub fn of(function: Function) -> Self {
        Self { function, body: Snapshot::of(function), attributes: function.attributes().at(Place::Function) }
    }

    pub fn restore(self) {
        self.body.restore();
        let list = self.function.attributes();
        let present = list.at(Place::Function);
        if present != self.attributes {
            present.into_iter().for_each(|attribute| list.remove(Place::Function, attribute));
            self.attributes.into_iter().for_each(|attribute| list.add(Place::Function, attribute));
        }
    }
}

/// What a changed function was like, and what became of it.
pub struct Original {
    pub backup: Backup,
    pub had_canary: bool,
    pub called_by_address: Vec<Global>,
    /// It does not recurse, and runs under an operating system.
    pub has_ample_stack: bool,
    /// What its stack may still grow by, if an earlier round has changed or made it.
    pub spare_stack: Option<u64>,
    pub silhouette: Silhouette,
    /// The functions that it named.
    pub named: Vec<Function>,
    pub forward: Option<Forward>,
    /// The functions whose code it has taken in.
    pub inlined: Vec<Function>,
    /// One of its tail calls may now stand for several.
    pub joins_jumps: bool,
    /// The bytes that the quick model expects it to lose, and the time that it loses, priced in bytes.
    pub saving: f32,
    pub penalty: f32,
}

/// Changed functions whose edits stay or go together.
pub struct Bond {
    pub functions: Vec<Function>,
    /// The bytes of variables that go with the edits, less those that come. A trial counts only code.
    pub data_saving: f32,
}

/// The edits of one round.
#[derive(Default)]
pub struct Transaction {
    pub changed: IndexMap<Function, Original>,
    pub created: IndexSet<Function>,
    pub bonds: Vec<Bond>,
    /// Where the round is measured: what is known already, and copies of the old bodies that are not.
    pub before: Option<(Measurements, Batch)>,
}
