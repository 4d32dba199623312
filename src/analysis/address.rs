//! A pointer as a base, some scaled indices and a constant offset, however its GEPs are written.

use crate::llvm::{Flags, Inst, Module, Opcode, TypeKind, Value};
use smallvec::SmallVec;

/// How many GEPs, and how many operations on one index, are looked through.
const MOST_STEPS: usize = 8;
/// Larger offsets and strides are left as they are, so that no sum of them overflows.
const MOST_BYTES: i64 = 1 << 31;

#[derive(Clone)]
pub struct Address {
    pub base: Value,
    /// Integers as wide as a pointer, each with its positive stride in bytes.
    pub terms: SmallVec<(Value, i64), 2>,
    pub offset: i64,
    /// No product or sum in it wraps around.
    pub is_exact: bool,
}

impl Address {
    pub fn of(pointer: Value, module: Module) -> Self {
        let whole = Self { base: pointer, terms: SmallVec::new(), offset: 0, is_exact: true };
        let steps = std::iter::successors(Some(whole), |address| address.through_gep(module));
        steps.take(MOST_STEPS + 1).last().expect("there is a first")
    }

    fn through_gep(&self, module: Module) -> Option<Self> {
        let (gep, layout) = (self.base, module.layout());
        let is_plain = || gep.ty().kind() == TypeKind::Pointer && gep.ty().address_space() == 0;
        (gep.is_gep() && is_plain() && gep.indexed_type().has_fixed_size()).then_some(())?;
        let (mut inner, mut ty) = (Self { base: gep.operand(0), ..self.clone() }, gep.indexed_type().array(0));
        for index in gep.operands().skip(1) {
            let number = index.as_signed().and_then(|number| i32::try_from(number).ok());
            if ty.kind() == TypeKind::Struct {
                let field = usize::try_from(number?).ok()?;
                inner.offset += i64::from(i32::try_from(layout.field_offset(ty, field)).ok()?);
                ty = ty.fields()[field];
                continue;
            }
            ty = ty.element().filter(|_| ty.kind() == TypeKind::Array)?;
            let stride = i64::from(i32::try_from(layout.allocated_bytes(ty)).ok()?);
            if let Some(number) = number {
                inner.offset += Some(stride * i64::from(number)).filter(|bytes| bytes.abs() < MOST_BYTES)?;
            } else if index.ty().int_width() == Some(8 * module.pointer_bytes()) && stride > 0 {
                inner.is_exact &=
                    gep.as_inst().is_some_and(|gep| gep.flags().intersects(Flags::INBOUNDS | Flags::NUSW));
                inner.add_term(index, stride);
            } else {
                return None;
            }
        }
        (inner.offset.abs() < MOST_BYTES).then_some(inner)
    }

    fn add_term(&mut self, mut index: Value, mut stride: i64) {
        for _ in 0..MOST_STEPS {
            let Some((factor, addend)) = index.as_inst().and_then(as_linear) else { break };
            if (stride * factor).max((stride * addend).abs()) >= MOST_BYTES {
                break;
            }
            self.offset += stride * addend;
            (index, stride) = (index.operand(0), stride * factor);
        }
        self.terms.push((index, stride));
    }
}

/// The factor and the addend that `inst` applies to its first operand.
fn as_linear(inst: Inst) -> Option<(i64, i64)> {
    let number = inst.opcode().is_binary().then(|| inst.operand(1).as_signed())??;
    let number = i64::from(i32::try_from(number).ok()?);
    match inst.opcode() {
        Opcode::Add => Some((1, number)),
        Opcode::Or if inst.flags().contains(Flags::DISJOINT) => Some((1, number)),
        Opcode::Mul if inst.flags().contains(Flags::NSW) && number > 0 => Some((number, 0)),
        Opcode::Shl if inst.flags().contains(Flags::NSW) && (0..15).contains(&number) => Some((1 << number, 0)),
        _ => None,
    }
}
