//! What the running pass manager offers a pass: nested pipelines and remarks.

use super::prelude::*;
use anyhow::Result;
use std::ffi::CStr;

/// Valid during one run of a pass.
#[derive(Clone, Copy)]
pub struct Host(pub(super) *mut WhittleHost);

impl Host {
    /// # Safety
    /// `raw` comes from the shim, for the pass that is running.
    pub(crate) unsafe fn from_raw(raw: *mut WhittleHost) -> Self {
        Self(raw)
    }

    /// Runs function passes on a definition. For module passes only.
    pub fn run_passes(self, function: Function, pipeline: &str) -> Result<()> {
        assert!(!function.is_declaration(), "a declaration has no code");
        attempt(|error| unsafe { WhittleRunOnFunction(self.0, function.raw(), pipeline.into(), error) })
    }

    /// Drops the analyses of a function that a module pass changed or is about to erase.
    pub fn forget(self, function: Function) {
        unsafe { WhittleForgetAnalyses(self.0, function.raw()) }
    }
}

/// The optimization remarks of one pass. A message is built only if someone listens.
#[derive(Clone, Copy)]
pub struct Remarks {
    pass: &'static CStr,
    wanted: bool,
}

impl Remarks {
    pub fn new(pass: &'static CStr, module: Module) -> Self {
        Self { pass, wanted: unsafe { WhittleWantsRemarks(module.context(), pass.as_ptr()) } }
    }

    pub fn wanted(self) -> bool {
        self.wanted
    }

    fn emit(self, applied: bool, name: &str, at: Inst, message: impl FnOnce() -> String) {
        if self.wanted {
            unsafe { WhittleEmitRemark(self.pass.as_ptr(), applied, name.into(), at.raw(), message().as_str().into()) }
        }
    }

    /// Shown by `-Rpass`.
    pub fn applied(self, name: &str, at: Inst, message: impl FnOnce() -> String) {
        self.emit(true, name, at, message)
    }

    /// Shown by `-Rpass-missed`.
    pub fn missed(self, name: &str, at: Inst, message: impl FnOnce() -> String) {
        self.emit(false, name, at, message)
    }
}
