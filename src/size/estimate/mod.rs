//! The bytes that code takes in a loaded program.
//!
//! Code is counted in *terms*, such as a load or a register saved, and each target has a weight for each term. The
//! weights are fitted to the real back end's function sizes by `check-costs`. Time is priced in bytes too, by `frequency`.

mod frequency;
mod ledger;
mod prices;
mod targets;
mod terms;

pub use frequency::Frequencies;
pub use ledger::{Estimate, Ledger};
pub use prices::{Frame, Prices};
pub use targets::Model;
pub use terms::Term;
