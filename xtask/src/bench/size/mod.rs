//! The tables of the size passes.

pub mod builds;
pub mod entries;
pub mod files;
pub mod firmware;
pub mod modules;
pub mod shipped;
pub mod time;

use std::hash::Hash;
use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Args;
use serde::{Serialize, de::DeserializeOwned};

use crate::cache;
use crate::corpus::Build;
use crate::product::Product;

/// LLVM's own size passes, as pipelines.
const PEERS: [&str; 2] = ["iroutliner", "mergefunc,iroutliner"];

/// The plugin's options that make every legal rewrite, whatever it costs.
const EVERY_REWRITE: &str = "whittle-shrink<no-cost;effort=max>";

#[derive(Args)]
#[command(next_help_heading = "Options of the size passes' tables")]
pub struct SizeOptions {
    /// The pipeline that `size`, `files`, `slowdown` and `time` measure
    #[arg(long, default_value = "whittle-shrink")]
    passes: String,
    /// The plugin's options in `builds` and `firmware`, such as 'whittle-shrink<effort=max>'
    #[arg(long = "options", value_name = "OPTIONS", default_value = "")]
    plugin_options: String,
    /// The rows of `builds` [default: all]
    #[arg(long = "mode", value_name = "MODE", value_delimiter = ',')]
    modes: Vec<builds::Mode>,
    /// In `builds`, also time this many pairs of builds
    #[arg(long, default_value_t = 0)]
    pairs: usize,
    /// Measure the baselines again. Times compare well only within one run
    #[arg(long)]
    fresh: bool,
    /// Measure the `whittle` and `libwhittle.so` in this folder, instead of building them
    #[arg(long, value_name = "DIR")]
    product: Option<PathBuf>,
}

impl SizeOptions {
    pub fn product(&self) -> Result<Product> {
        self.product.as_deref().map_or_else(Product::build, Product::prebuilt)
    }

    /// A measurement that does not involve Whittle, and so is kept between runs.
    fn baseline<T: Serialize + DeserializeOwned>(
        &self,
        build: &Build,
        name: &str,
        measure: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        self.kept(&format!("{build}/{name}"), build.recipe_with_driver()?, measure)
    }

    fn kept<T: Serialize + DeserializeOwned>(
        &self,
        name: &str,
        recipe: impl Hash,
        measure: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let name = format!("baselines/{name}.json");
        if self.fresh {
            cache::forget(&name)?;
        }
        let write = |path: &Path| Ok(fs_err::write(path, serde_json::to_vec(&measure()?)?)?);
        let path = cache::artifact(&name, recipe, write)?;
        Ok(serde_json::from_slice(&fs_err::read(path)?)?)
    }
}

fn ratio(after: u64, before: u64) -> f64 {
    after as f64 / before as f64
}
