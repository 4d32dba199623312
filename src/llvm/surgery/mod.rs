//! Edits that take IR apart, and reading, writing and compiling it exactly: what the reducer needs.

mod code;
mod disassembler;
mod module;
mod nodes;
mod parts;
mod tools;

pub use code::Dominance;
pub use disassembler::Disassembler;
pub use module::ModuleText;
pub use nodes::NamedMetadata;
pub use parts::Part;
pub use tools::{BackEnd, Format, ObjectFile, Standalone, abort_on_fatal_error};

use super::prelude::*;

/// The pointers that `produce` writes to the sink.
pub(super) fn collect_pointers<T>(produce: impl FnOnce(WhittleSink)) -> Vec<*mut T> {
    let bytes = collect_bytes(produce).1;
    bytes.as_chunks().0.iter().map(|&word| std::ptr::with_exposed_provenance_mut(usize::from_ne_bytes(word))).collect()
}
