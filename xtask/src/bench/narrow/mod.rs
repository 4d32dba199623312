//! `whittle-narrow` on kernels, small targets and whole programs, and beside LLVM's trunc combine.

mod codecs;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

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
/// Keeps a change in one function from moving the loops of the next across cache lines.
const ALIGNED: &str = "-falign-functions=64";
const DRIVER_RUNS: usize = 7;

struct Bench {
    product: Product,
    dir: tempfile::TempDir,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Part {
    Kernels,
    /// libyuv and mozjpeg
    Codecs,
    SmallTargets,
    /// Instructions narrowed in the corpus, beside aggressive-instcombine
    Peer,
    /// The corpus at -O2
    Speed,
    /// The corpus at -Oz
    Size,
}

pub fn run(options: &Options) -> Result<()> {
    let bench = Bench { product: Product::build()?, dir: tempfile::tempdir()? };
    // The Rust program is not compiled by clang.
    let builds = |target, level| -> Result<Vec<Build>> {
        Ok(options.builds(target, level)?.into_iter().filter(|build| build.program != Program::Rust).collect())
    };
    for part in crate::chosen_or_all(&options.parts) {
        match part {
            Part::Kernels | Part::Codecs if !Target::X86_64.is_host() => {}
            Part::Kernels => bench.kernels()?,
            Part::Codecs => codecs::run(&bench)?,
            Part::SmallTargets => bench.small_targets()?,
            Part::Peer => bench.beside_the_peer(&builds(Target::host()?, Level::O2)?)?,
            Part::Speed => bench.speed(&builds(Target::host()?, Level::O2)?)?,
            Part::Size => {
                let targets = options.targets(&[Target::X86_64, Target::Thumb2]).iter();
                bench.size(&targets.map(|&target| builds(target, Level::Oz)).collect::<Result<Vec<_>>>()?.concat())?
            }
        }
    }
    Ok(())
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

/// Each line of a harness has a name, and the nanoseconds of each build.
fn times(harness: &mut Command) -> Result<Vec<(String, Vec<f64>)>> {
    let row = |line: &str| {
        let (name, times) = line.split_once(' ').unwrap_or_default();
        Ok((name.to_owned(), times.split(' ').map(str::parse).collect::<Result<_, _>>()?))
    };
    harness.run()?.stdout.lines().map(row).collect()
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
        let header = ["kernel", "plain", "speed-up", "narrowed in the source"];
        let mut table = Table::new("Kernels under -O3 -march=x86-64-v3", header);
        let mean = |ratios: &[f64]| {
            if ratios.is_empty() { String::new() } else { format!("{:.2}", report::geometric_mean(ratios.to_vec())) }
        };
        for group in ["vector", "more", "untuned", "codec", "scalar", "controls"] {
            let (mut ours, mut by_hand) = (Vec::new(), Vec::new());
            for source in files_in(&kernels_dir().join(group))? {
                let libraries = self.both_ways(&source, &["-O3", "-march=x86-64-v3", "-shared", "-fPIC", ALIGNED])?;
                let (_, times) = times(Command::new(&harness).args(libraries).arg("4000"))?.remove(0);
                let ratios: Vec<_> = times[1..].iter().map(|time| times[0] / time).collect();
                let name = source.file_stem().unwrap_or_default().display().to_string();
                table.row([name, format!("{:.0} ns", times[0]), mean(&ratios[..1]), mean(&ratios[1..])]);
                ours.push(ratios[0]);
                by_hand.extend(&ratios[1..]);
            }
            table.row([format!("**{group}**, geometric mean"), String::new(), mean(&ours), mean(&by_hand)]);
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
        let (mut table, checker) = (Table::new("Instructions narrowed", header), self.product.checker("narrow")?);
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
                    let listed = Command::new(&checker).arg("narrowed").args(pair).run()?.stdout;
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
        let mut table =
            Table::new("Programs at -O2", ["program", "compiling", "the pass", "share", "bytes", "driver time"]);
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
            let bytes = |objects| anyhow::Ok(build.library_image(objects)?.loaded_bytes() as f64);
            let growth = format!("{:+.2}%", 100.0 * (bytes(&narrowed)? / bytes(&plain)? - 1.0));
            table.row([
                build.program.to_string(),
                report::seconds(whole),
                format!("{pass:.3} s"),
                share,
                growth,
                change,
            ]);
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
