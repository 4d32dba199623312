//! What functions, variables, aliases and ifuncs have in common.

use super::prelude::*;
use llvm_sys::comdat::{LLVMGetComdat, LLVMSetComdat};
use llvm_sys::{LLVMLinkage, LLVMUnnamedAddr, LLVMVisibility};
use std::ffi::{CStr, CString};

value_kind!(Global: Constant, as_global, LLVMIsAGlobalValue);

/// Declares an enum with a getter and a setter on `Global`. The first variant stands for an unknown value.
macro_rules! property {
    ($name:ident: $c:ident, $get:ident = $c_get:ident, $set:ident = $c_set:ident; $($variant:ident = $value:ident),+) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($variant),+ }

        impl Global {
            pub fn $get(self) -> $name {
                let known = [$(($c::$value as u32, $name::$variant)),+];
                let raw = unsafe { numbered::$c_get(self.raw()) };
                known.iter().find(|(number, _)| *number == raw).unwrap_or(&known[0]).1
            }

            pub fn $set(self, value: $name) {
                unsafe { $c_set(self.raw(), match value { $($name::$variant => $c::$value),+ }) }
            }
        }
    };
}

property!(Linkage: LLVMLinkage, linkage = LLVMGetLinkage, set_linkage = LLVMSetLinkage;
    Weak = LLVMWeakAnyLinkage, WeakOdr = LLVMWeakODRLinkage, External = LLVMExternalLinkage,
    AvailableExternally = LLVMAvailableExternallyLinkage, LinkOnce = LLVMLinkOnceAnyLinkage,
    LinkOnceOdr = LLVMLinkOnceODRLinkage, Appending = LLVMAppendingLinkage, Internal = LLVMInternalLinkage,
    Private = LLVMPrivateLinkage, ExternalWeak = LLVMExternalWeakLinkage, Common = LLVMCommonLinkage);
property!(Visibility: LLVMVisibility, visibility = LLVMGetVisibility, set_visibility = LLVMSetVisibility;
    Default = LLVMDefaultVisibility, Hidden = LLVMHiddenVisibility, Protected = LLVMProtectedVisibility);
property!(UnnamedAddress: LLVMUnnamedAddr, unnamed_address = LLVMGetUnnamedAddress,
    set_unnamed_address = LLVMSetUnnamedAddress;
    No = LLVMNoUnnamedAddr, Local = LLVMLocalUnnamedAddr, Global = LLVMGlobalUnnamedAddr);

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Comdat(pub(super) LLVMComdatRef);

impl Global {
    pub fn module(self) -> Module {
        unsafe { Module::from_raw(LLVMGetGlobalParent(self.raw())) }
    }

    /// The type of what the global points to.
    pub fn value_type(self) -> Type {
        Type(unsafe { LLVMGlobalGetValueType(self.raw()) })
    }

    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.raw()) != 0 }
    }

    /// Whether the linker or loader may put a different definition in its place.
    pub fn is_interposable(self) -> bool {
        unsafe { WhittleIsInterposable(self.raw()) }
    }

    pub fn is_dso_local(self) -> bool {
        unsafe { WhittleIsDsoLocal(self.raw()) }
    }

    pub fn is_variable(self) -> bool {
        !unsafe { LLVMIsAGlobalVariable(self.raw()) }.is_null()
    }

    pub fn is_alias(self) -> bool {
        !unsafe { LLVMIsAGlobalAlias(self.raw()) }.is_null()
    }

    /// Any global but an alias.
    pub fn is_object(self) -> bool {
        !unsafe { LLVMIsAGlobalObject(self.raw()) }.is_null()
    }

    fn object(self) -> LLVMValueRef {
        assert!(self.is_object(), "an alias is not an object");
        self.raw()
    }

    pub fn initializer(self) -> Option<Constant> {
        let raw = self.is_variable().then(|| unsafe { LLVMGetInitializer(self.raw()) })?;
        non_null(raw).map(|raw| unsafe { Constant::from_raw(raw) })
    }

    pub fn section(self) -> Option<CString> {
        let name = non_null(unsafe { LLVMGetSection(self.raw()) }.cast_mut())?;
        Some(unsafe { CStr::from_ptr(name) }.to_owned()).filter(|name| !name.is_empty())
    }

    pub fn set_section(self, name: Option<&CStr>) {
        unsafe { LLVMSetSection(self.object(), name.unwrap_or_default().as_ptr()) }
    }

    pub fn comdat(self) -> Option<Comdat> {
        non_null(self.is_object().then(|| unsafe { LLVMGetComdat(self.raw()) })?).map(Comdat)
    }

    pub fn set_comdat(self, comdat: Option<Comdat>) {
        unsafe { LLVMSetComdat(self.object(), comdat.map_or(std::ptr::null_mut(), |comdat| comdat.0)) }
    }

    pub fn is_constant_variable(self) -> bool {
        self.is_variable() && unsafe { LLVMIsGlobalConstant(self.raw()) } != 0
    }

    /// The sections that the attributes of a variable name, as `#pragma clang section` writes them.
    pub fn implicit_sections(self) -> Vec<Vec<u8>> {
        let names = collect_bytes(|sink| unsafe { WhittleListImplicitSections(self.raw(), sink) }).1;
        names.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(Vec::from).collect()
    }

    /// Whether LLVM knows a function of this name from the C and C++ libraries.
    pub fn has_library_name(self) -> bool {
        unsafe { WhittleIsLibraryName(self.raw()) }
    }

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
