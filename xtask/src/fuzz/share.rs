//! Runs the size passes on near-copies, on csmith's programs and on llvm-stress's modules.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};

use super::Options;
use crate::packages::{self, Package};
use crate::process::Run;
use crate::product::Product;
use crate::report::{self, Table};

const PIPELINES: [&str; 3] = ["whittle-outline<no-cost>", "whittle-merge<no-cost>", "whittle-shrink,whittle-shrink"];

/// Makes the module of a seed in a folder, checks it, and says which pipelines changed it. `None` skips the seed.
type Trial = fn(&Product, &Path, u64) -> Result<Option<[bool; PIPELINES.len()]>>;

pub fn run(options: &Options) -> Result<()> {
    packages::require(&[Package::program("csmith"), Package::new("libcsmith-dev", "/usr/include/csmith/csmith.h")])?;
    let product = Product::build()?;
    let third = options.seconds.div_ceil(3);
    let limits = [format!("--seed={}", options.seed), format!("--seconds={third}")];
    Command::new(product.checker("share")?).arg("compare").args(limits).show()?;

    let mut table =
        Table::new("Modules that each pipeline changed", ["source", "modules"].into_iter().chain(PIPELINES));
    for (source, trial) in [("csmith", csmith as Trial), ("llvm-stress", stress)] {
        let (dir, started) = (tempfile::tempdir()?, Instant::now());
        let (mut modules, mut changed) = (0, [0; PIPELINES.len()]);
        for seed in (options.seed..).take_while(|_| started.elapsed() < Duration::from_secs(third)) {
            let outcome = trial(&product, dir.path(), seed).with_context(|| format!("{source} with seed {seed}"))?;
            modules += u64::from(outcome.is_some());
            changed.iter_mut().zip(outcome.into_iter().flatten()).for_each(|(count, did)| *count += u64::from(did));
        }
        table.row([source.to_owned()].into_iter().chain([modules].into_iter().chain(changed).map(report::count)));
    }
    table.print();
    Ok(())
}

/// Runs each pipeline, which verifies its result, and hands the result to `check`.
fn each_pipeline(
    product: &Product,
    input: &Path,
    mut check: impl FnMut(&Path) -> Result<()>,
) -> Result<[bool; PIPELINES.len()]> {
    let (output, mut changed) = (input.with_extension("out.bc"), [false; PIPELINES.len()]);
    for (pipeline, changed) in PIPELINES.iter().zip(&mut changed) {
        let remarks = product.opt(pipeline, input).arg("-pass-remarks=whittle").arg("-o").arg(&output).run()?.stderr;
        *changed = !remarks.is_empty();
        if *changed {
            check(&output).with_context(|| format!("after {pipeline}"))?;
        }
    }
    Ok(changed)
}

fn csmith(product: &Product, dir: &Path, seed: u64) -> Result<Option<[bool; PIPELINES.len()]>> {
    let (source, module) = (dir.join("program.c"), dir.join("program.bc"));
    Command::new("csmith").current_dir(dir).args(["--seed", &seed.to_string()]).arg("-o").arg(&source).run()?;
    let level = ["-Oz", "-O1", "-Os"][seed as usize % 3];
    product
        .llvm
        .tool("clang")
        .args(["-w", "-I/usr/include/csmith", "-c", "-emit-llvm", level])
        .arg(&source)
        .arg("-o")
        .arg(&module)
        .run()?;
    let execute = |module: &Path, seconds: &str| {
        Command::new("timeout").arg(seconds).arg(product.llvm.tool("lli").get_program()).arg(module).outcome()
    };
    let expected = execute(&module, "2")?;
    if !expected.status.success() {
        return Ok(None);
    }
    let optimized = dir.join("optimized.bc");
    let check = |output: &Path| {
        product.llvm.tool("opt").arg("-O2").arg(output).arg("-o").arg(&optimized).run()?;
        for result in [output, &optimized] {
            let printed = execute(result, "60")?.stdout;
            ensure!(printed == expected.stdout, "it printed `{printed}`, not `{}`", expected.stdout);
        }
        Ok(())
    };
    each_pipeline(product, &module, check).map(Some)
}

/// Two functions from one seed, of different lengths, start alike.
fn stress(product: &Product, dir: &Path, seed: u64) -> Result<Option<[bool; PIPELINES.len()]>> {
    let module = dir.join("stress.ll");
    let function = |size: u64| -> Result<String> {
        let text = product
            .llvm
            .tool("llvm-stress")
            .args([format!("-seed={}", seed as u32), format!("-size={size}")])
            .run()?
            .stdout;
        Ok(text[text.find("define").context("llvm-stress wrote no function")?..]
            .replace("@autogen", &format!("@size{size}")))
    };
    fs_err::write(&module, function(100)? + &function(101 + seed % 20)?)?;
    let compile = |module: &Path| product.llvm.tool("llc").args(["-O0", "-filetype=null"]).arg(module).run().map(drop);
    // A module that the back end refuses as it is shows nothing.
    each_pipeline(product, &module, |output| {
        compile(output).or_else(|error| compile(&module).map_or(Ok(()), |()| Err(error)))
    })
    .map(Some)
}
