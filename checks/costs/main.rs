//! Fits the weights of the cost model to the sizes of real functions, by non-negative least squares.

use anyhow::{Context as _, Result};
use clap::Parser;
use object::{Object, ObjectSection, ObjectSymbol, RelocationTarget, SymbolKind};
use rustc_hash::FxHashMap;
use std::path::{Path, PathBuf};
use whittle::llvm::Context;
use whittle::size::estimate::{Model, Prices, Term};
use whittle::size::share::stream::Stream;

const TERMS: usize = Term::ALL.len();
const SWEEPS: usize = 20_000;
/// Keeps terms that are rare, or that only occur together, near their present weights.
const INERTIA: f64 = 3.0;

struct Sample {
    counts: [f64; TERMS],
    bytes: f64,
}

/// Each function's code, with its jump tables, exception table and unwind entry.
fn function_sizes(path: &Path) -> Result<FxHashMap<String, u64>> {
    let data = std::fs::read(path).with_context(|| path.display().to_string())?;
    let file = object::File::parse(&*data).with_context(|| path.display().to_string())?;
    let (mut sizes, mut owners) = (FxHashMap::default(), FxHashMap::default());
    for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.size() > 0) {
        sizes.insert(symbol.name()?.to_owned(), symbol.size());
        owners.insert(symbol.section_index(), symbol.name()?);
    }
    for section in file.sections() {
        let tables = [".gcc_except_table.", ".rodata.", ".ARM.exidx.text.", ".ARM.extab.text."];
        let owner = tables.iter().find_map(|table| section.name().ok()?.strip_prefix(table));
        owner.and_then(|name| sizes.get_mut(name)).into_iter().for_each(|size| *size += section.size());
    }
    if let Some(frames) = file.section_by_name(".eh_frame") {
        let (data, targets) = (frames.data()?, frames.relocations().collect::<FxHashMap<_, _>>());
        let mut entry = 0;
        while let Some(length) = data.get(entry..entry + 4) {
            let bytes = 4 + u32::from_le_bytes(length.try_into()?) as usize;
            // A function's address follows the entry's length and its link to the common part.
            if let Some(RelocationTarget::Symbol(target)) = targets.get(&(entry as u64 + 8)).map(|link| link.target()) {
                let owner = owners.get(&file.symbol_by_index(target)?.section_index());
                owner.and_then(|name| sizes.get_mut(*name)).into_iter().for_each(|size| *size += bytes as u64);
            }
            entry += bytes;
        }
    }
    Ok(sizes)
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
        let (module, sizes) = (context.read(module)?, function_sizes(object)?);
        let (stream, model) = (Stream::of(&module.definitions().collect::<Vec<_>>()), Model::for_module(*module));
        let prices = Prices::new(&stream, &model);
        present = std::array::from_fn(|term| model[Term::ALL[term]].into());
        for info in &stream.functions {
            let Some(&bytes) = sizes.get(&info.function.name()) else { continue };
            let mut counts = [0.0; TERMS];
            let mut add = |term: Term, count: f32| counts[term as usize] += f64::from(count);
            prices.frame(info).terms(&model, &mut add);
            info.nodes.clone().for_each(|pos| prices.terms(pos, &mut add));
            samples.push(Sample { counts, bytes: bytes as f64 });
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
