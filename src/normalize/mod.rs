//! `whittle-normalize`: one text for functions that differ only in names and in orders that mean nothing.
//!
//! Vocabulary. A *node* is an argument, block or instruction. A *step* is an instruction that keeps its order against
//! the other steps of its block, such as a store; the rest float between them. A node's *label* hashes what it does,
//! its *identity* hashes the least of its surroundings that tells it from its look-alikes, and its *rank* hashes as
//! much of the function as it takes to tell it from every other node.
//!
//! Phases: `layout` orders the blocks; `read` turns the function into a `graph`, with the limits that `motion` sets;
//! `identity` and `rank` tell the nodes apart; `schedule` orders operands and instructions; `names` spells the
//! identities; `rewrite` and `records` edit the IR.
//!
//! Invariants. No decision reads a name, a debug record, or the input's order of anything that may move, except to
//! choose among nodes that the rank cannot tell apart. An instruction stays in its block, and never rises above a step.
//! Identities decide first and ranks only break ties, because an edit changes fewer identities than ranks.
//!
//! Cost: O(n log n) in operands, with no recursion.

pub mod digest;
pub mod graph;
mod identity;
mod motion;
mod names;
mod rank;
mod read;
mod records;
mod rewrite;
mod schedule;

use crate::llvm::Function;
use crate::options::Options;
use crate::pass::{Change, Pass, PassInfo};
use graph::{Graph, Id, Table};
pub use schedule::Schedule;

pub const PASS: PassInfo = PassInfo {
    name: "whittle-normalize",
    build: |options| {
        let settings = Settings::read(options);
        Ok(Pass::Function(Box::new(move |function, _| Ok(NormalForm::of(function, settings).apply()))))
    },
    // Unoptimized code is compared too, and clang marks it `optnone`.
    required: true,
    automatic: |_| None,
};

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub preserve_order: bool,
    pub rename_all: bool,
    pub fold_all: bool,
    pub reorder_operands: bool,
}

impl Settings {
    fn read(options: &mut Options) -> Self {
        Self {
            preserve_order: options.flag("preserve-order", false),
            rename_all: options.flag("rename-all", true),
            fold_all: options.flag("fold-all", true),
            reorder_operands: options.flag("reorder-operands", true),
        }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self::read(&mut Options::new(""))
    }
}

/// The decisions for one function. They hold until something else edits it.
pub struct NormalForm {
    function: Function,
    settings: Settings,
    ranks: Table<rank::Rank>,
    pub graph: Graph,
    pub schedule: Schedule,
    identities: Table<u64>,
    /// Empty for an instruction with no result.
    pub names: Table<Vec<u8>>,
}

impl NormalForm {
    pub fn of(function: Function, settings: Settings) -> Self {
        let graph = read::graph(function);
        let identities = identity::find(&graph);
        let ranks = rank::find(&graph, &identities.hashes);
        let schedule = Schedule::new(&graph, &identities.hashes, &ranks);
        let names = names::spell(&graph, &schedule, &identities.made_unique(&schedule.order), settings);
        Self { function, settings, ranks, graph, schedule, identities: identities.hashes, names }
    }

    /// Decides the order again, breaking ties as `model` did for the nodes that have a partner there.
    pub fn reorder_like(&mut self, model: &NormalForm, partners: &Table<Option<Id>>) {
        for (id, partner) in self.graph.ids().filter_map(|id| Some((id, partners[id]?))) {
            (self.identities[id], self.ranks[id]) = (model.identities[partner], model.ranks[partner]);
        }
        self.schedule = Schedule::new(&self.graph, &self.identities, &self.ranks);
    }

    /// The part of `apply` that stays inside each instruction. Call just one of the two.
    pub fn order_operands(&self) {
        rewrite::order_operands(&self.graph, &self.schedule, self.settings.reorder_operands);
    }

    pub fn apply(&self) -> Change {
        if !self.settings.preserve_order {
            self.order_operands();
            rewrite::order_blocks_and_instructions(&self.graph, &self.schedule);
        }
        self.function.with_names(|| rewrite::rename(&self.graph, &self.names));
        if self.settings.preserve_order { Change::Instructions } else { Change::Anything }
    }
}
