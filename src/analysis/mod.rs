//! What several passes ask about a module or a function.

pub mod hash;
