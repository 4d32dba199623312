//! The miscompiles that are measured: real ones of LLVM 22, and those of a plugin that plants them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::bench::Options;
use crate::cache;
use crate::corpus::{Build, Level, Program, Target};
use crate::llvm::Llvm;
use crate::process::Run;
use crate::product::Product;

const PLANTED_IN_CSMITH: usize = 24;
const KINDS: [&str; 10] =
    ["extension", "compare", "bound", "commute", "carry", "mask", "select", "phi", "stale-load", "dead-store"];
const PLANTED_IN_CORPUS: [(Program, &str); 6] = [
    (Program::Lua, "compare"),
    (Program::Lua, "extension"),
    (Program::Lua, "stale-load"),
    (Program::Lua, "select"),
    (Program::Zstd, "commute"),
    (Program::Zstd, "bound"),
];
/// The seed of a csmith program, a pipeline, and the pass of LLVM's that gets it wrong.
const REAL_IN_CSMITH: &[(u64, &str, &str)] = &[];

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

/// What `lli` makes of a module, if it ends within a few seconds.
fn behaviour(llvm: &Llvm, module: &Path) -> Result<Option<String>> {
    let outcome =
        Command::new("prlimit").arg("--cpu=2").arg(llvm.bin().join("lli")).arg("-O0").arg(module).outcome()?;
    Ok(outcome.status.success().then_some(outcome.stdout))
}

/// The kinds and the three places in a pipeline take turns. Each gets the next program in which `lli` shows its fault.
fn planted_in_csmith(llvm: &Llvm, plugin: &Path, index: usize) -> Result<Case> {
    let kind = KINDS[index % KINDS.len()];
    let (place, pipeline, joining) = match index % 3 {
        0 => ("within O2", "default<O2>".to_owned(), Some(kind)),
        1 => ("after O2", format!("default<O2>,function(planted<{kind}>)"), None),
        _ => ("early", format!("function(sroa,planted<{kind}>,early-cse,simplifycfg,gvn)"), None),
    };
    let recipe = (llvm, &pipeline, fs_err::read(plugin)?);
    let record = cache::artifact(&format!("csmith/planted-{index}"), recipe, |record| {
        let dir = tempfile::tempdir()?;
        let (input, output) = (dir.path().join("input.ll"), dir.path().join("output.bc"));
        for seed in 2 * index as u64..1000 {
            fs_err::write(&input, csmith(llvm, seed)?)?;
            let ends = |path: &Path| Ok(fs_err::write(path, behaviour(llvm, &input)?.unwrap_or_default())?);
            let expected = fs_err::read_to_string(cache::artifact(&format!("csmith/{seed}.out"), llvm, ends)?)?;
            let mut opt = llvm.tool("opt");
            opt.envs(joining.map(|kind| ("PLANTED", kind)))
                .arg("-load-pass-plugin")
                .arg(plugin)
                .arg(format!("-passes={pipeline}"));
            if !expected.is_empty()
                && opt.arg(&input).arg("-o").arg(&output).run().is_ok()
                && behaviour(llvm, &output)? != Some(expected)
            {
                return Ok(fs_err::write(record, seed.to_string())?);
            }
        }
        None.with_context(|| format!("no program shows '{kind}'"))
    })?;
    let seed = fs_err::read_to_string(record)?.parse()?;
    Ok(Case {
        joining,
        ..Case::new(format!("csmith {seed}: {kind}, {place}"), csmith(llvm, seed)?, &pipeline, "planted")
    })
}

pub fn all(product: &Product, plugin: &Path, options: &Options) -> Result<Vec<Case>> {
    let (llvm, mut cases) = (&product.llvm, Vec::new());
    if options.programs.is_empty() {
        let text = fs_err::read_to_string(crate::root().join("lit-tests/narrow/slp-mixed-sign.ll"))?;
        let text = format!("target triple = \"x86_64-linux-gnu\"\n{text}");
        cases.push(Case::new("real: mixed signs in SLP".into(), text, "default<O2>", "slp-vectorizer"));
        for &(seed, pipeline, pass) in REAL_IN_CSMITH {
            cases.push(Case::new(format!("real: {pass} on csmith {seed}"), csmith(llvm, seed)?, pipeline, pass));
        }
        for index in 0..PLANTED_IN_CSMITH {
            cases.push(planted_in_csmith(llvm, plugin, index)?);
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
