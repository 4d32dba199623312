//! Whittle's tooling. It builds without LLVM, so that it can install LLVM.

pub mod bench;
pub mod cache;
pub mod corpus;
pub mod demo;
pub mod fuzz;
pub mod image;
pub mod llvm;
pub mod packages;
pub mod process;
pub mod product;
pub mod report;
pub mod sid;
pub mod test;

use std::path::Path;

/// The top of the checkout.
pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies inside the checkout")
}

/// A list on the command line that is left empty means every choice.
fn chosen_or_all<T: clap::ValueEnum>(chosen: &[T]) -> &[T] {
    if chosen.is_empty() { T::value_variants() } else { chosen }
}
