//! `whittle reduce --miscompile`: a small program with no undefined behaviour, which a pipeline or a back end gets wrong.
//!
//! Phases: bisect, for the module just before the wrong step; `isolate` the innermost call that the step gets wrong,
//! with the arguments and the memory that it had; reduce that function under a `harness`, which prints whatever it
//! returns; and at last reduce the harness too. Each of these is only a proposal. A candidate is kept if the
//! interpreter finds it well defined, and the user's own pipeline then changes what it does.

mod harness;
mod isolate;

use super::bisect::pipeline;
use super::oracle::{Evidence, NANOSECONDS_A_STEP, Oracle, Unfit, Verdict};
use super::{ample_time, optimized};
use crate::interpret::{self, Suspect};
use crate::llvm::{Context, Format, Module, OwnedModule};
use crate::plugin::{foreign::expand_pipeline, run_named_passes};
use crate::reduce::reductions::for_running_programs;
use crate::reduce::{self, Job, Outcome, Plan, Test};
use crate::sandbox;
use anyhow::{Result, anyhow, bail, ensure};
use harness::Guard;
use isolate::Manner;
use itertools::Itertools;
use std::rc::Rc;
use std::time::Duration;

/// How many of the innermost wrong calls are tried.
const MOST_SUSPECTS: usize = 6;

#[derive(Clone)]
pub struct Fault {
    pub pipeline: Option<String>,
    /// Whether the back end is to blame, and not the pipeline before it.
    pub is_in_back_end: bool,
    /// For the interpreter.
    pub budget: u64,
}

impl Fault {
    /// For a fork: it changes the module, and may crash.
    fn weigh(&self, module: Module, wanted: Evidence) -> Result<Evidence> {
        let oracle = Oracle::interpreting(module, self.budget).map_err(|stop| anyhow!("{stop}"))?;
        if let Some(pipeline) = &self.pipeline {
            run_named_passes(module, pipeline, None)?;
            module.verify()?;
        }
        if !self.is_in_back_end {
            return oracle.weigh(module, wanted);
        }
        let is_sound = self.pipeline.is_none() || oracle.judge(module)? == Verdict::Right;
        let is_wrong = is_sound && oracle.judge_natively(module, true)? != Verdict::Right;
        Ok(if is_wrong { Evidence::Certain } else { Evidence::None })
    }

    fn weigh_safely(&self, module: Module) -> Evidence {
        let limit = ample_time(module) + Duration::from_nanos(self.budget.saturating_mul(NANOSECONDS_A_STEP));
        let answer = sandbox::compile(limit, |_| Ok(vec![self.weigh(module, Evidence::Visible)? as u8]));
        let known = [Evidence::Latent, Evidence::Visible, Evidence::Certain];
        let answer = answer.inspect_err(|cause| log::debug!("{cause:#}")).unwrap_or_default();
        known.into_iter().find(|&evidence| answer == [evidence as u8]).unwrap_or(Evidence::None)
    }

    /// What the compiled module does that it should not, and any doubts about that.
    pub fn describe(&self, module: Module) -> Result<Vec<String>> {
        let (context, oracle) = (Context::new(), Oracle::new(module, self.budget)?);
        let result = optimized(&context, module, self.pipeline.as_deref().unwrap_or("no-op-module"))?;
        let verdict =
            if self.is_in_back_end { oracle.judge_natively(*result, true)? } else { oracle.judge(*result)? };
        let mut lines =
            Vec::from_iter(verdict.complaint().map(|complaint| format!("Compiled, the program {complaint}")));
        if !self.is_in_back_end && oracle.weigh(*result, Evidence::Visible)? == Evidence::Latent {
            lines.push("Machine code does not show that yet, but a later pass may exploit it.".into());
        }
        let unchecked = interpret::unchecked_promises(module);
        if !unchecked.is_empty() {
            lines.push(format!(
                "Check that these hold, since the interpreter does not: {}",
                unchecked.iter().join(", ")
            ));
        }
        Ok(lines)
    }
}

/// The module that the search starts from.
struct Start<'a> {
    module: OwnedModule<'a>,
    evidence: Evidence,
    has_harness: bool,
}

struct Opening<'a> {
    context: &'a Context,
    fault: &'a Fault,
    guard: &'a Guard,
    /// What a start must show.
    least: Evidence,
    say: &'a dyn Fn(String),
}

impl<'a> Opening<'a> {
    fn first_of(&self, suspects: &[Suspect]) -> Option<Start<'a>> {
        let chosen = suspects.iter().rev().unique_by(|suspect| suspect.function).take(MOST_SUSPECTS).collect_vec();
        Manner::ALL.into_iter().cartesian_product(chosen).find_map(|(manner, suspect)| {
            let module = isolate::call(self.context, suspect, manner, self.guard)?;
            let evidence = self.fault.weigh_safely(*module);
            log::debug!("isolating @{} {manner:?}: {evidence:?}", suspect.function.name());
            (evidence >= self.least).then(|| {
                (self.say)(format!("Isolated a call of @{}", suspect.function.name()));
                Start { module, evidence, has_harness: true }
            })
        })
    }

    fn between(&self, old: Module, new: Module) -> Option<Start<'a>> {
        self.first_of(&interpret::suspects(old, new, self.fault.budget))
    }

    fn in_pipeline(&mut self, input: Module, pipeline: &str, oracle: &Oracle) -> Result<Option<Start<'a>>> {
        let whole = pipeline::run_whole(input, pipeline)?;
        let result = self.context.reload(whole.after.as_deref().unwrap_or_default())?;
        self.least = oracle.weigh(*result, Evidence::Visible)?.min(Evidence::Visible);
        if self.least == Evidence::None {
            bail!(pipeline::harmless(oracle, *result, pipeline));
        }
        let culprit = pipeline::search(input, pipeline, oracle, whole.steps)?;
        (self.say)(format!(
            "The first wrong step is {} of {}, a run of '{}'",
            culprit.step,
            culprit.steps,
            culprit.pass_name()
        ));
        let [before, after] =
            [culprit.before, culprit.after].map(|bitcode| self.context.reload(&bitcode.unwrap_or_default()));
        Ok(self.between(*before?, *after?).or_else(|| self.between(input, *result)))
    }

    fn in_back_end(&self, input: Module, oracle: &Oracle) -> Result<Option<Start<'a>>> {
        let result = optimized(self.context, input, self.fault.pipeline.as_deref().unwrap_or("no-op-module"))?;
        if oracle.judge_natively(*result, true)? == Verdict::Right {
            bail!(Unfit("its machine code does what it should".into()));
        } else if oracle.doubt.is_none() && oracle.judge(*result)? != Verdict::Right {
            bail!(Unfit("it is wrong before the back end runs; leave out --miscompile-codegen".into()));
        }
        let is_wrong = |suspect: &Suspect| {
            let module = isolate::call(self.context, suspect, Manner::Lean, self.guard);
            module.is_some_and(|module| self.fault.weigh_safely(*module) > Evidence::None)
        };
        Ok(self.first_of(&interpret::suspects_by(*result, self.fault.budget, &is_wrong)))
    }
}

/// `job` gives the options of the search. Its test is made here.
pub fn reduce(
    input: Module,
    fault: &Fault,
    job: impl FnOnce(Test<'static>) -> Job<'static>,
    say: &dyn Fn(String),
) -> Result<Outcome> {
    fault.pipeline.as_deref().map(expand_pipeline).transpose()?;
    let (context, oracle) = (Context::new(), Oracle::new(input, fault.budget)?);
    let (framed, bare) =
        (Rc::new(Guard::new(input, true, fault.budget)), Rc::new(Guard::new(input, false, fault.budget)));
    let mut opening = Opening { context: &context, fault, guard: &framed, least: Evidence::Visible, say };
    // Types and metadata are compared by their addresses, so all versions share a context.
    let input = context.reload(&input.write(Format::BITCODE))?;
    let isolated = match &fault.pipeline {
        Some(pipeline) if !fault.is_in_back_end => opening.in_pipeline(*input, pipeline, &oracle)?,
        _ => opening.in_back_end(*input, &oracle)?,
    };
    if let (None, Some(doubt)) = (&isolated, &oracle.doubt) {
        bail!(
            "the result is wrong, but undefined behaviour cannot be ruled out: {doubt}\n--steps allows a longer run, and --test takes a script of your own"
        );
    }
    let start =
        isolated.unwrap_or_else(|| Start { evidence: fault.weigh_safely(*input), module: input, has_harness: false });

    let (fault, wanted) = (fault.clone(), start.evidence.max(Evidence::Latent));
    let mut job = job(Test::Check(Box::new(move |module| {
        ensure!(fault.weigh(module, wanted)? >= wanted, "it behaves the same after compiling");
        Ok(())
    })));
    let chosen = job.plans.pop().unwrap_or_default();
    let plan = |guard: Rc<Guard>| Plan {
        table: for_running_programs(guard.has_frame),
        harness: Some(guard),
        ..chosen.clone()
    };
    job.plans = start.has_harness.then(|| plan(framed.clone())).into_iter().chain([plan(bare)]).collect();
    reduce::reduce(*start.module, job)
}
