//! LLVM's intrinsics, apart from those of single targets.

use super::code::{CallSite, Step};
use super::machine::{Machine, Scalars};
use super::memory::{Byte, Region, State};
use super::scalar::{Kind, Scalar, mask, signed, spoiled};
use super::stop::{Ending, Fault, Outcome, require, unknown};
use super::{World, float, integer};
use crate::llvm::{Flags, Opcode};
use smallvec::SmallVec;

/// They only tell the optimizer or the processor something.
const HINTS: &[&str] = &[
    "donothing",
    "experimental.noalias.scope.decl",
    "fake.use",
    "invariant.end",
    "invariant.start",
    "prefetch",
    "pseudoprobe",
    "sideeffect",
    "va_end",
    "var.annotation",
];

/// They return their first argument.
const IDENTITIES: &[&str] = &[
    "annotation",
    "arithmetic.fence",
    "expect",
    "expect.with.probability",
    "launder.invariant.group",
    "ptr.annotation",
    "ssa.copy",
    "strip.invariant.group",
    "threadlocal.address",
];

impl Machine<'_> {
    /// `name` lacks the `llvm.`.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        step: &Step,
        site: &CallSite,
        mut scalars: &[Scalar],
    ) -> Outcome<Scalars> {
        let flat = scalars;
        let split = |operand: &super::code::Operand| scalars.split_off(..operand.lanes as usize);
        let arguments: SmallVec<&[Scalar], 4> = site.arguments.iter().filter_map(split).collect();
        let kind = site.arguments.first().map_or(step.kind, |first| first.kind);
        let is_second = self.program.world == World::Second;
        match name {
            "lifetime.start" | "lifetime.end" => self.mark_lifetime(&flat[flat.len() - 1], name == "lifetime.start"),
            "memcpy" | "memcpy.inline" | "memmove" | "memset" | "memset.inline" => {
                let size = flat[2].defined("a length that is")? as u64;
                for (pointer, facts) in flat.iter().zip(&site.contract.parameters).filter(|_| size > 0) {
                    let alignment = facts.as_ref().and_then(|facts| facts.alignment);
                    alignment
                        .map(|it| self.memory.raw.find(pointer, 0, it, super::memory::Access::Read))
                        .transpose()?;
                }
                match name.starts_with("memset") {
                    true => self.memory.fill(&flat[0], &flat[1], size)?,
                    false => self.memory.copy(&flat[0], &flat[1], size, name == "memmove")?,
                }
                self.spend_on_bytes(size)?;
            }
            "assume" => require(flat[0].defined("'llvm.assume' of")? != 0, "an 'llvm.assume' that does not hold")?,
            "trap" | "debugtrap" | "ubsantrap" => return Err(Box::new(Fault::Ended(Ending::Abort))),
            "stacksave" => {
                self.slots.push(self.memory.raw.allocate(Region::Stack, 0, 1)?);
                return Ok([self.slots[self.slots.len() - 1].pointer()].into());
            }
            "stackrestore" => {
                let (own, mark) = (self.frame().older_slots, self.memory.raw.provenance(&flat[0]));
                let place = self.slots[own..].iter().rposition(|&slot| Some(slot) == mark);
                require(place.is_some(), "an 'llvm.stackrestore' of what this call has not saved")?;
                self.slots.drain(own + place.unwrap_or(0) + 1..).for_each(|slot| self.memory.raw.release(slot));
            }
            "va_start" => self.start_list(&flat[0])?,
            "va_copy" => self.memory.copy(&flat[0], &flat[1], self.list_layout()?.bytes, false)?,
            "is.constant" => return Ok([Scalar::new(is_second)].into()),
            "objectsize" => {
                let vague = if flat[1].bits == 0 { u64::MAX } else { 0 };
                let end = *self.memory.raw.bounds(&flat[0]).end();
                let size = if is_second && end > 0 { end.saturating_sub(flat[0].bits as u64) } else { vague };
                return Ok([Scalar::wrapped(size.into(), step.kind.width())].into());
            }
            "load.relative" => {
                let entry = flat[0].offset(signed(flat[1].bits, site.arguments[1].kind.width()) as u64);
                let distance = self.memory.read_scalar(&entry, 32, 4)?.defined("'llvm.load.relative' of")?;
                return Ok([Scalar::wrapped(flat[0].bits as i128 + signed(distance, 32), kind.width())].into());
            }
            "vector.reverse" => return Ok(flat.iter().rev().copied().collect()),
            "vector.extract" => return Ok(arguments[0].iter().skip(arguments[1][0].bits as usize).copied().collect()),
            "vector.insert" => {
                let mut whole = Scalars::from(arguments[0]);
                whole
                    .iter_mut()
                    .skip(arguments[2][0].bits as usize)
                    .zip(arguments[1])
                    .for_each(|(old, new)| *old = *new);
                return Ok(whole);
            }
            "stepvector" | "experimental.stepvector" => {
                return Ok((0..step.lanes).map(|lane| Scalar::wrapped(lane.into(), kind.width())).collect());
            }
            "masked.load" | "masked.gather" | "masked.store" | "masked.scatter" => {
                return self.masked(step, site, &arguments);
            }
            _ if IDENTITIES.contains(&name) => return Ok(arguments[0].into()),
            _ if HINTS.contains(&name) || name.starts_with("dbg.") => {}
            _ if site.argument_types.iter().any(|ty| ty.int_width().is_some_and(|width| width > 128)) => {
                return unknown(format!("@llvm.{name} on integers of over 128 bits"));
            }
            _ => {
                return match (name.strip_prefix("vector.reduce."), name.strip_suffix(".with.overflow")) {
                    (Some(operation), _) => Ok([self.fold(operation, step, flat)?].into()),
                    (_, Some(operation)) => Ok(with_overflow(operation, arguments[0], arguments[1], kind.width())),
                    _ if step.lanes == 0 => unknown(format!("@llvm.{name}")),
                    _ => {
                        (0..step.lanes as usize).map(|lane| self.in_lane(name, step, kind, &arguments, lane)).collect()
                    }
                };
            }
        }
        Ok(std::iter::repeat_n(Scalar::default(), step.lanes as usize).collect())
    }

    fn mark_lifetime(&mut self, pointer: &Scalar, starts: bool) {
        let memory = &mut self.memory.raw;
        let is_slot = |slot: &_| memory.addresses.region(*slot) == Region::Stack && memory.objects.contains_key(slot);
        if let Some(slot) = memory.provenance(pointer).filter(is_slot) {
            let object = memory.object_mut(slot);
            object.state = if starts { State::Live } else { State::Dormant };
            object.bytes.fill(Byte::UNDEF);
            self.steps += object.bytes.len() as u64 / 64;
        }
    }

    fn in_lane(&self, name: &str, step: &Step, kind: Kind, arguments: &[&[Scalar]], lane: usize) -> Outcome<Scalar> {
        let operands: Scalars =
            arguments.iter().filter_map(|lanes| lanes.get(lane).or(lanes.first())).copied().collect();
        self.on_scalars(name, step, kind, &operands)
    }

    fn on_scalars(&self, name: &str, step: &Step, kind: Kind, operands: &[Scalar]) -> Outcome<Scalar> {
        let (rules, width) = (self.rules(kind.width(), step.flags), step.kind.width());
        let known = match (kind, name, operands) {
            (Kind::Integer(from), ..) => integer::intrinsic(name, operands, from, width).map(Ok),
            (Kind::Pointer(_), "ptrmask", &[pointer, bits]) => {
                Some(Ok(spoiled(operands, width).unwrap_or(Scalar { bits: pointer.bits & bits.bits, ..pointer })))
            }
            (Kind::Pointer(_), ..) => None,
            (_, "fptosi.sat" | "fptoui.sat", &[a]) => Some(rules.truncate(a, name == "fptosi.sat", width, true)),
            (_, "is.fpclass", &[a, classes]) => {
                let is_member = |class| spoiled(&[a], 1).unwrap_or(Scalar::new(u128::from(class) & classes.bits != 0));
                Some(rules.class(a.bits).map(is_member))
            }
            (_, "lround" | "llround" | "lrint" | "llrint", _) => {
                let rounded = rules.function(name.trim_start_matches('l'), operands);
                rounded.map(|rounded| rules.truncate(rounded?, true, width, self.program.world == World::First))
            }
            (_, "ldexp", &[a, exponent]) => Some(match spoiled(operands, width) {
                Some(spoiled) => Ok(spoiled),
                None => float::value(a.bits, width).and_then(|a| rules.result(float::scaled(a, exponent.bits as i32))),
            }),
            _ => rules.function(name, operands),
        };
        known.unwrap_or_else(|| unknown(format!("@llvm.{name}")))
    }

    /// `llvm.vector.reduce`. The starting value of a sum or product of floats is the first scalar.
    fn fold(&self, operation: &str, step: &Step, scalars: &[Scalar]) -> Outcome<Scalar> {
        use Opcode::*;
        let opcode = [Add, Mul, And, Or, Xor, FAdd, FMul].into_iter().find(|opcode| opcode.name() == operation);
        let name = if matches!(operation, "fmaximum" | "fminimum") { &operation[1..] } else { operation };
        scalars[1..].iter().try_fold(scalars[0], |sum, next| match opcode {
            Some(opcode) => self.binary(opcode, step.flags, &sum, next, step.kind),
            None => self.on_scalars(name, step, step.kind, &[sum, *next]),
        })
    }

    fn masked(&mut self, step: &Step, site: &CallSite, arguments: &[&[Scalar]]) -> Outcome<Scalars> {
        // The alignment follows the pointers as an argument before LLVM 22, and is their attribute from then on.
        let (is_load, last) = (step.lanes > 0, arguments.len() - 1);
        let (pointers, data, enabled) = if is_load { (0, last, last - 1) } else { (1, 0, last) };
        let stated = site.contract.parameters[pointers].as_ref().and_then(|facts| facts.alignment);
        let alignment = if last == 3 { arguments[pointers + 1][0].bits as u64 } else { stated.unwrap_or(1) };
        let (width, mut values) = (site.arguments[data].kind.width(), Scalars::from(arguments[data]));
        if !width.is_multiple_of(8) {
            return unknown("masked accesses to lanes that share bytes");
        }
        for (lane, value) in values.iter_mut().enumerate() {
            let offset = lane as u64 * u64::from(width / 8);
            let (pointer, alignment) = match arguments[pointers] {
                [base] => (base.offset(offset), 1 << (alignment.max(1) | offset).trailing_zeros()),
                each => (each[lane], alignment.max(1)),
            };
            match arguments[enabled][lane].defined("a mask that is")? {
                0 => {}
                _ if is_load => *value = self.memory.read_scalar(&pointer, width, alignment)?,
                _ => self.memory.write_scalar(&pointer, value, width, alignment)?,
            }
        }
        values.truncate(step.lanes as usize);
        Ok(values)
    }
}

/// `operation` is such as `sadd`. All results come before all flags.
fn with_overflow(operation: &str, a: &[Scalar], b: &[Scalar], width: u32) -> Scalars {
    let opcode = [Opcode::Add, Opcode::Sub].into_iter().find(|it| it.name() == &operation[1..]).unwrap_or(Opcode::Mul);
    let pairs = || a.iter().zip(b);
    let result = |(a, b): (&Scalar, &Scalar)| {
        spoiled(&[*a, *b], width).unwrap_or(integer::arithmetic(opcode, Flags::empty(), a, b, width))
    };
    let flag = |(a, b): (&Scalar, &Scalar)| {
        let overflows = integer::overflows(opcode, operation.starts_with('s'), a.bits & mask(width), b.bits, width);
        spoiled(&[*a, *b], 1).unwrap_or(Scalar::new(overflows))
    };
    pairs().map(result).chain(pairs().map(flag)).collect()
}
