//! Fits the weights of the cost model to the sizes of real functions, by non-negative least squares.

use anyhow::{Context as _, Result};
use clap::Parser;
use rustc_hash::FxHashSet;
use std::path::PathBuf;
use whittle::llvm::Context;
use whittle::size::estimate::{Model, Prices, Term};
use whittle::size::measure::object::weigh;
use whittle::size::share::stream::Stream;

const TERMS: usize = Term::ALL.len();
const SWEEPS: usize = 20_000;
/// Keeps terms that are rare, or that only occur together, near their present weights.
const INERTIA: f64 = 3.0;

struct Sample {
    counts: [f64; TERMS],
    bytes: f64,
}

fn fit(samples: &[Sample], start: [f64; TERMS]) -> [f64; TERMS] {
    // A function's error grows with its size, and the passes decide on small pieces.
    let (mut products, mut moments) = ([[0.0; TERMS]; TERMS], start.map(|weight| INERTIA * weight));
    for sample in samples {
        for (row, count) in sample.counts.iter().enumerate() {
            let weighted = count / (sample.bytes + 30.0);
            moments[row] += weighted * sample.bytes;
            products[row].iter_mut().zip(&sample.counts).for_each(|(product, other)| *product += weighted * other);
        }
    }
    let mut weights = start;
    for term in (0..SWEEPS).flat_map(|_| 0..TERMS) {
        let others: f64 =
            (0..TERMS).filter(|&other| other != term).map(|other| products[term][other] * weights[other]).sum();
        weights[term] = ((moments[term] - others) / (products[term][term] + INERTIA)).max(0.0);
    }
    weights
}

fn median_error(samples: &[Sample], weights: &[f64; TERMS]) -> f64 {
    let estimate =
        |sample: &Sample| sample.counts.iter().zip(weights).map(|(count, weight)| count * weight).sum::<f64>();
    let mut errors: Vec<f64> = samples.iter().map(|sample| (estimate(sample) / sample.bytes - 1.0).abs()).collect();
    errors.sort_by(f64::total_cmp);
    errors[errors.len() / 2]
}

#[derive(Parser)]
struct Arguments {
    /// Pairs of a module and the object that `llc -function-sections` made of it, all for one target
    #[arg(required = true)]
    files: Vec<PathBuf>,
}

fn main() -> Result<()> {
    let Arguments { files } = Arguments::parse();
    let (mut samples, mut present) = (Vec::new(), [0.0; TERMS]);
    for [module, object] in files.as_chunks().0 {
        let context = Context::new();
        let module = context.read(module)?;
        let names: FxHashSet<String> = module.definitions().map(|function| function.name()).collect();
        let object = std::fs::read(object).with_context(|| object.display().to_string())?;
        let sizes = weigh(&object, |name| names.contains(name))?;
        let (stream, model) = (Stream::of(&module.definitions().collect::<Vec<_>>()), Model::for_module(*module, true));
        let prices = Prices::new(&stream, &model);
        present = std::array::from_fn(|term| model[Term::ALL[term]].into());
        for info in &stream.functions {
            let Some(bytes) = sizes.get(&info.function.name()).map(|weight| weight.bytes) else { continue };
            let mut counts = [0.0; TERMS];
            let mut add = |term: Term, count: f32| counts[term as usize] += f64::from(count);
            prices.frame(info).terms(&model, &mut add);
            info.nodes.clone().for_each(|pos| prices.terms(pos, &mut add));
            samples.push(Sample { counts, bytes: bytes.into() });
        }
    }
    anyhow::ensure!(!samples.is_empty(), "no function is in both a module and its object");
    let fitted = fit(&samples, present);
    for (term, weight) in Term::ALL.iter().zip(fitted) {
        println!("{term:?} {weight:.1}");
    }
    let [before, after] = [present, fitted].map(|weights| 100.0 * median_error(&samples, &weights));
    eprintln!(
        "{} functions; median error {before:.1}% with the present weights, {after:.1}% with these",
        samples.len()
    );
    Ok(())
}
