//! The Rust program of the corpus, in `bench/rust`.

use std::ffi::OsString;
use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Build, Executable, Level};
use crate::cache;
use crate::llvm::Llvm;
use crate::process::Run;

pub const NO_MATCHING_RUST: &str = "no installed Rust has this LLVM";

fn tool(llvm: &Llvm, name: &str) -> Result<PathBuf> {
    Ok(llvm.matching_rust().context(NO_MATCHING_RUST)?.join(name))
}

pub fn recipe(llvm: &Llvm) -> Result<impl Hash> {
    let read = |file| fs_err::read(crate::root().join("bench/rust").join(file));
    let compiler = Command::new(tool(llvm, "rustc")?).arg("--version").run()?.stdout;
    Ok((compiler, read("Cargo.toml")?, read("Cargo.lock")?, read("src/main.rs")?))
}

impl Build {
    /// A Cargo subcommand on the Rust program, with exactly these flags for every rustc.
    fn cargo(&self, subcommand: &str, rustflags: &[String]) -> Result<Command> {
        let level = match self.level {
            Level::Oz => "z",
            Level::Os => "s",
            Level::O2 => "2",
        };
        let mut cargo = Command::new(tool(&self.llvm, "cargo")?);
        cargo.current_dir(crate::root()).env("RUSTC", tool(&self.llvm, "rustc")?);
        cargo.args([subcommand, "--release", "--locked", "--manifest-path=bench/rust/Cargo.toml"]);
        cargo.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", level).env("CARGO_ENCODED_RUSTFLAGS", rustflags.join("\x1f"));
        Ok(cargo)
    }

    /// Builds the Rust program from nothing. `is_nightly` unlocks the unstable options.
    pub fn with_cargo(&self, rustflags: &[String], is_nightly: bool) -> Result<Executable> {
        eprintln!("Compiling {self}");
        let target_dir = tempfile::tempdir()?;
        let mut executable = Executable::new(self)?;
        let mut cargo = self.cargo("build", rustflags)?;
        cargo.envs(is_nightly.then_some(("RUSTC_BOOTSTRAP", "1")));
        executable.build_seconds = cargo.arg("--target-dir").arg(target_dir.path()).run()?.cpu_seconds;
        fs_err::rename(target_dir.path().join("release/log-report"), executable.path())?;
        Ok(executable)
    }

    pub(super) fn emit_rust_module(&self, module: &Path) -> Result<()> {
        eprintln!("Compiling {self}");
        let mut emit = OsString::from("--emit=llvm-bc=");
        emit.push(module);
        self.cargo("rustc", &[])?
            .arg("--target-dir")
            .arg(cache::dir().join("cargo"))
            .arg("--")
            .arg(emit)
            .run()
            .map(drop)
    }
}
