//! Symbolic execution of a function, and the formula that says one function fails to refine another.
//!
//! Each value is a register that a block writes if it runs. Blocks are taken in reverse postorder, and each edge that
//! goes back starts another lap; runs of more than `LAPS` laps are not covered. An instruction that is not integer
//! arithmetic is an *event*: both functions must reach the same events with the same operands, and get equal results.
//!
//! One argument may be *unsteady*: like `select undef, a, b`, it is one of two values anew at each use. A register
//! therefore holds all the values that a use of it can see, and an operation is applied to each combination.

use crate::semantics;
use crate::smt::{Lane, Script, any, extend, number};
use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use petgraph::{graphmap::DiGraphMap, visit::DfsPostOrder, visit::Walker};
use std::collections::{HashMap, VecDeque};
use whittle::llvm::{Block, Function, Inst, Opcode, TypeKind, Value};

const LAPS: usize = 4;
const MOST_READINGS: usize = 16;

/// Empty for a value that is no integer.
type Lanes = Vec<Lane>;
/// The values that one use can see.
type Readings = Vec<Lanes>;

#[derive(Clone, Copy)]
pub struct Question {
    pub unsteady_argument: Option<usize>,
    /// Lets the solver search for the values of the original's freezes. Otherwise they copy their namesakes.
    pub quantifies: bool,
}

/// The unsteady argument is used too often for the question to be asked.
#[derive(Debug)]
pub struct TooManyReadings;

impl std::fmt::Display for TooManyReadings {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a value has over {MOST_READINGS} readings")
    }
}

struct Event {
    name: String,
    happens: String,
    operands: Vec<Readings>,
}

#[derive(Default)]
struct Trace {
    events: Vec<Event>,
    undefined: Vec<String>,
    unfinished: Vec<String>,
    /// By the name of the freeze.
    frozen: HashMap<String, VecDeque<Lanes>>,
}

/// Who picks the values of freezes.
enum Freezes {
    /// The new function must be right for all.
    Adversary,
    /// The original may give what the new function's freezes gave.
    Copied(HashMap<String, VecDeque<Lanes>>),
    Searched,
}

struct Machine<'a> {
    script: &'a mut Script,
    registers: HashMap<Value, Readings>,
    trace: Trace,
    freezes: Freezes,
    /// When the current block runs.
    runs: String,
}

/// Holds for the inputs on which `before` is defined and `after` does something else.
pub fn failure(script: &mut Script, before: Function, after: Function, question: Question) -> Result<String> {
    let new = trace(script, after, question, Freezes::Adversary)?;
    let freezes = if question.quantifies { Freezes::Searched } else { Freezes::Copied(new.frozen) };
    let old = trace(script, before, question, freezes)?;
    let widths = |event: &Event| event.operands.iter().flat_map(|it| &it[0]).map(|lane| lane.width).collect_vec();
    let shape = |events: &[Event]| events.iter().map(|it| (it.name.clone(), widths(it))).collect_vec();
    ensure!(shape(&old.events) == shape(&new.events), "the functions differ in more than integer arithmetic");
    let mut failures = [new.undefined, new.unfinished].concat();
    for (old, new) in old.events.iter().zip(&new.events) {
        let operands = old.operands.iter().zip(&new.operands);
        let differences = operands.flat_map(|(old, new)| new.iter().map(|new| is_none_of(new, old)));
        failures.push(format!("(xor {0} {1}) (and {0} {2})", old.happens, new.happens, any(differences)));
    }
    Ok(format!("(and (not {}) {})", any([old.undefined, old.unfinished].concat()), any(failures)))
}

/// Whether `new` refines none of the `old` readings.
fn is_none_of(new: &Lanes, old: &Readings) -> String {
    let differs = |(old, new): (&Lane, &Lane)| {
        format!("(and (not {}) (or {} (distinct {} {})))", old.poison, new.poison, old.bits, new.bits)
    };
    format!("(and true {})", old.iter().map(|old| any(old.iter().zip(new).map(differs))).join(" "))
}

fn choose(condition: &str, yes: &Readings, no: &Readings) -> Readings {
    let pairs = yes.iter().cycle().zip(no.iter().cycle()).take(yes.len().max(no.len()));
    pairs.map(|(yes, no)| yes.iter().zip(no).map(|(yes, no)| Lane::choose(condition, yes, no)).collect()).collect()
}

fn trace(script: &mut Script, function: Function, question: Question, freezes: Freezes) -> Result<Trace> {
    let (registers, trace, runs) = Default::default();
    let mut machine = Machine { script, registers, trace, freezes, runs };
    for (at, argument) in function.arguments().enumerate() {
        let names = ["argument", "other"].into_iter().take(1 + usize::from(question.unsteady_argument == Some(at)));
        let readings = names.map(|name| machine.arbitrary(&format!("{name}{at}"), argument.value())).try_collect()?;
        machine.registers.insert(argument.value(), readings);
    }
    let blocks: Vec<_> = function.blocks().collect();
    let index = |block: Block| blocks.iter().position(|&other| other == block).expect("a block of this function");
    let mut edges: DiGraphMap<usize, ()> =
        blocks.iter().flat_map(|&from| from.successors().map(move |to| (index(from), index(to)))).collect();
    edges.add_node(0);
    let postorder: Vec<_> = DfsPostOrder::new(&edges, 0).iter(&edges).collect();

    let mut entering = HashMap::from([(blocks[0], vec![(blocks[0], "true".to_owned())])]);
    for block in (0..LAPS).flat_map(|_| postorder.iter().rev()).map(|&at| blocks[at]) {
        if let Some(edges) = entering.remove(&block) {
            for (target, taken) in machine.run(block, &edges)? {
                entering.entry(target).or_default().push((block, taken));
            }
        }
    }
    machine.trace.unfinished = blocks.iter().filter_map(|it| entering.remove(it)).flatten().map(|it| it.1).collect();
    Ok(machine.trace)
}

fn lane_width(value: Value) -> Option<u32> {
    value.ty().scalar().int_width()
}

impl Machine<'_> {
    fn arbitrary(&mut self, name: &str, like: Value) -> Result<Lanes> {
        ensure!(like.ty().kind() != TypeKind::ScalableVector, "scalable vectors are not modelled");
        let Some(width) = lane_width(like) else { return Ok(Vec::new()) };
        Ok((0..like.ty().lanes().unwrap_or(1))
            .map(|lane| self.script.input(&format!("{name}.{lane}"), width))
            .collect())
    }

    fn read(&self, value: Value) -> Result<Readings> {
        let Some(width) = lane_width(value) else { return Ok(vec![Vec::new()]) };
        let Some(constant) = value.as_constant() else {
            return self.registers.get(&value).cloned().context("a value is read before it is made");
        };
        let lane = |at| {
            let lane = if value.ty().is_vector() { constant.element(at)? } else { constant };
            let bits = if lane.is_poison() { 0 } else { lane.as_unsigned()? };
            Some(Lane { bits: number(bits, width), poison: lane.is_poison().to_string(), width })
        };
        let lanes = (0..value.ty().lanes().unwrap_or(1)).map(lane).collect::<Option<_>>();
        Ok(vec![lanes.with_context(|| format!("the constant {value} is not modelled"))?])
    }

    fn write(&mut self, value: Value, readings: Readings) {
        let readings = self.registers.get(&value).map_or(readings.clone(), |old| choose(&self.runs, &readings, old));
        let named = readings.into_iter().map(|lanes| lanes.into_iter().map(|lane| self.script.lane(lane)).collect());
        self.registers.insert(value, named.collect());
    }

    fn undefined_if(&mut self, condition: &str) {
        self.trace.undefined.push(format!("(and {} {condition})", self.runs));
    }

    /// Returns when each edge out of the block is taken.
    fn run(&mut self, block: Block, entering: &[(Block, String)]) -> Result<Vec<(Block, String)>> {
        self.runs = self.script.define(&any(entering.iter().map(|edge| edge.1.clone())));
        let mut merged = Vec::new();
        for phi in block.phis() {
            let mut chosen: Option<Readings> = None;
            for (source, taken) in entering {
                let own = self.read(phi.incoming().find(|entry| entry.1 == *source).expect("the IR is valid").0)?;
                chosen = Some(chosen.map_or_else(|| own.clone(), |other| choose(taken, &own, &other)));
            }
            merged.push((phi.value(), chosen.unwrap_or_default()));
        }
        merged.into_iter().for_each(|(phi, readings)| self.write(phi, readings));
        for inst in block.insts().filter(|inst| !matches!(inst.opcode(), Opcode::Phi | Opcode::Br | Opcode::Switch)) {
            let result = self.execute(inst)?;
            self.write(*inst, result);
        }
        let exits = self.exits(block.terminator())?;
        Ok(exits
            .into_iter()
            .map(|(to, when)| (to, self.script.define(&format!("(and {} {when})", self.runs))))
            .collect())
    }

    fn exits(&mut self, branch: Inst) -> Result<Vec<(Block, String)>> {
        let targets: Vec<_> = branch.successors().collect();
        let Some(tested) = branch.condition() else {
            ensure!(targets.len() < 2, "{} is not modelled", branch.opcode().name());
            return Ok(targets.into_iter().map(|target| (target, "true".to_owned())).collect());
        };
        let readings = self.read(tested)?.concat();
        let tested = readings[0].clone();
        for other in readings {
            self.undefined_if(&format!("(or {} (distinct {} {}))", other.poison, other.bits, tested.bits));
        }
        let (otherwise, mut exits) = match branch.opcode() {
            Opcode::Br => (targets[1], vec![(targets[0], tested.is_true())]),
            _ => {
                let matches = |case: Value| anyhow::Ok(format!("(= {} {})", tested.bits, self.read(case)?[0][0].bits));
                (targets[0], branch.cases().map(|(case, to)| Ok((to, matches(*case)?))).collect::<Result<_>>()?)
            }
        };
        exits.push((otherwise, format!("(not {})", any(exits.iter().map(|exit| exit.1.clone())))));
        Ok(exits)
    }

    fn execute(&mut self, inst: Inst) -> Result<Readings> {
        let mut operands: Vec<_> = inst.operands().map(|operand| self.read(operand)).try_collect()?;
        let name = match inst.opcode() {
            Opcode::Freeze if lane_width(*inst).is_some() => return Ok(vec![self.freeze(inst, &operands[0])]),
            opcode @ (Opcode::SiToFp | Opcode::UiToFp) => {
                let extension = if opcode == Opcode::SiToFp { Opcode::SExt } else { Opcode::ZExt };
                let lanes = operands[0].iter_mut().flatten();
                lanes.for_each(|lane| *lane = semantics::cast(extension, inst.flags(), lane, 1024));
                "conversion"
            }
            opcode => {
                let combinations = operands.iter().cloned().multi_cartesian_product().take(MOST_READINGS + 1);
                let results: Vec<_> = combinations.map(|operands| self.compute(inst, &operands)).try_collect()?;
                if let Some(readings) = results.into_iter().collect::<Option<Readings>>() {
                    ensure!(readings.len() <= MOST_READINGS, TooManyReadings);
                    return Ok(readings);
                }
                opcode.name()
            }
        };
        self.trace.events.push(Event { name: name.to_owned(), happens: self.runs.clone(), operands });
        Ok(vec![self.arbitrary(&format!("{name}{}", self.trace.events.len()), *inst)?])
    }

    /// `None` for an event.
    fn compute(&mut self, inst: Inst, operands: &[Lanes]) -> Result<Option<Lanes>> {
        use Opcode::*;
        let (opcode, flags) = (inst.opcode(), inst.flags());
        let pairs = || operands[0].iter().zip(&operands[1]);
        let poison = |like: &Lane| Lane { poison: "true".to_owned(), ..like.clone() };
        let is_at = |index: &Lane, at: usize| {
            format!("(= {} {})", extend(&index.bits, false, 32), number(at as u128, index.width + 32))
        };
        let within = |index: &Lane, count: usize, lane: Lane| {
            let is_valid = format!("(and (not {}) {})", index.poison, any((0..count).map(|at| is_at(index, at))));
            Lane::choose(&is_valid, &lane, &poison(&lane))
        };
        Ok(Some(match (opcode, lane_width(*inst)) {
            (Unreachable, _) => {
                self.undefined_if("true");
                Vec::new()
            }
            (Call, _) if inst.intrinsic().is_some() => {
                self.intrinsic(inst.intrinsic().unwrap_or_default(), operands)?
            }
            (_, Some(_)) if opcode.is_binary() => {
                pairs().filter_map(|(a, b)| semantics::traps(opcode, a, b)).for_each(|trap| self.undefined_if(&trap));
                pairs().map(|(a, b)| semantics::binary(opcode, flags, a, b)).collect()
            }
            (Trunc | ZExt | SExt, Some(width)) => {
                operands[0].iter().map(|lane| semantics::cast(opcode, flags, lane, width)).collect()
            }
            (ICmp, _) if !operands[0].is_empty() => {
                pairs().map(|(a, b)| semantics::compare(inst.predicate().expect("a compare"), flags, a, b)).collect()
            }
            (Select, Some(_)) => {
                let arms = operands[1].iter().zip(&operands[2]);
                operands[0].iter().cycle().zip(arms).map(|(test, (a, b))| semantics::select(test, a, b)).collect()
            }
            (BitCast, Some(width)) if operands[0].first().is_some_and(|lane| width % lane.width == 0) => {
                operands[0].chunks((width / operands[0][0].width) as usize).map(semantics::little_endian).collect()
            }
            (ExtractElement, Some(_)) => {
                let (lanes, index) = (&operands[0], &operands[1][0]);
                let pick = |other: Lane, (at, lane)| Lane::choose(&is_at(index, at), lane, &other);
                vec![within(index, lanes.len(), lanes.iter().enumerate().fold(lanes[0].clone(), pick))]
            }
            (InsertElement, Some(_)) => {
                let (lanes, new, index) = (&operands[0], &operands[1][0], &operands[2][0]);
                let lane = |(at, old)| within(index, lanes.len(), Lane::choose(&is_at(index, at), new, old));
                lanes.iter().enumerate().map(lane).collect()
            }
            (ShuffleVector, Some(_)) => {
                let both = operands.concat();
                let lane = |at: i64| usize::try_from(at).map_or_else(|_| poison(&both[0]), |at| both[at].clone());
                inst.immediates().into_iter().map(lane).collect()
            }
            _ => return Ok(None),
        }))
    }

    fn pick(&mut self, width: u32) -> String {
        self.script.choice(width, matches!(self.freezes, Freezes::Searched))
    }

    fn freeze(&mut self, inst: Inst, readings: &Readings) -> Lanes {
        let mut chosen = vec![readings[0].clone()];
        for other in &readings[1..] {
            chosen = choose(&format!("(= {} #b1)", self.pick(1)), &vec![other.clone()], &chosen);
        }
        let namesake = match &mut self.freezes {
            Freezes::Copied(frozen) => frozen.get_mut(&inst.name()).and_then(VecDeque::pop_front),
            _ => None,
        };
        let mut frozen = Lanes::new();
        for (at, lane) in chosen[0].iter().enumerate() {
            let choice = match namesake.as_ref().and_then(|it| it.get(at)).filter(|it| it.width <= lane.width) {
                Some(choice) => extend(&choice.bits, false, lane.width - choice.width),
                None => self.pick(lane.width),
            };
            let bits = format!("(ite {} {choice} {})", lane.poison, lane.bits);
            frozen.push(self.script.lane(Lane { bits, poison: "false".to_owned(), width: lane.width }));
        }
        self.trace.frozen.entry(inst.name()).or_default().push_back(frozen.clone());
        frozen
    }

    fn intrinsic(&mut self, name: &str, operands: &[Lanes]) -> Result<Lanes> {
        let short = name.trim_start_matches("llvm.");
        let lanes = match (short.strip_prefix("vector.reduce."), operands) {
            _ if short == "assume" => {
                self.undefined_if(&format!("(or {} (not {}))", operands[0][0].poison, operands[0][0].is_true()));
                Some(Vec::new())
            }
            (Some(step), [lanes, _]) if !lanes.is_empty() => lanes[1..]
                .iter()
                .try_fold(lanes[0].clone(), |all, lane| Some(self.script.lane(semantics::intrinsic(step, &all, lane)?)))
                .map(|lane| vec![lane]),
            (None, [left, right, _]) if !left.is_empty() => {
                left.iter().zip(right.iter().cycle()).map(|(a, b)| semantics::intrinsic(short, a, b)).collect()
            }
            _ => None,
        };
        let Some(lanes) = lanes else { bail!("{name} is not modelled") };
        Ok(lanes)
    }
}
