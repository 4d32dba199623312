//! The bytes that code takes in a loaded program.
//!
//! Code is counted in *terms*, such as a load or a register saved, and each target has a weight for each term. The
//! weights are fitted to the real back end's function sizes by `check-costs`.

mod prices;
mod targets;
mod terms;

pub use prices::{Frame, Prices};
pub use targets::Model;
pub use terms::Term;

#[macro_export]
macro_rules! knob {
    ($name:literal, $default:expr) => {{
        static K: std::sync::OnceLock<Option<f32>> = std::sync::OnceLock::new();
        K.get_or_init(|| {
            std::env::var("K")
                .unwrap_or_default()
                .split(',')
                .filter_map(|item| item.split_once('='))
                .find(|(k, _)| *k == $name)
                .map(|(_, v)| v.parse().unwrap())
        })
        .unwrap_or($default)
    }};
}
pub use knob;
