//! What each instruction does.

use super::code::{MemoryAccess, Op, Operand, Slot, Step};
use super::facts::Facts;
use super::float::Rules;
use super::machine::{Machine, Scalars};
use super::memory::{Region, State, decode, encode};
use super::scalar::{Kind, Scalar, Tag, mask, signed, spoiled};
use super::stop::{Fault, Outcome, require, undefined, unknown};
use super::{World, bits, integer};
use crate::llvm::{Flags, Opcode, Predicate};

impl<'a> Machine<'a> {
    #[inline]
    pub(super) fn rules(&self, width: u32, flags: Flags) -> Rules {
        Rules { width, flags, world: self.program.world }
    }

    #[inline]
    fn each_lane(&mut self, step: &Step, compute: impl Fn(&mut Self, u32) -> Outcome<Scalar>) -> Outcome<()> {
        for lane in 0..step.lanes {
            let value = compute(self, lane)?;
            self.set(step, lane, value);
        }
        Ok(())
    }

    #[inline]
    pub(super) fn execute(&mut self, step: &'a Step) -> Outcome<()> {
        let flags = step.flags;
        match &step.op {
            Op::Nothing => {
                self.each_lane(step, |it, lane| Ok(it.passed_on(step, *it.get(Slot::Register(step.result + lane)))))?
            }
            Op::Binary(opcode, a, b) => self.each_lane(step, |it, lane| {
                it.binary(*opcode, flags, it.get(a.slot.lane(lane)), it.get(b.slot.lane(lane)), step.kind)
            })?,
            Op::Compare(predicate, a, b) => self.each_lane(step, |it, lane| {
                let (width, a, b) = (a.kind.width(), it.get(a.slot.lane(lane)), it.get(b.slot.lane(lane)));
                match *predicate {
                    Predicate::Float(outcomes) => it.rules(width, flags).compare(outcomes, *a, *b),
                    _ => Ok(integer::compare(*predicate, flags, a, b, width)),
                }
            })?,
            Op::Unary(Opcode::Freeze, operand) => self.freeze(step, operand)?,
            Op::Unary(opcode, a) => {
                self.each_lane(step, |it, lane| it.unary(*opcode, step, *it.get(a.slot.lane(lane)), a.kind))?
            }
            Op::Select(condition, yes, no) => self.each_lane(step, |it, lane| {
                let [condition, yes, no] = [condition, yes, no].map(|operand| it.get(operand.lane(lane)));
                Ok(it.passed_on(step, integer::select(condition, yes, no)))
            })?,
            Op::Gather(slots) => self.each_lane(step, |it, lane| Ok(*it.get(slots[lane as usize])))?,
            Op::Bits { opcode, predicate, operands, widths } => {
                let split =
                    |index| operands.get(index).map_or_else(Vec::new, |it| bits::split(self.scalars(it), &widths[0]));
                let width = widths[1].iter().sum::<u32>() as usize;
                let result = bits::compute(*opcode, *predicate, flags, &split(0), &split(1), width)?;
                self.set_all(step, bits::join(&result, &widths[1]));
            }
            Op::ExtractLane { vector, index } => {
                let value =
                    self.lane_number(*index, vector).map_or(Scalar::POISON, |lane| *self.get(vector.slot.lane(lane)));
                self.set(step, 0, value);
            }
            Op::InsertLane { vector, value, index } => self.each_lane(step, |it, lane| {
                let source = |chosen| if chosen == lane { *value } else { vector.slot.lane(lane) };
                Ok(it.lane_number(*index, vector).map_or(Scalar::POISON, |chosen| *it.get(source(chosen))))
            })?,
            Op::Gep(base, terms) => self.each_lane(step, |it, lane| Ok(it.address(flags, base, terms, lane)))?,
            Op::Alloca { count, size, alignment, starts_dormant } => {
                let count = self.get(*count).defined("an alloca whose size is")? as u64;
                let slot = self.allocate(Region::Stack, size.saturating_mul(count), *alignment)?;
                if *starts_dormant {
                    self.memory.raw.object_mut(slot).state = State::Dormant;
                }
                self.slots.push(slot);
                self.set(step, 0, slot.pointer());
            }
            Op::Load(access, facts) => self.load(step, access, facts.as_deref())?,
            Op::Store(access, value) => self.store(access, &self.scalars(value).collect::<Scalars>())?,
            Op::Update(access, operation, operand) => {
                let (old, operand) = (self.fetch(access)?[0], *self.get(operand.slot));
                self.store(access, &[self.updated(*operation, old, operand, step.kind)?])?;
                self.set(step, 0, old);
            }
            Op::Exchange { access, expected, new } => {
                let (old, new) = (self.fetch(access)?[0], *self.get(new.slot));
                let is_equal = integer::compare(Predicate::Eq, flags, &old, self.get(expected.slot), step.kind.width());
                if is_equal.defined("a cmpxchg that compares")? != 0 {
                    self.store(access, &[new])?;
                }
                self.set_all(step, [old, is_equal]);
            }
            Op::Call(call) => self.start_call(step, call)?,
            Op::Jump(edge) => self.follow(edge),
            Op::Branch(condition, edges) => {
                self.follow(&edges[usize::from(self.get(*condition).defined("a branch on")? == 0)])
            }
            Op::Switch(tested, cases, default) => {
                let value = self.get(*tested).defined("a branch on")?;
                let case = cases.binary_search_by_key(&value, |(case, _)| *case).ok().map(|index| &cases[index].1);
                let Some(edge) = case.or(default.as_ref()) else {
                    return undefined("an indirectbr to a block that it does not list");
                };
                self.follow(edge);
            }
            Op::Return(result) => self.leave(result.iter().flat_map(|result| self.scalars(result)).collect())?,
            Op::LandingPad => {
                self.frame().has_landed = true;
                self.set_all(step, std::iter::repeat(Scalar::default()));
            }
            Op::Resume => {
                require(self.frame().has_landed, "a 'resume' that no landing pad led to")?;
                return Err(Box::new(Fault::Exception));
            }
            Op::Unreachable => return undefined("reaching 'unreachable'"),
            Op::Unknown(what) => return unknown(what),
        }
        Ok(())
    }

    /// Applies the fast-math flags of a phi or select.
    #[inline]
    fn passed_on(&self, step: &Step, value: Scalar) -> Scalar {
        if let Kind::Float(width) = step.kind { self.rules(width, step.flags).check(value) } else { value }
    }

    #[inline]
    pub(super) fn binary(&self, opcode: Opcode, flags: Flags, a: &Scalar, b: &Scalar, kind: Kind) -> Outcome<Scalar> {
        match kind {
            Kind::Float(width) => self.rules(width, flags).binary(opcode, *a, *b),
            _ => integer::binary(opcode, flags, a, b, kind.width()),
        }
    }

    #[inline]
    fn unary(&mut self, opcode: Opcode, step: &Step, a: Scalar, kind: Kind) -> Outcome<Scalar> {
        let (from, to, flags) = (kind.width(), step.kind.width(), step.flags);
        let resized = || integer::resize(Opcode::ZExt, Flags::empty(), &a, from, to);
        Ok(match opcode {
            Opcode::Trunc | Opcode::ZExt | Opcode::SExt => integer::resize(opcode, flags, &a, from, to),
            Opcode::BitCast => a,
            Opcode::PtrToInt | Opcode::PtrToAddr => {
                self.memory.raw.expose(&a);
                resized()
            }
            Opcode::IntToPtr => {
                let address = resized();
                let object = self.memory.raw.provenance(&address).filter(|_| address.is_defined());
                object.map_or(address, |object| Scalar { tag: Tag::Pointer(object, None), ..address })
            }
            Opcode::FNeg => self.rules(from, flags).negate(a),
            Opcode::FpTrunc | Opcode::FpExt => self.rules(from, flags).convert(a, to)?,
            Opcode::FpToSi | Opcode::FpToUi => {
                self.rules(from, flags).truncate(a, opcode == Opcode::FpToSi, to, false)?
            }
            Opcode::SiToFp | Opcode::UiToFp => self.rules(to, flags).of_integer(a, opcode == Opcode::SiToFp, from)?,
            _ => return unknown(format!("'{}'", opcode.name())),
        })
    }

    fn freeze(&mut self, step: &Step, operand: &Operand) -> Outcome<()> {
        let values: Scalars = self.scalars(operand).collect();
        if values.iter().all(Scalar::is_defined) {
            self.set_all(step, values);
            return Ok(());
        }
        let ty = self.program.inst(step.site).expect("the step was read").ty();
        let choice = if self.program.world == World::First { 0 } else { u128::MAX };
        let frozen = |(value, width): (Scalar, u32)| match value.is_poison() {
            true => Scalar::new(choice & mask(width)),
            false => Scalar { bits: value.bits | choice & value.undef, undef: 0, ..value },
        };
        self.set_all(step, values.into_iter().zip(self.program.shape(ty)?.widths()).map(frozen));
        Ok(())
    }

    fn lane_number(&self, index: Slot, vector: &Operand) -> Option<u32> {
        let index = self.get(index);
        (index.is_defined() && index.bits < vector.lanes.into()).then_some(index.bits as u32)
    }

    #[inline]
    fn address(&self, flags: Flags, base: &Operand, terms: &[(Operand, u64)], lane: u32) -> Scalar {
        let (width, base) = (self.program.pointer_bits, self.get(base.lane(lane)));
        let (mut address, mut bounds) = (base.bits as i128, None);
        for (index, stride) in terms {
            let (index_width, index) = (index.kind.width(), self.get(index.lane(lane)));
            if !base.is_defined() || !index.is_defined() {
                return spoiled(&[*base, *index], width).expect("one is not defined");
            }
            let exact = signed(index.bits, index_width).wrapping_mul((*stride).into());
            let offset = signed(exact as u128, width);
            if offset == 0 && exact == 0 {
                continue;
            }
            let (old, sum) = (address, address + offset);
            address = sum & mask(width) as i128;
            let mut is_inside = || {
                let bounds = bounds.get_or_insert_with(|| self.memory.raw.bounds(base));
                bounds.contains(&(old as u64)) && bounds.contains(&(address as u64))
            };
            let wraps_unsigned = exact as u128 > mask(width) || sum != address;
            if flags.intersects(Flags::NUSW | Flags::INBOUNDS) && (offset != exact || sum != address)
                || flags.contains(Flags::NUW) && wraps_unsigned
                || flags.contains(Flags::INBOUNDS) && !is_inside()
            {
                return Scalar::POISON;
            }
        }
        Scalar { bits: address as u128, ..*base }
    }

    #[inline]
    fn fetch(&mut self, access: &MemoryAccess) -> Outcome<Scalars> {
        let (pointer, leaves) = (*self.get(access.address), &access.shape.leaves);
        self.volatile_accesses += u64::from(access.is_volatile);
        let Some(bytes) = self.memory.load(&pointer, access.shape.stored_bytes, access.alignment)? else {
            return Ok(std::iter::repeat_n(Scalar::POISON, leaves.len()).collect());
        };
        if let (Some(own), Some(stored)) = (access.access_type, bytes.first().and_then(|byte| byte.stored_as))
            && own != stored
            && let Some([own, stored]) = self.program.types.borrow().conflict([own, stored])
        {
            return undefined(format!(
                "a load of {own} from what was stored as {stored}, which strict aliasing rules out"
            ));
        }
        Ok(leaves.iter().map(|leaf| decode(&bytes[leaf.bytes()], leaf.kind.width())).collect())
    }

    #[inline]
    fn load(&mut self, step: &Step, access: &MemoryAccess, facts: Option<&Facts>) -> Outcome<()> {
        let mut values = self.fetch(access)?;
        if let Some(facts) = facts {
            facts.apply(&mut values, step.kind, &self.memory.raw)?;
        }
        (0..).zip(&values).for_each(|(lane, value)| self.set(step, lane, *value));
        Ok(())
    }

    #[inline]
    fn store(&mut self, access: &MemoryAccess, values: &[Scalar]) -> Outcome<()> {
        let pointer = *self.get(access.address);
        self.volatile_accesses += u64::from(access.is_volatile);
        let span = self.memory.writable(&pointer, access.shape.stored_bytes, access.alignment)?;
        let bytes = self.memory.raw.bytes_mut(span);
        for (leaf, value) in access.shape.leaves.iter().zip(values) {
            self.memory.promises.check_capture(value, span.object)?;
            encode(value, &mut bytes[leaf.bytes()], access.access_type);
        }
        Ok(())
    }

    /// `operation` is an `LLVMAtomicRMWBinOp`.
    fn updated(&self, operation: u32, old: Scalar, operand: Scalar, kind: Kind) -> Outcome<Scalar> {
        let binary = |opcode, a, b| self.binary(opcode, Flags::empty(), &a, &b, kind);
        let extreme =
            |name| Ok(integer::intrinsic(name, &[old, operand], kind.width(), kind.width()).expect("it is known"));
        match operation {
            0 => Ok(operand),
            1 => binary(Opcode::Add, old, operand),
            2 => binary(Opcode::Sub, old, operand),
            3 => binary(Opcode::And, old, operand),
            4 => binary(Opcode::Xor, binary(Opcode::And, old, operand)?, Scalar::new(mask(kind.width()))),
            5 => binary(Opcode::Or, old, operand),
            6 => binary(Opcode::Xor, old, operand),
            7..=10 => extreme(["smax", "smin", "umax", "umin"][operation as usize - 7]),
            11 => binary(Opcode::FAdd, old, operand),
            12 => binary(Opcode::FSub, old, operand),
            _ => unknown("this operation of 'atomicrmw'"),
        }
    }
}
