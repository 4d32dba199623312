//! `whittle-delta` and `whittle-reduce`.

use super::reductions::{self, Reduction};
use super::{Compile, Job, Outcome, Output, Plan, Test};
use crate::llvm::surgery::Format;
use crate::llvm::{Host, Module};
use crate::options::Options;
use crate::pass::{Change, Pass, PassInfo};
use anyhow::{Context, Result, bail, ensure};
use std::num::NonZeroUsize;
use std::path::PathBuf;

pub const DELTA_PASS: PassInfo = PassInfo { name: "whittle-delta", build: delta, required: true, automatic: |_| None };
pub const PASS: PassInfo = PassInfo { name: "whittle-reduce", build: reduce, required: true, automatic: |_| None };

/// Any function may be erased.
fn forget_functions(module: Module, host: Host) {
    module.functions().for_each(|function| host.forget(function));
}

fn delta(options: &mut Options) -> Result<Pass> {
    let names = reductions::names();
    let chosen = Vec::from_iter(names.iter().filter_map(|name| options.choice(&[name])));
    options.finish()?;
    ensure!(chosen.len() < 2, "name one reduction, and repeat the pass for the next");
    let name = chosen.first().with_context(|| format!("name a reduction, one of {}", names.join(", ")))?;
    let reduction = Reduction::named(name)?;
    Ok(Pass::Module(Box::new(move |module, host| {
        forget_functions(module, host);
        let sites = reduction.apply(module, &|_| true);
        Ok(if sites == 0 { Change::Nothing } else { Change::Anything })
    })))
}

/// LLVM splits a pipeline at every `,`, `(` and `)`, even inside options, so `+`, `[` and `]` stand for them here.
fn pipeline(options: &mut Options, name: &str) -> Result<Option<String>> {
    let parts: Vec<String> = options.values(name, "PIPELINE")?;
    Ok((!parts.is_empty()).then(|| parts.join(",").replace('+', ",").replace('[', "(").replace(']', ")")))
}

fn reduce(options: &mut Options) -> Result<Pass> {
    let (crash, hang) = (pipeline(options, "crash")?, pipeline(options, "hang")?);
    let own_triple = options.choice(&["crash-codegen"]).map(|_| String::new());
    let triple = options.value("crash-codegen", "TRIPLE")?.or(own_triple);
    let timeout = options.value("timeout", "SECONDS")?;
    let jobs = options.value("jobs", "N")?.unwrap_or(NonZeroUsize::MIN);
    let path: Option<PathBuf> = options.value("output", "FILE")?;
    let quiet = options.flag("quiet", false);
    options.finish()?;
    let crashes = crash.is_some() || triple.is_some();
    ensure!(crashes != hang.is_some(), "say what fails: crash=PIPELINE, crash-codegen, or else hang=PIPELINE");

    Ok(Pass::Module(Box::new(move |module, host| {
        let pipeline = crash.clone().or(hang.clone());
        let compile =
            Compile::new(pipeline, move |module, pipeline| host.run_pipeline(module, pipeline), triple.clone());
        let bitcode = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "bc");
        let job = Job {
            test: if crashes { Test::Crash(compile) } else { Test::Hang(compile) },
            timeout,
            format: Format::TEXT,
            plans: vec![Plan { jobs, ..Plan::default() }],
            output: path.as_ref().map(|path| Output::new(path, bitcode(path))).transpose()?,
            quiet,
        };
        match super::reduce(module, job)? {
            Outcome::Reduced(text) | Outcome::Interrupted(Some(text)) => {
                forget_functions(module, host);
                module.replace_contents(&text)?;
                Ok(Change::Anything)
            }
            Outcome::Interrupted(None) => bail!("interrupted"),
            Outcome::Uninteresting(reason) => bail!("the input is not interesting: {reason}"),
        }
    })))
}
