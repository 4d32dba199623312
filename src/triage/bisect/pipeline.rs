//! Bisects a pipeline that runs in this process.
//!
//! A fork is a checkpoint: the process that has reached a right step waits there, while a copy of it goes on to the
//! middle of what is left. So the passes run about twice in all, however many steps there are.

use super::{Culprit, Finding, first_wrong_rewrite, spelling};
use crate::llvm::observe::PassRun;
use crate::llvm::{Context, Format, Linkage, Module};
use crate::plugin::{foreign::expand_pipeline, run_named_passes};
use crate::sandbox::{self, Exit};
use crate::triage::oracle::{Oracle, Unfit, Verdict};
use crate::triage::{ample_time, optimized};
use anyhow::{Context as _, Result, bail};

/// The module as valid bitcode. The inliner empties a dead function long before it erases it.
fn snapshot(module: Module) -> Result<Vec<u8>> {
    let context = Context::new();
    let copy = context.reload(&module.write(Format::BITCODE))?;
    copy.functions()
        .filter(|it| it.is_declaration() && it.linkage().is_local())
        .for_each(|it| it.set_linkage(Linkage::External));
    copy.verify().context("a pass left invalid IR")?;
    Ok(copy.write(Format::BITCODE))
}

/// What a fork tells its parent: a line of JSON with the sizes, and then the modules.
fn pack(culprit: &Culprit) -> Result<Vec<u8>> {
    let [before, after] = [&culprit.before, &culprit.after].map(|module| module.as_deref().unwrap_or_default());
    Ok([&serde_json::to_vec(&(culprit, before.len()))?, &b"\n"[..], before, after].concat())
}

fn unpack(bytes: &[u8]) -> Result<Culprit> {
    let end = bytes.iter().position(|&byte| byte == b'\n').context("the pipeline takes other steps in each run")?;
    let (culprit, size): (Culprit, usize) = serde_json::from_slice(&bytes[..end])?;
    let (before, after) = bytes[end + 1..].split_at(size);
    Ok(Culprit { before: Some(before.into()), after: Some(after.into()), ..culprit })
}

struct Search<'a> {
    module: Module,
    oracle: &'a Oracle,
    exit: &'a Exit<'a>,
    step: usize,
    /// The step that this process is to judge.
    target: usize,
    wrong: usize,
    /// The module one step before `target`, if that is the last right one.
    before: Option<Vec<u8>>,
}

impl Search<'_> {
    /// The current step is right. This returns only in a fork, which has a target.
    fn branch(&mut self) -> Result<()> {
        loop {
            self.target = (self.step + self.wrong).div_ceil(2);
            self.before = (self.target == self.step + 1).then(|| snapshot(self.module)).transpose()?;
            if self.exit.branch(ample_time(self.module) + self.oracle.ample_time())? {
                return Ok(());
            }
            self.wrong = self.target;
        }
    }

    fn after(&mut self, run: &PassRun) -> Result<()> {
        self.step += 1;
        if self.step < self.target {
            return Ok(());
        }
        let verdict = self.oracle.judge(self.module)?;
        match (verdict.complaint(), self.before.take()) {
            (None, _) if self.step == self.wrong => {
                bail!("the pipeline or the program is flaky: step {} was wrong, and now is right", self.step)
            }
            (None, _) => self.branch(),
            (Some(_), None) => self.exit.back(),
            (Some(complaint), before) => self.exit.with(&pack(&Culprit {
                step: self.step,
                pass: run.pass.clone(),
                functions: run.functions.iter().map(|name| String::from_utf8_lossy(name).into()).collect(),
                complaint: complaint.into(),
                before,
                after: Some(snapshot(self.module)?),
                ..Culprit::default()
            })?),
        }
    }
}

/// The whole pipeline as one step.
pub(in crate::triage) fn run_whole(module: Module, pipeline: &str) -> Result<Culprit> {
    expand_pipeline(pipeline)?;
    unpack(&sandbox::compile(ample_time(module), |_| {
        let mut steps = 0;
        run_named_passes(module, pipeline, Some(&mut |_| steps += 1))?;
        pack(&Culprit { steps, after: Some(snapshot(module)?), ..Culprit::default() })
    })?)
}

/// The module is known to be wrong after all `steps`.
pub(in crate::triage) fn search(module: Module, pipeline: &str, oracle: &Oracle, steps: usize) -> Result<Culprit> {
    let answer = sandbox::compile(ample_time(module), |exit| {
        let mut search = Search { module, oracle, exit, step: 0, target: 0, wrong: steps, before: None };
        search.branch()?;
        run_named_passes(
            module,
            pipeline,
            Some(&mut |run| search.after(run).unwrap_or_else(|error| exit.failing(&error))),
        )?;
        Ok(Vec::new())
    })?;
    Ok(Culprit { steps, ..unpack(&answer)? })
}

/// The answer to a pipeline that does no harm.
pub(in crate::triage) fn harmless(oracle: &Oracle, result: Module, pipeline: &str) -> Unfit {
    let is_back_end = oracle.judge_natively(result, true).is_ok_and(|verdict| verdict != Verdict::Right);
    let hint = "; but its machine code is wrong, so try `whittle reduce --miscompile-codegen`";
    Unfit(format!("the program behaves the same after '{pipeline}'{}", if is_back_end { hint } else { "" }))
}

/// Narrows a step of Whittle's down to one rewrite.
fn blame_rewrite(culprit: &mut Culprit, before: Module, spelled: &str, oracle: &Oracle) -> Result<()> {
    let context = Context::new();
    let limited = |limit| optimized(&context, before, &spelling::with_limit(spelled, &culprit.pass, limit));
    if let Some(limit) = first_wrong_rewrite(|limit| Ok(oracle.judge(*limited(limit)?)? != Verdict::Right))? {
        let [before, after] = [limited(limit - 1)?, limited(limit)?].map(|module| Some(module.to_bitcode()));
        (culprit.rewrite, culprit.before, culprit.after) = (Some(limit), before, after);
    }
    Ok(())
}

pub fn of_pipeline(module: Module, pipeline: &str, budget: u64) -> Result<Finding> {
    expand_pipeline(pipeline)?;
    let (context, oracle) = (Context::new(), Oracle::new(module, budget)?);
    let whole = run_whole(module, pipeline)?;
    let result = context.reload(whole.after.as_deref().unwrap_or_default())?;
    if oracle.judge(*result)? == Verdict::Right {
        bail!(harmless(&oracle, *result, pipeline));
    }
    let mut culprit = search(module, pipeline, &oracle, whole.steps)?;
    let written = culprit.before.clone();
    let before = context.reload(written.as_deref().unwrap_or_default())?;
    let repeat = spelling::repeat(*before, pipeline, &culprit.pass, &oracle);
    if let Some(repeat) = &repeat {
        if culprit.takes_limit() {
            blame_rewrite(&mut culprit, *before, &repeat.pipeline, &oracle)?;
        }
        culprit.pass = repeat.name.clone();
    }
    culprit.blame_function(budget)?;
    let doubt = |doubt| format!("The program ran as machine code, which hides undefined behaviour, because {doubt}");
    Ok(Finding {
        culprit,
        module: written,
        reduce_options: repeat.map(|repeat| vec!["--miscompile".into(), repeat.pipeline]),
        notes: oracle.doubt.iter().map(doubt).collect(),
    })
}
