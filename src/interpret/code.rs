//! A function as plain data. Each value has a run of registers, one for each of its scalars.

use super::aliasing::AccessType;
use super::facts::Facts;
use super::program::Site;
use super::promises::Effects;
use super::scalar::{Kind, Scalar};
use super::shape::Shape;
use crate::llvm::{Flags, Function, Opcode, Predicate, Type};
use std::rc::Rc;

/// Where a scalar is. The later scalars of its value follow it.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    Register(u32),
    Constant(u32),
}

impl Slot {
    #[inline]
    pub fn lane(self, lane: u32) -> Self {
        match self {
            Self::Register(first) => Self::Register(first + lane),
            Self::Constant(first) => Self::Constant(first + lane),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub slot: Slot,
    pub lanes: u32,
    pub kind: Kind,
}

impl Operand {
    /// A scalar stands for every lane, as a select's condition or a GEP's base may.
    #[inline]
    pub fn lane(&self, lane: u32) -> Slot {
        if self.lanes == 1 { self.slot } else { self.slot.lane(lane) }
    }
}

pub struct Edge {
    /// The number of a step.
    pub target: u32,
    /// The phis' registers and their values, which are assigned all at once.
    pub moves: Vec<(u32, Slot)>,
}

/// What a call or a function says about itself.
pub struct Contract {
    pub ty: Type,
    pub convention: u32,
    pub parameters: Vec<Option<Box<Facts>>>,
    pub result: Option<Box<Facts>>,
    pub effects: Option<Effects>,
    pub never_returns: bool,
    pub never_unwinds: bool,
}

pub enum Target {
    Pointer(Slot),
    /// Without `llvm.`.
    Intrinsic(&'static str),
}

pub struct CallSite {
    pub target: Target,
    pub arguments: Vec<Operand>,
    pub argument_types: Vec<Type>,
    pub contract: Contract,
    pub is_direct: bool,
    pub is_tail: bool,
    /// The normal edge and the unwind edge of an invoke.
    pub edges: Option<[Edge; 2]>,
}

pub struct MemoryAccess {
    pub address: Slot,
    pub shape: Rc<Shape>,
    pub alignment: u64,
    pub access_type: Option<AccessType>,
    pub is_volatile: bool,
}

pub enum Op {
    /// A phi, whose edge has set it, or a fence.
    Nothing,
    Binary(Opcode, Operand, Operand),
    Compare(Predicate, Operand, Operand),
    /// A cast, `fneg` or `freeze`.
    Unary(Opcode, Operand),
    Select(Operand, Operand, Operand),
    /// Shuffles, and moving fields into and out of aggregates.
    Gather(Vec<Slot>),
    /// Works on single bits. The widths are those of an operand's scalars, and of the result's.
    Bits {
        opcode: Opcode,
        predicate: Option<Predicate>,
        operands: Vec<Operand>,
        widths: [Vec<u32>; 2],
    },
    ExtractLane {
        vector: Operand,
        index: Slot,
    },
    InsertLane {
        vector: Operand,
        value: Slot,
        index: Slot,
    },
    /// A base, and each index with its stride in bytes.
    Gep(Operand, Vec<(Operand, u64)>),
    Alloca {
        count: Slot,
        size: u64,
        alignment: u64,
        starts_dormant: bool,
    },
    Load(MemoryAccess, Option<Box<Facts>>),
    Store(MemoryAccess, Operand),
    /// With LLVM's number for the operation.
    Update(MemoryAccess, u32, Operand),
    Exchange {
        access: MemoryAccess,
        expected: Operand,
        new: Operand,
    },
    Call(Box<CallSite>),
    Jump(Edge),
    Branch(Slot, [Edge; 2]),
    /// A switch has a default, and an `indirectbr` has none. The cases are sorted.
    Switch(Slot, Vec<(u128, Edge)>, Option<Edge>),
    Return(Option<Operand>),
    LandingPad,
    Resume,
    Unreachable,
    /// It is only an error to run it.
    Unknown(String),
}

pub struct Step {
    pub op: Op,
    pub flags: Flags,
    pub result: u32,
    pub lanes: u32,
    pub kind: Kind,
    pub site: Site,
}

pub struct Code {
    pub function: Function,
    pub contract: Contract,
    /// They take the first registers.
    pub parameters: Vec<Operand>,
    pub is_variadic: bool,
    pub result_kind: Kind,
    pub registers: u32,
    pub constants: Vec<Scalar>,
    pub steps: Vec<Step>,
}
