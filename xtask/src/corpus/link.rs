//! From a module to machine code: a library to weigh, or a program to run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Build, Program, Target};
use crate::cache;
use crate::image::Image;
use crate::process::{Outcome, Run};

/// A corpus program linked with its driver.
pub struct Executable {
    build: Build,
    dir: TempDir,
    /// The CPU time that making it took.
    pub build_seconds: f64,
}

impl Build {
    /// Compiles a module of this program, however transformed, links it with the driver, and runs it.
    pub fn drive(&self, module: &Path) -> Result<Outcome> {
        let dir = tempfile::tempdir()?;
        let object = dir.path().join("module.o");
        self.compile_module(module, &object)?;
        self.link_driver(&[object], &[])?.run()
    }

    pub fn compile_module(&self, module: &Path, object: &Path) -> Result<()> {
        let mut llc = self.llvm.tool("llc");
        llc.args(["-O2", "-function-sections", "-filetype=obj"]).arg(module).arg("-o").arg(object);
        if self.target != Target::Wasm32 {
            llc.arg("-relocation-model=pic");
        }
        llc.run().map(drop)
    }

    /// Links objects into a library that keeps all their code and folds identical functions.
    pub fn library_image(&self, objects: &[PathBuf]) -> Result<Image> {
        let dir = tempfile::tempdir()?;
        let library = dir.path().join("library");
        let (linker, flags): (_, &[_]) = match self.target {
            Target::Wasm32 => {
                ("wasm-ld", &["--no-entry", "--allow-undefined", "--no-gc-sections", "-s", "--compress-relocations"])
            }
            // Its thread-local variables are compiled for an executable.
            _ if self.program == Program::Rust => ("ld.lld", &["-pie", "-z", "undefs", "--entry=main", "--icf=all"]),
            // One file alone leaves hidden symbols undefined.
            _ => ("ld.lld", &["-shared", "--icf=all", "--noinhibit-exec"]),
        };
        self.llvm.tool(linker).args(flags).args(objects).arg("-o").arg(&library).run()?;
        Image::read(&library)
    }

    /// Compiles the program file by file, and links it as a size-conscious project would.
    pub fn with_clang(&self, compile_flags: &[String], link_flags: &[String]) -> Result<Executable> {
        let scratch = tempfile::tempdir()?;
        let dir = scratch.path().join("objects");
        let compile_seconds = self.compile_files(&dir, "o", |clang| clang.args(compile_flags))?;
        let mut flags: Vec<_> = link_flags.iter().map(OsStr::new).collect();
        flags.extend(["-Oz", "-Wl,--gc-sections"].map(OsStr::new));
        flags.push(OsStr::new(if self.target == Target::Wasm32 { "-s" } else { "-Wl,--icf=all" }));
        let mut executable = self.link_driver(&super::files_in(&dir)?, &flags)?;
        executable.build_seconds += compile_seconds;
        Ok(executable)
    }

    /// Links objects, or bitcode for LTO, with the driver. `flags` go to clang.
    pub fn link_driver(&self, objects: &[PathBuf], flags: &[&OsStr]) -> Result<Executable> {
        let mut executable = Executable::new(self)?;
        let mut clang = self.llvm.tool("clang++");
        clang.args(self.target.clang_flags()).args(["-fuse-ld=lld", "-w"]).args(flags);
        clang.args(self.driver_object()?).args(objects).arg("-o").arg(executable.path());
        match self.target {
            Target::Wasm32 => clang.arg("-Wl,-z,stack-size=1048576"),
            target if target.is_host() => clang.arg("-pthread"),
            _ => clang.args(["-pthread", "-static"]),
        };
        executable.build_seconds = clang.run()?.cpu_seconds;
        Ok(executable)
    }

    /// `None` for the Rust program, which is its own driver.
    fn driver_object(&self) -> Result<Option<PathBuf>> {
        let Some(sources) = self.program.sources() else { return Ok(None) };
        let driver = drivers_dir().join(sources.driver);
        let compile = |object: &Path| self.clang(&sources.dir()?)?.arg(&driver).arg("-o").arg(object).run().map(drop);
        cache::artifact(&format!("drivers/{self}.o"), self.recipe_with_driver()?, compile).map(Some)
    }

    /// Everything that a measurement of the program without Whittle depends on.
    pub fn recipe_with_driver(&self) -> Result<u64> {
        let Some(sources) = self.program.sources() else { return Ok(cache::digest((self, super::rust::recipe()?))) };
        let read = |file| fs_err::read(drivers_dir().join(file));
        Ok(cache::digest((self.recipe()?, read(sources.driver)?, read("check.h")?)))
    }
}

impl Executable {
    /// A place for the program to be written to.
    pub(super) fn new(build: &Build) -> Result<Self> {
        Ok(Self { build: build.clone(), dir: tempfile::tempdir()?, build_seconds: 0.0 })
    }

    pub fn loaded_bytes(&self) -> Result<u64> {
        Ok(Image::read(&self.path())?.loaded_bytes())
    }

    pub fn path(&self) -> PathBuf {
        self.dir.path().join(self.build.program.to_string())
    }

    /// Runs the driver, natively or under an emulator. It is an error unless all the driver's checks hold.
    pub fn run(&self) -> Result<Outcome> {
        let scratch = tempfile::tempdir()?;
        let mut command = self.build.target.runner(&self.path());
        match self.build.program.sources() {
            Some(sources) => command.arg(drivers_dir()).arg(sources.dir()?),
            None => command.arg("--lines=100000"),
        };
        let failed = || format!("the driver of {} failed", self.build);
        let outcome = command.current_dir(scratch.path()).run().with_context(failed)?;
        ensure!(outcome.stdout == "ok\n", "{}: it printed {:?}", failed(), outcome.stdout);
        Ok(outcome)
    }
}

fn drivers_dir() -> PathBuf {
    crate::root().join("bench/drivers")
}
