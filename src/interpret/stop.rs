//! The ways in which a run ends.

use super::program::Site;
use crate::llvm::Inst;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(u8),
    /// By `abort`, a failed assertion or `llvm.trap`.
    Abort,
}

/// What cuts an instruction short.
#[derive(Debug, PartialEq, Eq)]
pub enum Fault {
    /// With the source of the poison that is to blame.
    Undefined(String, Option<Site>),
    Unknown(String),
    OutOfSteps(u64),
    Ended(Ending),
    Exception,
}

pub type Outcome<T> = Result<T, Box<Fault>>;

#[cold]
pub fn undefined<T>(what: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Fault::Undefined(what.into(), None)))
}

#[cold]
pub fn unknown<T>(what: impl Into<String>) -> Outcome<T> {
    Err(Box::new(Fault::Unknown(what.into())))
}

#[inline]
pub fn require(holds: bool, otherwise: &str) -> Outcome<()> {
    if holds { Ok(()) } else { undefined(otherwise) }
}

/// Why a run has no result. It is valid as long as the module is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Undefined {
        what: String,
        /// The instruction, and then the calls that led to it.
        stack: Vec<Inst>,
        poison_source: Option<Inst>,
    },
    /// The interpreter does not know this, and will not guess.
    Unknown(String, Option<Inst>),
    OutOfSteps(u64),
    /// The result depends on something that a compiler or a system is free to choose.
    Unspecified,
}

/// For a fault that happens in no instruction.
impl From<Box<Fault>> for Stop {
    fn from(fault: Box<Fault>) -> Self {
        match *fault {
            Fault::Undefined(what, _) => Self::Undefined { what, stack: Vec::new(), poison_source: None },
            Fault::Unknown(what) => Self::Unknown(what, None),
            Fault::OutOfSteps(steps) => Self::OutOfSteps(steps),
            Fault::Ended(_) | Fault::Exception => Self::Unknown("what follows an exit or an exception".into(), None),
        }
    }
}

const CALLERS_SHOWN: usize = 4;

fn write_place(out: &mut fmt::Formatter, label: &str, inst: Inst) -> fmt::Result {
    let line = inst.source_line().map(|(path, line)| format!(" ({path}:{line})")).unwrap_or_default();
    let text = inst.to_string();
    write!(out, "\n  {label} @{}{line}: {}", inst.function().name(), text.lines().next().unwrap_or_default())
}

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Undefined { what, stack, poison_source } => {
                write!(out, "undefined behaviour: {what}")?;
                stack.iter().take(1).try_for_each(|&inst| write_place(out, "in", inst))?;
                let mut callers = stack.iter().skip(1).take(CALLERS_SHOWN);
                callers.try_for_each(|&call| write_place(out, "called from", call))?;
                poison_source.iter().try_for_each(|&inst| write_place(out, "the poison comes from", inst))
            }
            Self::Unknown(what, place) => {
                write!(out, "the interpreter does not know {what}")?;
                place.iter().try_for_each(|&inst| write_place(out, "in", inst))
            }
            Self::OutOfSteps(steps) => write!(out, "it has not ended after {steps} steps"),
            Self::Unspecified => out.write_str(
                "its result depends on an address, a frozen value, a NaN's bits, fast-math rounding or the time",
            ),
        }
    }
}
