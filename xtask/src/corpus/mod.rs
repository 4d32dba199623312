//! Real programs to measure on. Cargo fetches their sources, and the cache keeps their bitcode.

pub mod firmware;
mod link;
mod program;
mod rust;
pub mod sources;
mod target;

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

pub use self::link::{Executable, Objects};
pub use self::program::Program;
use self::program::Sources;
pub use self::rust::NO_MATCHING_RUST;
pub use self::target::{Level, Target};
use crate::cache;
use crate::llvm::Llvm;
use crate::process::Run;

const COMMON_FLAGS: [&str; 5] = ["-DNDEBUG", "-fvisibility=hidden", "-ffunction-sections", "-I.", "-w"];

/// One program, for one target, at one optimization level.
#[derive(Clone, Debug, Hash)]
pub struct Build {
    pub program: Program,
    pub target: Target,
    pub level: Level,
    pub llvm: Llvm,
}

impl Build {
    /// Installs what the target needs.
    pub fn new(program: Program, target: Target, level: Level) -> Result<Self> {
        if let Some(obstacle) = program.obstacle(target) {
            bail!("{program} has no {target} build: {obstacle}");
        }
        let llvm = Llvm::preferred()?;
        target.install(&llvm)?;
        Ok(Self { program, target, level, llvm })
    }

    /// The whole program as one bitcode module, without its driver.
    pub fn module(&self) -> Result<PathBuf> {
        let name = format!("modules/{self}.bc");
        if self.program == Program::Rust {
            return cache::artifact(&name, (self, rust::recipe(&self.llvm)?), |module| self.emit_rust_module(module));
        }
        cache::artifact(&name, self.recipe()?, |module| {
            self.llvm.tool("llvm-link").args(self.bitcode_files()?).arg("-o").arg(module).run().map(drop)
        })
    }

    /// A module for each source file, named like `db-builder.cc.bc`.
    pub fn bitcode_files(&self) -> Result<Vec<PathBuf>> {
        let dir = cache::artifact(&format!("bitcode/{self}"), self.recipe()?, |dir| {
            self.compile_files(dir, "bc", |clang| clang.arg("-emit-llvm")).map(drop)
        })?;
        files_in(&dir)
    }

    /// Compiles each source file into the new folder `dir`, after `adjust` has added to its clang command.
    /// Returns the CPU seconds taken.
    pub fn compile_files(
        &self,
        dir: &Path,
        extension: &str,
        adjust: impl Fn(&mut Command) -> &mut Command + Sync,
    ) -> Result<f64> {
        let sources = self.sources()?;
        let source_dir = sources.dir()?;
        let files = sources.files(&source_dir)?;
        fs_err::create_dir(dir)?;
        sources::compile(self, &files, dir, extension, || {
            let mut clang = self.clang(&source_dir)?;
            adjust(&mut clang);
            Ok(clang)
        })
    }

    /// Everything that the compiled files depend on.
    fn recipe(&self) -> Result<impl std::hash::Hash> {
        let pinned_crates = fs_err::read(crate::root().join("bench/sources/Cargo.lock"))?;
        Ok((self, self.sources()?, self.flags()?, pinned_crates))
    }

    fn sources(&self) -> Result<Sources> {
        self.program.sources().context("the Rust program is one module, which Cargo builds")
    }

    fn flags(&self) -> Result<Vec<&'static str>> {
        let platform: &[&str] = match (self.target, self.program) {
            (Target::Wasm32, Program::Sqlite) => &["-DSQLITE_THREADSAFE=0"],
            (Target::Wasm32, Program::Harfbuzz) => &["-DHB_NO_MT"],
            (Target::Wasm32, _) => &[],
            // A 32-bit readdir overflows on the directory offsets that QEMU passes through.
            (Target::Thumb2 | Target::Thumb1 | Target::I686 | Target::Powerpc, Program::Leveldb) => {
                &["-fPIC", "-D_FILE_OFFSET_BITS=64"]
            }
            _ => &["-fPIC"],
        };
        Ok([self.target.clang_flags(), &COMMON_FLAGS, platform, self.sources()?.flags].concat())
    }

    fn clang(&self, source_dir: &Path) -> Result<Command> {
        let mut clang = self.llvm.tool("clang");
        clang.current_dir(source_dir).arg("-c").arg(format!("-{}", self.level)).args(self.flags()?);
        Ok(clang)
    }
}

impl fmt::Display for Build {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}-{}/{}", self.target, self.level, self.program)
    }
}

/// The entries of a folder, sorted.
pub fn files_in(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files = fs_err::read_dir(dir)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    files.sort();
    Ok(files)
}
