//! From a module to machine code: a library to weigh, or a program to run.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use super::{Build, Program, Target, files_in};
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

/// Object files, or bitcode for LTO, that last as long as this does.
pub struct Objects {
    pub files: Vec<PathBuf>,
    compile_seconds: f64,
    _scratch: TempDir,
}

impl Objects {
    /// `compile` makes and fills the folder that it is given, and returns the CPU seconds taken.
    pub(super) fn made_by(compile: impl FnOnce(&Path) -> Result<f64>) -> Result<Self> {
        let scratch = tempfile::tempdir()?;
        let dir = scratch.path().join("objects");
        let compile_seconds = compile(&dir)?;
        Ok(Self { files: super::files_in(&dir)?, compile_seconds, _scratch: scratch })
    }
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
        self.link_library(objects, &[])
    }

    /// The same for only some of the program's files, which leave hidden symbols undefined.
    pub fn part_image(&self, objects: &[PathBuf]) -> Result<Image> {
        self.link_library(objects, if self.target == Target::Wasm32 { &[] } else { &["--noinhibit-exec"] })
    }

    /// Links what `entry` keeps alive, and nothing else: no start-up files, no libraries and no dynamic tables.
    pub fn entry_image(&self, objects: &[PathBuf], entry: &str) -> Result<Image> {
        let flags = ["--gc-sections", "--icf=all", "--eh-frame-hdr", "--unresolved-symbols=ignore-all"];
        // A missing entry point is only a warning.
        let flags = [&flags[..], &["--entry", entry, "--fatal-warnings", "--threads=1"]].concat();
        self.link_image("ld.lld", &flags, objects)
    }

    fn link_library(&self, objects: &[PathBuf], more_flags: &[&str]) -> Result<Image> {
        let (linker, flags): (_, &[_]) = match self.target {
            Target::Wasm32 => {
                ("wasm-ld", &["--no-entry", "--allow-undefined", "--no-gc-sections", "-s", "--compress-relocations"])
            }
            // Its thread-local variables are compiled for an executable.
            _ if self.program == Program::Rust => ("ld.lld", &["-pie", "-z", "undefs", "--entry=main", "--icf=all"]),
            _ => ("ld.lld", &["-shared", "--icf=all"]),
        };
        self.link_image(linker, &[flags, more_flags].concat(), objects)
    }

    fn link_image(&self, linker: &str, flags: &[&str], objects: &[PathBuf]) -> Result<Image> {
        let dir = tempfile::tempdir()?;
        let image = dir.path().join("image");
        self.llvm.tool(linker).args(flags).args(objects).arg("-o").arg(&image).run()?;
        Image::read(&image)
    }

    /// Compiles the program file by file, and links it as a size-conscious project would.
    pub fn with_clang(&self, compile_flags: &[String], link_flags: &[String]) -> Result<Executable> {
        self.link_for_size(&self.objects(compile_flags)?, link_flags)
    }

    /// Compiles the program file by file, with `flags` beside its own.
    pub fn objects(&self, flags: &[String]) -> Result<Objects> {
        Objects::made_by(|dir| self.compile_files(dir, "o", |clang| clang.args(flags)))
    }

    pub fn link_for_size(&self, objects: &Objects, link_flags: &[String]) -> Result<Executable> {
        let mut flags: Vec<_> = link_flags.iter().map(OsStr::new).collect();
        flags.extend(["-Oz", "-Wl,--gc-sections"].map(OsStr::new));
        flags.push(OsStr::new(if self.target == Target::Wasm32 { "-s" } else { "-Wl,--icf=all" }));
        let mut executable = self.link_driver(&objects.files, &flags)?;
        executable.build_seconds += objects.compile_seconds;
        Ok(executable)
    }

    /// Links objects, or bitcode for LTO, with the driver. `flags` go to clang.
    pub fn link_driver(&self, objects: &[PathBuf], flags: &[&OsStr]) -> Result<Executable> {
        let mut executable = Executable::new(self)?;
        let mut clang = self.llvm.tool("clang++");
        clang.args(self.target.clang_flags()).args(["-fuse-ld=lld", "-w"]).args(flags);
        clang.args(self.driver_object()?).args(objects).arg("-o").arg(executable.path());
        match self.target {
            Target::Wasm32 => clang.args(["-Wl,-z,stack-size=1048576", "--no-wasm-opt"]),
            target if target.is_host() => clang.arg("-pthread"),
            _ => clang.args(["-pthread", "-static"]),
        };
        executable.build_seconds = clang.run()?.cpu_seconds;
        Ok(executable)
    }

    /// The program with a driver that the interpreter can finish, as the text of one module.
    pub fn short_run(&self) -> Result<PathBuf> {
        let driver = drivers_dir().join(format!("short/{}.c", self.program));
        // zstd has inline assembly, which the interpreter refuses, and points outside its buffers on purpose.
        let flags: &[&str] = if self.program == Program::Zstd {
            &["-fgnuc-version=0", "-DDYNAMIC_BMI2=0", "-fno-strict-overflow"]
        } else {
            &[]
        };
        let recipe = (self.recipe()?, flags, fs_err::read(&driver)?);
        cache::artifact(&format!("modules/{self}-short.ll"), recipe, |module| {
            let [main, files, whole] = ["main.bc", "files", "whole.bc"].map(|ending| module.with_extension(ending));
            self.clang(&self.sources()?.dir()?)?.arg("-emit-llvm").arg(&driver).arg("-o").arg(&main).run()?;
            self.compile_files(&files, "bc", |clang| clang.arg("-emit-llvm").args(flags))?;
            self.llvm.tool("llvm-link").arg(&main).args(files_in(&files)?).arg("-o").arg(&whole).run()?;
            self.llvm.tool("llvm-dis").arg(&whole).arg("-o").arg(module).run().map(drop)
        })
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
        let Some(sources) = self.program.sources() else {
            return Ok(cache::digest((self, super::rust::recipe(&self.llvm)?)));
        };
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
