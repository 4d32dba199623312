//! The target's registers and costs. A cost is a reciprocal throughput, or `None` for what the target cannot do.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum OperandKind {
    Variable,
    Constant,
    PowerOfTwo,
}

impl Module {
    /// Whether the data layout lists the width as native.
    pub fn is_legal_integer(self, width: u32) -> bool {
        unsafe { WhittleIsLegalInteger(self.0, width) }
    }

    /// The size of a sized type, or of one lane of a vector.
    pub fn scalar_bits(self, ty: Type) -> u32 {
        assert!(ty.is_sized(), "the type has no size");
        unsafe { WhittleGetScalarBits(self.0, ty.0) }
    }
}

fn valid(cost: i64) -> Option<u64> {
    cost.try_into().ok()
}

impl Analyses {
    /// Zero without vector registers.
    pub fn vector_register_bits(self) -> u32 {
        unsafe { WhittleGetVectorRegisterBits(self.host, self.function.raw()) }
    }

    pub fn binary_cost(self, opcode: Opcode, ty: Type, right: OperandKind) -> Option<u64> {
        assert!(opcode.is_binary(), "not a binary operation");
        let right = match right {
            OperandKind::Variable => WhittleOperandVariable,
            OperandKind::Constant => WhittleOperandConstant,
            OperandKind::PowerOfTwo => WhittleOperandPowerOfTwo,
        };
        valid(unsafe { WhittleGetBinaryCost(self.host, self.function.raw(), opcode.name().into(), ty.0, right) })
    }

    pub fn cast_cost(self, opcode: Opcode, from: Type, to: Type, of_load: bool) -> Option<u64> {
        assert!(opcode.is_cast(), "not a cast");
        valid(unsafe {
            WhittleGetCastCost(self.host, self.function.raw(), opcode.name().into(), from.0, to.0, of_load)
        })
    }

    pub fn compare_cost(self, predicate: Predicate, ty: Type) -> Option<u64> {
        valid(unsafe { WhittleGetCompareCost(self.host, self.function.raw(), predicate.number(), ty.0) })
    }

    pub fn select_cost(self, ty: Type) -> Option<u64> {
        valid(unsafe { WhittleGetSelectCost(self.host, self.function.raw(), ty.0) })
    }

    /// For an intrinsic whose one overloaded type is `ty`.
    pub fn intrinsic_cost(self, name: &str, ty: Type) -> Option<u64> {
        valid(unsafe { WhittleGetIntrinsicCost(self.host, self.function.raw(), name.into(), ty.0) })
    }
}
