//! Making variables and the constants in them.

use super::prelude::*;

fn constant(raw: LLVMValueRef) -> Constant {
    unsafe { Constant::from_raw(raw) }
}

fn raw_values(parts: &[Constant]) -> Vec<LLVMValueRef> {
    parts.iter().map(|part| part.raw()).collect()
}

impl Type {
    /// An integer, float or pointer with these bits.
    pub fn of_bits(self, bits: u128) -> Constant {
        match self.kind() {
            TypeKind::Integer => self.unsigned(bits),
            TypeKind::Pointer => {
                constant(unsafe { LLVMConstIntToPtr(self.with_int_width(64).unsigned(bits).raw(), self.0) })
            }
            kind => {
                assert_eq!(kind, TypeKind::Float, "not a scalar");
                let widths = [("half", 16), ("bfloat", 16), ("float", 32), ("double", 64), ("x86_fp80", 80)];
                let width = widths.iter().find(|(name, _)| *name == self.to_string()).map_or(128, |&(_, width)| width);
                constant(unsafe { LLVMConstBitCast(self.with_int_width(width).unsigned(bits).raw(), self.0) })
            }
        }
    }

    /// A vector, array or struct of this type.
    pub fn aggregate(self, parts: &[Constant]) -> Constant {
        let (mut raw, types) = (raw_values(parts), Vec::from_iter(parts.iter().map(|part| part.ty())));
        match (self.kind(), self.lanes()) {
            (TypeKind::Array, _) => self.array_of(parts),
            (TypeKind::Vector, Some(lanes)) => {
                assert_eq!(types, vec![self.scalar(); lanes as usize], "not the lanes of this vector");
                constant(unsafe { LLVMConstVector(raw.as_mut_ptr(), lanes) })
            }
            _ => {
                assert_eq!(types, self.fields(), "not the fields of this struct");
                constant(unsafe { LLVMConstNamedStruct(self.0, raw.as_mut_ptr(), raw.len() as u32) })
            }
        }
    }

    pub fn array(self, length: usize) -> Type {
        Type(unsafe { LLVMArrayType2(self.0, length as u64) })
    }

    pub fn is_packed(self) -> bool {
        self.kind() == TypeKind::Struct && unsafe { LLVMIsPackedStruct(self.0) != 0 }
    }
}

impl Constant {
    pub fn expression_opcode(self) -> Option<Opcode> {
        #[allow(clashing_extern_declarations)]
        unsafe extern "C" {
            fn LLVMGetConstOpcode(expression: LLVMValueRef) -> u32;
        }
        self.is_expression().then(|| Opcode::from_raw(unsafe { LLVMGetConstOpcode(self.raw()) }))
    }
}

impl Module {
    pub fn pointer_type(self) -> Type {
        Type(unsafe { LLVMPointerTypeInContext(self.context(), 0) })
    }

    pub fn double_type(self) -> Type {
        Type(unsafe { LLVMDoubleTypeInContext(self.context()) })
    }

    pub fn byte_array(self, bytes: &[u8]) -> Constant {
        constant(unsafe { LLVMConstStringInContext2(self.context(), bytes.as_ptr().cast(), bytes.len(), 1) })
    }

    /// Its type has no name.
    pub fn constant_struct(self, fields: &[Constant], is_packed: bool) -> Constant {
        let mut raw = raw_values(fields);
        constant(unsafe {
            LLVMConstStructInContext(self.context(), raw.as_mut_ptr(), raw.len() as u32, is_packed.into())
        })
    }

    /// Appends an external definition.
    pub fn add_variable(self, name: &str, content: Constant) -> Global {
        let variable = unsafe { Global::from_raw(LLVMAddGlobal(self.0, content.ty().0, UNNAMED)) };
        variable.set_name(name);
        variable.set_initializer(content);
        variable
    }

    pub fn set_triple(self, triple: &str) {
        let triple = std::ffi::CString::new(triple).expect("a triple has no null character");
        unsafe { LLVMSetTarget(self.0, triple.as_ptr()) }
    }
}

impl OwnedModule<'_> {
    /// Takes in all of `other`, as llvm-link does. The context's handler gets the errors.
    pub fn link(&self, other: Self) -> bool {
        let other = std::mem::ManuallyDrop::new(other);
        unsafe { llvm_sys::linker::LLVMLinkModules2(self.0.0, other.0.0) == 0 }
    }
}

impl Global {
    /// Its address plus so many bytes.
    pub fn offset(self, bytes: i64) -> Constant {
        let (module, base) = (self.module(), self.raw());
        let mut index = module.int_type(64).signed(bytes.into()).raw();
        constant(if bytes == 0 { base } else { unsafe { LLVMConstGEP2(module.int_type(8).0, base, &mut index, 1) } })
    }

    pub fn set_variable_alignment(self, bytes: u32) {
        assert!(self.is_variable() && bytes.is_power_of_two(), "no such alignment");
        unsafe { LLVMSetAlignment(self.raw(), bytes) }
    }

    pub fn make_constant(self) {
        assert!(self.is_variable(), "not a variable");
        unsafe { LLVMSetGlobalConstant(self.raw(), 1) }
    }

    /// Replaces a variable by one that holds `content`, which may have another type.
    pub fn with_content(self, content: Constant) -> Global {
        assert!(self.is_variable(), "not a variable");
        unsafe { Global::from_raw(WhittleReplaceVariable(self.raw(), content.raw())) }
    }
}
