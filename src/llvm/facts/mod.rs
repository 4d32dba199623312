//! What LLVM's analyses and the target know about a function, and the edits that change an integer's width.

mod analyses;
mod edits;
mod target;

pub use analyses::{Analyses, Bounds, Loop};
pub use target::OperandKind;
