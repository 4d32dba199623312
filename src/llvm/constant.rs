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

    pub fn is_nan(self) -> bool {
        let scalar = self.splat_value().unwrap_or(self);
        scalar.as_float_bits().is_some() && unsafe { LLVMConstRealGetDouble(scalar.raw(), &mut 0) }.is_nan()
    }

    /// The block of a `blockaddress`.
    pub fn addressed_block(self) -> Option<Block> {
        self.is_block_address().then(|| Block(unsafe { LLVMGetBlockAddressBasicBlock(self.raw()) }))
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

    /// The first bytes of a number, of a plain array or vector, or of a metadata string. Empty for other values.
    pub fn data(self, limit: usize) -> Vec<u8> {
        if unsafe { LLVMIsAMDString(self.raw()) }.is_null() {
            return collect_bytes(|sink| unsafe { WhittleGetConstantData(self.raw(), limit, sink) }).1;
        }
        let mut size = 0;
        let text = unsafe { LLVMGetMDString(self.raw(), &mut size) };
        unsafe { borrow_bytes(text, limit.min(size as usize)) }.to_vec()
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

    /// A constant of this array type.
    pub fn array_of(self, elements: &[Constant]) -> Constant {
        let element = self.element().filter(|_| self.kind() == TypeKind::Array).expect("not an array");
        let fits = self.array_length() == elements.len() as u64 && elements.iter().all(|it| it.ty() == element);
        assert!(fits, "not the elements of this array");
        let mut raw: Vec<_> = elements.iter().map(|element| element.raw()).collect();
        unsafe { Constant::from_raw(LLVMConstArray2(element.0, raw.as_mut_ptr(), raw.len() as u64)) }
    }
}
