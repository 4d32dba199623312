//! The rewrites.

pub mod fold;
pub mod merge;
pub mod outline;
