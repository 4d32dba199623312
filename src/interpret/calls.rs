//! Entering and leaving functions.

use super::code::{CallSite, Code, Contract, Op, Step, Target};
use super::facts::{Facts, Usage};
use super::machine::{Frame, Machine, Reply, Scalars};
use super::memory::{ObjectId, Region};
use super::program::Callee;
use super::scalar::{Scalar, mask};
use super::stop::{Fault, Outcome, require, undefined, unknown};

/// A native stack of 8 MiB holds about as many small frames.
const MOST_FRAMES: usize = 200_000;

impl Contract {
    fn parameter(&self, index: usize) -> Option<&Facts> {
        self.parameters.get(index)?.as_deref()
    }
}

/// Whether the side that takes a value counts on no extension that the other does not make.
fn extends_alike(taker: Option<&Facts>, giver: Option<&Facts>) -> bool {
    let [taken, given] = [taker, giver].map(|facts| facts?.extension);
    taken.is_none() || taken == given
}

fn site(step: &Step) -> Option<&CallSite> {
    if let Op::Call(site) = &step.op { Some(site) } else { None }
}

impl<'a> Machine<'a> {
    pub(super) fn allocate(&mut self, region: Region, size: u64, alignment: u64) -> Outcome<ObjectId> {
        let object = self.memory.raw.allocate(region, size, alignment)?;
        self.spend_on_bytes(size).map(|()| object)
    }

    /// Work on many bytes at once counts as several steps, so that the budget bounds the time.
    pub(super) fn spend_on_bytes(&mut self, bytes: u64) -> Outcome<()> {
        self.spend(bytes.min(u32::MAX.into()) / 64)
    }

    fn callee(&self, pointer: &Scalar) -> Outcome<&'a Callee> {
        let address = pointer.defined("a call of")?;
        let callee = ObjectId::at(address).and_then(|object| self.program.callee(object));
        callee.map_or_else(|| undefined("a call through a pointer that is no function"), Ok)
    }

    pub(super) fn start_call(&mut self, step: &'a Step, site: &'a CallSite) -> Outcome<()> {
        let mut arguments = Scalars::new();
        for (index, operand) in site.arguments.iter().enumerate() {
            let start = arguments.len();
            arguments.extend(self.scalars(operand));
            if let Some(facts) = site.contract.parameter(index) {
                facts.apply(&mut arguments[start..], operand.kind, &self.memory.raw)?;
            }
        }
        let callee = match site.target {
            Target::Pointer(pointer) => self.callee(self.get(pointer))?,
            Target::Intrinsic(name) => {
                let mut result = self.intrinsic(name, step, site, &arguments)?;
                return self.finish_call(step, &mut result);
            }
        };
        require(site.contract.convention == callee.convention, "a call with the wrong calling convention")?;
        if callee.is_defined {
            let code = self.program.code(callee)?;
            // C code calls a function that has no prototype as if it were variadic.
            let fits = || {
                let (ty, own) = (site.contract.ty, code.contract.ty);
                ty.return_type() == own.return_type() && own.parameters() == site.argument_types && !own.is_variadic()
            };
            require(site.contract.ty == code.contract.ty || fits(), "a call whose type is not that of the function")?;
            // A back end reads the attributes of a callee that it can see.
            let agrees = |index| {
                let passed = site.contract.parameter(index);
                site.is_direct && extends_alike(passed, None) || extends_alike(code.contract.parameter(index), passed)
            };
            let is_result_sound = extends_alike(site.contract.result.as_deref(), code.contract.result.as_deref());
            require(
                is_result_sound && (0..code.parameters.len()).all(agrees),
                "a call and a function that disagree on 'zeroext' or 'signext'",
            )?;
            return self.enter(code, Some(step), arguments);
        }
        let result = match &mut self.outside {
            Some(outside) => match outside(&callee.name, &arguments, self.volatile_accesses) {
                None => return undefined(format!("a call of @{} with arguments that it forbids", callee.name)),
                Some(Reply::Value(value)) => Scalar::new(u128::from(value) & mask(step.kind.width())),
                Some(Reply::Exception) => return Err(Box::new(Fault::Exception)),
            },
            None => match self.library(&callee.name, step, site, &arguments)? {
                Some(result) => result,
                None => return Ok(()),
            },
        };
        self.finish_call(step, &mut [result][..step.lanes.min(1) as usize])
    }

    pub(super) fn enter_from_outside(&mut self, function: &Scalar, arguments: &[Scalar]) -> Outcome<()> {
        let callee = self.callee(function)?;
        if !callee.is_defined {
            return unknown(format!("@{} as a callback", callee.name));
        }
        let code = self.program.code(callee)?;
        let wanted = code.parameters.iter().map(|parameter| parameter.lanes as usize).sum();
        require(arguments.len() >= wanted, "a callback with too many parameters")?;
        self.enter(code, None, arguments[..wanted].into())
    }

    fn enter(&mut self, code: &'a Code, call: Option<&'a Step>, mut arguments: Scalars) -> Outcome<()> {
        if self.frames.len() >= MOST_FRAMES {
            return unknown(format!("calls that nest more than {MOST_FRAMES} deep"));
        }
        let (site, outside) = (call.and_then(site), self.memory.raw.addresses);
        let (older_slots, older_promises) = (self.slots.len(), self.memory.promises.count());
        let (mut start, mut usages) = (0, smallvec::SmallVec::<_, 8>::new());
        for (index, parameter) in code.parameters.iter().enumerate() {
            let (own, theirs) = (code.contract.parameter(index), site.and_then(|site| site.contract.parameter(index)));
            let scalars = &mut arguments[start..start + parameter.lanes as usize];
            if let Some(facts) = own {
                facts.apply(scalars, parameter.kind, &self.memory.raw)?;
            }
            match (own.and_then(|facts| facts.by_value), theirs.and_then(|facts| facts.by_value)) {
                (Some(size), _) => {
                    let copy =
                        self.allocate(Region::Stack, size, own.and_then(|facts| facts.alignment).unwrap_or(16))?;
                    self.slots.push(copy);
                    self.memory.copy(&copy.pointer(), &scalars[0], size, false)?;
                    scalars[0] = copy.pointer();
                }
                (None, Some(_)) => return undefined("a 'byval' argument for a parameter that is not"),
                _ => usages
                    .push((start, own.into_iter().chain(theirs).fold(Usage::default(), |sum, it| sum.and(it.usage)))),
            }
            start += parameter.lanes as usize;
        }
        let variadic = site.filter(|_| code.is_variadic);
        let variadic_arguments =
            variadic.map(|site| self.spill(site, code.parameters.len(), &arguments[start..])).transpose()?;

        let promises = &mut self.memory.promises;
        let callers_slots = self.frames.last().map_or(&[][..], |caller| &self.slots[caller.older_slots..older_slots]);
        if site.is_some_and(|site| site.is_tail) && !callers_slots.is_empty() {
            promises.hide(callers_slots, outside);
        }
        for effects in code.contract.effects.into_iter().chain(site.and_then(|site| site.contract.effects)) {
            promises.limit_effects(effects, &arguments, outside);
        }
        for (index, usage) in usages.into_iter().filter(|(_, usage)| *usage != Usage::default()) {
            promises.restrict(&mut arguments[index], usage, outside);
        }
        let (base, started) = (self.registers.len(), self.steps);
        self.registers.extend_from_slice(&arguments[..start]);
        self.registers.resize(base + code.registers as usize, Scalar::default());
        let has_landed = false;
        self.frames.push(Frame {
            code,
            next: 0,
            base,
            call,
            older_slots,
            older_promises,
            variadic_arguments,
            has_landed,
            started,
        });
        self.switch_frame();
        self.spend(u64::from(code.registers) / 32)
    }

    /// Lays out the variadic arguments as they would lie on the stack of a 64-bit target.
    fn spill(&mut self, site: &CallSite, fixed: usize, mut scalars: &[Scalar]) -> Outcome<ObjectId> {
        let (mut bytes, layout) = (Vec::new(), self.program.layout);
        for (index, &ty) in site.argument_types.iter().enumerate().skip(fixed) {
            let shape = self.program.shape(ty)?;
            let own = scalars.split_off(..shape.leaves.len()).expect("each argument has its scalars");
            let (image, alignment) = match site.contract.parameter(index) {
                Some(&Facts { by_value: Some(size), alignment, .. }) => (self.memory.read(&own[0], size)?, alignment),
                _ => (shape.image(own), Some(layout.alignment(ty))),
            };
            bytes.resize(
                bytes.len().next_multiple_of(alignment.unwrap_or(8).max(8) as usize),
                super::memory::Byte::UNDEF,
            );
            bytes.extend(image);
        }
        let area = self.allocate(Region::Stack, bytes.len().next_multiple_of(8) as u64, 16)?;
        self.slots.push(area);
        self.memory.write(&area.pointer(), &bytes).map(|()| area)
    }

    pub(super) fn pop_frame(&mut self, results: &mut [Scalar]) -> Outcome<Frame<'a>> {
        let older_promises = self.frame().older_promises;
        self.memory.promises.end(older_promises, results)?;
        let frame = self.frames.pop().expect("a function is running");
        self.slots.drain(frame.older_slots..).for_each(|slot| self.memory.raw.release(slot));
        self.registers.truncate(frame.base);
        self.switch_frame();
        Ok(frame)
    }

    pub(super) fn leave(&mut self, mut result: Scalars) -> Outcome<()> {
        let &mut Frame { code, base, .. } = self.frame();
        require(!code.contract.never_returns, "a return from a 'noreturn' function")?;
        if let Some(facts) = &code.contract.result {
            facts.apply(&mut result, code.result_kind, &self.memory.raw)?;
        }
        let is_returned = |&index: &usize| code.contract.parameter(index).is_some_and(|facts| facts.is_returned);
        if let Some((index, result)) = (0..code.parameters.len()).find(is_returned).zip(result.first()) {
            let start: u32 = code.parameters[..index].iter().map(|parameter| parameter.lanes).sum();
            let argument = self.registers[base + start as usize];
            let differs = argument.is_defined() && result.is_defined() && argument.bits != result.bits;
            require(!differs, "a result that is not the 'returned' argument")?;
        }
        match self.pop_frame(&mut result)?.call {
            Some(call) => self.finish_call(call, &mut result),
            None => {
                self.returned = result;
                Ok(())
            }
        }
    }

    pub(super) fn finish_call(&mut self, step: &Step, result: &mut [Scalar]) -> Outcome<()> {
        let site = site(step).expect("the step is a call");
        require(!site.contract.never_returns, "a return from a 'noreturn' function")?;
        if let Some(facts) = &site.contract.result {
            facts.apply(result, step.kind, &self.memory.raw)?;
        }
        self.set_all(step, result.iter().copied());
        site.edges.iter().for_each(|[normal, _]| self.follow(normal));
        Ok(())
    }

    /// Takes an exception from `step` to the nearest landing pad. Only functions of other modules throw, and every pad
    /// takes their exceptions.
    pub(super) fn unwind(&mut self, mut step: &'a Step) -> Outcome<()> {
        const BROKEN: &str = "an exception that leaves a 'nounwind' function";
        loop {
            if let Some(site) = site(step) {
                require(!site.contract.never_unwinds, BROKEN)?;
                if let Some([_, handler]) = &site.edges {
                    self.follow(handler);
                    return Ok(());
                }
            }
            require(!self.frame().code.contract.never_unwinds, BROKEN)?;
            step = self.pop_frame(&mut [])?.call.ok_or(Fault::Exception)?;
        }
    }
}
