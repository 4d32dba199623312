//! The test-case reducer: the smallest module that still shows a failure.
//!
//! A *reduction* offers *sites* and applies any subset of them, which gives a *candidate*. A *test* says whether a
//! candidate is *interesting*. The engine searches each reduction's sites in turn, makes every interesting candidate
//! the new best at once, and repeats in *rounds* until every site of every reduction has failed alone on the best.
//!
//! Invariants: a candidate is verified before it is tested, and no bytes are tested twice but for the final check for
//! a flaky test. The result depends on the verdicts alone, never on timing or the number of jobs.
//!
//! Cost: making a candidate is linear in the size of the best, and `k` needed sites among `n` take about `k log(n/k)`
//! tests.

mod candidate;
pub(crate) mod edit;
mod engine;
mod output;
mod passes;
mod progress;
pub mod reductions;
mod search;
mod sites;
mod subject;
mod test;

pub use engine::{Harness, Plan};
pub use output::Output;
pub use passes::{DELTA_PASS, PASS};
pub use test::{Compile, PrintedFailure, Script, Seconds, Test, run_with_limit};

use crate::llvm::Module;
use crate::llvm::surgery::Format;
use anyhow::Result;
use candidate::Candidate;
use engine::Engine;
use progress::Progress;
use test::{Interrupted, Runner};

pub struct Job<'a> {
    pub test: Test<'a>,
    /// The limit on one test.
    pub timeout: Option<Seconds>,
    /// In which the test sees candidates.
    pub format: Format,
    /// Each goes on from the result of the one before.
    pub plans: Vec<Plan>,
    pub output: Option<Output>,
    pub quiet: bool,
}

pub enum Outcome {
    /// The bytes of the best candidate.
    Reduced(Vec<u8>),
    /// By a signal; with the best candidate until then, if the input had passed.
    Interrupted(Option<Vec<u8>>),
    /// Why the input does not pass.
    Uninteresting(String),
}

pub fn reduce(input: Module, job: Job) -> Result<Outcome> {
    let progress = Progress::new(job.quiet);
    let input = Candidate::new(input, job.format);
    let mut runner = Runner::new(job.test, job.timeout, job.format)?;
    match runner.calibrate(&input, &progress) {
        Ok(Ok(())) => {}
        Ok(Err(reason)) => return Ok(Outcome::Uninteresting(reason)),
        Err(error) if error.is::<Interrupted>() => return Ok(Outcome::Interrupted(None)),
        Err(error) => return Err(error),
    }
    let mut engine = Engine::new(input, job.format, runner, job.output.as_ref(), &progress)?;
    engine.report("input");
    let ending = job.plans.into_iter().try_for_each(|plan| engine.run(plan)).and_then(|()| engine.confirm());
    engine.save(Output::finish)?;
    engine.report("result");
    if let Some(output) = &job.output {
        progress.say(&format!("The result is in {}", output.path().display()));
    }
    let best = engine.best().bytes.clone();
    match ending {
        Err(error) if error.is::<Interrupted>() => Ok(Outcome::Interrupted(Some(best))),
        ending => ending.map(|()| Outcome::Reduced(best)),
    }
}
