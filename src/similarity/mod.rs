//! Groups of structurally similar regions.
//!
//! A *region* is a run of nodes of the stream, and may span blocks. Two are similar if their nodes do the same
//! operations on the same types, and their values and blocks map one to one. They may differ in inputs, constants and
//! callees. `tokens` spells the stream so that similar regions are equal strings, and `repeats` finds those, in time
//! linear in the stream.

pub mod binary;
mod print;
pub mod repeats;
pub mod survey;
pub mod tokens;
pub mod weights;

pub use print::PASS;
