//! Contexts and modules that Whittle owns.

use super::prelude::*;
use anyhow::{Result, ensure};
use once_cell::sync::OnceCell;
use std::marker::PhantomData;

/// Makes LLVM's back ends known. A host has done so already; a program does it before it needs a target.
pub fn initialize_targets() {
    static DONE: OnceCell<()> = OnceCell::new();
    DONE.get_or_init(|| unsafe { WhittleInitializeTargets() });
}

pub struct Context(pub(super) LLVMContextRef);

pub struct OwnedModule<'context>(pub(super) Module, pub(super) PhantomData<&'context Context>);

impl Default for Context {
    fn default() -> Self {
        Self::new()
    }
}

impl Context {
    pub fn new() -> Self {
        Self(unsafe { LLVMContextCreate() })
    }

    /// Parses and verifies text, or the first module of bitcode. Each error starts with `name`.
    pub fn parse(&self, bytes: &[u8], name: &str) -> Result<OwnedModule<'_>> {
        self.parse_nth(bytes, 0, name)
    }

    pub(super) fn parse_nth(&self, bytes: &[u8], index: usize, name: &str) -> Result<OwnedModule<'_>> {
        let input = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes).into();
        let mut raw = std::ptr::null_mut();
        attempt(|error| unsafe { WhittleParseModule(self.0, input, index, name.into(), &mut raw, error) })?;
        Ok(OwnedModule(Module(raw), PhantomData))
    }

    /// Reads bitcode that this process wrote from a valid module, and so does not verify it.
    // The successor of this call ends the process on an error.
    #[allow(deprecated)]
    pub fn reload(&self, bitcode: &[u8]) -> Result<OwnedModule<'_>> {
        let (mut raw, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.as_ptr().cast(), bitcode.len(), UNNAMED, 0);
            let failed = llvm_sys::bit_reader::LLVMParseBitcodeInContext(self.0, buffer, &mut raw, &mut message);
            LLVMDisposeMemoryBuffer(buffer);
            ensure!(failed == 0, "{}", take_message(message));
        }
        Ok(OwnedModule(Module(raw), PhantomData))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { LLVMContextDispose(self.0) }
    }
}

impl OwnedModule<'_> {
    /// A slower copy, which compiles to the same code. The back end heeds the order of uses, which `clone` loses.
    pub fn clone_in_order(&self) -> Self {
        Self(Module(unsafe { WhittleCloneInOrder(self.0.0) }), PhantomData)
    }
}

impl Clone for OwnedModule<'_> {
    fn clone(&self) -> Self {
        Self(Module(unsafe { LLVMCloneModule(self.0.0) }), PhantomData)
    }
}

impl std::ops::Deref for OwnedModule<'_> {
    type Target = Module;
    fn deref(&self) -> &Module {
        &self.0
    }
}

impl Drop for OwnedModule<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeModule(self.0.0) }
    }
}

/// A module together with a context of its own.
pub struct Standalone {
    module: OwnedModule<'static>,
    _context: Context,
}

impl Standalone {
    pub fn new(read: impl FnOnce(&Context) -> Result<OwnedModule<'_>>) -> Result<Self> {
        let context = Context::new();
        let module = **std::mem::ManuallyDrop::new(read(&context)?);
        Ok(Self { module: OwnedModule(module, PhantomData), _context: context })
    }

    pub fn module(&self) -> Module {
        *self.module
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error_for(bytes: &[u8]) -> String {
        Context::new().parse(bytes, "a b.ll").err().expect("the input is bad").to_string()
    }

    #[test]
    fn text_from_windows_reads_like_clean_text() {
        let context = Context::new();
        let clean = context.parse(b"define void @f() {\n ret void\n}\n", "m").unwrap();
        let saved = context.parse("\u{feff}define void @f() {\r\n ret void\r\n}".as_bytes(), "m").unwrap();
        assert_eq!(saved.to_string(), clean.to_string());
    }

    #[test]
    fn errors_name_the_file_and_the_cause() {
        assert!(error_for(b"\ndefine void @f() { frob }").starts_with("a b.ll:2:20: error: expected instruction"));
    }

    #[test]
    fn invalid_ir_is_an_error_even_with_debug_info() {
        let body = "define i8 @f() { %a = add i8 %a, 1  ret i8 %a }";
        let flags = "!llvm.module.flags = !{!0} !0 = !{i32 2, !\"Debug Info Version\", i32 3}";
        for text in [body.to_owned(), format!("{body} {flags}")] {
            assert!(error_for(text.as_bytes()).starts_with("a b.ll: invalid IR: Only PHI nodes may"));
        }
    }
}
