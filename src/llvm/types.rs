//! Types.

use super::prelude::*;
use std::ffi::CStr;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(pub(super) LLVMTypeRef);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    Void,
    /// Any floating-point format.
    Float,
    Label,
    Integer,
    Function,
    Struct,
    Array,
    Pointer,
    Vector,
    ScalableVector,
    Metadata,
    Token,
    TargetExtension,
    /// `x86_amx`, `x86_mmx`, byte types such as `b8`, and whatever a later LLVM adds.
    Other,
}

impl Type {
    pub fn kind(self) -> TypeKind {
        match unsafe { numbered::LLVMGetTypeKind(self.0) } {
            0 => TypeKind::Void,
            1..=6 | 18 => TypeKind::Float,
            7 => TypeKind::Label,
            8 => TypeKind::Integer,
            9 => TypeKind::Function,
            10 => TypeKind::Struct,
            11 => TypeKind::Array,
            12 => TypeKind::Pointer,
            13 => TypeKind::Vector,
            14 => TypeKind::Metadata,
            16 => TypeKind::Token,
            17 => TypeKind::ScalableVector,
            20 => TypeKind::TargetExtension,
            _ => TypeKind::Other,
        }
    }

    fn expect(self, kind: TypeKind) -> LLVMTypeRef {
        assert_eq!(self.kind(), kind, "wrong kind of type");
        self.0
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetTypeContext(self.0) }
    }

    /// Tells types apart within one context. It differs from run to run, so no order may follow from it.
    pub fn id(self) -> u64 {
        self.0.addr() as u64
    }

    pub fn is_void(self) -> bool {
        self.kind() == TypeKind::Void
    }

    pub fn is_vector(self) -> bool {
        matches!(self.kind(), TypeKind::Vector | TypeKind::ScalableVector)
    }

    pub fn is_sized(self) -> bool {
        unsafe { LLVMTypeIsSized(self.0) != 0 }
    }

    /// The width of a scalar integer type.
    pub fn int_width(self) -> Option<u32> {
        (self.kind() == TypeKind::Integer).then(|| unsafe { LLVMGetIntTypeWidth(self.0) })
    }

    /// The element type of a vector or array.
    pub fn element(self) -> Option<Type> {
        (self.is_vector() || self.kind() == TypeKind::Array).then(|| Type(unsafe { LLVMGetElementType(self.0) }))
    }

    /// The lane type of a vector, or else the type itself.
    pub fn scalar(self) -> Type {
        self.element().filter(|_| self.is_vector()).unwrap_or(self)
    }

    /// The number of lanes; for a scalable vector, the least number.
    pub fn lanes(self) -> Option<u32> {
        self.is_vector().then(|| unsafe { LLVMGetVectorSize(self.0) })
    }

    pub fn array_length(self) -> u64 {
        unsafe { LLVMGetArrayLength2(self.expect(TypeKind::Array)) }
    }

    pub fn address_space(self) -> u32 {
        unsafe { LLVMGetPointerAddressSpace(self.expect(TypeKind::Pointer)) }
    }

    pub fn fields(self) -> Vec<Type> {
        let raw = self.expect(TypeKind::Struct);
        unsafe { filled(LLVMCountStructElementTypes(raw), |out: *mut Type| LLVMGetStructElementTypes(raw, out.cast())) }
    }

    pub fn parameters(self) -> Vec<Type> {
        let raw = self.expect(TypeKind::Function);
        unsafe { filled(LLVMCountParamTypes(raw), |out: *mut Type| LLVMGetParamTypes(raw, out.cast())) }
    }

    pub fn return_type(self) -> Type {
        Type(unsafe { LLVMGetReturnType(self.expect(TypeKind::Function)) })
    }

    pub fn is_variadic(self) -> bool {
        unsafe { LLVMIsFunctionVarArg(self.expect(TypeKind::Function)) != 0 }
    }

    /// An integer of `width` bits, or a vector of them that has this type's lanes.
    pub fn with_int_width(self, width: u32) -> Type {
        let lane = unsafe { LLVMIntTypeInContext(self.context(), width) };
        Type(match (self.kind(), self.lanes()) {
            (TypeKind::Vector, Some(lanes)) => unsafe { LLVMVectorType(lane, lanes) },
            (_, Some(lanes)) => unsafe { LLVMScalableVectorType(lane, lanes) },
            _ => lane,
        })
    }

    /// A fixed vector of this type.
    pub fn vector(self, lanes: u32) -> Type {
        assert!(lanes > 0 && matches!(self.kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer));
        Type(unsafe { LLVMVectorType(self.0, lanes) })
    }

    /// The type of a function that returns this type.
    pub fn function(self, parameters: &[Type], variadic: bool) -> Type {
        let count = parameters.len() as u32;
        Type(unsafe { LLVMFunctionType(self.0, parameters.as_ptr().cast_mut().cast(), count, variadic.into()) })
    }

    /// The name of a struct type that has one.
    pub fn struct_name(&self) -> Option<&[u8]> {
        let is_named = self.kind() == TypeKind::Struct && unsafe { LLVMIsLiteralStruct(self.0) } == 0;
        let name = non_null(is_named.then(|| unsafe { LLVMGetStructName(self.0) })?.cast_mut())?;
        Some(unsafe { CStr::from_ptr(name) }.to_bytes())
    }

    pub fn clear_struct_name(self) {
        assert_eq!(self.kind(), TypeKind::Struct, "not a struct");
        unsafe { WhittleClearStructName(self.0) }
    }

    /// Whether `zero` is a valid constant of this type.
    pub fn has_zero(self) -> bool {
        use TypeKind::*;
        let mut pending = vec![self];
        while let Some(ty) = pending.pop() {
            match ty.kind() {
                Integer | Float | Pointer => {}
                Array | Vector | ScalableVector => pending.extend(ty.element()),
                Struct => pending.extend(ty.fields()),
                TargetExtension if unsafe { WhittleTargetTypeHasZero(ty.0) } => {}
                _ => return false,
            }
        }
        true
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.0)) })
    }
}

impl std::fmt::Debug for Type {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{self}")
    }
}
