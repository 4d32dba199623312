//! Machine code as text.

use super::prelude::*;
use anyhow::{Result, ensure};
use llvm_sys::disassembler::*;
use once_cell::sync::OnceCell;
use std::ffi::{CStr, CString};

pub struct Disassembler(LLVMDisasmContextRef);

impl Disassembler {
    /// For the processor that the module's code is compiled for.
    pub fn for_module(module: Module) -> Result<Self> {
        static INITIALIZED: OnceCell<()> = OnceCell::new();
        initialize_targets();
        INITIALIZED.get_or_init(|| unsafe { WhittleInitializeDisassemblers() });
        let (triple, [cpu, features]) = (CString::new(module.triple())?, super::codegen::processor(module)?);
        let (triple, cpu, features) = (triple.as_ptr(), cpu.as_ptr(), features.as_ptr());
        let raw = unsafe { LLVMCreateDisasmCPUFeatures(triple, cpu, features, std::ptr::null_mut(), 0, None, None) };
        ensure!(!raw.is_null(), "LLVM has no disassembler for {}", module.triple());
        Ok(Self(raw))
    }

    /// The length and text of the instruction that `code` starts with.
    pub fn decode(&self, code: &[u8]) -> Option<(usize, String)> {
        let mut text = [0; 128];
        let length = unsafe {
            LLVMDisasmInstruction(self.0, code.as_ptr().cast_mut(), code.len() as u64, 0, text.as_mut_ptr(), text.len())
        };
        (length > 0).then(|| (length, unsafe { CStr::from_ptr(text.as_ptr()) }.to_string_lossy().into_owned()))
    }
}

impl Drop for Disassembler {
    fn drop(&mut self) {
        unsafe { LLVMDisasmDispose(self.0) }
    }
}
