//! The miscompiles that are measured: real ones of LLVM 22, and those of a plugin that plants them.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::bench::Options;
use crate::cache;
use crate::corpus::{Build, Level, Program, Target};
use crate::llvm::Llvm;
use crate::process::Run;
use crate::product::Product;

/// Where the planted pass stands in the pipeline.
#[derive(Clone, Copy, strum::Display)]
enum Place {
    #[strum(to_string = "within O2")]
    Within,
    #[strum(to_string = "after O2")]
    After,
    #[strum(to_string = "early")]
    Early,
}

/// The seed of a program in which `lli` shows that kind of fault, with LLVM 22 and csmith 2.3. Few programs do.
const PLANTED_IN_CSMITH: [(u64, &str, Place); 24] = [
    (0, "extension", Place::Within),
    (9, "commute", Place::Within),
    (37, "select", Place::Within),
    (82, "bound", Place::Within),
    (128, "dead-store", Place::Within),
    (152, "mask", Place::Within),
    (253, "select", Place::Within),
    (260, "phi", Place::Within),
    (8, "carry", Place::After),
    (18, "phi", Place::After),
    (21, "extension", Place::After),
    (69, "compare", Place::After),
    (160, "select", Place::After),
    (240, "extension", Place::After),
    (10, "mask", Place::Early),
    (25, "compare", Place::Early),
    (55, "bound", Place::Early),
    (69, "stale-load", Place::Early),
    (140, "commute", Place::Early),
    (152, "carry", Place::Early),
    (170, "phi", Place::Early),
    (200, "extension", Place::Early),
    (221, "compare", Place::Early),
    (230, "commute", Place::Early),
];
const PLANTED_IN_CORPUS: [(Program, &str); 6] = [
    (Program::Lua, "compare"),
    (Program::Lua, "extension"),
    (Program::Lua, "stale-load"),
    (Program::Lua, "select"),
    (Program::Zstd, "commute"),
    (Program::Zstd, "bound"),
];

pub struct Case {
    pub name: String,
    pub text: String,
    pub pipeline: String,
    /// The kind of fault that joins the pipeline by itself.
    pub joining: Option<&'static str>,
    /// A part of the guilty pass's name.
    pub guilty: &'static str,
}

impl Case {
    fn new(name: String, text: String, pipeline: &str, guilty: &'static str) -> Self {
        Self { name, text, pipeline: pipeline.into(), joining: None, guilty }
    }

    /// Seconds for `lli`, which compiles all of the module.
    pub fn native_limit(&self) -> usize {
        5 + self.text.len() / 20_000
    }
}

pub fn plugin(llvm: &Llvm) -> Result<PathBuf> {
    let source = crate::root().join("lit-tests/triage/Inputs/planted.cpp");
    cache::artifact("planted.so", (llvm, fs_err::read(&source)?), |plugin| {
        let mut clang = llvm.tool("clang++");
        clang
            .args(["-std=c++17", "-O1", "-shared", "-fPIC", "-fno-rtti", "-DNDEBUG", "-I"])
            .arg(crate::root().join("cxx-shim"));
        clang
            .arg("-isystem")
            .arg(llvm.bin().with_file_name("include"))
            .arg(&source)
            .arg("-o")
            .arg(plugin)
            .run()
            .map(drop)
    })
}

/// As the front end writes it for -O2.
fn csmith(llvm: &Llvm, seed: u64) -> Result<String> {
    let path = cache::artifact(&format!("csmith/{seed}.ll"), llvm, |module| {
        let dir = tempfile::tempdir()?;
        Command::new("csmith")
            .current_dir(&dir)
            .args(["--no-packed-struct", "-o", "a.c", "--seed", &seed.to_string()])
            .run()?;
        let flags =
            ["-O2", "-w", "-I/usr/include/csmith", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "a.c", "-o"];
        llvm.tool("clang").current_dir(&dir).args(flags).arg(module).run().map(drop)
    })?;
    Ok(fs_err::read_to_string(path)?)
}

fn corpus(program: Program) -> Result<String> {
    let level = if program == Program::Lua { Level::O2 } else { Level::Oz };
    Ok(fs_err::read_to_string(Build::new(program, Target::X86_64, level)?.short_run()?)?)
}

fn planted_in_csmith(llvm: &Llvm, seed: u64, kind: &'static str, place: Place) -> Result<Case> {
    let (pipeline, joining) = match place {
        Place::Within => ("default<O2>".to_owned(), Some(kind)),
        Place::After => (format!("default<O2>,function(planted<{kind}>)"), None),
        Place::Early => (format!("function(sroa,planted<{kind}>,early-cse,simplifycfg,gvn)"), None),
    };
    let name = format!("csmith {seed}: {kind}, {place}");
    Ok(Case { joining, ..Case::new(name, csmith(llvm, seed)?, &pipeline, "planted") })
}

pub fn all(product: &Product, options: &Options) -> Result<Vec<Case>> {
    let (llvm, mut cases) = (&product.llvm, Vec::new());
    if options.programs.is_empty() {
        let text = fs_err::read_to_string(crate::root().join("lit-tests/narrow/slp-mixed-sign.ll"))?;
        let text = format!("target triple = \"x86_64-linux-gnu\"\n{text}");
        cases.push(Case::new("real: mixed signs in SLP".into(), text, "default<O2>", "slp-vectorizer"));
        for (seed, kind, place) in PLANTED_IN_CSMITH {
            cases.push(planted_in_csmith(llvm, seed, kind, place)?);
        }
    }
    if options.programs().contains(&Program::Lua) {
        cases.push(Case::new(
            "real: normalize on Lua".into(),
            corpus(Program::Lua)?,
            "function(early-cse,normalize)",
            "normalize",
        ));
    }
    for (program, kind) in PLANTED_IN_CORPUS.into_iter().filter(|(program, _)| options.programs().contains(program)) {
        let pipeline = format!("function(early-cse,planted<{kind}>,simplifycfg)");
        cases.push(Case::new(format!("{program}: {kind}"), corpus(program)?, &pipeline, "planted"));
    }
    Ok(cases)
}
