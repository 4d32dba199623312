//! Following a pipeline while it runs, without disturbing it.

use super::prelude::*;
use std::ffi::c_void;

/// One pass on one unit of IR. Runs nest, since a pass manager is a pass too.
pub struct PassRun {
    pub pass: String,
    /// The names of the functions that it was given, which it may have erased. Empty for the whole module.
    pub functions: Vec<Vec<u8>>,
}

/// Is called after every pass.
pub type Observer<'a> = &'a mut dyn FnMut(&PassRun);

struct Running<'a> {
    observer: Observer<'a>,
    /// Each with the circumstance of a crash that held before it.
    passes: Vec<(PassRun, String)>,
}

/// Calls `run` with the shim's form of an observer, or with null. Under an observer, a crash names its pass.
pub(super) fn with_callbacks<T>(observer: Option<Observer>, run: impl FnOnce(*const WhittleObserver) -> T) -> T {
    unsafe extern "C" fn before(state: *mut c_void, pass: WhittleText, functions: *const LLVMValueRef, count: usize) {
        let functions = (0..count).map(|at| unsafe { Function::from_raw(*functions.add(at)) }.name_bytes()).collect();
        let run = PassRun { pass: String::from_utf8_lossy(unsafe { pass.bytes() }).into_owned(), functions };
        let outer = crash::set_circumstance(format!(" in {run}"));
        unsafe { &mut *state.cast::<Running>() }.passes.push((run, outer));
    }
    unsafe extern "C" fn after(state: *mut c_void) {
        let running = unsafe { &mut *state.cast::<Running>() };
        if let Some((run, outer)) = running.passes.pop() {
            crash::set_circumstance(format!(" after {run}"));
            (running.observer)(&run);
            crash::set_circumstance(outer);
        }
    }
    let Some(observer) = observer else { return run(std::ptr::null()) };
    let mut running = Running { observer, passes: Vec::new() };
    run(&WhittleObserver { State: (&raw mut running).cast(), Before: Some(before), After: Some(after) })
}

impl std::fmt::Display for PassRun {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "pass '{}'", self.pass)?;
        match &self.functions[..] {
            [] => Ok(()),
            [only] => write!(out, " on @{}", only.escape_ascii()),
            [first, ..] => write!(out, " on @{} and the functions in its cycle", first.escape_ascii()),
        }
    }
}
