//! Contexts and modules that Whittle owns, and reading them from files.

use super::prelude::*;
use anyhow::{Context as _, Result, anyhow, bail, ensure};
use once_cell::sync::OnceCell;
use std::io::Read;
use std::marker::PhantomData;
use std::path::Path;

/// Makes LLVM's back ends known. A host has done so already; a program does it before it needs a target.
pub fn initialize_targets() {
    static DONE: OnceCell<()> = OnceCell::new();
    DONE.get_or_init(|| unsafe { WhittleInitializeTargets() });
}

/// The bytes of a file that should hold a module. `-` is standard input.
pub fn read_input(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let outcome = match path.to_str() {
        Some("-") => std::io::stdin().read_to_end(&mut bytes),
        _ => std::fs::File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)),
    };
    outcome.with_context(|| path.display().to_string())?;
    ensure!(!bytes.is_empty(), "{}: the file is empty; check the command that wrote it", path.display());
    Ok(bytes)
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

    /// Reads and verifies a file of text or bitcode.
    pub fn read(&self, path: &Path) -> Result<OwnedModule<'_>> {
        self.parse(&read_input(path)?, &path.display().to_string())
    }

    /// Parses and verifies text or bitcode. Each error starts with `name`.
    pub fn parse(&self, bytes: &[u8], name: &str) -> Result<OwnedModule<'_>> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let is_bitcode = match bytes {
            [b'B', b'C', 0xc0, 0xde, ..] | [0xde, 0xc0, 0x17, 0x0b, ..] => true,
            [0x7f, b'E', b'L', b'F', ..]
            | [0xcf, 0xfa, 0xed, 0xfe, ..]
            | [0, b'a', b's', b'm', ..]
            | [0x64, 0x86, ..] => {
                bail!("{name}: this is machine code, not LLVM IR; compile it with -emit-llvm or -flto")
            }
            [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => bail!("{name}: this is UTF-16 text; save it as UTF-8"),
            _ if bytes.starts_with(b"!<arch>") => bail!("{name}: this is an archive; unpack it with `llvm-ar x`"),
            _ => false,
        };
        let input = WhittleText { Data: bytes.as_ptr().cast(), Size: bytes.len() };
        let mut raw = std::ptr::null_mut();
        attempt(|error| unsafe { WhittleParseModule(self.0, input, name.into(), &mut raw, error) }).map_err(
            |cause| {
                if !is_bitcode {
                    return cause;
                }
                anyhow!(
                    "{cause}\nThe bitcode is cut short, damaged, or from an LLVM newer than {MAJOR}: \
                 write it again, or use a Whittle built for its LLVM."
                )
            },
        )?;
        Ok(OwnedModule(Module(raw), PhantomData))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { LLVMContextDispose(self.0) }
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
        assert!(error_for(b"\x7fELF\x02").contains("-emit-llvm"));
        assert!(error_for(b"\xff\xfed\0").contains("UTF-16"));
        let bitcode = Context::new().parse(b"declare void @f()", "m").unwrap().to_bitcode();
        let cut = error_for(&bitcode[..bitcode.len() / 8 * 4]);
        assert!(cut.starts_with("a b.ll: ") && cut.contains("cut short"), "{cut}");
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
