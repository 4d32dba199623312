//! `cargo xtask test`: lints, unit tests, and lit on the newest and the oldest supported LLVM.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use serde_json::Value;

use crate::llvm::Llvm;
use crate::packages::{self, Package};
use crate::process::{self, Run};
use crate::product::Product;
use crate::{cache, root};

const PYTHON_LINTERS: [&str; 2] = ["ruff==0.17.5", "mypy==2.4.1"];
const PYTHON_FILES: &[&str] = &["*.py", "*lit.local.cfg"];

#[derive(Args)]
pub struct Arguments {
    /// Stages to run [default: all]
    #[arg(value_name = "STAGE")]
    stages: Vec<Stage>,
    /// LLVM major versions to run lit on; the first also runs the lints and the unit tests
    #[arg(long, value_name = "MAJOR", value_delimiter = ',', default_value = "22,19")]
    llvm: Vec<u32>,
    /// Run only the lit tests whose names match this regular expression
    #[arg(long, value_name = "REGEX")]
    filter: Option<String>,
    /// Also run the lit tests that take minutes: packages from a clean build, and LevelDB's own tests
    #[arg(long)]
    slow: bool,
    /// Run opt under valgrind in the lit tests
    #[arg(long)]
    valgrind: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Stage {
    /// rustfmt, clippy, the C++ compiler's warnings, ruff, mypy and shellcheck
    Lint,
    /// cargo test
    Unit,
    /// The tests in lit-tests
    Lit,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failures: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let toolchains = arguments.llvm.iter().map(|&major| Llvm::with_major(major)).collect::<Result<Vec<_>>>()?;
    // The dev profile has debug assertions, and lets all stages share one build.
    let products = toolchains.into_iter().map(|llvm| Product::locate(llvm, "dev")).collect::<Result<Vec<_>>>()?;
    let first = &products[0];
    install_tools(&first.llvm)?;

    let mut tally = Tally::default();
    for stage in crate::chosen_or_all(&arguments.stages) {
        match stage {
            Stage::Lint => lint(first, &mut tally),
            Stage::Unit => tally.suite("unit tests", |tally| unit_tests(first, tally)),
            Stage::Lit => {
                for product in &products {
                    let name = format!("lit on LLVM {}", product.llvm.major);
                    tally.suite(&name, |tally| lit(product, arguments, tally));
                }
            }
        }
    }
    tally.failures.iter().for_each(|failure| println!("FAILED: {failure}"));
    println!("{} passed, {} failed", tally.passed, tally.failures.len());
    if !tally.failures.is_empty() {
        // Returning an error would print below the totals.
        std::process::exit(1);
    }
    Ok(())
}

impl Tally {
    /// Runs tests that count themselves. An error that names none of them still counts as a failure.
    fn suite(&mut self, name: &str, run: impl FnOnce(&mut Self) -> Result<()>) {
        eprintln!("\n== {name}");
        let earlier_failures = self.failures.len();
        if let Err(error) = run(self) {
            eprintln!("{error:#}");
            if self.failures.len() == earlier_failures {
                self.failures.push(name.to_owned());
            }
        }
    }

    fn check(&mut self, name: &str, run: impl FnOnce() -> Result<()>) {
        self.suite(name, |tally| run().map(|()| tally.passed += 1));
    }

    fn add_libtest_output(&mut self, output: &str) {
        for (name, verdict) in output.lines().filter_map(|line| line.strip_prefix("test ")?.rsplit_once(" ... ")) {
            match verdict {
                "ok" => self.passed += 1,
                "FAILED" => self.failures.push(name.to_owned()),
                _ => {}
            }
        }
    }

    fn add_lit_report(&mut self, report: &Value) {
        for test in report["tests"].as_array().into_iter().flatten() {
            match test["code"].as_str() {
                Some("PASS") => self.passed += 1,
                Some("UNSUPPORTED" | "EXCLUDED") => {}
                _ => self.failures.push(test["name"].as_str().unwrap_or_default().to_owned()),
            }
        }
    }
}

fn install_tools(llvm: &Llvm) -> Result<()> {
    let major = llvm.major;
    let programs = ["z3", "gdb", "csmith", "shellcheck", "git", "python3", "cmake", "make", "meson", "ccache", "file"];
    let mut needed = Vec::from(programs.map(Package::program));
    needed.extend([
        Package::new("nodejs", "node"),
        Package::program("qemu-system-arm"),
        Package::program("valgrind"),
        Package::new("dpkg-dev", "dpkg-shlibdeps"),
        Package::new("libcsmith-dev", "/usr/include/csmith/csmith.h"),
    ]);
    if llvm.is_packaged() {
        needed.push(Package::new(
            format!("libclang-rt-{major}-dev"),
            format!("/usr/lib/llvm-{major}/lib/clang/{major}/lib/linux"),
        ));
    }
    packages::require(&needed)
}

/// Cargo, with the shim's warnings as errors.
fn strict_cargo(product: &Product, subcommand: &str) -> Command {
    let mut cargo = product.cargo(subcommand);
    cargo.env("WHITTLE_WERROR", "1");
    cargo
}

fn lint(product: &Product, tally: &mut Tally) {
    tally.check("rustfmt", || {
        let check = |manifest| process::cargo().args(["fmt", "--all", "--check", "--manifest-path", manifest]).show();
        check("Cargo.toml").and(check("bench/rust/Cargo.toml"))
    });
    tally.check("clippy and the shim's warnings", || {
        strict_cargo(product, "clippy").args(["--workspace", "--all-targets", "--", "-D", "warnings"]).show()
    });
    tally.check("ruff", || {
        python_linter("ruff")?.args(["check", "--no-cache"]).args(sources_named(PYTHON_FILES)?).show()?;
        python_linter("ruff")?
            .args(["format", "--no-cache", "--diff", "--line-length=120"])
            .args(sources_named(PYTHON_FILES)?)
            .show()
    });
    tally.check("mypy", || {
        // One file at a time, since lit's configuration files share a module name.
        sources_named(PYTHON_FILES)?.iter().try_for_each(|file| {
            let options = ["--disallow-untyped-defs", "--ignore-missing-imports", "--cache-dir"];
            python_linter("mypy")?.args(options).arg(cache::dir().join("mypy")).arg(file).show()
        })
    });
    tally.check("shellcheck", || Command::new("shellcheck").args(sources_named(&["*.sh", ".ci/run"])?).show());
}

/// The project's files that match, whether or not they are committed yet.
fn sources_named(patterns: &[&str]) -> Result<Vec<PathBuf>> {
    let mut git = Command::new("git");
    git.current_dir(root()).args(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]).args(patterns);
    Ok(git.run()?.stdout.split_terminator('\0').map(|file| root().join(file)).collect())
}

fn python_linter(name: &str) -> Result<Command> {
    let environment = cache::artifact("python-linters", PYTHON_LINTERS, |dir| {
        if Command::new("python3").args(["-c", "import ensurepip"]).run().is_err() {
            packages::install(&["python3-venv"])?;
        }
        eprintln!("Installing with pip, into {}: {}", cache::dir().display(), PYTHON_LINTERS.join(" "));
        Command::new("python3").args(["-m", "venv"]).arg(dir).run()?;
        python_module(dir, "pip").arg("install").args(PYTHON_LINTERS).run().map(drop)
    })?;
    Ok(python_module(&environment, name))
}

fn python_module(environment: &Path, name: &str) -> Command {
    let mut python = Command::new(environment.join("bin/python"));
    python.current_dir(root()).args(["-m", name]);
    python
}

fn unit_tests(product: &Product, tally: &mut Tally) -> Result<()> {
    let arguments = ["--workspace", "--tests", "--no-fail-fast"];
    strict_cargo(product, "test").args(arguments).arg("--no-run").show()?;
    let outcome = strict_cargo(product, "test").args(arguments).outcome()?;
    print!("{}", outcome.stdout);
    tally.add_libtest_output(&outcome.stdout);
    ensure!(outcome.status.success(), "{}", outcome.stderr);
    Ok(())
}

fn lit(product: &Product, arguments: &Arguments, tally: &mut Tally) -> Result<()> {
    strict_cargo(product, "build").args(["--lib", "--bins", "--examples"]).show()?;
    let bin = product.llvm.bin();
    let script = ["lit", "../build/utils/lit/lit.py"]
        .iter()
        .map(|name| bin.join(name))
        .find(|path| path.exists())
        .or_else(|| which::which("lit").ok());
    let script = script.with_context(|| format!("found no lit beside {} or on PATH", bin.display()))?;
    let report = tempfile::NamedTempFile::new()?;
    let mut lit = Command::new(script);
    lit.arg(root().join("lit-tests")).args(["--succinct", "--verbose", "--output"]).arg(report.path());
    lit.arg(format!("--param=llvm_bin={}", bin.display()))
        .arg(format!("--param=build_dir={}", product.dir().display()));
    lit.args(product.llvm.matching_rust().map(|bin| format!("--param=rust_bin={}", bin.display())));
    lit.args(arguments.slow.then_some("--param=slow"));
    lit.args(arguments.valgrind.then_some("--param=valgrind"));
    let verdict = lit.args(arguments.filter.iter().map(|regex| format!("--filter={regex}"))).show();
    let report = serde_json::from_reader(report).context("lit wrote no report")?;
    tally.add_lit_report(&report);
    verdict
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_unit_tests_and_lit_tests() {
        let mut tally = Tally::default();
        tally.add_libtest_output("test a::b ... ok\ntest c - should panic ... FAILED\ntest result: FAILED. 1 passed");
        let codes = ["PASS", "UNSUPPORTED", "TIMEOUT"].map(|code| serde_json::json!({"name": "d.ll", "code": code}));
        tally.add_lit_report(&serde_json::json!({"tests": codes}));
        assert_eq!(tally.passed, 2);
        assert_eq!(tally.failures, ["c - should panic", "d.ll"]);
    }

    #[test]
    fn a_suite_that_cannot_start_is_a_failure() {
        let mut tally = Tally::default();
        tally.suite("lit", |_| anyhow::bail!("the build failed"));
        assert_eq!(tally.failures, ["lit"]);
    }
}
