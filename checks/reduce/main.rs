//! Checks that every reduction gives valid IR on seeded subsets of its sites.
//!
//! Each result must verify, print and parse again, and counting must change nothing. Between
//! trials the module wanders: some results become the next input, so reductions meet each other's output.

use anyhow::{Context as _, Result, ensure};
use clap::Parser;
use fastrand::Rng;
use std::collections::BTreeMap;
use std::path::PathBuf;
use whittle::llvm::surgery::Format;
use whittle::llvm::{Context, Module};
use whittle::reduce::reductions::{REDUCTIONS, Reduction, Role};

#[derive(Parser)]
struct Arguments {
    #[arg(required = true)]
    inputs: Vec<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Subsets for each reduction, on the input as it is
    #[arg(long, default_value_t = 3)]
    subsets: usize,
    /// Further subsets, each applied to the result of the last
    #[arg(long, default_value_t = 0)]
    chained: usize,
    /// Also try every site alone
    #[arg(long)]
    singles: bool,
    /// A folder for the inputs of the trials that fail
    #[arg(long)]
    keep: Option<PathBuf>,
}

#[derive(Default)]
struct Tally {
    subsets: usize,
    sites: usize,
    /// The first failure of each reduction.
    failures: BTreeMap<&'static str, String>,
}

/// A dense or sparse scatter, or a window as the engine would choose. Never empty.
fn random_subset(count: usize, random: &mut Rng) -> Vec<bool> {
    let (anchor, density) = (random.usize(..count), random.f64().powi(2));
    let window = random.bool().then(|| anchor..anchor + (density * count as f64) as usize);
    let mut has = |site| window.as_ref().map_or_else(|| random.f64() < density, |window| window.contains(&site));
    (0..count).map(|site| site == anchor || has(site)).collect()
}

/// A module under trial, as text.
struct Subject<'a> {
    text: Vec<u8>,
    arguments: &'a Arguments,
}

impl Subject<'_> {
    fn copy<T>(&self, with: impl FnOnce(Module) -> T) -> T {
        with(*Context::new().parse(&self.text, "").expect("it parsed before"))
    }

    fn counts(&self) -> Result<Vec<usize>> {
        self.copy(|module| {
            let before = module.write(Format::TEXT);
            let counts = REDUCTIONS.iter().map(|reduction| reduction.count(module)).collect();
            ensure!(module.write(Format::TEXT) == before, "counting changed the module");
            Ok(counts)
        })
    }

    /// Returns the text of the result, if it is valid.
    fn try_subset(&self, reduction: &Reduction, subset: &[bool], tally: &mut Tally) -> Option<Vec<u8>> {
        tally.subsets += 1;
        tally.sites += subset.iter().filter(|chosen| **chosen).count();
        let outcome = self.copy(|module| {
            let offered = reduction.apply(module, &|site| subset.get(site) == Some(&true));
            ensure!(offered == subset.len(), "it offered {offered} sites, and {} when counting", subset.len());
            module.verify()?;
            let text = module.write(Format::TEXT);
            Context::new().parse(&text, "result")?;
            Ok(text)
        });
        let describe = |cause: &anyhow::Error| {
            if let Some(folder) = &self.arguments.keep {
                let path = folder.join(format!("{}.ll", reduction.name));
                std::fs::write(&path, &self.text).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
            }
            let chosen = Vec::from_iter((0..subset.len()).filter(|&site| subset[site]).take(20));
            format!("{} on sites {chosen:?} of {}: {cause:#}", reduction.name, subset.len())
        };
        outcome.inspect_err(|cause| _ = tally.failures.entry(reduction.name).or_insert_with(|| describe(cause))).ok()
    }

    fn check(mut self, random: &mut Rng, tally: &mut Tally) -> Result<()> {
        for (reduction, count) in REDUCTIONS.iter().zip(self.counts()?).filter(|(_, count)| *count > 0) {
            for _ in 0..self.arguments.subsets {
                self.try_subset(reduction, &random_subset(count, random), tally);
            }
            if self.arguments.singles {
                self.try_subset(reduction, &vec![true; count], tally);
                for only in 0..count {
                    self.try_subset(reduction, &Vec::from_iter((0..count).map(|site| site == only)), tally);
                }
            }
        }
        let input = self.text.clone();
        for _ in 0..self.arguments.chained {
            let reduction = &REDUCTIONS[random.usize(..REDUCTIONS.len())];
            let count = self.copy(|module| reduction.count(module));
            // LLVM's own passes are not made for what comes of this.
            if count > 0 && reduction.role != Role::LastResort {
                self.text = self.try_subset(reduction, &random_subset(count, random), tally).unwrap_or(self.text);
            }
            if random.usize(..20) == 0 {
                self.text = input.clone();
            }
        }
        ensure!(tally.failures.is_empty(), "{}", Vec::from_iter(tally.failures.values().cloned()).join("\n"));
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let (mut random, mut tally) = (Rng::with_seed(arguments.seed), Tally::default());
    for path in &arguments.inputs {
        let subject = Subject { text: Context::new().read(path)?.write(Format::TEXT), arguments: &arguments };
        subject
            .check(&mut random, &mut tally)
            .with_context(|| format!("{}, seed {}", path.display(), arguments.seed))?;
    }
    println!("valid: {} subsets, {} sites", tally.subsets, tally.sites);
    Ok(())
}
