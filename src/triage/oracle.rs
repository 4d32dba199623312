//! Whether a module still does what the input did.

use crate::interpret::{self, Behaviour, Ending, Stop, World};
use crate::llvm::Module;
use crate::sandbox::{self, Native};
use anyhow::{Result, bail, ensure};
use std::fmt;
use std::time::{Duration, Instant};

/// The CPU time after which a program's first run as machine code counts as endless.
const FIRST_NATIVE_LIMIT: Duration = Duration::from_secs(10);
/// Many times what the interpreter takes.
pub const NANOSECONDS_A_STEP: u64 = 500;
const OUTPUT_SHOWN: usize = 100;

/// Why the input shows no fault of a compiler. That is an answer, and no failure of Whittle's.
#[derive(Debug)]
pub struct Unfit(pub String);

impl fmt::Display for Unfit {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Unfit {}

/// Each but the first says what the program now does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Right,
    /// Machine code shows it too.
    Wrong(String),
    /// Machine code may happen to give the right result.
    Undefined(String),
}

/// How clearly a module is wrong, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Evidence {
    None,
    /// It has undefined behaviour, which its machine code does not show.
    Latent,
    /// It has undefined behaviour, and its machine code goes wrong.
    Visible,
    /// It has another defined result.
    Certain,
}

impl Verdict {
    pub fn complaint(&self) -> Option<&str> {
        if let Self::Wrong(text) | Self::Undefined(text) = self { Some(text) } else { None }
    }
}

pub struct Oracle {
    expected: Behaviour,
    /// The budget for later versions, unless they run as machine code.
    budget: Option<u64>,
    native_limit: Duration,
    /// Why the input had to run as machine code, which hides undefined behaviour.
    pub doubt: Option<String>,
}

impl Oracle {
    pub fn interpreting(module: Module, budget: u64) -> Result<Self, Stop> {
        let run = interpret::run(module, budget)?;
        let native_limit = Duration::from_millis(200) + Duration::from_nanos(20 * run.steps);
        Ok(Self { expected: run.behaviour, budget: Some(8 * run.steps + 100_000), native_limit, doubt: None })
    }

    /// Runs the program as machine code if the interpreter cannot finish it.
    pub fn new(module: Module, budget: u64) -> Result<Self> {
        let has_main = module.function("main").is_some_and(|main| !main.is_declaration());
        ensure!(has_main, "the module has no @main, so it cannot run; add a caller with llvm-link");
        let doubt = match Self::interpreting(module, budget) {
            Ok(oracle) => return Ok(oracle),
            Err(stop @ Stop::Undefined { .. }) => bail!(Unfit(format!("the input has {stop}"))),
            Err(stop @ Stop::Unspecified) => bail!(Unfit(format!("the input has no single right result: {stop}"))),
            Err(stop) => stop.to_string(),
        };
        let started = Instant::now();
        let run =
            || sandbox::run_natively(module, false, FIRST_NATIVE_LIMIT).map_err(|error| error.context(doubt.clone()));
        let expected = match run()? {
            Native::Ended(behaviour) => behaviour,
            Native::Crashed(signal) => {
                bail!(Unfit(format!("the input itself dies of {signal}, before any pass has run")))
            }
            Native::OutOfTime => {
                bail!(Unfit(format!("the input never ends: it still runs after {FIRST_NATIVE_LIMIT:?}")))
            }
        };
        let native_limit = 2 * started.elapsed() + Duration::from_secs(1);
        if run()? != Native::Ended(expected.clone()) {
            bail!(Unfit("the input is flaky: two runs of it give different results".into()));
        }
        Ok(Self { expected, budget: None, native_limit, doubt: Some(doubt) })
    }

    /// More than the CPU time that `judge` can take.
    pub fn ample_time(&self) -> Duration {
        Duration::from_nanos(self.budget.unwrap_or(0).saturating_mul(NANOSECONDS_A_STEP))
    }

    pub fn judge(&self, module: Module) -> Result<Verdict> {
        Ok(match self.budget.map(|budget| interpret::run_in(World::First, module, budget)) {
            Some(Ok(run)) => self.compare(&run.behaviour),
            Some(Err(stop @ Stop::Undefined { .. })) => Verdict::Undefined(format!("has {stop}")),
            Some(Err(Stop::OutOfSteps(_))) => Verdict::Undefined("does not end".into()),
            Some(Err(stop)) => self.judge_natively(module, false).map_err(|error| error.context(stop.to_string()))?,
            None => self.judge_natively(module, false)?,
        })
    }

    pub fn judge_natively(&self, module: Module, optimize: bool) -> Result<Verdict> {
        Ok(match sandbox::run_natively(module, optimize, self.native_limit)? {
            Native::Ended(behaviour) => self.compare(&behaviour),
            Native::Crashed(signal) => Verdict::Wrong(format!("dies of {signal}")),
            Native::OutOfTime => Verdict::Wrong("does not end".into()),
        })
    }

    /// Gives at most what is `wanted`, where more would cost a run as machine code.
    pub fn weigh(&self, module: Module, wanted: Evidence) -> Result<Evidence> {
        Ok(match self.judge(module)? {
            Verdict::Right => Evidence::None,
            Verdict::Wrong(_) => Evidence::Certain,
            _ if wanted != Evidence::Visible || !sandbox::is_for_host(module) => Evidence::Latent,
            _ if self.judge_natively(module, true)? == Verdict::Right => Evidence::Latent,
            _ => Evidence::Visible,
        })
    }

    fn compare(&self, actual: &Behaviour) -> Verdict {
        let ending = |behaviour: &Behaviour| match behaviour.ending {
            Ending::Exit(status) => format!("exits with {status}"),
            Ending::Abort => "aborts".to_owned(),
        };
        if actual.ending != self.expected.ending {
            return Verdict::Wrong(format!("{}, where the input {}", ending(actual), ending(&self.expected)));
        }
        let same = actual.output.iter().zip(&self.expected.output).take_while(|(new, old)| new == old).count();
        let start = actual.output[..same].iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
        let start = start.max(same.saturating_sub(OUTPUT_SHOWN / 2));
        let [new, old] = [actual, &self.expected].map(|behaviour| {
            let line = behaviour.output[start..].split_inclusive(|&byte| byte == b'\n').next().unwrap_or_default();
            line[..line.len().min(OUTPUT_SHOWN)].escape_ascii()
        });
        match *actual == self.expected {
            true => Verdict::Right,
            false => Verdict::Wrong(format!("prints \"{new}\", where the input prints \"{old}\"")),
        }
    }
}
