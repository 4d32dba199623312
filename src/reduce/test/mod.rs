//! Deciding whether candidates are interesting. Each test runs in another process, in a group of its own.

mod compile;
#[allow(unsafe_code)]
mod fork;
mod printed;
#[allow(unsafe_code)]
mod process;
mod script;
mod signature;
mod worker;

pub use compile::Compile;
pub use printed::PrintedFailure;
pub use process::{Interrupted, run_with_limit};
pub use script::Script;

use super::candidate::Candidate;
use super::progress::Progress;
use crate::llvm::{Format, Module};
use crate::sandbox::quote;
use anyhow::{Context, Result, bail, ensure};
use fork::{Conditions, Remains};
use process::{Child, Ending, Supervisor};
use signature::{Crash, Signature, Symbols};
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tempfile::TempDir;
use worker::{Reply, Worker};

/// How often the result is tested again. A test that passes by the toss of a coin gets through one time in eight.
const CONFIRMATIONS: usize = 3;

pub enum Test<'a> {
    Script(Script),
    Crash(Compile<'a>),
    Hang(Compile<'a>),
    /// It runs in a fork, and its error says why a module is not interesting.
    Check(Box<dyn Fn(Module) -> Result<()> + 'a>),
}

/// A positive time, as the user types it.
#[derive(Clone, Copy, Debug)]
pub struct Seconds(Duration);

impl std::str::FromStr for Seconds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let seconds = text.parse().ok().filter(|seconds| (1e-3..1e9).contains(seconds));
        seconds.map(|seconds| Self(Duration::from_secs_f64(seconds))).ok_or("expected a positive number of seconds")
    }
}

impl From<Seconds> for Duration {
    fn from(seconds: Seconds) -> Self {
        seconds.0
    }
}

/// The files of one run, which end with it.
struct Files {
    candidate: PathBuf,
    log: PathBuf,
    remains: PathBuf,
}

impl Drop for Files {
    fn drop(&mut self) {
        [&self.candidate, &self.log, &self.remains].into_iter().for_each(|path| _ = fs::remove_file(path));
    }
}

impl Files {
    fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(&self.log).unwrap_or_default()).into_owned()
    }
}

fn create(path: &Path) -> Result<File> {
    File::create(path).with_context(|| format!("cannot write {}", path.display()))
}

/// Many times the CPU time that optimizing a candidate takes.
fn ample_time(candidate: &Candidate) -> Duration {
    Duration::from_micros(500 * (1000 + candidate.size.instructions as u64))
}

pub struct Runner<'a> {
    test: Test<'a>,
    timeout: Option<Duration>,
    format: Format,
    /// How the input crashes.
    pinned: Option<Signature>,
    symbols: Symbols,
    runs: usize,
    idle: Vec<Worker>,
    folder: TempDir,
    // Last, so that the signals come back only after the folder is gone.
    supervisor: Supervisor,
}

impl<'a> Runner<'a> {
    pub fn new(test: Test<'a>, timeout: Option<Seconds>, format: Format) -> Result<Self> {
        let supervisor = Supervisor::new()?;
        let folder = TempDir::with_prefix("whittle-").context("cannot make a temporary folder; check TMPDIR")?;
        let timeout = timeout.map(|seconds| seconds.0);
        Ok(Self {
            test,
            timeout,
            format,
            pinned: None,
            symbols: Symbols::default(),
            runs: 0,
            idle: Vec::new(),
            folder,
            supervisor,
        })
    }

    pub fn runs(&self) -> usize {
        self.runs
    }

    pub fn check_interrupt(&self) -> Result<()> {
        self.supervisor.check_interrupt()
    }

    /// The CPU time after which a compilation counts as hanging.
    fn hang_limit(&self, candidate: &Candidate) -> Duration {
        self.timeout.unwrap_or(ample_time(candidate))
    }

    fn files(&self, stem: &str) -> Files {
        let path = |extension| self.folder.path().join(format!("{stem}.{extension}"));
        let candidate = path(if self.format.bitcode { "bc" } else { "ll" });
        Files { candidate, log: path("whittle-log"), remains: path("whittle-remains") }
    }

    fn start(&mut self, candidate: &Candidate, littered_heap: bool) -> Result<(Child, Files)> {
        self.runs += 1;
        let files = self.files(&format!("candidate-{}", self.runs));
        let log = create(&files.log)?;
        let child = match &self.test {
            Test::Script(script) => {
                create(&files.candidate)?.write_all(&candidate.bytes)?;
                Child::new(script.start(&files.candidate, log)?, self.timeout)
            }
            Test::Crash(compile) => {
                let conditions = Conditions { littered_heap, cpu_limit: None };
                Child::new(
                    fork::start(log, create(&files.remains)?, conditions, || compile.run(candidate))?,
                    self.timeout,
                )
            }
            Test::Check(check) => {
                let conditions = Conditions { littered_heap, cpu_limit: None };
                Child::new(
                    fork::start(log, create(&files.remains)?, conditions, || candidate.read(check)?)?,
                    self.timeout,
                )
            }
            // CPU time is not stretched by a busy machine. The clock catches a compiler that waits for ever.
            Test::Hang(compile) => {
                let limit = self.hang_limit(candidate);
                let pid =
                    fork::start(log, create(&files.remains)?, Conditions::limited(limit), || compile.run(candidate))?;
                Child::new(pid, Some(limit * 3))
            }
        };
        Ok((child, files))
    }

    fn crash(&mut self, ending: Ending, files: &Files) -> Option<Crash> {
        Crash::new(ending, &files.log(), Remains::read(&files.remains), &mut self.symbols)
    }

    fn pin(&mut self, first: Crash, input: &Candidate) -> Result<Signature> {
        Signature::new(first, || {
            let (child, files) = self.start(input, true)?;
            let ending = self.supervisor.finish(child)?;
            Ok(self.crash(ending, &files))
        })
    }

    fn is_interesting(&mut self, ending: Ending, files: &Files) -> bool {
        match &self.test {
            Test::Script(script) => script.accepts(ending, || files.log()),
            Test::Check(_) => ending == Ending::Exit(0),
            Test::Crash(_) => self
                .crash(ending, files)
                .zip(self.pinned.as_ref())
                .is_some_and(|(crash, pinned)| pinned.matches(&crash)),
            Test::Hang(_) => ending == Ending::TimedOut || ending == fork::OUT_OF_TIME,
        }
    }

    /// Tests the input, and learns from it the time limit and the crash to keep. The inner error says why the input is
    /// not interesting.
    pub fn calibrate(&mut self, input: &Candidate, progress: &Progress) -> Result<Result<(), String>> {
        let started = Instant::now();
        let (child, files) = self.start(input, false)?;
        if self.supervisor.wait(&child, Duration::from_secs(10))?.is_none() {
            progress.say("The first test is still running. If it hangs, press Ctrl-C; --timeout sets a limit.");
        }
        let ending = self.supervisor.finish(child)?;
        if !matches!(self.test, Test::Hang(_)) {
            self.timeout.get_or_insert(4 * started.elapsed() + Duration::from_secs(2));
        }
        let log = files.log();
        match &self.test {
            Test::Script(_) | Test::Check(_) => {}
            _ if ending == fork::REFUSED => bail!("{}", log.trim_end()),
            Test::Crash(_) => {
                self.pinned = self.crash(ending, &files).map(|first| self.pin(first, input)).transpose()?
            }
            Test::Hang(_) => {}
        }
        if !self.is_interesting(ending, &files) {
            let reason = match (&self.test, ending) {
                (Test::Check(_), _) => "it is flaky, since it no longer goes wrong".to_owned(),
                (Test::Script(script), _) if script.wants_failure() => {
                    "the command is flaky, and now fails otherwise or not at all".to_owned()
                }
                (Test::Script(_), _) => format!("the test {ending}, and must exit with 0"),
                (Test::Crash(_), Ending::TimedOut) => format!("the compilation {ending}; for a hang, use --hang"),
                (Test::Crash(_), _) => "it compiles without a crash".to_owned(),
                (Test::Hang(_), Ending::Exit(0)) => format!("it compiles within {:.1?}", self.hang_limit(input)),
                (Test::Hang(_), _) => "the compilation fails before it can hang; for a crash, use --crash".to_owned(),
            };
            return Ok(Err(reason + &quote(&log)));
        }
        if let Some(pinned) = &self.pinned {
            progress.say(&format!("Keeping this failure: {}", pinned.describe(&mut self.symbols)));
        }
        Ok(Ok(()))
    }

    /// Tests the candidates side by side.
    pub fn judge(&mut self, candidates: &[&Candidate]) -> Result<Vec<bool>> {
        // A crash on stray memory depends on all that its process did before.
        if !matches!(self.test, Test::Check(_)) && !self.pinned.as_ref().is_some_and(Signature::is_steady) {
            return self.judge_afresh(candidates);
        }
        let busy: Vec<_> =
            candidates.iter().map(|candidate| self.worker()?.ask(&candidate.bytes)).collect::<Result<_>>()?;
        let finish = |worker: Worker| match worker.reply(&self.supervisor, self.timeout)? {
            Reply::Answer(is_interesting, worker) => {
                self.idle.push(worker);
                Ok(is_interesting)
            }
            Reply::Died(ending, files) => {
                Ok(matches!(self.test, Test::Crash(_)) && self.is_interesting(ending, &files))
            }
        };
        busy.into_iter().map(finish).collect()
    }

    fn worker(&mut self) -> Result<Worker> {
        self.runs += 1;
        let test = |bytes: &[u8]| {
            let context = crate::llvm::Context::new();
            let module = context.parse(bytes, "")?;
            match &self.test {
                Test::Check(check) => Ok(check(*module).is_ok()),
                Test::Crash(compile) => compile.run_on(*module).map(|()| false),
                _ => unreachable!("other tests get a process each"),
            }
        };
        let path = format!("worker-{}", self.runs);
        match self.idle.pop() {
            Some(worker) => Ok(worker),
            None => Worker::start(self.files(&path), test),
        }
    }

    fn judge_afresh(&mut self, candidates: &[&Candidate]) -> Result<Vec<bool>> {
        let running: Vec<_> = candidates.iter().map(|candidate| self.start(candidate, false)).collect::<Result<_>>()?;
        let finish = |(child, files)| {
            let ending = self.supervisor.finish(child)?;
            Ok(self.is_interesting(ending, &files))
        };
        running.into_iter().map(finish).collect()
    }

    /// Runs `work` where a crash or hang does no harm, for as long as compiling `subject` may take. It is no test.
    pub fn in_fork(&self, subject: &Candidate, work: impl FnOnce() -> Result<Vec<u8>>) -> Result<Option<Vec<u8>>> {
        let files = self.files("draft");
        let save = || Ok(fs::write(&files.candidate, work()?)?);
        let pid =
            fork::start(create(&files.log)?, create(&files.remains)?, Conditions::limited(ample_time(subject)), save)?;
        let ending = self.supervisor.finish(Child::new(pid, None))?;
        Ok(fs::read(&files.candidate).ok().filter(|_| ending == Ending::Exit(0)))
    }

    /// Fails if a candidate that passed does not pass again.
    pub fn confirm(&mut self, result: &Candidate) -> Result<()> {
        // Our own tests depend on nothing but the candidate, short of a bug that reads stray memory.
        for _ in 0..if matches!(self.test, Test::Script(_)) { CONFIRMATIONS } else { 1 } {
            ensure!(
                self.judge_afresh(&[result])? == [true],
                "the test is flaky: it passed on the result once, and failed on the same bytes later. \
                 Make it repeatable, for instance by retrying inside it, and reduce the original input again"
            );
        }
        Ok(())
    }
}
