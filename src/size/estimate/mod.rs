//! The quick model, which ranks and prunes rewrites before they are measured.
//!
//! Code is counted in *terms*, such as a load or a register saved, and each target has a weight for each term. The
//! weights are fitted to the real back end's function sizes by `check-costs`. Time is priced in bytes too, by `frequency`.

mod frequency;
mod price_list;
mod prices;
mod targets;
mod terms;

pub use frequency::Frequencies;
pub use price_list::PriceList;
pub use prices::{Frame, Prices};
pub use targets::Model;
pub use terms::{Term, materializing};

/// What a rewrite saves: in bytes, and the error of that in square bytes.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    pub saving: f32,
    pub variance: f32,
}

/// The standard deviations of error that a saving must be worth, to be believed without measuring.
const CONFIDENCE: f32 = 2.5;

impl Estimate {
    /// A saving that only a trial can confirm.
    pub fn guess(saving: f32) -> Self {
        Self { saving, variance: f32::INFINITY }
    }

    pub fn is_sure(self) -> bool {
        self.saving > CONFIDENCE * self.variance.sqrt()
    }
}
