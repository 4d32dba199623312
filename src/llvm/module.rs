//! Modules.

use super::prelude::*;
use anyhow::{Result, ensure};
use llvm_sys::analysis::{LLVMVerifierFailureAction::LLVMReturnStatusAction, LLVMVerifyModule};
use llvm_sys::target::{LLVMGetModuleDataLayout, LLVMPointerSize};
use std::ffi::CStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Module(pub(super) LLVMModuleRef);

impl Module {
    /// # Safety
    /// `raw` is a live module.
    pub(crate) unsafe fn from_raw(raw: LLVMModuleRef) -> Self {
        Self(raw)
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.0) }
    }

    /// Declarations too. The caller may erase the function in hand.
    pub fn functions(self) -> impl Iterator<Item = Function> {
        unsafe { walk(LLVMGetFirstFunction(self.0), LLVMGetNextFunction).map(|raw| Function::from_raw(raw)) }
    }

    pub fn definitions(self) -> impl Iterator<Item = Function> {
        self.functions().filter(|function| !function.is_declaration())
    }

    pub fn function(self, name: &str) -> Option<Function> {
        let name = std::ffi::CString::new(name).ok()?;
        unsafe { non_null(LLVMGetNamedFunction(self.0, name.as_ptr())).map(|raw| Function::from_raw(raw)) }
    }

    pub fn variables(self) -> impl Iterator<Item = Global> {
        unsafe { walk(LLVMGetFirstGlobal(self.0), LLVMGetNextGlobal).map(|raw| Global::from_raw(raw)) }
    }

    pub fn aliases(self) -> impl Iterator<Item = Global> {
        unsafe { walk(LLVMGetFirstGlobalAlias(self.0), LLVMGetNextGlobalAlias).map(|raw| Global::from_raw(raw)) }
    }

    pub fn ifuncs(self) -> impl Iterator<Item = Global> {
        unsafe { walk(LLVMGetFirstGlobalIFunc(self.0), LLVMGetNextGlobalIFunc).map(|raw| Global::from_raw(raw)) }
    }

    /// Variables, aliases, ifuncs and functions.
    pub fn globals(self) -> impl Iterator<Item = Global> {
        self.variables().chain(self.aliases()).chain(self.ifuncs()).chain(self.functions().map(|function| *function))
    }

    /// Appends an external declaration.
    pub fn add_function(self, name: &str, ty: Type) -> Function {
        assert_eq!(ty.kind(), TypeKind::Function, "not a function type");
        let function = unsafe { Function::from_raw(LLVMAddFunction(self.0, UNNAMED, ty.0)) };
        function.set_name(name);
        function
    }

    /// The declaration of an intrinsic, by its base name and overloaded types.
    pub fn intrinsic(self, name: &str, overloads: &[Type]) -> Function {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert_ne!(id, 0, "no intrinsic is named {name}");
        let types = overloads.as_ptr().cast_mut().cast();
        unsafe { Function::from_raw(LLVMGetIntrinsicDeclaration(self.0, id, types, overloads.len())) }
    }

    pub fn triple(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetTarget(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn source_file_name(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetSourceFileName(self.0, size)) }.to_vec()
    }

    pub fn data_layout(self) -> String {
        unsafe { CStr::from_ptr(LLVMGetDataLayoutStr(self.0)) }.to_string_lossy().into_owned()
    }

    pub fn has_flag(self, key: &str) -> bool {
        !unsafe { LLVMGetModuleFlag(self.0, key.as_ptr().cast(), key.len()) }.is_null()
    }

    pub fn pointer_bytes(self) -> u32 {
        unsafe { LLVMPointerSize(LLVMGetModuleDataLayout(self.0)) }
    }

    pub fn void_type(self) -> Type {
        Type(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn int_type(self, width: u32) -> Type {
        self.void_type().with_int_width(width)
    }

    pub fn struct_type(self, fields: &[Type]) -> Type {
        Type(unsafe {
            LLVMStructTypeInContext(self.context(), fields.as_ptr().cast_mut().cast(), fields.len() as u32, 0)
        })
    }

    pub fn verify(self) -> Result<()> {
        let mut message = std::ptr::null_mut();
        let broken = unsafe { LLVMVerifyModule(self.0, LLVMReturnStatusAction, &mut message) } != 0;
        let message = unsafe { take_message(message) };
        ensure!(!broken, "{}", message.trim_end());
        Ok(())
    }

    pub fn to_bitcode(self) -> Vec<u8> {
        unsafe {
            let buffer = llvm_sys::bit_writer::LLVMWriteBitcodeToMemoryBuffer(self.0);
            let bytes = borrow_bytes(LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer)).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        }
    }

    /// Runs a pipeline of LLVM's own passes, for the module's target if that is initialized.
    pub fn run_passes(self, pipeline: &str) -> Result<()> {
        self.run_passes_with(pipeline, None, None)
    }

    pub(crate) fn run_passes_with(
        self,
        pipeline: &str,
        register: Option<unsafe extern "C" fn(*mut WhittlePassBuilder)>,
        observer: Option<observe::Observer>,
    ) -> Result<()> {
        observe::with_callbacks(observer, |callbacks| {
            attempt(|error| unsafe { WhittleRunPipeline(self.0, pipeline.into(), register, callbacks, error) })
        })
    }

    /// Whether clang compiles it for LTO.
    pub fn is_lto_input(self) -> bool {
        self.has_flag("EnableSplitLTOUnit")
    }

    pub fn assembly(self) -> Vec<u8> {
        collect_bytes(|sink| unsafe { WhittleGetModuleAssembly(self.0, sink) }).1
    }

    pub fn global(self, name: &[u8]) -> Option<Global> {
        unsafe { non_null(WhittleFindGlobal(self.0, name.into())).map(|raw| Global::from_raw(raw)) }
    }

    pub fn has_text(self, text: ModuleText) -> bool {
        let is_set =
            |get: unsafe extern "C" fn(_, _) -> _| !unsafe { sized_bytes(|size| get(self.0, size)) }.is_empty();
        match text {
            ModuleText::Identifier => is_set(LLVMGetModuleIdentifier),
            ModuleText::SourceFileName => is_set(LLVMGetSourceFileName),
            ModuleText::InlineAsm => !self.assembly().is_empty(),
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

impl std::fmt::Display for Module {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&unsafe { take_message(LLVMPrintModuleToString(self.0)) })
    }
}

/// A string that a module carries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleText {
    Identifier,
    SourceFileName,
    InlineAsm,
    Triple,
    DataLayout,
}
