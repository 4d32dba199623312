//! What the running pass manager offers a pass: nested pipelines and remarks.

use super::prelude::*;
use anyhow::Result;
use std::cell::RefCell;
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

    /// Drops the analyses of a function whose blocks have changed, or that is about to be erased.
    pub fn forget(self, function: Function) {
        unsafe { WhittleForgetAnalyses(self.0, function.raw()) }
    }

    /// While on, the rest of the pipeline runs only its required passes.
    pub fn skip_optional_passes(self, on: bool) {
        unsafe { WhittleSkipOptionalPasses(on) }
    }

    /// Runs a pipeline that may name the passes of every loaded plugin, on a module of any context.
    pub fn run_pipeline(self, module: Module, pipeline: &str) -> Result<()> {
        attempt(|error| unsafe { WhittleRunHostPipeline(self.0, module.0, pipeline.into(), error) })
    }
}

/// The optimization remarks of one pass. A message is built only if someone listens.
#[derive(Clone, Copy)]
pub struct Remarks {
    pass: &'static CStr,
    wanted: bool,
}

pub struct MissedRemark {
    pub pass: &'static CStr,
    /// Zero if it has no location.
    pub line: u32,
    pub message: String,
}

struct Recording {
    listens_to: fn(&CStr) -> bool,
    remarks: Vec<MissedRemark>,
}

thread_local! {
    static RECORDING: RefCell<Option<Recording>> = const { RefCell::new(None) };
}

impl Remarks {
    pub fn new(pass: &'static CStr, module: Module) -> Self {
        let is_recorded = RECORDING.with_borrow(|held| held.as_ref().is_some_and(|it| (it.listens_to)(pass)));
        Self { pass, wanted: is_recorded || unsafe { WhittleWantsRemarks(module.context(), pass.as_ptr()) } }
    }

    /// Runs `work`, and returns what some of Whittle's passes said that they missed. The host hears nothing of them.
    pub fn record<T>(listens_to: fn(&CStr) -> bool, work: impl FnOnce() -> T) -> (T, Vec<MissedRemark>) {
        let outer = RECORDING.replace(Some(Recording { listens_to, remarks: Vec::new() }));
        let result = work();
        (result, RECORDING.replace(outer).map_or(Vec::new(), |recording| recording.remarks))
    }

    pub fn silenced(self) -> Self {
        Self { wanted: false, ..self }
    }

    pub fn wanted(self) -> bool {
        self.wanted
    }

    fn emit(self, applied: bool, name: &str, at: Site, message: impl FnOnce() -> String) {
        if self.wanted && RECORDING.with_borrow(Option::is_some) {
            let line = non_null(at.location).map_or(0, |at| unsafe { llvm_sys::debuginfo::LLVMDILocationGetLine(at) });
            let missed = (!applied).then(|| MissedRemark { pass: self.pass, line, message: message() });
            RECORDING.with_borrow_mut(|held| held.as_mut().map(|recording| recording.remarks.extend(missed)));
        } else if self.wanted {
            let (pass, block) = (self.pass.as_ptr(), at.block.unwrap_or_else(|| at.function.entry()));
            unsafe { WhittleEmitRemark(pass, applied, name.into(), block.0, at.location, message().as_str().into()) }
        }
    }

    /// Shown by `-Rpass`.
    pub fn applied(self, name: &str, at: impl Into<Site>, message: impl FnOnce() -> String) {
        self.emit(true, name, at.into(), message)
    }

    /// Shown by `-Rpass-missed`.
    pub fn missed(self, name: &str, at: impl Into<Site>, message: impl FnOnce() -> String) {
        self.emit(false, name, at.into(), message)
    }
}

/// The place that a remark speaks of.
#[derive(Clone, Copy)]
pub struct Site {
    pub function: Function,
    block: Option<Block>,
    location: LLVMMetadataRef,
}

impl Site {
    /// The same place, for a remark that is made after its block is gone.
    pub fn lasting(at: impl Into<Site>) -> Self {
        Self { block: None, ..at.into() }
    }
}

impl From<Inst> for Site {
    fn from(inst: Inst) -> Self {
        let location = unsafe { llvm_sys::debuginfo::LLVMInstructionGetDebugLoc(inst.raw()) };
        Self { function: inst.function(), block: Some(inst.block()), location }
    }
}

impl From<Function> for Site {
    /// Its first line.
    fn from(function: Function) -> Self {
        let mut sites = function.entry().insts().map(Self::from);
        sites.find(|site| !site.location.is_null()).unwrap_or_else(|| function.entry().terminator().into())
    }
}
