//! C and C++ files that crates ship: fetching, listing and compiling them.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde_json::Value;

use crate::process::{self, Run};
use crate::report;

/// The folder of a crate that the package in the folder `pins` depends on. Cargo fetches it on first use.
pub fn crate_dir(pins: &str, name: &str) -> Result<PathBuf> {
    let metadata = process::cargo()
        .args(["metadata", "--locked", "--format-version=1", &format!("--manifest-path={pins}/Cargo.toml")])
        .run()
        .context("cannot fetch the corpus")?;
    let metadata: Value = serde_json::from_str(&metadata.stdout)?;
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let manifest = packages.find(|it| it["name"] == name).and_then(|it| it["manifest_path"].as_str());
    let dir = manifest.and_then(|manifest| Path::new(manifest).parent());
    Ok(dir.with_context(|| format!("{pins} does not depend on {name}"))?.to_owned())
}

/// The files that match, relative to `dir`, in a fixed order.
pub fn matching(dir: &Path, patterns: &[&str]) -> Result<Vec<String>> {
    let escaped_dir = glob::Pattern::escape(&dir.to_string_lossy());
    let mut files = Vec::new();
    for pattern in patterns {
        for path in glob::glob(&format!("{escaped_dir}/{pattern}"))? {
            files.push(path?.strip_prefix(dir)?.to_string_lossy().into_owned());
        }
    }
    Ok(files)
}

/// Compiles each file into `dir`, as `db-builder.cc.EXTENSION`. Returns the CPU seconds taken.
pub fn compile(
    title: impl Display,
    files: &[String],
    dir: &Path,
    extension: &str,
    compiler: impl Fn() -> Result<Command> + Sync,
) -> Result<f64> {
    let compile = |file: &String| {
        let output = dir.join(format!("{}.{extension}", file.replace('/', "-")));
        Ok(compiler()?.arg(file).arg("-o").arg(output).run()?.cpu_seconds)
    };
    let bar = report::progress(format!("Compiling {title}"), files.len());
    files.par_iter().map(compile).inspect(|_| bar.inc(1)).sum()
}
