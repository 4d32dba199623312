//! `whittle diff`: the real changes between two modules.
//!
//! Phases: `files` pairs the modules of two files, and `modules` compares one pair. There `strip` removes what the user
//! does not want compared; `pairing` finds each global of the old module in the new one, which then takes its name;
//! `scope` narrows that to some functions; both sides are normalized, and `matching` names the new values after the
//! old; `bodies` and LLVM print them, and
//! `listing` spells out what the printed text refers to by number; `report` compares the lines. `steps`
//! does the last three after each pass of a pipeline, and `source` compares comments and plain text for git.
//!
//! Invariant: if no change is reported, the modules are the same program. Pairing and matching only choose names, and
//! no two things get one name, so a poor choice lengthens the diff but hides nothing. `symbol_use` says which names a
//! program can tell apart and `order` which orders, and those are always compared.
//!
//! Cost: near-linear in the two modules, plus a line diff of each function that changed.

mod bodies;
mod dependencies;
mod files;
mod listing;
mod matching;
mod metadata;
mod modules;
mod order;
mod pairing;
mod printed;
mod report;
mod scope;
mod settings;
pub mod source;
pub mod steps;
mod strip;
pub mod symbol;
mod symbol_use;
mod types;

pub use files::compare_files;
pub use modules::compare;
pub use report::{Change, Hunk, Kind, Status};
pub use settings::{Patterns, Settings};
