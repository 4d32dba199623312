//! Joining modules, as `llvm-link` does.

use super::prelude::*;
use anyhow::{Result, ensure};
use llvm_sys::LLVMDiagnosticSeverity::LLVMDSError;
use std::ffi::c_void;

impl OwnedModule<'_> {
    /// As `link`, but returns the error. It may replace any global of this module, which ends the handles to that.
    pub fn try_link(&mut self, other: Self) -> Result<()> {
        extern "C" fn keep_error(diagnostic: LLVMDiagnosticInfoRef, error: *mut c_void) {
            if unsafe { LLVMGetDiagInfoSeverity(diagnostic) } == LLVMDSError {
                unsafe { *error.cast::<String>() = take_message(LLVMGetDiagInfoDescription(diagnostic)) };
            }
        }
        let (context, mut error) = (self.context(), String::new());
        assert_eq!(context, other.context(), "modules of two contexts");
        let is_linked = unsafe {
            let former = (LLVMContextGetDiagnosticHandler(context), LLVMContextGetDiagnosticContext(context));
            LLVMContextSetDiagnosticHandler(context, Some(keep_error), (&raw mut error).cast());
            let is_linked = self.link(other);
            LLVMContextSetDiagnosticHandler(context, former.0, former.1);
            is_linked
        };
        ensure!(is_linked, "{error}");
        Ok(())
    }
}
