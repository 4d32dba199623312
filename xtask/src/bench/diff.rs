//! `whittle diff` on builds with and without `-g`, and `--steps` beside `opt -print-changed`.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use itertools::Itertools;

use super::Options;
use crate::corpus::{Build, Level, Program, Target, files_in};
use crate::image::Image;
use crate::process::{Outcome, Run};
use crate::product::Product;
use crate::report::{self, Table};

const PIPELINE: &str = "default<O2>";
/// `-print-changed=diff` starts a process for each block, and would take hours. It gets the files from the smallest up,
/// until it has used this much.
const PEER_SECONDS: f64 = 120.0;

/// The lines printed and the CPU seconds taken.
#[derive(Clone, Copy, Default)]
struct Cost(u64, f64);

impl Cost {
    fn of(outcome: &Outcome) -> Self {
        Self((outcome.stdout.lines().count() + outcome.stderr.lines().count()) as u64, outcome.cpu_seconds)
    }

    fn total(costs: &[Self]) -> Self {
        costs.iter().fold(Self::default(), |sum, cost| Self(sum.0 + cost.0, sum.1 + cost.1))
    }
}

/// Whether there is a difference, and how the command ran.
fn differs(diff: &mut Command) -> Result<(bool, Outcome)> {
    let outcome = diff.outcome()?;
    match outcome.status.code() {
        Some(status @ (0 | 1)) => Ok((status == 1, outcome)),
        _ => bail!("{diff:?} failed: {}", outcome.stderr),
    }
}

fn bitcode(build: &Build, scratch: &Path, flags: &[&str]) -> Result<Vec<PathBuf>> {
    let dir = scratch.join(format!("{}-{}", build.program, build.level));
    build.compile_files(&dir, "bc", |clang| clang.arg("-emit-llvm").args(flags))?;
    files_in(&dir)
}

pub fn debug_info(options: &Options) -> Result<()> {
    let (product, scratch) = (Product::build()?, tempfile::tempdir()?);
    let header = ["Build", "Files", "Equal", "Different, as is the machine code", "Different, with the same code"];
    let mut table = Table::new("whittle diff on each file with and without -g", header);
    let builds = [options.builds(Target::X86_64, Level::Oz)?, options.builds(Target::X86_64, Level::O2)?].concat();
    for build in builds.iter().filter(|build| build.program != Program::Rust) {
        let code = |module: &Path| {
            let object = scratch.path().join("module.o");
            build.compile_module(module, &object).and_then(|()| Image::read(&object))
        };
        let (files, mut rightly, mut wrongly) = (build.bitcode_files()?, 0, Vec::new());
        for (plain, debug) in files.iter().zip_eq(bitcode(build, scratch.path(), &["-g"])?) {
            if !differs(product.whittle().arg("diff").args([plain, &debug]))?.0 {
                continue;
            }
            match code(plain)? == code(&debug)? {
                true => wrongly.push(plain.file_stem().unwrap_or_default().display().to_string()),
                false => rightly += 1,
            }
        }
        let counts = [files.len(), files.len() - rightly - wrongly.len(), rightly].map(|count| count.to_string());
        let named = if wrongly.is_empty() { "0".into() } else { wrongly.join(", ") };
        table.row([build.to_string()].into_iter().chain(counts).chain([named]));
    }
    table.print();
    Ok(())
}

pub fn steps(options: &Options) -> Result<()> {
    let (product, scratch) = (Product::build()?, tempfile::tempdir()?);
    let header = ["Program", "Files", "Peer", "Its lines", "--steps", "Ratio", "Its time", "--steps", "Ratio"];
    let mut table = Table::new(format!("whittle diff --steps beside opt, under {PIPELINE}"), header);
    let builds = options.builds(Target::X86_64, Level::O2)?;
    for build in builds.iter().filter(|build| matches!(build.program, Program::Lua | Program::Zstd)) {
        let mut files = bitcode(build, scratch.path(), &["-Xclang", "-disable-llvm-passes"])?;
        files.sort_by_cached_key(|file| file.metadata().map_or(0, |found| found.len()));
        let run = |file| differs(product.whittle().args(["diff", "--steps", "--passes", PIPELINE]).arg(file));
        let ours: Vec<_> = files.iter().map(|file| anyhow::Ok(Cost::of(&run(file)?.1))).try_collect()?;
        for (flag, limit) in [("-print-changed=diff", PEER_SECONDS), ("-print-changed", f64::INFINITY)] {
            let mut costs = Vec::new();
            while let Some(file) = files.get(costs.len()).filter(|_| Cost::total(&costs).1 < limit) {
                let mut opt = product.llvm.tool("opt");
                costs.push(Cost::of(
                    &opt.args([&format!("-passes={PIPELINE}"), flag, "-disable-output"]).arg(file).run()?,
                ));
            }
            let (peer, own) = (Cost::total(&costs), Cost::total(&ours[..costs.len()]));
            table.row([
                build.program.to_string(),
                format!("{} of {}", costs.len(), files.len()),
                flag.into(),
                report::count(peer.0),
                report::count(own.0),
                format!("{:.2}", own.0 as f64 / peer.0 as f64),
                report::seconds(peer.1),
                report::seconds(own.1),
                format!("{:.2}", own.1 / peer.1),
            ]);
        }
    }
    table.print();
    Ok(())
}
