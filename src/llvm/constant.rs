//! Constants.

use super::prelude::*;

value_kind!(
    /// Globals are constants too.
    Constant: Value, as_constant, LLVMIsAConstant
);

impl Constant {
    /// Undef or poison.
    pub fn is_undefined(self) -> bool {
        unsafe { LLVMIsUndef(self.raw()) != 0 }
    }

    pub fn is_poison(self) -> bool {
        unsafe { LLVMIsPoison(self.raw()) != 0 }
    }

    pub fn is_zero(self) -> bool {
        unsafe { LLVMIsNull(self.raw()) != 0 }
    }

    pub fn is_expression(self) -> bool {
        !unsafe { LLVMIsAConstantExpr(self.raw()) }.is_null()
    }

    pub fn is_block_address(self) -> bool {
        !unsafe { LLVMIsABlockAddress(self.raw()) }.is_null()
    }

    /// The value of all lanes of a vector, if they are equal.
    pub fn splat_value(self) -> Option<Constant> {
        let raw = self.ty().is_vector().then(|| unsafe { WhittleGetSplatValue(self.raw()) })?;
        non_null(raw).map(|raw| unsafe { Constant::from_raw(raw) })
    }

    /// A lane, field or array element, if it exists and is known.
    pub fn element(self, index: u32) -> Option<Constant> {
        let has_elements = self.ty().element().is_some() || self.ty().kind() == TypeKind::Struct;
        let raw = has_elements.then(|| unsafe { LLVMGetAggregateElement(self.raw(), index) })?;
        non_null(raw).map(|raw| unsafe { Constant::from_raw(raw) })
    }
}

impl Value {
    fn low_bits(self) -> u128 {
        let mut words = [0; 2];
        unsafe { WhittleGetConstantBits(self.raw(), words.as_mut_ptr()) };
        u128::from(words[1]) << 64 | u128::from(words[0])
    }

    /// The value of a scalar integer constant of at most 128 bits.
    pub fn as_unsigned(self) -> Option<u128> {
        non_null(unsafe { LLVMIsAConstantInt(self.raw()) })?;
        (self.ty().int_width()? <= 128).then(|| self.low_bits())
    }

    /// As `as_unsigned`, but sign-extended.
    pub fn as_signed(self) -> Option<i128> {
        let bits = self.as_unsigned()?;
        let spare = 128 - self.ty().int_width()?;
        Some((bits << spare) as i128 >> spare)
    }

    /// The encoding of a scalar floating-point constant.
    pub fn as_float_bits(self) -> Option<u128> {
        non_null(unsafe { LLVMIsAConstantFP(self.raw()) })?;
        (self.ty().kind() == TypeKind::Float).then(|| self.low_bits())
    }
}

impl Type {
    fn integer(self, bits: u128, signed: bool) -> Constant {
        assert_eq!(self.scalar().kind(), TypeKind::Integer, "not an integer type");
        let words = [bits as u64, (bits >> 64) as u64];
        unsafe { Constant::from_raw(WhittleGetInteger(self.0, words.as_ptr(), signed)) }
    }

    /// An integer, cut or zero-extended to fit; a splat for a vector type.
    pub fn unsigned(self, value: u128) -> Constant {
        self.integer(value, false)
    }

    /// An integer, cut or sign-extended to fit; a splat for a vector type.
    pub fn signed(self, value: i128) -> Constant {
        self.integer(value as u128, true)
    }

    /// A floating-point number; a splat for a vector type.
    pub fn float(self, value: f64) -> Constant {
        assert_eq!(self.scalar().kind(), TypeKind::Float, "not a floating-point type");
        unsafe { Constant::from_raw(LLVMConstReal(self.0, value)) }
    }

    /// The caller knows that the type has a zero, as some target types do not.
    pub fn zero(self) -> Constant {
        use TypeKind::{Function, Label, Metadata, Other, Void};
        assert!(!matches!(self.kind(), Void | Label | Function | Metadata | Other), "this type has no zero");
        unsafe { Constant::from_raw(LLVMConstNull(self.0)) }
    }

    pub fn poison(self) -> Constant {
        unsafe { Constant::from_raw(LLVMGetPoison(self.0)) }
    }
}
