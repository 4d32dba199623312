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
        Self::configured(triple, Default::default(), LLVMRelocMode::LLVMRelocDefault)
    }

    fn configured(triple: &str, [cpu, features]: [CString; 2], relocation: LLVMRelocMode) -> Result<Self> {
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
        let (cpu, features, model) = (cpu.as_ptr(), features.as_ptr(), LLVMCodeModel::LLVMCodeModelDefault);
        let machine =
            unsafe { LLVMCreateTargetMachine(target, triple.as_ptr(), cpu, features, level, relocation, model) };
        ensure!(!machine.is_null(), "LLVM has no code generator for {}", triple.to_string_lossy());
        Ok(Self { machine, triple })
    }

    /// Gives the module this target's triple and data layout.
    pub fn retarget(&self, module: Module) {
        unsafe {
            let layout = LLVMCreateTargetDataLayout(self.machine);
            LLVMSetTarget(module.0, self.triple.as_ptr());
            LLVMSetModuleDataLayout(module.0, layout);
            LLVMDisposeTargetData(layout);
        }
    }

    /// Retargets the module and compiles it to assembly, which is thrown away.
    pub fn compile(&self, module: Module) -> Result<()> {
        self.retarget(module);
        let (mut message, mut output) = (std::ptr::null_mut(), std::ptr::null_mut());
        unsafe {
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

/// The processor and features of the module's first function, which stand for those of the compiler's command line.
pub(super) fn processor(module: Module) -> Result<[CString; 2]> {
    let attributes = module.definitions().next().map(|first| first.attributes().at(Place::Function));
    let value = |key: &str| {
        let attribute = attributes.iter().flatten().find(|attribute| attribute.name() == key);
        CString::new(attribute.and_then(Attribute::text).unwrap_or_default())
    };
    Ok([value("target-cpu")?, value("target-features")?])
}

/// An object with a section for each function and variable.
pub struct ObjectFile {
    pub bytes: Vec<u8>,
    /// The size of each function's stack frame, unless that is zero.
    pub frames: Vec<(String, u64)>,
}

impl ObjectFile {
    /// Compiles for the module's own target, as PIC if its flags say so. `may_outline` lets the machine outliner run
    /// where it does by default.
    pub fn compile(module: OwnedModule, may_outline: bool) -> Result<Self> {
        let is_pic = module.has_flag("PIC Level");
        let relocation = if is_pic { LLVMRelocMode::LLVMRelocPIC } else { LLVMRelocMode::LLVMRelocStatic };
        let back_end = BackEnd::configured(&module.triple(), processor(*module)?, relocation)?;
        back_end.retarget(*module);
        let (machine, raw) = (back_end.machine.cast(), module.0.0);
        let emit = |bytes, frames| {
            attempt(|error| unsafe { WhittleEmitObjectFile(machine, raw, may_outline, bytes, frames, error) })
        };
        let ((outcome, frames), bytes) = collect_bytes(|bytes| collect_bytes(|frames| emit(bytes, frames)));
        let frame = |line: &str| line.split_once(' ').and_then(|(size, name)| Some((name.into(), size.parse().ok()?)));
        outcome.map(|()| Self { bytes, frames: String::from_utf8_lossy(&frames).lines().filter_map(frame).collect() })
    }
}
