//! Finds the calls in which two versions of a program part ways.
//!
//! The old version runs. At a call, both versions of the callee are tried on a copy of the memory. If they agree, the
//! run steps over the call. If not, the call is a *suspect*, and the search goes on inside it until it returns. So the
//! program need not end, or be known to the interpreter, beyond the first call that goes wrong.

use super::World;
use super::access::Reads;
use super::machine::{Machine, Scalars};
use super::memory::{Byte, Memory, ObjectId, State, decode};
use super::program::Program;
use super::scalar::{Scalar, Tag};
use super::stop::{Fault, Outcome};
use crate::llvm::{Function, Global, Module};
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// A longer call is entered without a trial.
const LONGEST_TRIAL: u64 = 2_000_000;
/// Each function is tried so often whatever that costs. Later trials may take a multiple of the run's own work.
const FREE_TRIALS: u32 = 4;
const WORK_FACTOR: u64 = 8;
/// What asking a `Rival::Judge` costs, in steps.
const JUDGE_WORK: u64 = 400_000;
const MOST_OBSERVATIONS: usize = 48;
const MOST_DIFFERENCES: usize = 4;

/// A scalar in memory, with the value that it should have after the call.
#[derive(Clone, Copy)]
pub struct Observation {
    pub address: Scalar,
    pub bytes: usize,
    pub expected: Scalar,
}

/// A call that the new version gets wrong, with all that it needs to run again.
pub struct Suspect {
    /// In the old version.
    pub function: Function,
    pub arguments: Vec<Scalar>,
    /// What it should return. Empty if that is not wholly defined.
    pub result: Vec<Scalar>,
    /// Where the versions leave different memory. If the new one does not get so far, what the old one writes.
    pub observations: Vec<Observation>,
    /// The blocks from before the call that it frees or resizes.
    pub(super) freed: Vec<ObjectId>,
    pub(super) memory: Memory,
    pub(super) reads: Reads,
    pub(super) shared: Rc<Shared>,
}

pub(super) struct Shared {
    pub globals: FxHashMap<ObjectId, Global>,
    pub initial: Memory,
}

/// How one version of a call ended.
struct Trial {
    outcome: Outcome<Scalars>,
    output: Vec<u8>,
    memory: Memory,
    reads: Reads,
    steps: u64,
}

impl Trial {
    fn run(program: &Program, from: &Machine, function: Function, arguments: &[Scalar], budget: u64) -> Option<Self> {
        let mut machine = Machine::on(program, from.memory.raw.clone(), from.system.clone(), budget).ok()?;
        (machine.memory.promises.made, machine.memory.reads) = (from.memory.promises.made, Some(Reads::default()));
        let outcome = machine.call_back(&program.address(*function), arguments);
        let (output, memory) = (machine.system.output, machine.memory);
        Some(Self { outcome, output, memory: memory.raw, reads: memory.reads?, steps: machine.steps })
    }

    /// `None` if the interpreter does not know.
    fn ends_like(&self, new: &Self, before: &Memory) -> Option<bool> {
        let returns_alike = match (&self.outcome, &new.outcome) {
            (_, Err(fault)) if matches!(**fault, Fault::Unknown(_)) => return None,
            (Ok(old), Ok(new)) => old.iter().zip(new).all(|(old, new)| new.refines(old) || is_fresh(old.tag, before)),
            (Err(old), Err(new)) => old == new,
            _ => false,
        };
        Some(returns_alike && self.output == new.output)
    }

    fn is_complete(&self) -> bool {
        self.outcome.as_ref().err().is_none_or(|fault| matches!(**fault, Fault::Ended(_)))
    }
}

/// Blocks that the call allocates may lie anywhere.
fn is_fresh(tag: Tag, before: &Memory) -> bool {
    matches!(tag, Tag::Pointer(object, _) if !before.addresses.has_given(object))
}

/// The defined scalars of `old`, in objects from before the call, that `other` does not have.
fn differences(before: &Memory, old: &Memory, other: &Memory, pointer_bytes: usize) -> Vec<Observation> {
    let changed = old.objects.iter().filter_map(|(id, own)| Some((*id, own, other.objects.get(id)?)));
    let changed = changed.filter(|(id, own, other)| {
        !Rc::ptr_eq(own, other) && own.state == State::Live && before.objects.contains_key(id)
    });
    let is_plain = |byte: &Byte| byte.undef == 0 && byte.tag == Tag::Plain;
    let mut found = Vec::new();
    for (id, own, other) in changed.sorted_by_key(|(id, ..)| *id) {
        let mut offset = 0;
        while offset < own.bytes.len().min(other.bytes.len()) && found.len() < MOST_OBSERVATIONS {
            let rest = &own.bytes[offset..];
            let fits = |&size: &usize| offset % size == 0 && rest.get(..size).is_some_and(|it| it.iter().all(is_plain));
            let is_pointer = rest.get(..pointer_bytes).is_some_and(|it| matches!(decode(it, 64).tag, Tag::Pointer(..)));
            let bytes = if is_pointer { pointer_bytes } else { [4, 2].into_iter().find(fits).unwrap_or(1) };
            let [expected, actual] =
                [own, other].map(|object| decode(&object.bytes[offset..][..bytes], 8 * bytes as u32));
            let is_showable = is_pointer && !is_fresh(expected.tag, before) || is_plain(&rest[0]);
            if is_showable && expected.is_defined() && !actual.refines(&expected) {
                found.push(Observation { address: id.pointer().offset(offset as u64), bytes, expected });
            }
            offset += bytes;
        }
    }
    found
}

enum Finding {
    Same,
    Wrong(Box<Suspect>),
}

/// What a call is compared with.
enum Rival<'a> {
    Version(&'a Program),
    /// Says whether a call goes wrong, at a great cost.
    Judge(&'a dyn Fn(&Suspect) -> bool),
}

struct Search<'a> {
    rival: Rival<'a>,
    shared: Rc<Shared>,
    trials: FxHashMap<Function, u32>,
    work: u64,
}

impl Search<'_> {
    /// Tries the call that the machine has just entered. `None` if it is too long or strange for that.
    fn judge(&mut self, machine: &Machine) -> Option<Finding> {
        let (frame, before) = (machine.frames.last()?, &machine.memory.raw);
        let function = frame.code.function;
        let trials = self.trials.entry(function).or_default();
        *trials += 1;
        if *trials > FREE_TRIALS && self.work > WORK_FACTOR * (machine.steps + LONGEST_TRIAL) {
            return Some(Finding::Same);
        }
        let count: u32 = frame.code.parameters.iter().map(|parameter| parameter.lanes).sum();
        let arguments = machine.registers[frame.base..][..count as usize].to_vec();
        (!frame.code.is_variadic).then_some(())?;
        let old = Trial::run(machine.program, machine, function, &arguments, LONGEST_TRIAL)?;
        self.work +=
            2 * (old.steps + before.objects.len() as u64 + (old.memory.bytes_copied - before.bytes_copied) / 16);
        old.is_complete().then_some(())?;
        let pointer_bytes = machine.program.pointer_bits as usize / 8;
        let mut observations = None;
        if let Rival::Version(version) = self.rival {
            let twin = version.module.global(&function.name_bytes())?.as_function()?;
            (!twin.is_declaration() && twin.value_type() == function.value_type()).then_some(())?;
            let new = Trial::run(version, machine, twin, &arguments, 8 * old.steps + 10_000)?;
            let ends_alike = old.ends_like(&new, before)?;
            observations = new.is_complete().then(|| differences(before, &old.memory, &new.memory, pointer_bytes));
            if ends_alike && observations.as_ref().is_some_and(Vec::is_empty) {
                return Some(Finding::Same);
            }
            observations.iter_mut().for_each(|differing| differing.truncate(MOST_DIFFERENCES));
        }
        let suspect = Suspect {
            function,
            arguments,
            result: old
                .outcome
                .ok()
                .filter(|result| result.iter().all(Scalar::is_defined))
                .unwrap_or_default()
                .to_vec(),
            observations: observations.unwrap_or_else(|| differences(before, &old.memory, before, pointer_bytes)),
            freed: before.objects.keys().copied().filter(|id| !old.memory.objects.contains_key(id)).sorted().collect(),
            memory: before.clone(),
            reads: old.reads,
            shared: self.shared.clone(),
        };
        if let Rival::Judge(is_wrong) = self.rival {
            self.work += JUDGE_WORK;
            if !is_wrong(&suspect) {
                return Some(Finding::Same);
            }
        }
        Some(Finding::Wrong(Box::new(suspect)))
    }

    fn run(&mut self, machine: &mut Machine, found: &mut Vec<Suspect>) -> Outcome<()> {
        machine.enter_main()?;
        let (mut depth, mut last_depth) = (1, 0);
        while machine.frames.len() >= depth {
            if machine.frames.len() > last_depth {
                // Earlier output is of no use here, and would be copied for each trial.
                machine.system.output.clear();
                match self.judge(machine) {
                    Some(Finding::Same) if machine.frames.len() > 1 => machine.run_down_to(machine.frames.len() - 1)?,
                    Some(Finding::Wrong(suspect)) => {
                        found.push(*suspect);
                        depth = machine.frames.len();
                    }
                    _ => {}
                }
            }
            last_depth = machine.frames.len();
            if last_depth >= depth {
                machine.step()?;
            }
        }
        Ok(())
    }
}

fn search(program: &Program, rival: Rival, budget: u64) -> Vec<Suspect> {
    let mut found = Vec::new();
    if let Ok(mut machine) = Machine::new(program, budget) {
        let shared = Rc::new(Shared { globals: program.globals(), initial: machine.memory.raw.clone() });
        // What was found stands, however the run ends.
        _ = Search { rival, shared, trials: FxHashMap::default(), work: 0 }.run(&mut machine, &mut found);
    }
    found
}

/// The calls of a run of `old` that `new` gets wrong, each inside the one before it. The modules share a context.
pub fn suspects(old: Module, new: Module, budget: u64) -> Vec<Suspect> {
    let Ok(mut old) = Program::new(old, World::First) else { return Vec::new() };
    let Ok(new) = old.twin(new) else { return Vec::new() };
    old.addresses = new.addresses;
    search(&old, Rival::Version(&new), budget)
}

/// The same, where only the caller can tell whether a call goes wrong.
pub fn suspects_by(module: Module, budget: u64, is_wrong: &dyn Fn(&Suspect) -> bool) -> Vec<Suspect> {
    Program::new(module, World::First).map_or(Vec::new(), |program| search(&program, Rival::Judge(is_wrong), budget))
}
