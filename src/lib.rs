//! LLVM passes that shrink, narrow, normalize and reduce IR. `docs/architecture.md` has the map.

pub mod analysis;
pub mod diff;
mod graph;
pub mod interpret;
#[allow(unsafe_code)]
pub mod llvm;
mod lto;
pub mod narrow;
pub mod normalize;
pub mod options;
pub mod pass;
#[allow(unsafe_code)]
pub mod plugin;
pub mod reduce;
#[allow(unsafe_code)]
pub mod sandbox;
pub mod similarity;
pub mod size;
pub mod triage;
