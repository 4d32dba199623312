//! An interpreter of LLVM IR that detects undefined behaviour.
//!
//! `lower` reads each function into plain data when it is first called, and `machine` runs that on an explicit stack.
//! Every value is a run of *scalars*, which know whether they are poison, which of their bits are undef, and which
//! object they point into. What the interpreter does not know, it refuses by name.
//!
//! Some results are neither fixed nor undefined: an address, a frozen poison, the sign of a NaN. There are two *worlds*
//! that make each such choice differently, and a program has a behaviour only if both agree.
//!
//! Cost: linear in the steps taken, each of which is one instruction.

mod access;
mod aliasing;
mod bits;
mod calls;
mod capture;
mod code;
mod divergence;
mod execute;
mod facts;
mod float;
mod integer;
mod intrinsics;
mod library;
mod lower;
mod machine;
mod memory;
mod program;
mod promises;
mod recording;
mod scalar;
mod shape;
mod stop;

pub use capture::Capture;
pub use divergence::{Observation, Suspect, suspects, suspects_by};
pub use library::is_library_function;
pub use machine::{Machine, Reply};
pub use program::Program;
pub use promises::unchecked_promises;
pub use recording::{Moment, Recording};
pub use scalar::Scalar;
pub use stop::{Ending, Stop};

use crate::llvm::Module;

/// A few seconds' worth.
pub const DEFAULT_STEPS: u64 = 100_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum World {
    First,
    Second,
}

/// All that counts of a run. Standard error does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Behaviour {
    pub ending: Ending,
    pub output: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Run {
    pub behaviour: Behaviour,
    pub steps: u64,
}

/// Runs `main` with no arguments, in both worlds.
pub fn run(module: Module, budget: u64) -> Result<Run, Stop> {
    let first = run_in(World::First, module, budget)?;
    let second = run_in(World::Second, module, budget.saturating_mul(2))?;
    if first.behaviour == second.behaviour { Ok(first) } else { Err(Stop::Unspecified) }
}

/// Gives one of the behaviours that the program may have.
pub fn run_in(world: World, module: Module, budget: u64) -> Result<Run, Stop> {
    Machine::new(&Program::new(module, world)?, budget)?.run_main()
}
