//! Runs searches over the reductions' sites until none helps.

use super::candidate::{Candidate, Size, Snapshot, bytes_of};
use super::output::Output;
use super::progress::Progress;
use super::reductions::{REDUCTIONS, Reduction, Role};
use super::search::Search;
use super::subject::Subject;
use super::test::Runner;
use crate::llvm::{Format, Module};
use anyhow::{Context, Result, bail};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use std::num::NonZeroUsize;
use std::ops::Range;
use std::rc::Rc;

/// Not every gain makes a module smaller, but so many rounds that set no record are going nowhere.
const IDLE_ROUNDS: usize = 4;

/// Stands for every target that LLVM has no back end for.
const NO_TARGET: &str = "unknown-unknown-unknown";

/// Code that every candidate must have and no reduction should see, and a first test that costs little.
pub trait Harness {
    /// Takes that code off each new best module.
    fn strip(&self, module: Module);
    /// Puts it on a valid module, and says whether the result is worth a test.
    fn complete(&self, module: Module) -> bool;
}

#[derive(Clone)]
pub struct Plan {
    /// What the engine chooses from.
    pub table: Vec<&'static Reduction>,
    pub harness: Option<Rc<dyn Harness>>,
    /// The reductions, in the order of every round. With `None`, the engine chooses.
    pub only: Option<Vec<&'static Reduction>>,
    pub skipped: Vec<&'static Reduction>,
    pub max_rounds: usize,
    pub jobs: NonZeroUsize,
    /// Whether an invalid candidate is an error, and not just dropped.
    pub strict: bool,
}

impl Default for Plan {
    fn default() -> Self {
        let table = REDUCTIONS.iter().filter(|reduction| reduction.role != Role::OnRequest).collect();
        Self {
            table,
            harness: None,
            only: None,
            skipped: Vec::new(),
            max_rounds: usize::MAX,
            jobs: NonZeroUsize::MIN,
            strict: false,
        }
    }
}

/// A reduction, and what its last search showed.
struct Step {
    reduction: &'static Reduction,
    needed: usize,
    bytes_removed_per_try: usize,
    /// The module on which each of its sites failed alone.
    settled_on: Option<u128>,
}

pub struct Engine<'a> {
    plan: Plan,
    format: Format,
    runner: Runner<'a>,
    output: Option<&'a Output>,
    progress: &'a Progress,
    best: Rc<Snapshot>,
    verdicts: FxHashMap<u128, bool>,
    /// Every module that has been the best. None becomes it again, so the reduction cannot go in circles.
    visited: FxHashSet<u128>,
    /// Windows judged, by a test or without one. Unlike the number of tests, this does not depend on `jobs`.
    tries: usize,
    /// Whether the failure needs the back end that the triple names. `None` until that has been tested.
    needs_triple: Option<bool>,
}

impl<'a> Engine<'a> {
    /// `input` has passed the test.
    pub fn new(
        input: Candidate,
        format: Format,
        runner: Runner<'a>,
        output: Option<&'a Output>,
        progress: &'a Progress,
    ) -> Result<Self> {
        let (verdicts, visited) = (FxHashMap::default(), FxHashSet::from_iter([input.hash]));
        let best = Rc::new(Snapshot::new(input, format, None)?);
        let (plan, needs_triple) = (Plan::default(), None);
        let engine = Self { plan, format, runner, output, progress, best, verdicts, visited, tries: 0, needs_triple };
        engine.save(Output::update)?;
        Ok(engine)
    }

    pub fn best(&self) -> &Candidate {
        &self.best.candidate
    }

    /// Hands the best result to the output, in the output's format.
    pub fn save(&self, write: fn(&Output, &[u8]) -> Result<()>) -> Result<()> {
        match self.output {
            Some(output) if output.bitcode == self.format.bitcode => write(output, &self.best().bytes),
            Some(output) => {
                let format = if output.bitcode { Format::BITCODE } else { Format::TEXT };
                write(output, &self.best().read(|module| bytes_of(module, format))?)
            }
            None => Ok(()),
        }
    }

    pub fn report(&self, label: &str) {
        self.progress.reached(label, self.best().size, self.runner.runs());
    }

    pub fn confirm(&mut self) -> Result<()> {
        self.runner.confirm(&self.best.candidate)
    }

    pub fn run(&mut self, plan: Plan) -> Result<()> {
        if plan.harness.is_some() {
            self.best = Rc::new(Snapshot::new(self.best().clone(), self.format, plan.harness.as_deref())?);
        }
        self.plan = plan;
        let is_automatic = self.plan.only.is_none();
        let mut reductions = self.plan.only.clone().unwrap_or_else(|| self.plan.table.clone());
        reductions.retain(|reduction| !self.plan.skipped.iter().any(|skipped| skipped.name == reduction.name));
        let mut tidy = reductions.iter().copied().filter(|one| is_automatic && one.role == Role::Tidy).collect_vec();
        let step = |reduction| Step { reduction, needed: 0, bytes_removed_per_try: 0, settled_on: None };
        let mut steps = reductions.into_iter().map(step).collect_vec();

        let (mut hasty, mut tidied) = (true, None);
        let mut record = (self.best().size, 0);
        for round in 1..=self.plan.max_rounds {
            let before = self.best().size;
            for step in &mut steps {
                // Haste would lose sites for good in the last round.
                self.run_step(step, hasty && round < self.plan.max_rounds)?;
                while tidied.replace(self.best().hash) != Some(self.best().hash) {
                    self.tidy(&mut tidy)?;
                }
            }
            record = record.min((self.best().size, round));
            let is_settled = steps.iter().all(|step| step.settled_on == Some(self.best().hash));
            if is_settled || round - record.1 >= IDLE_ROUNDS {
                break;
            }
            hasty = self.best().size.bytes < before.bytes - before.bytes / 8;
            if is_automatic {
                steps.sort_by_key(|step| std::cmp::Reverse(step.bytes_removed_per_try));
            }
        }
        Ok(())
    }

    /// A test that uses the host's back end passes without a triple too, but that result would fail only on such hosts.
    fn test_triple(&mut self) -> Result<()> {
        if self.needs_triple.is_none() && !self.best.module().triple().is_empty() {
            let elsewhere = self.best.copy(|module| {
                module.set_triple(NO_TARGET);
                Candidate::new(module, self.format)
            });
            self.needs_triple = Some(self.runner.judge(&[&elsewhere])? == [false]);
        }
        Ok(())
    }

    fn run_step(&mut self, step: &mut Step, hasty: bool) -> Result<()> {
        if step.settled_on == Some(self.best().hash) {
            return Ok(());
        }
        let (hash, Size { bytes, .. }, tries) = (self.best().hash, self.best().size, self.tries);
        let search = self.search(&mut Subject::new(step.reduction, &self.best), step.needed, hasty)?;
        step.needed = search.kept();
        step.bytes_removed_per_try = bytes.saturating_sub(self.best().size.bytes) / (self.tries - tries).max(1);
        step.settled_on = (self.best().hash == hash && !search.hurried()).then_some(hash);
        Ok(())
    }

    /// Tries the reductions together. One that the test needs leaves the group, and keeps only its own search.
    fn tidy(&mut self, group: &mut Vec<&'static Reduction>) -> Result<()> {
        let with_sites = group.iter().copied().filter(|reduction| reduction.count(self.best.module()) > 0);
        let mut subject = Subject::Reductions(with_sites.collect());
        self.search(&mut subject, 0, false)?;
        if let Subject::Reductions(needed) = subject {
            group.retain(|reduction| !needed.iter().any(|other| other.name == reduction.name));
        }
        Ok(())
    }

    fn search(&mut self, subject: &mut Subject, expected: usize, hasty: bool) -> Result<Search> {
        if subject.includes("target") {
            self.test_triple()?;
        }
        let start = self.best().hash;
        let mut search = Search::new(subject.count(&self.best), self.best().size.instructions, expected, hasty);
        while search.window().is_some() {
            self.progress.working(subject.name(), self.best().size, self.runner.runs());
            for (window, candidate) in self.test_ahead(subject, search.clone())? {
                self.tries += 1;
                let passed = candidate.filter(|candidate| self.verdicts[&candidate.hash]);
                log::debug!("{} {window:?}: {:?}", subject.name(), passed.as_ref().map(|passed| passed.size));
                let Some(count) = passed.map(|passed| self.accept(passed, subject, window)).transpose()?.flatten()
                else {
                    search.fail();
                    continue;
                };
                search.succeed(count, self.best().size.instructions);
                break;
            }
        }
        if self.best().hash != start {
            self.report(subject.name());
        }
        Ok(search)
    }

    /// Judges the next windows side by side, on the guess that each fails. The caller takes the first that passes, as
    /// it would with one job.
    fn test_ahead(&mut self, subject: &Subject, mut search: Search) -> Result<Vec<(Range<usize>, Option<Candidate>)>> {
        let mut ahead = Vec::new();
        while let Some(window) = search.window().filter(|_| ahead.len() < self.plan.jobs.get()) {
            self.runner.check_interrupt()?;
            ahead.push((window.clone(), self.build(subject, window)?));
            search.fail();
        }
        let candidates = ahead.iter().filter_map(|(_, candidate)| candidate.as_ref());
        let untested = candidates.filter(|one| !self.verdicts.contains_key(&one.hash)).unique_by(|one| one.hash);
        let untested = untested.collect_vec();
        let verdicts = self.runner.judge(&untested)?;
        self.verdicts.extend(untested.iter().map(|candidate| candidate.hash).zip(verdicts));
        Ok(ahead)
    }

    /// `None` if the result is invalid, no gain, or has been the best before.
    fn build(&self, subject: &Subject, window: Range<usize>) -> Result<Option<Candidate>> {
        let finish = |module: Module| {
            if self.needs_triple == Some(true) {
                module.set_triple(&self.best.module().triple());
            }
            module.verify()?;
            let is_complete = self.plan.harness.as_ref().is_none_or(|harness| harness.complete(module));
            Ok(is_complete.then(|| Candidate::new(module, self.format)))
        };
        let build = || subject.apply(&self.best, window, finish);
        let built = match subject {
            // LLVM's passes may be what crashes or hangs, and may make the module larger.
            Subject::Sites(Reduction { role: Role::LastResort, .. }) => {
                let bytes =
                    self.runner.in_fork(self.best(), || Ok(build()?.context("it is not worth a test")?.bytes))?;
                let built = bytes.and_then(|bytes| Candidate::from_bytes(&bytes, self.format).ok());
                built.filter(|built| built.size.instructions < self.best().size.instructions)
            }
            _ => self.if_valid(build(), subject)?.flatten(),
        };
        Ok(built.filter(|candidate| !self.visited.contains(&candidate.hash)))
    }

    fn if_valid<T>(&self, outcome: Result<T>, subject: &Subject) -> Result<Option<T>> {
        match outcome {
            Err(cause) if self.plan.strict => bail!("{} made invalid IR: {cause:#}", subject.name()),
            outcome => {
                Ok(outcome.inspect_err(|cause| log::warn!("{} made invalid IR: {cause:#}", subject.name())).ok())
            }
        }
    }

    /// Makes a candidate the best, and returns the number of sites that it has.
    fn accept(&mut self, passed: Candidate, subject: &mut Subject, window: Range<usize>) -> Result<Option<usize>> {
        let Some(best) = self.if_valid(Snapshot::new(passed, self.format, self.plan.harness.as_deref()), subject)?
        else {
            return Ok(None);
        };
        subject.commit(window);
        self.visited.insert(best.candidate.hash);
        self.best = Rc::new(best);
        self.save(Output::update)?;
        Ok(Some(subject.count(&self.best)))
    }
}
