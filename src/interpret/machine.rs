//! The state of a run, and its outer loop.

use super::access::CheckedMemory;
use super::code::{Code, Edge, Operand, Slot, Step};
use super::library::System;
use super::memory::{Memory, ObjectId};
use super::program::Program;
use super::promises::Promises;
use super::recording::Values;
use super::scalar::{Scalar, Tag};
use super::stop::{Ending, Fault, Outcome, Stop, require, unknown};
use super::{Behaviour, Run};
use crate::llvm::{Function, Global};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub type Scalars = SmallVec<Scalar, 4>;

/// What a function of another module does.
pub enum Reply {
    /// Ignored if the function returns nothing.
    Value(u64),
    Exception,
}

/// Gets the function's name, its arguments, and the number of volatile accesses so far. It gives `None` if the
/// arguments are not allowed.
type Outside<'a> = &'a mut dyn FnMut(&str, &[Scalar], u64) -> Option<Reply>;

pub(super) struct Frame<'a> {
    pub code: &'a Code,
    /// The step after the one that is running.
    pub next: u32,
    /// Its first register.
    pub base: usize,
    /// The call that waits for it, unless the interpreter itself does.
    pub call: Option<&'a Step>,
    /// The numbers of stack slots and of promises from before the call.
    pub older_slots: usize,
    pub older_promises: usize,
    pub variadic_arguments: Option<ObjectId>,
    /// The back end deletes a `resume` that no pad of its own function leads to.
    pub has_landed: bool,
    /// The step count at its start, which tells it from other frames at its depth.
    pub started: u64,
}

/// Where `setjmp` was called.
#[derive(Clone, Copy)]
pub(super) struct JumpTarget<'a> {
    pub depth: usize,
    pub started: u64,
    pub next: u32,
    pub call: &'a Step,
}

pub struct Machine<'a> {
    pub(super) program: &'a Program,
    pub(super) memory: CheckedMemory,
    pub(super) system: System,
    pub(super) frames: Vec<Frame<'a>>,
    pub(super) registers: Vec<Scalar>,
    pub(super) slots: Vec<ObjectId>,
    /// The frames up to this depth wait for the interpreter itself, as for `qsort`.
    pub(super) floor: usize,
    /// The result of the last call that the interpreter itself made.
    pub(super) returned: Scalars,
    pub(super) jump_targets: FxHashMap<u128, JumpTarget<'a>>,
    pub(super) steps: u64,
    pub(super) budget: u64,
    pub(super) values: Option<Values>,
    pub(super) outside: Option<Outside<'a>>,
    pub volatile_accesses: u64,
    /// Of the innermost frame.
    base: usize,
    constants: &'a [Scalar],
}

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program, budget: u64) -> Result<Self, Stop> {
        Ok(Self::on(program, Memory::new(program.addresses), System::default(), budget)?)
    }

    /// A machine with no frames, which goes on from the memory of another.
    pub(super) fn on(program: &'a Program, mut raw: Memory, system: System, budget: u64) -> Outcome<Self> {
        program.load(&mut raw)?;
        Ok(Self {
            program,
            memory: CheckedMemory { raw, promises: Promises::default(), reads: None },
            system,
            frames: Vec::new(),
            registers: Vec::new(),
            slots: Vec::new(),
            floor: 0,
            returned: Scalars::new(),
            jump_targets: FxHashMap::default(),
            steps: 0,
            budget,
            values: None,
            outside: None,
            volatile_accesses: 0,
            base: 0,
            constants: &[],
        })
    }

    /// Has `outside` answer the calls of all declared functions, in place of the C library.
    pub fn with_outside(self, outside: Outside<'a>) -> Self {
        Self { outside: Some(outside), ..self }
    }

    /// The function's result, or `None` if an exception leaves it.
    pub fn call(&mut self, function: Function, arguments: &[Scalar]) -> Result<Option<Vec<Scalar>>, Stop> {
        match self.call_back(&self.program.address(*function), arguments) {
            Ok(result) => Ok(Some(result.to_vec())),
            Err(fault) if matches!(*fault, Fault::Exception) => Ok(None),
            Err(fault) => Err(self.explain(*fault)),
        }
    }

    /// An integer in a variable.
    pub fn peek(&mut self, variable: Global, offset: u64, width: u32) -> Result<Scalar, Stop> {
        Ok(self.memory.read_scalar(&self.program.address(variable).offset(offset), width, 1)?)
    }

    pub fn run_main(&mut self) -> Result<Run, Stop> {
        let mut run = || {
            self.enter_main()?;
            self.run_down_to(0)?;
            let status = self.returned.first().copied().unwrap_or_default();
            self.exit(status.defined("'main' returns")? as u8)
        };
        match *run().expect_err("exit does not return") {
            Fault::Ended(ending) => {
                // An abort loses what the C library has buffered.
                let output = if ending == Ending::Abort { Vec::new() } else { std::mem::take(&mut self.system.output) };
                Ok(Run { behaviour: Behaviour { ending, output }, steps: self.steps })
            }
            fault => Err(self.explain(fault)),
        }
    }

    /// Runs the constructors, and stops before the first instruction of `main`.
    pub(super) fn enter_main(&mut self) -> Outcome<()> {
        let Some(main) = self.program.module.function("main").filter(|main| !main.is_declaration()) else {
            return unknown("where to start, since there is no @main");
        };
        for constructor in self.program.listed_functions("llvm.global_ctors")? {
            self.call_back(&constructor, &[])?;
        }
        let arguments = self.main_arguments(main)?;
        self.enter_from_outside(&self.program.address(*main), &arguments)
    }

    /// Calls a function of the program, and waits for its result.
    pub(super) fn call_back(&mut self, function: &Scalar, arguments: &[Scalar]) -> Outcome<Scalars> {
        /// Each takes some of the interpreter's own stack.
        const MOST_NESTED: usize = 64;
        if self.floor > 0 && self.frames.iter().filter(|frame| frame.call.is_none()).count() > MOST_NESTED {
            return unknown("library calls that call back so deeply");
        }
        let outer = std::mem::replace(&mut self.floor, self.frames.len());
        self.enter_from_outside(function, arguments)?;
        self.run_down_to(self.floor)?;
        self.floor = outer;
        Ok(std::mem::take(&mut self.returned))
    }

    pub(super) fn run_down_to(&mut self, depth: usize) -> Outcome<()> {
        while self.frames.len() > depth {
            self.step()?;
        }
        Ok(())
    }

    #[inline]
    pub(super) fn step(&mut self) -> Outcome<()> {
        self.spend(1)?;
        let frame = self.frame();
        let step = &frame.code.steps[frame.next as usize];
        frame.next += 1;
        if let Some(values) = &mut self.values {
            values.reach(step.site);
        }
        match self.execute(step) {
            Err(fault) if matches!(*fault, Fault::Exception) => self.unwind(step),
            outcome => outcome,
        }
    }

    #[inline]
    pub(super) fn spend(&mut self, steps: u64) -> Outcome<()> {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.budget { Err(Box::new(Fault::OutOfSteps(self.budget))) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn frame(&mut self) -> &mut Frame<'a> {
        self.frames.last_mut().expect("a function is running")
    }

    /// To be called when the innermost frame is another.
    pub(super) fn switch_frame(&mut self) {
        (self.base, self.constants) =
            self.frames.last().map_or((0, &[][..]), |top| (top.base, &top.code.constants[..]));
    }

    #[inline]
    pub(super) fn get(&self, slot: Slot) -> &Scalar {
        match slot {
            Slot::Register(register) => &self.registers[self.base + register as usize],
            Slot::Constant(constant) => &self.constants[constant as usize],
        }
    }

    pub(super) fn scalars(&self, operand: &Operand) -> impl Iterator<Item = Scalar> {
        (0..operand.lanes).map(|lane| *self.get(operand.slot.lane(lane)))
    }

    #[inline]
    pub(super) fn set(&mut self, step: &Step, lane: u32, mut value: Scalar) {
        if let Tag::Poison(source @ None) = &mut value.tag {
            *source = Some(step.site);
        }
        self.registers[self.base + (step.result + lane) as usize] = value;
        if let Some(values) = &mut self.values {
            values.note(step, lane, value);
        }
    }

    pub(super) fn set_all(&mut self, step: &Step, values: impl IntoIterator<Item = Scalar>) {
        (0..step.lanes).zip(values).for_each(|(lane, value)| self.set(step, lane, value));
    }

    #[inline]
    pub(super) fn follow(&mut self, edge: &Edge) {
        if !edge.moves.is_empty() {
            // The spare room above the frame holds the values while the phis still have their old ones.
            let top = self.registers.len();
            edge.moves.iter().for_each(|&(_, source)| self.registers.push(*self.get(source)));
            for (index, &(phi, _)) in edge.moves.iter().enumerate() {
                self.registers[self.base + phi as usize] = self.registers[top + index];
            }
            self.registers.truncate(top);
        }
        self.frame().next = edge.target;
    }

    /// Makes the `setjmp` that filled the buffer return again.
    pub(super) fn long_jump(&mut self, buffer: &Scalar, value: Scalar) -> Outcome<()> {
        let Some(&target) = self.jump_targets.get(&buffer.bits).filter(|target| target.depth > self.floor) else {
            return unknown("a longjmp to a copied buffer, or out of a callback");
        };
        let is_running = self.frames.get(target.depth - 1).is_some_and(|frame| frame.started == target.started);
        require(is_running, "a longjmp into a function that has returned")?;
        while self.frames.len() > target.depth {
            self.pop_frame(&mut [])?;
        }
        self.frame().next = target.next;
        self.finish_call(target.call, &mut [value])
    }

    pub(super) fn explain(&self, fault: Fault) -> Stop {
        let running = |frame: &Frame| frame.code.steps[frame.next.saturating_sub(1) as usize].site;
        let mut stack = self.frames.iter().rev().filter_map(|frame| self.program.inst(running(frame)));
        match fault {
            Fault::Undefined(what, source) => {
                let poison_source = source.and_then(|site| self.program.inst(site));
                Stop::Undefined { what, stack: stack.collect(), poison_source }
            }
            Fault::Unknown(what) => Stop::Unknown(what, stack.next()),
            other => Box::new(other).into(),
        }
    }
}
