//! The bytes of each stretch of a stream.

use crate::llvm::Function;
use crate::size::estimate::{Model, Prices};
use crate::size::share::stream::{Pos, Stream};
use std::ops::Range;

pub struct Weights {
    /// The bytes before each node, and then those of all.
    sums: Vec<f64>,
}

impl Weights {
    /// From the cost model of the first function's target.
    pub fn estimated(stream: &Stream) -> Self {
        Self::measured(stream, |_| None)
    }

    /// Where a function's real size is known, the cost model only shares that out among its instructions.
    pub fn measured(stream: &Stream, real_bytes: impl Fn(Function) -> Option<u64>) -> Self {
        let mut sums = vec![0.0];
        let Some(first) = stream.functions.first() else { return Self { sums } };
        let model = Model::for_module(first.function.module(), true);
        let prices = Prices::new(stream, &model);
        for info in &stream.functions {
            let estimates: Vec<f64> =
                info.nodes.clone().map(|pos| prices.bytes(pos..pos + 1).max(0.0).into()).collect();
            let estimate: f64 = estimates.iter().sum();
            let total = real_bytes(info.function).map_or(estimate, |bytes| bytes as f64);
            for own in &estimates {
                let share = if estimate > 0.0 { own / estimate } else { 1.0 / estimates.len() as f64 };
                sums.push(sums[sums.len() - 1] + share * total);
            }
        }
        Self { sums }
    }

    pub fn of(&self, nodes: &Range<Pos>) -> f64 {
        self.sums[nodes.end as usize] - self.sums[nodes.start as usize]
    }
}
