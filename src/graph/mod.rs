//! Graph structures on plain numbers, which several passes build from the IR.

pub mod alignment;
pub mod cut;
mod groups;
mod layout;

pub use groups::{Groups, numbered};
pub use layout::{Layout, Nesting};
