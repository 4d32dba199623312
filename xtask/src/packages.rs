//! System packages: installed on Debian and Ubuntu, named elsewhere.

use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use anyhow::{Context, Result, bail};

use crate::process::Run;

/// A Debian package, and a file or a program on `PATH` that shows it is present on any system.
pub struct Package {
    name: String,
    evidence: String,
}

impl Package {
    pub fn new(name: impl Into<String>, evidence: impl Into<String>) -> Self {
        Self { name: name.into(), evidence: evidence.into() }
    }

    /// A package that has the name of its program.
    pub fn program(name: &str) -> Self {
        Self::new(name, name)
    }

    fn is_present(&self) -> bool {
        let path = Path::new(&self.evidence);
        if path.is_absolute() { path.exists() } else { which::which(path).is_ok() }
    }
}

/// Installs those of `packages` that are missing, saying so first.
pub fn require(packages: &[Package]) -> Result<()> {
    let missing: Vec<_> = packages.iter().filter(|package| !package.is_present()).collect();
    if missing.is_empty() {
        return Ok(());
    }
    if !has_apt() {
        let list: String = missing.iter().map(|it| format!("\n  {} (Debian's {})", it.evidence, it.name)).collect();
        bail!("install these with your system's package manager:{list}");
    }
    install(&missing.iter().map(|package| package.name.as_str()).collect::<Vec<_>>())
}

pub fn install(names: &[&str]) -> Result<()> {
    eprintln!("Installing with apt-get: {}", names.join(" "));
    refresh_index();
    apt_get().args(["install", "--yes", "--no-install-recommends"]).args(names).show().with_context(|| {
        format!("cannot install {}; https://apt.llvm.org has LLVM versions that a distribution lacks, and `cargo xtask sid` runs on the newest", names.join(" "))
    })
}

/// Whether [`require`] could install the package.
pub fn is_available(name: &str) -> bool {
    has_apt() && {
        refresh_index();
        Command::new("apt-cache").args(["show", name]).run().is_ok_and(|shown| !shown.stdout.is_empty())
    }
}

fn has_apt() -> bool {
    which::which("apt-get").is_ok()
}

fn refresh_index() {
    static REFRESHED: Once = Once::new();
    REFRESHED.call_once(|| {
        eprintln!("Updating apt's package index");
        // One unreachable third-party source fails the update, yet leaves a usable index.
        if let Err(error) = apt_get().arg("update").show() {
            eprintln!("warning: {error:#}");
        }
    });
}

/// Runs its arguments as root.
pub fn as_root() -> Command {
    let is_root = Path::new("/proc/self").metadata().is_ok_and(|process| process.uid() == 0);
    Command::new(if is_root { "env" } else { "sudo" })
}

fn apt_get() -> Command {
    let mut command = as_root();
    command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq", "-o", "DPkg::Lock::Timeout=300"]);
    command
}
