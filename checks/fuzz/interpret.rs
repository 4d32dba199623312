//! Runs the IR that the generator and the size passes make, with poison and undefined behaviour.
//!
//! Unlike machine code, it notices each broken promise: a flag, range, alignment or attribute that does not hold, a
//! slot used outside its lifetime, or a `tail` call that reaches into its caller's frame.

use rustc_hash::FxHashMap;
use whittle::llvm::{Block, Call, Flags, Function, Inst, Opcode, Place, Predicate, TailKind, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Datum {
    Poison,
    /// Sign-extended.
    Integer(i64),
    Pointer(usize, i64),
    Function(String),
    Aggregate(Vec<Datum>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Event {
    Observed(Datum),
    VolatileRead,
    Returned(Datum),
    Threw,
    Memory(String, i64, Datum),
}

pub enum Stop {
    Undefined(String),
    Exception,
    OutOfSteps,
}

impl std::fmt::Debug for Stop {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Stop::Undefined(place) => write!(out, "undefined behaviour at {place}"),
            Stop::Exception => write!(out, "an exception"),
            Stop::OutOfSteps => write!(out, "too many steps"),
        }
    }
}

#[derive(Default)]
struct Object {
    cells: FxHashMap<i64, Datum>,
    bytes: i64,
    is_live: bool,
    /// False while its frame makes a `tail` call.
    is_reachable: bool,
}

#[derive(Default)]
struct Machine {
    objects: Vec<Object>,
    globals: FxHashMap<Value, usize>,
    events: Vec<Event>,
    steps: u32,
}

#[derive(Default)]
struct Frame {
    values: FxHashMap<Value, Datum>,
    slots: Vec<usize>,
    /// The back end deletes a `resume` that no pad of its own function leads to.
    has_landed: bool,
}

fn require(holds: bool, inst: Inst) -> Result<(), Stop> {
    if holds { Ok(()) } else { Err(Stop::Undefined(format!("{} in {}", inst.opcode().name(), inst.function().name()))) }
}

fn wrap(value: i128, width: u32) -> i64 {
    (value << (128 - width) >> (128 - width)) as i64
}

fn unsigned(value: i64, width: u32) -> i128 {
    i128::from(value) & ((1 << width) - 1)
}

fn arithmetic(inst: Inst, a: i64, b: i64) -> Datum {
    let width = inst.operand(0).ty().int_width().expect("an integer");
    let (sa, sb, ua, ub) = (i128::from(a), i128::from(b), unsigned(a, width), unsigned(b, width));
    let (signed, plain) = match (inst.opcode(), inst.predicate()) {
        (Opcode::Add, _) => (sa + sb, ua + ub),
        (Opcode::Sub, _) => (sa - sb, ua - ub),
        (Opcode::Mul, _) => (sa * sb, ua.wrapping_mul(ub)),
        (Opcode::And, _) => (sa & sb, ua & ub),
        (Opcode::Or, _) => (sa | sb, ua | ub),
        (Opcode::Xor, _) => (sa ^ sb, ua ^ ub),
        (Opcode::Shl | Opcode::LShr, _) if ub >= width.into() => return Datum::Poison,
        (Opcode::Shl, _) => (sa << ub, ua << ub),
        (Opcode::LShr, _) => (ua >> ub, ua >> ub),
        (Opcode::UDiv, _) => (ua / ub, ua / ub),
        (Opcode::SDiv, _) => (sa / sb, sa / sb),
        (Opcode::URem, _) => (ua % ub, ua % ub),
        (_, Some(predicate)) => {
            let order = if predicate.is_signed() { sa.cmp(&sb) } else { ua.cmp(&ub) };
            return Datum::Integer(-i64::from(match predicate {
                Predicate::Eq => order.is_eq(),
                Predicate::Ne => order.is_ne(),
                Predicate::Slt | Predicate::Ult => order.is_lt(),
                Predicate::Sle | Predicate::Ule => order.is_le(),
                Predicate::Sgt | Predicate::Ugt => order.is_gt(),
                _ => order.is_ge(),
            }));
        }
        _ => panic!("cannot run {}", *inst),
    };
    let (result, flags) = (wrap(signed, width), inst.flags());
    let is_broken = flags.contains(Flags::NSW) && signed != result.into()
        || flags.contains(Flags::NUW) && plain != unsigned(result, width)
        || flags.contains(Flags::DISJOINT) && a & b != 0;
    if is_broken { Datum::Poison } else { Datum::Integer(result) }
}

impl Machine {
    fn allocate(&mut self, bytes: i64, is_live: bool) -> usize {
        self.objects.push(Object { bytes, is_live, is_reachable: true, ..Object::default() });
        self.objects.len() - 1
    }

    fn read(&self, frame: &Frame, value: Value) -> Datum {
        let Some(constant) = value.as_constant() else { return frame.values[&value].clone() };
        match (value.as_signed(), value.as_function(), self.globals.get(&value)) {
            (Some(number), ..) => Datum::Integer(number as i64),
            (_, Some(function), _) => Datum::Function(function.name()),
            (.., Some(&object)) => Datum::Pointer(object, 0),
            _ if constant.is_undefined() => Datum::Poison,
            _ if value.as_global().is_some() => self.read(frame, value.operand(0)),
            _ if constant.is_expression() => {
                offset(self.read(frame, value.operand(0)), self.read(frame, value.operand(1)))
            }
            _ => Datum::Aggregate(
                (0..).map_while(|index| constant.element(index)).map(|field| self.read(frame, *field)).collect(),
            ),
        }
    }

    fn cell(&mut self, address: &Datum, inst: Inst) -> Result<&mut Datum, Stop> {
        let &Datum::Pointer(object, at) = address else { return Err(Stop::Undefined("a bad address".into())) };
        let is_global = self.globals.len() > object;
        let object = &mut self.objects[object];
        let is_aligned = at % i64::from(inst.alignment().unwrap_or(1)) == 0;
        require(object.is_live && object.is_reachable && is_aligned && (0..object.bytes - 3).contains(&at), inst)?;
        Ok(object.cells.entry(at).or_insert(if is_global { Datum::Integer(0) } else { Datum::Poison }))
    }

    fn call(&mut self, frame: &Frame, call: Call, mut operands: Vec<Datum>) -> Result<Datum, Stop> {
        let Some(Datum::Function(name)) = operands.pop() else { return Err(Stop::Undefined("a bad callee".into())) };
        operands.truncate(call.arguments().len());
        for (index, operand) in operands.iter().enumerate() {
            require(*operand != Datum::Poison || !call.has_attribute(Place::Parameter(index), "noundef"), *call)?;
        }
        let callee = call.function().module().function(&name).expect("a function has a name");
        let is_tail = call.tail_kind() == TailKind::Tail;
        match (callee.intrinsic().unwrap_or(&name), operands.last()) {
            ("llvm.lifetime.start" | "llvm.lifetime.end", Some(&Datum::Pointer(slot, _))) => {
                self.objects[slot].is_live = name.contains("start");
                self.objects[slot].cells.clear();
            }
            ("llvm.assume", Some(holds)) => require(*holds == Datum::Integer(-1), *call)?,
            ("observe" | "observe_address" | "observe_wide", Some(datum)) => {
                self.events.push(Event::Observed(datum.clone()))
            }
            ("throw_if_odd", Some(&Datum::Integer(number))) if number & 1 == 0 => {}
            ("throw_if_odd", datum) => return require(datum != Some(&Datum::Poison), *call).and(Err(Stop::Exception)),
            // Another file's function shows its name and integers, and returns a number of its own.
            _ if callee.is_declaration() && callee.intrinsic().is_none() => {
                let integers = operands.into_iter().filter(|operand| !matches!(operand, Datum::Pointer(..)));
                self.events.extend(integers.chain([Datum::Function(name.clone())]).map(Event::Observed));
                return Ok(Datum::Integer(name.bytes().map(i64::from).sum::<i64>() % 90));
            }
            _ => {
                frame.slots.iter().for_each(|&slot| self.objects[slot].is_reachable = !is_tail);
                let outcome = self.run(callee, operands);
                frame.slots.iter().for_each(|&slot| self.objects[slot].is_reachable = true);
                let broken = if outcome.is_ok() { "noreturn" } else { "nounwind" };
                let is_judged = matches!(outcome, Ok(_) | Err(Stop::Exception));
                let is_promised =
                    call.attributes().has(Place::Function, broken) || callee.attributes().has(Place::Function, broken);
                require(!(is_judged && is_promised) && call.convention() == callee.convention(), *call)?;
                return outcome;
            }
        }
        Ok(Datum::Poison)
    }

    fn evaluate(&mut self, frame: &mut Frame, inst: Inst, operands: Vec<Datum>) -> Result<Datum, Stop> {
        use Datum::{Aggregate, Integer, Poison};
        if let Some(call) = inst.as_call() {
            return self.call(frame, call, operands);
        }
        if matches!(inst.opcode(), Opcode::UDiv | Opcode::SDiv | Opcode::URem) {
            require(!matches!(operands[1], Poison | Integer(0)), inst)?;
        }
        Ok(match (inst.opcode(), &operands[..]) {
            (Opcode::Alloca, _) => {
                let has_start =
                    inst.users().any(|user| user.as_inst().and_then(Inst::intrinsic) == Some("llvm.lifetime.start"));
                frame.slots.push(self.allocate(inst.alloca_bytes().expect("a static slot") as i64, !has_start));
                Datum::Pointer(self.objects.len() - 1, 0)
            }
            (Opcode::Load, [address]) => {
                self.events.extend(inst.is_volatile().then_some(Event::VolatileRead));
                let has_range = inst.has_metadata_of(&[inst.function().module().metadata_kind("range")]);
                // LLVM may read a dead slot ahead of time, which gives poison.
                if matches!(address, Datum::Pointer(object, _) if !self.objects[*object].is_live) {
                    return Ok(Poison);
                }
                match self.cell(address, inst)?.clone() {
                    Integer(number) if has_range && !(0..100).contains(&number) => Poison,
                    datum => datum,
                }
            }
            (Opcode::Store, [datum, address]) => std::mem::replace(self.cell(address, inst)?, datum.clone()),
            (Opcode::Gep, [base, index]) => offset(base.clone(), index.clone()),
            (Opcode::LandingPad, _) => Aggregate(vec![Integer(1), Integer(0)]),
            (Opcode::Select, [Integer(condition), yes, no]) => (if *condition != 0 { yes } else { no }).clone(),
            (Opcode::Freeze, [datum]) => {
                if *datum == Poison {
                    Integer(0)
                } else {
                    datum.clone()
                }
            }
            (Opcode::InsertValue, [whole, field]) => {
                let mut fields =
                    if let Aggregate(fields) = whole { fields.clone() } else { vec![Poison; inst.ty().fields().len()] };
                fields[inst.immediates()[0] as usize] = field.clone();
                Aggregate(fields)
            }
            _ if operands.contains(&Poison) => Poison,
            (Opcode::ExtractValue, [Aggregate(fields)]) => fields[inst.immediates()[0] as usize].clone(),
            (Opcode::ZExt, [Integer(number)]) => {
                Integer(unsigned(*number, inst.operand(0).ty().int_width().expect("an integer")) as i64)
            }
            (Opcode::SExt | Opcode::Trunc, [Integer(number)]) => {
                Integer(wrap((*number).into(), inst.ty().int_width().expect("an integer")))
            }
            (_, [Integer(a), Integer(b)]) => arithmetic(inst, *a, *b),
            _ => panic!("cannot run {}", *inst),
        })
    }

    /// The successor that a branch or switch takes.
    fn target(&self, frame: &Frame, inst: Inst) -> Result<Block, Stop> {
        let first = inst.successors().next().expect("a branch has a target");
        let Some(condition) = inst.condition().map(|condition| self.read(frame, condition)) else { return Ok(first) };
        require(condition != Datum::Poison, inst)?;
        Ok(match inst.opcode() {
            Opcode::Br if condition == Datum::Integer(0) => inst.successors().next_back().unwrap_or(first),
            Opcode::Br => first,
            _ => {
                inst.cases().find(|(case, _)| self.read(frame, **case) == condition).map_or(first, |(_, target)| target)
            }
        })
    }

    fn run(&mut self, function: Function, arguments: Vec<Datum>) -> Result<Datum, Stop> {
        let mut frame =
            Frame { values: function.arguments().map(Value::from).zip(arguments).collect(), ..Frame::default() };
        let mut block = function.entry();
        loop {
            let mut next = block;
            for inst in block.insts().filter(|inst| inst.opcode() != Opcode::Phi) {
                self.steps = self.steps.checked_sub(1).ok_or(Stop::OutOfSteps)?;
                let operands = |machine: &Self| {
                    inst.operands()
                        .filter(|operand| operand.as_block().is_none())
                        .map(|operand| machine.read(&frame, operand))
                        .collect::<Vec<_>>()
                };
                match inst.opcode() {
                    Opcode::Ret => return Ok(operands(self).pop().unwrap_or(Datum::Poison)),
                    Opcode::Resume => return require(frame.has_landed, inst).and(Err(Stop::Exception)),
                    Opcode::Unreachable => require(false, inst)?,
                    Opcode::Br | Opcode::Switch => next = self.target(&frame, inst)?,
                    opcode => {
                        let operands = if opcode == Opcode::LandingPad { Vec::new() } else { operands(self) };
                        let outcome = self.evaluate(&mut frame, inst, operands);
                        frame.has_landed |= opcode == Opcode::LandingPad;
                        let has_thrown = opcode == Opcode::Invoke && matches!(outcome, Err(Stop::Exception));
                        next = inst.successors().nth(has_thrown.into()).unwrap_or(block);
                        if !has_thrown {
                            frame.values.insert(*inst, outcome?);
                        }
                    }
                }
            }
            let arriving = |phi: whittle::llvm::Phi| {
                (phi.value(), self.read(&frame, phi.incoming().find(|(_, from)| *from == block).expect("an entry").0))
            };
            let arrived: Vec<_> = next.phis().map(arriving).collect();
            frame.values.extend(arrived);
            block = next;
        }
    }
}

fn offset(base: Datum, bytes: Datum) -> Datum {
    match (base, bytes) {
        (Datum::Pointer(object, at), Datum::Integer(bytes)) => Datum::Pointer(object, at + bytes),
        _ => Datum::Poison,
    }
}

/// All that a call of `function` shows.
pub fn trace(function: Function, arguments: [i64; 2], steps: u32) -> Result<Vec<Event>, Stop> {
    let mut machine = Machine { steps, ..Machine::default() };
    let variables: Vec<_> = function.module().variables().collect();
    for variable in &variables {
        let object = machine.allocate(32, true);
        machine.globals.insert(variable.value(), object);
    }
    let end = match machine.run(function, arguments.map(Datum::Integer).into()) {
        Ok(result) => Event::Returned(result),
        Err(Stop::Exception) => Event::Threw,
        Err(stop) => return Err(stop),
    };
    machine.events.push(end);
    for (variable, object) in variables.iter().zip(&machine.objects) {
        let cell = |at| Event::Memory(variable.name(), at, object.cells.get(&at).cloned().unwrap_or(Datum::Integer(0)));
        machine.events.extend([0, 4].map(cell));
    }
    Ok(machine.events)
}
