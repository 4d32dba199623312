//! The operations that narrowing understands. Anything else is opaque.

use crate::llvm::{Inst, Opcode, Predicate};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Constant,
    /// An argument, or an instruction that needs its operands whole.
    Opaque,
    Assume,
    Binary(Opcode),
    Trunc,
    Extend(Sign),
    ToFloat(Sign),
    Compare(Predicate),
    Switch,
    Select,
    Phi,
    Freeze,
    ExtractLane,
    InsertLane,
    Shuffle,
    Abs,
    Min(Sign),
    Max(Sign),
    AddSat(Sign),
    SubSat(Sign),
    /// Of the lanes of a vector, as are the next two.
    Reduce(Opcode),
    ReduceMin(Sign),
    ReduceMax(Sign),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Unsigned,
    Signed,
}

use Sign::{Signed, Unsigned};

const INTRINSICS: [(&str, Op); 19] = [
    ("llvm.assume", Op::Assume),
    ("llvm.abs", Op::Abs),
    ("llvm.umin", Op::Min(Unsigned)),
    ("llvm.smin", Op::Min(Signed)),
    ("llvm.umax", Op::Max(Unsigned)),
    ("llvm.smax", Op::Max(Signed)),
    ("llvm.uadd.sat", Op::AddSat(Unsigned)),
    ("llvm.sadd.sat", Op::AddSat(Signed)),
    ("llvm.usub.sat", Op::SubSat(Unsigned)),
    ("llvm.ssub.sat", Op::SubSat(Signed)),
    ("llvm.vector.reduce.add", Op::Reduce(Opcode::Add)),
    ("llvm.vector.reduce.mul", Op::Reduce(Opcode::Mul)),
    ("llvm.vector.reduce.and", Op::Reduce(Opcode::And)),
    ("llvm.vector.reduce.or", Op::Reduce(Opcode::Or)),
    ("llvm.vector.reduce.xor", Op::Reduce(Opcode::Xor)),
    ("llvm.vector.reduce.umin", Op::ReduceMin(Unsigned)),
    ("llvm.vector.reduce.smin", Op::ReduceMin(Signed)),
    ("llvm.vector.reduce.umax", Op::ReduceMax(Unsigned)),
    ("llvm.vector.reduce.smax", Op::ReduceMax(Signed)),
];

impl Sign {
    pub fn of(predicate: Predicate) -> Self {
        if predicate.is_signed() { Signed } else { Unsigned }
    }

    pub fn extension(self) -> Opcode {
        if self == Signed { Opcode::SExt } else { Opcode::ZExt }
    }

    pub fn conversion(self) -> Opcode {
        if self == Signed { Opcode::SiToFp } else { Opcode::UiToFp }
    }
}

impl Op {
    /// For an instruction with an integer operand.
    pub fn of(inst: Inst, has_integer_result: bool) -> Self {
        match inst.opcode() {
            opcode if opcode.is_binary() => Op::Binary(opcode),
            Opcode::Trunc => Op::Trunc,
            Opcode::ZExt => Op::Extend(Unsigned),
            Opcode::SExt => Op::Extend(Signed),
            Opcode::UiToFp => Op::ToFloat(Unsigned),
            Opcode::SiToFp => Op::ToFloat(Signed),
            Opcode::ICmp => inst.predicate().map_or(Op::Opaque, Op::Compare),
            Opcode::Switch => Op::Switch,
            Opcode::Call => {
                let known = inst.intrinsic().and_then(|name| INTRINSICS.iter().find(|entry| entry.0 == name));
                known
                    .filter(|_| inst.as_call().is_some_and(|call| call.bundles().is_empty()))
                    .map_or(Op::Opaque, |e| e.1)
            }
            _ if !has_integer_result => Op::Opaque,
            Opcode::Select => Op::Select,
            Opcode::Phi => Op::Phi,
            Opcode::Freeze => Op::Freeze,
            Opcode::ExtractElement => Op::ExtractLane,
            Opcode::InsertElement => Op::InsertLane,
            Opcode::ShuffleVector => Op::Shuffle,
            _ => Op::Opaque,
        }
    }

    pub fn intrinsic(self) -> Option<&'static str> {
        INTRINSICS.iter().find(|entry| entry.1 == self).map(|entry| entry.0)
    }

    /// Whether the operand changes width with the operation. Conditions and lane indices do not.
    pub fn is_data(self, slot: u32) -> bool {
        match self {
            Op::Constant | Op::Opaque | Op::Assume => false,
            Op::Select => slot > 0,
            Op::InsertLane => slot < 2,
            Op::ExtractLane | Op::Abs | Op::Switch => slot == 0,
            _ => true,
        }
    }

    /// Whether it works in its operand's width, and has a result of another type.
    pub fn is_root(self) -> bool {
        matches!(self, Op::Trunc | Op::ToFloat(_) | Op::Compare(_) | Op::Switch)
    }

    pub fn is_cast(self) -> bool {
        matches!(self, Op::Trunc | Op::Extend(_))
    }

    pub fn is_division(self) -> bool {
        matches!(self, Op::Binary(opcode) if opcode.is_division())
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Op::Binary(Opcode::Shl | Opcode::LShr | Opcode::AShr))
    }

    /// Whether the low bits of the result follow from the same bits of the data operands alone.
    pub fn is_modular(self) -> bool {
        use Opcode::{Add, And, Mul, Or, Sub, Xor};
        matches!(self, Op::Binary(Add | Sub | Mul | And | Or | Xor) | Op::Reduce(_) | Op::Freeze) || self.only_moves()
    }

    /// Whether each lane of the result is a lane of a data operand.
    pub fn only_moves(self) -> bool {
        matches!(self, Op::Select | Op::Phi | Op::ExtractLane | Op::InsertLane | Op::Shuffle)
    }
}
