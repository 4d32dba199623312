//! What `opt`, `llc` and `llvm-as` do, in this process.

use crate::llvm::prelude::*;
use anyhow::{Context as _, Result, bail, ensure};
use llvm_sys::target::{LLVMDisposeTargetData, LLVMSetModuleDataLayout};
use llvm_sys::target_machine::*;
use std::ffi::{CStr, CString, c_char};
use std::marker::PhantomData;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format {
    pub bitcode: bool,
    /// Whether the order of each value's uses is recorded, on which some bugs depend.
    pub use_order: bool,
}

impl Format {
    pub const TEXT: Self = Self { bitcode: false, use_order: false };
    pub const BITCODE: Self = Self { bitcode: true, use_order: true };

    /// The format that loses nothing of a valid file. Text never starts as bitcode or its wrapper does.
    pub fn of(file: &[u8]) -> Self {
        let states_order =
            || file.split(|&byte| byte == b'\n').any(|line| line.trim_ascii().starts_with(b"uselistorder"));
        match file {
            [b'B', b'C', ..] | [0xde, ..] => Self::BITCODE,
            _ => Self { use_order: states_order(), ..Self::TEXT },
        }
    }
}

impl Module {
    pub fn write(self, format: Format) -> Vec<u8> {
        collect_bytes(|sink| unsafe { WhittleWriteModule(self.0, format.bitcode, format.use_order, sink) }).1
    }
}

impl Context {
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

impl Host {
    /// Runs a pipeline that may name the passes of every loaded plugin, on a module of any context.
    pub fn run_pipeline(self, module: Module, pipeline: &str) -> Result<()> {
        attempt(|error| unsafe { WhittleRunHostPipeline(self.0, module.0, pipeline.into(), error) })
    }
}

/// Makes a fatal error print its message and abort. LLVM would first delete the output files of the process.
pub fn abort_on_fatal_error() {
    extern "C" fn report(reason: *const c_char) {
        eprintln!("LLVM ERROR: {}", unsafe { CStr::from_ptr(reason) }.to_string_lossy());
        unsafe { libc::abort() }
    }
    unsafe {
        llvm_sys::error_handling::LLVMResetFatalErrorHandler();
        llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(report));
    }
}

/// A code generator with the defaults of `llc`.
pub struct BackEnd {
    machine: LLVMTargetMachineRef,
    triple: CString,
}

impl BackEnd {
    /// An empty triple stands for the host.
    pub fn new(triple: &str) -> Result<Self> {
        initialize_targets();
        let named = CString::new(triple).context("the triple has a null character")?;
        let triple = CString::new(unsafe {
            take_message(if triple.is_empty() {
                LLVMGetDefaultTargetTriple()
            } else {
                LLVMNormalizeTargetTriple(named.as_ptr())
            })
        })?;
        let (mut target, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        if unsafe { LLVMGetTargetFromTriple(triple.as_ptr(), &mut target, &mut message) } != 0 {
            bail!("{}", unsafe { take_message(message) });
        }
        let level = LLVMCodeGenOptLevel::LLVMCodeGenLevelDefault;
        let (relocation, model) = (LLVMRelocMode::LLVMRelocDefault, LLVMCodeModel::LLVMCodeModelDefault);
        let machine =
            unsafe { LLVMCreateTargetMachine(target, triple.as_ptr(), UNNAMED, UNNAMED, level, relocation, model) };
        ensure!(!machine.is_null(), "LLVM has no code generator for {}", triple.to_string_lossy());
        Ok(Self { machine, triple })
    }

    /// Retargets the module and compiles it to assembly, which is thrown away.
    pub fn compile(&self, module: Module) -> Result<()> {
        let (mut message, mut output) = (std::ptr::null_mut(), std::ptr::null_mut());
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.machine);
            LLVMSetTarget(module.0, self.triple.as_ptr());
            LLVMSetModuleDataLayout(module.0, layout);
            LLVMDisposeTargetData(layout);
            let kind = LLVMCodeGenFileType::LLVMAssemblyFile;
            let failed = LLVMTargetMachineEmitToMemoryBuffer(self.machine, module.0, kind, &mut message, &mut output);
            LLVMDisposeMemoryBuffer(output);
            ensure!(failed == 0, "{}", take_message(message));
        }
        Ok(())
    }
}

impl Drop for BackEnd {
    fn drop(&mut self) {
        unsafe { LLVMDisposeTargetMachine(self.machine) }
    }
}
