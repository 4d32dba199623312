//! The Cortex-M3 image in `bench/firmware`, with littlefs, Mbed TLS and lwIP.

use std::hash::Hash;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::{Objects, sources, target};
use crate::llvm::Llvm;
use crate::packages::{self, Package};
use crate::process::Run;

const PINS: &str = "bench/sources/firmware";
const PICOLIBC: &str = "/usr/lib/picolibc/arm-none-eabi";

const GCC: &str = "arm-none-eabi-gcc";
const GNU_LD: &str = "arm-none-eabi-ld";

const MACHINE: [&str; 2] = ["-mcpu=cortex-m3", "-mthumb"];
const CLANG_FLAGS: [&str; 3] = ["--target=thumbv7m-none-eabi", "-Oz", "-nostdlibinc"];
const GCC_FLAGS: [&str; 2] = ["-Os", "-flto"];
const COMPILE_FLAGS: [&str; 8] = [
    "-ffunction-sections",
    "-fdata-sections",
    // As in picolibc, which GCC built.
    "-fshort-enums",
    "-DNDEBUG",
    "-DLFS_NO_MALLOC",
    "-DLFS_NO_DEBUG",
    "-DLFS_NO_ERROR",
    "-DMBEDTLS_CONFIG_FILE=\"mbedtls_options.h\"",
];
/// The `--defsym` picks the printf that has no floating point.
const LINK_FLAGS: [&str; 5] = [
    "-nostdlib",
    "-Wl,--gc-sections,--defsym=vfprintf=__i_vfprintf",
    "-Wl,--start-group,-lc,-lsemihost",
    "-lgcc",
    "-Wl,--end-group",
];

#[derive(Hash)]
struct Library {
    crate_name: &'static str,
    headers: &'static str,
    patterns: &'static [&'static str],
}

const LIBRARIES: [Library; 3] = [
    Library { crate_name: "littlefs2-sys", headers: "littlefs", patterns: &["littlefs/*.c"] },
    Library { crate_name: "mbedtls-sys-auto", headers: "vendor/include", patterns: &["vendor/library/*.c"] },
    Library {
        crate_name: "lwip",
        headers: "src/include",
        patterns: &["src/core/*.c", "src/core/ipv4/*.c", "src/netif/ethernet.c"],
    },
];

/// A compiler and a linker. All but the last compile with clang.
#[derive(Clone, Copy, Debug, PartialEq, strum::Display)]
pub enum Toolchain {
    #[strum(to_string = "file by file, lld")]
    Lld,
    #[strum(to_string = "file by file, GNU ld")]
    GnuLd,
    #[strum(to_string = "full LTO")]
    Lto,
    #[strum(to_string = "arm-none-eabi-gcc -Os -flto")]
    Gcc,
}

impl Toolchain {
    pub fn is_lto(self) -> bool {
        matches!(self, Self::Lto | Self::Gcc)
    }
}

pub struct Firmware {
    llvm: Llvm,
    /// The folder of each of [`LIBRARIES`].
    crate_dirs: Vec<PathBuf>,
    libgcc: PathBuf,
}

impl Firmware {
    /// Installs the toolchain and the emulator, and fetches the libraries.
    pub fn new() -> Result<Self> {
        packages::require(&[
            Package::new("picolibc-arm-none-eabi", PICOLIBC),
            Package::new("gcc-arm-none-eabi", GCC),
            Package::new("binutils-arm-none-eabi", GNU_LD),
            Package::program("qemu-system-arm"),
        ])?;
        let libgcc = Command::new(GCC).args(MACHINE).arg("-print-libgcc-file-name").run()?.stdout;
        let crate_dirs = LIBRARIES.iter().map(|library| sources::crate_dir(PINS, library.crate_name)).try_collect()?;
        Ok(Self { llvm: Llvm::preferred()?, crate_dirs, libgcc: libgcc.trim_end().into() })
    }

    /// Everything that an image without Whittle depends on.
    pub fn recipe(&self) -> Result<impl Hash> {
        let own_files = sources::matching(&own_dir(), &["**/*.*"])?.into_iter().map(|file| own_dir().join(file));
        let files = own_files.chain([libc_dir().join("libc.a")]);
        let contents: Vec<_> = files.map(fs_err::read).try_collect()?;
        let flags = (MACHINE, CLANG_FLAGS, GCC_FLAGS, COMPILE_FLAGS, LINK_FLAGS);
        Ok((&self.llvm, &self.crate_dirs, &self.libgcc, LIBRARIES, flags, contents))
    }

    /// Compiles the libraries, the start-up code and the driver, all with `flags`.
    pub fn objects(&self, toolchain: Toolchain, flags: &[String]) -> Result<Objects> {
        let mut header_dirs = vec![own_dir().join("config"), Path::new(PICOLIBC).join("include")];
        header_dirs.extend(self.libraries().map(|(library, dir)| dir.join(library.headers)));
        let mut parts = vec![("the firmware's driver", own_dir(), &["*.c"][..], &["-Wall", "-Wextra", "-Werror"][..])];
        parts.extend(self.libraries().map(|(it, dir)| (it.crate_name, dir.clone(), it.patterns, &["-w"][..])));

        Objects::made_by(|output_dir| {
            fs_err::create_dir(output_dir)?;
            let seconds = parts.iter().map(|(title, dir, patterns, warnings)| {
                sources::compile(title, &sources::matching(dir, patterns)?, output_dir, "o", || {
                    let mut compiler = self.compiler(toolchain);
                    compiler.current_dir(dir).arg("-c").args(COMPILE_FLAGS).args(*warnings).args(flags);
                    compiler.args(header_dirs.iter().flat_map(|dir| [Path::new("-isystem"), dir]));
                    compiler.args(toolchain.is_lto().then_some("-DPLACE_BY_SECTION"));
                    Ok(compiler)
                })
            });
            seconds.sum()
        })
    }

    pub fn link(&self, toolchain: Toolchain, objects: &Objects, flags: &[String], image: &Path) -> Result<()> {
        let mut linker = self.compiler(toolchain);
        linker.args(match toolchain {
            Toolchain::Lld | Toolchain::Lto => Some("-fuse-ld=lld".to_owned()),
            Toolchain::GnuLd => Some(format!("--ld-path={GNU_LD}")),
            Toolchain::Gcc => None,
        });
        linker.arg("-T").arg(own_dir().join("image.ld")).arg("-L").arg(libc_dir());
        linker.arg("-L").arg(self.libgcc.with_file_name(""));
        linker.args(&objects.files).args(LINK_FLAGS).args(flags).arg("-o").arg(image).run().map(drop)
    }

    fn libraries(&self) -> impl Iterator<Item = (&Library, &PathBuf)> {
        LIBRARIES.iter().zip(&self.crate_dirs)
    }

    fn compiler(&self, toolchain: Toolchain) -> Command {
        let (mut compiler, flags): (_, &[_]) = match toolchain {
            Toolchain::Gcc => (Command::new(GCC), &GCC_FLAGS),
            _ => (self.llvm.tool("clang"), &CLANG_FLAGS),
        };
        compiler.args(MACHINE).args(flags).args((toolchain == Toolchain::Lto).then_some("-flto=full"));
        compiler
    }
}

/// Runs an image under QEMU. It is an error unless all the driver's checks hold.
pub fn run(image: &Path) -> Result<()> {
    let mut qemu = target::timeout(120);
    qemu.args(["qemu-system-arm", "-M", "mps2-an385", "-nodefaults", "-display", "none", "-semihosting", "-kernel"]);
    // QEMU writes what the program prints to stderr, after its own warnings.
    let printed = qemu.arg(image).stdin(Stdio::null()).run()?.stderr;
    ensure!(printed.lines().last() == Some("ok"), "the driver printed {printed:?}");
    Ok(())
}

fn own_dir() -> PathBuf {
    crate::root().join("bench/firmware")
}

fn libc_dir() -> PathBuf {
    Path::new(PICOLIBC).join("lib/thumb/v7-m/nofp")
}
