//! The bytes that code takes in a loaded program.
//!
//! Code is counted in *terms*, such as a load or a register saved, and each target has a weight for each term. The
//! weights are fitted to the real back end's function sizes by `check-share calibrate`.

mod prices;
mod targets;
mod terms;

pub use prices::{Frame, Prices};
pub use targets::Model;
pub use terms::Term;

pub fn knob(name: &'static str, default: f32) -> f32 {
    thread_local!(static K: Vec<(String, f32)> = std::env::var("K").unwrap_or_default().split(',').filter_map(|item| item.split_once('=')).map(|(k, v)| (k.to_owned(), v.parse().unwrap())).collect());
    K.with(|k| k.iter().find(|(key, _)| key == name).map_or(default, |(_, v)| *v))
}
