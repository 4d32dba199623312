//! The machines and optimization levels that the corpus is built for.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::llvm::Llvm;
use crate::packages::{self, Package};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Target {
    #[value(name = "x86_64")]
    X86_64,
    Thumb2,
    Aarch64,
    Riscv64,
    Wasm32,
    I686,
    Powerpc,
    Thumb1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, strum::Display)]
#[value(rename_all = "verbatim")]
pub enum Level {
    Oz,
    Os,
    O2,
}

impl Target {
    /// Those that the quick model has weights for. The others show what measuring does alone.
    pub const FITTED: [Self; 5] = [Self::X86_64, Self::Thumb2, Self::Aarch64, Self::Riscv64, Self::Wasm32];

    pub fn host() -> Result<Self> {
        let architecture = std::env::consts::ARCH;
        let host = Self::value_variants().iter().find(|target| target.architecture() == architecture);
        host.copied().with_context(|| format!("the corpus has no build for {architecture}"))
    }

    pub fn is_host(self) -> bool {
        self.architecture() == std::env::consts::ARCH
    }

    /// The name that QEMU uses, and Rust too for a host.
    fn architecture(self) -> String {
        match self {
            Self::Thumb2 | Self::Thumb1 => "arm".into(),
            Self::I686 => "i386".into(),
            Self::Powerpc => "ppc".into(),
            _ => self.to_string(),
        }
    }

    pub fn clang_flags(self) -> &'static [&'static str] {
        match self {
            Self::X86_64 => &["--target=x86_64-linux-gnu"],
            Self::Thumb2 => &["--target=armv7a-linux-gnueabihf", "-mthumb"],
            Self::Aarch64 => &["--target=aarch64-linux-gnu"],
            Self::Riscv64 => &["--target=riscv64-linux-gnu"],
            Self::Wasm32 => &["--target=wasm32-wasi", "-fno-exceptions"],
            Self::I686 => &["--target=i686-linux-gnu"],
            Self::Powerpc => &["--target=powerpc-linux-gnu"],
            Self::Thumb1 => &["--target=armv6-linux-gnueabi", "-mthumb"],
        }
    }

    /// Installs the target's C and C++ libraries, and its emulator.
    pub fn install(self, llvm: &Llvm) -> Result<()> {
        let (debian_name, triple) = match self {
            _ if self.is_host() => return Ok(()),
            Self::X86_64 => ("amd64", "x86_64-linux-gnu"),
            Self::Thumb2 => ("armhf", "arm-linux-gnueabihf"),
            Self::Aarch64 => ("arm64", "aarch64-linux-gnu"),
            Self::Riscv64 => ("riscv64", "riscv64-linux-gnu"),
            Self::I686 => ("i386", "i686-linux-gnu"),
            Self::Powerpc => ("powerpc", "powerpc-linux-gnu"),
            Self::Thumb1 => ("armel", "arm-linux-gnueabi"),
            Self::Wasm32 => return packages::require(&wasi_packages(llvm.major)),
        };
        packages::require(&[
            Package::new(format!("libstdc++-12-dev-{debian_name}-cross"), format!("/usr/{triple}/include/c++")),
            Package::new("qemu-user", self.emulator()),
        ])
    }

    fn emulator(self) -> String {
        format!("qemu-{}", self.architecture())
    }

    /// A command that runs a statically linked program of this target, and stops it if it hangs.
    pub fn runner(self, executable: &Path) -> Command {
        let mut command = timeout(if self.is_host() { 60 } else { 600 });
        if self == Self::Wasm32 {
            command.arg("node").arg(crate::root().join("bench/wasi.mjs"));
        } else if !self.is_host() {
            command.arg(self.emulator());
        }
        command.arg(executable);
        command
    }
}

/// Runs the command that its further arguments make, and stops it after that many seconds.
pub(super) fn timeout(seconds: u32) -> Command {
    let mut command = Command::new("timeout");
    command.args(["--verbose", "--foreground", &seconds.to_string()]);
    command
}

fn wasi_packages(major: u32) -> [Package; 4] {
    let prefix = format!("/usr/lib/llvm-{major}/lib");
    [
        Package::new("wasi-libc", "/usr/lib/wasm32-wasi/libc.a"),
        Package::new(format!("libc++-{major}-dev-wasm32"), format!("{prefix}/wasm32-wasi/libc++.a")),
        Package::new(format!("libclang-rt-{major}-dev-wasm32"), format!("{prefix}/clang/{major}/lib/wasi")),
        Package::new("nodejs", "node"),
    ]
}
