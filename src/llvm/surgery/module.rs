//! Removing globals and module-wide data.

use super::collect_pointers;
use crate::llvm::prelude::*;
use anyhow::Result;

/// A string that a module carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleText {
    Identifier,
    SourceFileName,
    InlineAsm,
    Triple,
    DataLayout,
}

impl Module {
    pub fn has_text(self, text: ModuleText) -> bool {
        let is_set =
            |get: unsafe extern "C" fn(_, _) -> _| !unsafe { sized_bytes(|size| get(self.0, size)) }.is_empty();
        match text {
            ModuleText::Identifier => is_set(LLVMGetModuleIdentifier),
            ModuleText::SourceFileName => is_set(LLVMGetSourceFileName),
            ModuleText::InlineAsm => is_set(LLVMGetModuleInlineAsm),
            ModuleText::Triple => !self.triple().is_empty(),
            ModuleText::DataLayout => !self.data_layout().is_empty(),
        }
    }

    pub fn clear_text(self, text: ModuleText) {
        let empty = c"".as_ptr();
        match text {
            ModuleText::Identifier => unsafe { LLVMSetModuleIdentifier(self.0, empty, 0) },
            ModuleText::SourceFileName => unsafe { LLVMSetSourceFileName(self.0, empty, 0) },
            ModuleText::InlineAsm => unsafe { LLVMSetModuleInlineAsm2(self.0, empty, 0) },
            ModuleText::Triple => unsafe { LLVMSetTarget(self.0, empty) },
            ModuleText::DataLayout => unsafe { LLVMSetDataLayout(self.0, empty) },
        }
    }

    /// In the order of their first use.
    pub fn named_structs(self) -> Vec<Type> {
        collect_pointers(|sink| unsafe { WhittleListNamedStructs(self.0, sink) }).into_iter().map(Type).collect()
    }

    /// Takes globals out of `llvm.used` and `llvm.compiler.used`, which may replace or erase those lists.
    pub fn remove_from_used_lists(self, globals: &[Global]) {
        let raw: Vec<_> = globals.iter().map(|global| global.raw()).collect();
        unsafe { WhittleRemoveFromUsedLists(self.0, raw.as_ptr(), raw.len()) }
    }

    /// Replaces all that is in the module by what `text` defines. Every handle into it ends.
    pub fn replace_contents(self, text: &[u8]) -> Result<()> {
        let text = text.into();
        attempt(|error| unsafe { WhittleReplaceModule(self.0, text, error) })
    }
}

impl Type {
    pub fn clear_struct_name(self) {
        assert_eq!(self.kind(), TypeKind::Struct, "not a struct");
        unsafe { WhittleClearStructName(self.0) }
    }
}

impl Global {
    pub fn set_initializer(self, value: Constant) {
        assert!(self.is_variable() && value.ty() == self.value_type(), "not an initializer of this global");
        unsafe { LLVMSetInitializer(self.raw(), value.raw()) }
    }

    /// Zero for all but variables.
    pub fn variable_attribute_count(self) -> usize {
        if self.is_variable() { unsafe { WhittleCountVariableAttributes(self.raw()) as usize } } else { 0 }
    }

    pub fn remove_variable_attribute(self, index: usize) {
        assert!(index < self.variable_attribute_count(), "no such attribute");
        unsafe { WhittleRemoveVariableAttribute(self.raw(), index as u32) }
    }

    /// Erases a global of any kind, and gives its users `replacement`.
    pub fn replace_and_erase(self, replacement: Value) {
        assert!(replacement != self.value(), "a global cannot replace itself");
        self.replace_uses_with(replacement);
        unsafe { WhittleEraseGlobal(self.raw()) }
    }
}
