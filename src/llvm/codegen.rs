//! Compiling a module in this process, as `llc` does.

use super::prelude::*;
use anyhow::{Context as _, Result, bail, ensure};
use llvm_sys::target::{LLVMDisposeTargetData, LLVMSetModuleDataLayout};
use llvm_sys::target_machine::*;
use std::ffi::CString;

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
