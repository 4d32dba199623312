//! LLVM passes that shrink, narrow, normalize and reduce IR. `docs/architecture.md` has the map.

mod analysis;
pub mod diff;
mod graph;
#[allow(unsafe_code)]
pub mod llvm;
pub mod narrow;
pub mod normalize;
pub mod options;
pub mod pass;
#[allow(unsafe_code)]
pub mod plugin;
pub mod reduce;
pub mod similarity;
pub mod size;
