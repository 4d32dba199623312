//! What a pipeline does to each program as one module: its size, and its speed.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::{PEERS, ratio};
use crate::bench::Options;
use crate::corpus::{Build, Executable, Level, Target};
use crate::process::{Run, median_pair};
use crate::product::Product;
use crate::report::{self, Table, change, count};

/// Leaves a module as it is.
pub(super) const NO_PASSES: &str = "no-op-module";

const DRIVER_RUNS: usize = 21;

#[derive(Clone, Copy, Serialize, Deserialize)]
struct Size {
    loaded: u64,
    compressed: u64,
}

/// A module after a pipeline, as an object file.
pub(super) struct Compiled<'a> {
    build: &'a Build,
    objects: [PathBuf; 1],
    _dir: TempDir,
}

impl<'a> Compiled<'a> {
    fn new(product: &Product, build: &'a Build, passes: &str) -> Result<Self> {
        Self::of(product, build, &build.module()?, passes)
    }

    pub fn of(product: &Product, build: &'a Build, input: &Path, passes: &str) -> Result<Self> {
        let dir = tempfile::tempdir()?;
        let (module, object) = (dir.path().join("module.bc"), dir.path().join("module.o"));
        product.opt(passes, input).arg("-o").arg(&module).run()?;
        build.compile_module(&module, &object)?;
        Ok(Self { build, objects: [object], _dir: dir })
    }

    fn size(&self) -> Result<Size> {
        let image = self.build.library_image(&self.objects)?;
        Ok(Size { loaded: image.loaded_bytes(), compressed: image.compressed_bytes()? })
    }

    pub fn loaded_bytes_as_a_part(&self) -> Result<u64> {
        Ok(self.build.part_image(&self.objects)?.loaded_bytes())
    }

    fn with_driver(&self) -> Result<Executable> {
        self.build.link_driver(&self.objects, &[])
    }
}

pub fn size(options: &Options) -> Result<()> {
    let product = options.size.product()?;
    for &target in options.targets(&Target::FITTED) {
        size_on(target, &product, options)?;
    }
    Ok(())
}

fn size_on(target: Target, product: &Product, options: &Options) -> Result<()> {
    let builds = options.builds(target, Level::Oz)?;
    if builds.is_empty() {
        return Ok(());
    }
    let passes = options.size.passes.as_str();
    let mut table = Table::new(
        format!("Size on {target} at -Oz, as one module. Every driver passed after {passes}"),
        ["Program", "Loaded bytes", PEERS[0], PEERS[1], passes, "Compressed", PEERS[1], passes],
    );
    let mut add_row = |name: String, before: Option<Size>, ratios: [f64; 5]| {
        let [loaded, compressed] = before.map(|it| [it.loaded, it.compressed].map(count)).unwrap_or_default();
        let [outliner, peer, ours, peer_compressed, ours_compressed] = ratios.map(change);
        table.row([name, loaded, outliner, peer, ours, compressed, peer_compressed, ours_compressed]);
    };

    let mut all_ratios = Vec::new();
    for build in report::progress(format!("Size on {target}"), builds.len()).wrap_iter(builds.iter()) {
        let baseline = |passes: &str| {
            options.size.baseline(build, &format!("size-{passes}"), || Compiled::new(product, build, passes)?.size())
        };
        let (before, outliner, peer) = (baseline(NO_PASSES)?, baseline(PEERS[0])?, baseline(PEERS[1])?);
        let compiled = Compiled::new(product, build, passes)?;
        compiled.with_driver()?.run()?;
        let ours = compiled.size()?;
        let ratios = [
            ratio(outliner.loaded, before.loaded),
            ratio(peer.loaded, before.loaded),
            ratio(ours.loaded, before.loaded),
            ratio(peer.compressed, before.compressed),
            ratio(ours.compressed, before.compressed),
        ];
        add_row(build.program.to_string(), Some(before), ratios);
        all_ratios.push(ratios);
    }
    for (name, ratios) in report::summaries(&all_ratios) {
        add_row(name.into(), None, ratios);
    }
    table.print();
    Ok(())
}

pub fn slowdown(options: &Options) -> Result<()> {
    let product = options.size.product()?;
    let passes = options.size.passes.as_str();
    for level in [Level::Oz, Level::Os] {
        let mut table = Table::new(
            format!("CPU time of the drivers at -{level}, the median of {DRIVER_RUNS} pairs of runs"),
            ["Program", "Before", passes, "Change"],
        );
        let builds = options.builds(Target::host()?, level)?;
        let mut ratios = Vec::new();
        for build in report::progress(format!("Drivers at -{level}"), builds.len()).wrap_iter(builds.iter()) {
            let link = |passes| Compiled::new(&product, build, passes)?.with_driver();
            let executables = [link(NO_PASSES)?, link(passes)?];
            let [before, after] = median_pair(DRIVER_RUNS, |side| Ok(executables[side].run()?.cpu_seconds))?;
            table.row([
                build.program.to_string(),
                report::seconds(before),
                report::seconds(after),
                change(after / before),
            ]);
            ratios.push([after / before]);
        }
        for (name, [ratio]) in report::summaries(&ratios) {
            table.row([name, "", "", &change(ratio)]);
        }
        table.print();
    }
    Ok(())
}
