//! Finding, and if need be installing, an LLVM with its clang and lld.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::packages::{self, Package};
use crate::process::Run;

pub const NEWEST_MAJOR: u32 = 23;
const SUPPORTED_MAJORS: [u32; 5] = [NEWEST_MAJOR, 22, 21, 20, 19];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Llvm {
    pub major: u32,
    version: String,
    bin: PathBuf,
}

impl Llvm {
    /// The LLVM that a plain `cargo build` uses: the one that `LLVM_CONFIG` names, or else the newest.
    pub fn preferred() -> Result<Self> {
        if let Some(llvm) = Self::configured()? {
            return Ok(llvm);
        }
        let installed = SUPPORTED_MAJORS.into_iter().find(|major| which::which(format!("llvm-config-{major}")).is_ok());
        let major = installed
            .or_else(|| SUPPORTED_MAJORS.into_iter().find(|major| packages::is_available(&format!("llvm-{major}-dev"))))
            .context(
                "found no LLVM 19 to 23: install one with its headers, clang, libclang and lld (https://apt.llvm.org \
                 has them for Debian and Ubuntu), and set LLVM_CONFIG to its llvm-config",
            )?;
        Self::packaged(major)
    }

    /// The LLVM that `LLVM_CONFIG` names if it has that major version, or else the distribution's.
    pub fn with_major(major: u32) -> Result<Self> {
        ensure!(SUPPORTED_MAJORS.contains(&major), "Whittle supports LLVM 19 to 23, not {major}");
        Self::configured()?.filter(|llvm| llvm.major == major).map_or_else(|| Self::packaged(major), Ok)
    }

    fn configured() -> Result<Option<Self>> {
        let llvm = std::env::var_os("LLVM_CONFIG").map(|config| Self::described_by(Path::new(&config)));
        llvm.transpose().context("LLVM_CONFIG does not name a working llvm-config")
    }

    fn packaged(major: u32) -> Result<Self> {
        let prefix = format!("/usr/lib/llvm-{major}");
        packages::require(&[
            Package::program("g++"),
            Package::new(format!("llvm-{major}-dev"), format!("{prefix}/include/llvm/Pass.h")),
            Package::new(format!("llvm-{major}-tools"), format!("{prefix}/bin/FileCheck")),
            Package::new(format!("libclang-{major}-dev"), format!("{prefix}/lib/libclang.so")),
            Package::program(&format!("clang-{major}")),
            Package::program(&format!("lld-{major}")),
        ])?;
        Self::described_by(Path::new(&format!("llvm-config-{major}")))
    }

    fn described_by(config: &Path) -> Result<Self> {
        let answer = Command::new(config).args(["--version", "--bindir"]).run()?.stdout;
        let parse = || {
            let (version, bin) = answer.trim_end().split_once('\n')?;
            Some(Self { major: version.split('.').next()?.parse().ok()?, version: version.into(), bin: bin.into() })
        };
        parse().with_context(|| format!("{} printed {answer:?}, not a version and a folder", config.display()))
    }

    pub fn is_packaged(&self) -> bool {
        self.bin.starts_with(format!("/usr/lib/llvm-{}", self.major))
    }

    pub fn bin(&self) -> &Path {
        &self.bin
    }

    /// The `bin` folder of a Rust that has this LLVM: the one in use, or else another that rustup has installed.
    pub fn matching_rust(&self) -> Option<PathBuf> {
        let answer = |command: &mut Command| command.run().map(|outcome| outcome.stdout).unwrap_or_default();
        let in_use = answer(Command::new("rustc").arg("--print=sysroot"));
        let listed = answer(Command::new("rustup").args(["toolchain", "list", "--verbose"]));
        let mut others: Vec<_> = listed.lines().filter_map(|line| Some(&line[line.find('/')?..])).collect();
        // Numbered releases come before nightly.
        others.sort();
        let label = format!("LLVM version: {}.", self.major);
        let mut folders = in_use.lines().chain(others).map(|sysroot| Path::new(sysroot).join("bin"));
        folders.find(|bin| answer(Command::new(bin.join("rustc")).arg("-vV")).contains(&label))
    }

    /// `PATH`, with this LLVM's programs first.
    pub fn search_path(&self) -> Result<std::ffi::OsString> {
        let inherited = std::env::var_os("PATH").unwrap_or_default();
        Ok(std::env::join_paths([self.bin.clone()].into_iter().chain(std::env::split_paths(&inherited)))?)
    }

    /// A command that runs `opt`, `clang`, `llc` or another of this LLVM's programs.
    pub fn tool(&self, name: &str) -> Command {
        Command::new(self.bin.join(name))
    }
}
