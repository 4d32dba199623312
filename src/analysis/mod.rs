//! What several passes ask about a module or a function.

pub mod address;
pub mod call_graph;
pub mod hash;
pub mod opt_out;
pub mod references;
pub mod target;
