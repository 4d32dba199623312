//! The sizes, alignments and offsets that a module's data layout gives.

use super::prelude::*;
use llvm_sys::target::*;

#[derive(Clone, Copy)]
pub struct Layout(LLVMTargetDataRef);

impl Module {
    pub fn layout(self) -> Layout {
        Layout(unsafe { LLVMGetModuleDataLayout(self.0) })
    }
}

impl Type {
    /// Whether it has a size, and no scalable vector or target type in it.
    pub fn has_fixed_size(self) -> bool {
        let (mut pending, mut seen) = (vec![self], rustc_hash::FxHashSet::default());
        while let Some(ty) = pending.pop() {
            match ty.kind() {
                TypeKind::Integer | TypeKind::Float | TypeKind::Pointer | TypeKind::Vector => {}
                TypeKind::Array => pending.extend(ty.element()),
                TypeKind::Struct if ty.is_sized() => {
                    pending.extend(ty.fields().into_iter().filter(|&it| seen.insert(it)))
                }
                _ => return false,
            }
        }
        true
    }
}

impl Value {
    /// An instruction or a constant.
    pub fn is_gep(self) -> bool {
        self.as_inst().map(Inst::opcode).or_else(|| self.as_constant()?.expression_opcode()) == Some(Opcode::Gep)
    }

    /// The type that a GEP indexes.
    pub fn indexed_type(self) -> Type {
        assert!(self.is_gep(), "not a GEP");
        Type(unsafe { LLVMGetGEPSourceElementType(self.raw()) })
    }
}

fn sized(ty: Type) -> LLVMTypeRef {
    assert!(ty.is_sized(), "this type has no size");
    ty.0
}

impl Layout {
    pub fn is_big_endian(self) -> bool {
        unsafe { LLVMByteOrder(self.0) == LLVMByteOrdering::LLVMBigEndian }
    }

    pub fn bits(self, ty: Type) -> u64 {
        unsafe { LLVMSizeOfTypeInBits(self.0, sized(ty)) }
    }

    /// What a store writes.
    pub fn stored_bytes(self, ty: Type) -> u64 {
        unsafe { LLVMStoreSizeOfType(self.0, sized(ty)) }
    }

    /// The distance between two in an array.
    pub fn allocated_bytes(self, ty: Type) -> u64 {
        unsafe { LLVMABISizeOfType(self.0, sized(ty)) }
    }

    pub fn alignment(self, ty: Type) -> u64 {
        unsafe { LLVMABIAlignmentOfType(self.0, sized(ty)) }.into()
    }

    pub fn field_offset(self, ty: Type, field: usize) -> u64 {
        assert!(field < ty.fields().len(), "no such field");
        unsafe { LLVMOffsetOfElement(self.0, sized(ty), field as u32) }
    }

    /// What the variable states, or else what a back end gives it.
    pub fn variable_alignment(self, variable: Global) -> u64 {
        assert!(variable.is_variable() && variable.value_type().is_sized(), "not a variable with a size");
        match unsafe { LLVMGetAlignment(variable.raw()) } {
            0 => unsafe { LLVMPreferredAlignmentOfGlobal(self.0, variable.raw()) }.into(),
            stated => stated.into(),
        }
    }
}
