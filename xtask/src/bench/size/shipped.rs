//! WebAssembly as it is shipped: after `wasm-opt -Oz`, and after brotli.

use std::process::Command;

use anyhow::{Context, Result};

use super::ratio;
use crate::bench::Options;
use crate::corpus::{Build, Level, Target};
use crate::packages::{self, Package};
use crate::process::Run;
use crate::report::{self, Table, change, count};

const STEPS: [&str; 3] = ["Linked", "After wasm-opt", "After brotli"];
/// What clang uses by default. A stripped module does not list them.
const FEATURES: [&str; 6] =
    ["bulk-memory", "multivalue", "mutable-globals", "nontrapping-float-to-int", "reference-types", "sign-ext"];

/// The bytes after each step. The driver runs on what wasm-opt leaves.
fn sizes(build: &Build, flags: &[String]) -> Result<[u64; 3]> {
    let executable = build.with_clang(flags, &[])?;
    let (module, linked) = (executable.path(), executable.loaded_bytes()?);
    let features = FEATURES.map(|feature| format!("--enable-{feature}"));
    Command::new("wasm-opt").arg("-Oz").args(features).arg(&module).arg("-o").arg(&module).run()?;
    executable.run().context("after wasm-opt")?;
    let compressed = module.with_extension("br");
    Command::new("brotli").arg("--best").arg(&module).arg("-o").arg(&compressed).run()?;
    Ok([linked, executable.loaded_bytes()?, fs_err::metadata(compressed)?.len()])
}

pub fn run(options: &Options) -> Result<()> {
    packages::require(&[Package::new("binaryen", "wasm-opt"), Package::program("brotli")])?;
    let flags = options.size.product()?.flags("clang", "")?;
    let version = Command::new("wasm-opt").arg("--version").run()?.stdout;
    let title = format!("wasm32 at -Oz, file by file, with {}. Every driver passed", version.trim());
    let mut table =
        Table::new(title, ["Program"].into_iter().chain(STEPS.into_iter().flat_map(|step| [step, "Change"])));
    let mut rows = Vec::new();
    for build in options.builds(Target::Wasm32, Level::Oz)? {
        let before = options
            .size
            .baseline(&build, &format!("shipped-{}", crate::cache::digest(&version)), || sizes(&build, &[]))?;
        let after = sizes(&build, &flags)?;
        let ratios: [f64; 3] = std::array::from_fn(|step| ratio(after[step], before[step]));
        let cells = before.into_iter().zip(ratios).flat_map(|(bytes, ratio)| [count(bytes), change(ratio)]);
        table.row([build.program.to_string()].into_iter().chain(cells));
        rows.push(ratios);
    }
    for (name, ratios) in report::summaries(&rows) {
        table.row([name.to_owned()].into_iter().chain(ratios.into_iter().flat_map(|it| [String::new(), change(it)])));
    }
    table.print();
    Ok(())
}
