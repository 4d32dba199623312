//! `whittle-narrow` on kernels, small targets and whole programs, and beside LLVM's trunc combine.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::Options;
use crate::corpus::{Build, Level, Program, Target, files_in};
use crate::process::Run;
use crate::product::Product;
use crate::report::{self, Table};

const SMALL_TARGETS: [(&str, &[&str]); 3] = [
    ("AVR", &["--target=avr", "-mmcu=atmega328p"]),
    ("Thumb", &["--target=thumbv7m-none-eabi"]),
    ("RV32", &["--target=riscv32", "-march=rv32imc"]),
];
const DRIVER_RUNS: usize = 7;

struct Bench {
    product: Product,
    checker: PathBuf,
    dir: tempfile::TempDir,
}

pub fn run(options: &Options) -> Result<()> {
    let product = Product::build()?;
    let bench = Bench { checker: product.checker("narrow")?, product, dir: tempfile::tempdir()? };
    // The Rust program is not compiled by clang.
    let builds = |target, level| -> Result<Vec<Build>> {
        Ok(options.builds(target, level)?.into_iter().filter(|build| build.program != Program::Rust).collect())
    };
    if Target::X86_64.is_host() {
        bench.kernels()?;
    }
    bench.small_targets()?;
    let optimized = builds(Target::host()?, Level::O2)?;
    bench.beside_the_peer(&optimized)?;
    bench.speed(&optimized)?;
    let targets = options.targets(&[Target::X86_64, Target::Thumb2]);
    bench.size(&targets.iter().map(|&target| builds(target, Level::Oz)).collect::<Result<Vec<_>>>()?.concat())
}

fn kernels_dir() -> PathBuf {
    crate::root().join("bench/kernels")
}

/// The CPU seconds of the pass in all of LLVM's timing reports.
fn pass_seconds(reports: &str) -> f64 {
    let lines = reports.lines().filter(|line| line.ends_with(" whittle-narrow"));
    // The last two columns are user plus system time, and wall time.
    lines.filter_map(|line| line.rsplit(')').nth(2)?.split_whitespace().next()?.parse::<f64>().ok()).sum()
}

impl Bench {
    fn path(&self, name: &str) -> PathBuf {
        self.dir.path().join(name)
    }

    /// Loads the plugin into clang, with narrowing as its only pass.
    fn narrowing<'a>(&self, clang: &'a mut Command, is_on: bool) -> &'a mut Command {
        let plugin = is_on.then(|| format!("-fpass-plugin={}", self.product.plugin().display()));
        clang.args(plugin).env("WHITTLE_OPTIONS", "no-whittle-shrink")
    }

    /// Compiles a file without and with the plugin.
    fn both_ways(&self, source: &Path, flags: &[&str]) -> Result<[PathBuf; 2]> {
        let outputs = [self.path("plain"), self.path("narrowed")];
        for (output, is_on) in outputs.iter().zip([false, true]) {
            let mut clang = self.product.llvm.tool("clang");
            self.narrowing(&mut clang, is_on).arg("-w").args(flags).arg(source).arg("-o").arg(output).run()?;
        }
        Ok(outputs)
    }

    fn kernels(&self) -> Result<()> {
        let harness = self.path("harness");
        self.product
            .llvm
            .tool("clang")
            .arg("-O2")
            .arg(kernels_dir().join("harness.c"))
            .arg("-o")
            .arg(&harness)
            .run()?;
        let mut table = Table::new("Kernels under -O3 -march=x86-64-v3", ["kernel", "plain", "narrowed", "speed-up"]);
        for group in ["vector", "more", "untuned", "scalar", "controls"] {
            let mut ratios = Vec::new();
            for source in files_in(&kernels_dir().join(group))? {
                let libraries = self.both_ways(&source, &["-O3", "-march=x86-64-v3", "-shared"])?;
                let printed = Command::new(&harness).args(libraries).arg("1000").run()?.stdout;
                let (plain, narrowed) = printed.trim().split_once(' ').context("the harness prints two times")?;
                let ratio = plain.parse::<f64>()? / narrowed.parse::<f64>()?;
                let name = source.file_stem().unwrap_or_default().display().to_string();
                table.row([name, format!("{plain} ns"), format!("{narrowed} ns"), format!("{ratio:.2}")]);
                ratios.push(ratio);
            }
            let mean = format!("{:.2}", report::geometric_mean(ratios));
            table.row([format!("**{group}**, geometric mean"), String::new(), String::new(), mean]);
        }
        table.print();
        Ok(())
    }

    fn small_targets(&self) -> Result<()> {
        let mut table = Table::new("Code bytes at -Os", ["function", "plain", "narrowed"]);
        for (target, flags) in SMALL_TARGETS {
            let objects = self.both_ways(&kernels_dir().join("small-targets.c"), &[flags, &["-Os", "-c"]].concat())?;
            let [plain, narrowed] = objects.map(|object| {
                self.product
                    .llvm
                    .tool("llvm-nm")
                    .args(["--portability", "--radix=d", "--extern-only", "--defined-only"])
                    .arg(object)
                    .run()
            });
            for (plain, narrowed) in plain?.stdout.lines().zip(narrowed?.stdout.lines()) {
                let field = |line: &str, at| line.split(' ').nth(at).unwrap_or_default().to_owned();
                table.row([format!("{} on {target}", field(plain, 0)), field(plain, 3), field(narrowed, 3)]);
            }
        }
        table.print();
        Ok(())
    }

    /// Runs passes, and names the values, so that they can be found again. Returns the new file.
    fn after(&self, passes: &str, module: &Path, name: &str) -> Result<PathBuf> {
        let output = self.path(name);
        self.product.opt(&format!("function({passes},instnamer)"), module).arg("-o").arg(&output).run()?;
        Ok(output)
    }

    fn beside_the_peer(&self, builds: &[Build]) -> Result<()> {
        let header = ["module", "aggressive-instcombine", "whittle-narrow", "aggressive-instcombine after it"];
        let mut table = Table::new("Instructions narrowed", header);
        for build in builds {
            let (files, raw) = (self.path(&format!("{}-raw", build.program)), self.path("raw.bc"));
            build.compile_files(&files, "bc", |clang| clang.args(["-emit-llvm", "-Xclang", "-disable-llvm-passes"]))?;
            self.product.llvm.tool("llvm-link").args(files_in(&files)?).arg("-o").arg(&raw).run()?;
            for (stage, module, preparation) in [("before", raw, "sroa"), ("after", build.module()?, "no-op-function")]
            {
                let start = self.after(preparation, &module, "start.bc")?;
                let ours = self.after("whittle-narrow", &start, "ours.bc")?;
                let theirs = self.after("aggressive-instcombine", &start, "theirs.bc")?;
                let both = self.after("aggressive-instcombine", &ours, "both.bc")?;
                let mut row = vec![format!("{} {stage} -O2", build.program)];
                for pair in [[&start, &theirs], [&start, &ours], [&ours, &both]] {
                    let listed = Command::new(&self.checker).arg("narrowed").args(pair).run()?.stdout;
                    row.push(report::count(listed.lines().count() as u64));
                }
                table.row(row);
            }
        }
        table.print();
        Ok(())
    }

    /// The objects of a program, and the CPU seconds that they took.
    fn compile(&self, build: &Build, is_on: bool, flags: &[&str]) -> Result<(Vec<PathBuf>, f64)> {
        let dir = self.path(&format!("{build}-{is_on}").replace('/', "-"));
        let seconds = build.compile_files(&dir, "o", |clang| self.narrowing(clang, is_on).args(flags))?;
        Ok((files_in(&dir)?, seconds))
    }

    fn speed(&self, builds: &[Build]) -> Result<()> {
        let mut table = Table::new("Programs at -O2", ["program", "compiling", "the pass", "share", "driver time"]);
        for build in builds {
            let reports = self.path(&format!("{}.times", build.program));
            let timing = ["-ftime-report", "-mllvm", &format!("-info-output-file={}", reports.display())];
            let ((plain, whole), (narrowed, _)) =
                (self.compile(build, false, &[])?, self.compile(build, true, &timing)?);
            let pass = pass_seconds(&fs_err::read_to_string(reports)?);
            let drivers = [build.link_driver(&plain, &[])?, build.link_driver(&narrowed, &[])?];
            let mut least = [f64::INFINITY; 2];
            for turn in 0..2 * DRIVER_RUNS {
                least[turn % 2] = least[turn % 2].min(drivers[turn % 2].run()?.cpu_seconds);
            }
            let (share, change) = (format!("{:.2}%", 100.0 * pass / whole), report::change(least[1] / least[0]));
            table.row([build.program.to_string(), report::seconds(whole), format!("{pass:.3} s"), share, change]);
        }
        table.print();
        Ok(())
    }

    fn size(&self, builds: &[Build]) -> Result<()> {
        let mut table = Table::new("Loaded bytes at -Oz", ["program", "plain", "change"]);
        for build in builds {
            let bytes = |is_on| anyhow::Ok(build.library_image(&self.compile(build, is_on, &[])?.0)?.loaded_bytes());
            let (plain, narrowed) = (bytes(false)?, bytes(true)?);
            let change = format!("{:+}", narrowed as i64 - plain as i64);
            table.row([format!("{} on {}", build.program, build.target), report::count(plain), change]);
        }
        table.print();
        Ok(())
    }
}
