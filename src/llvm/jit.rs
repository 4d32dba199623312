//! Running a module as machine code.

use super::prelude::*;
use anyhow::Result;

/// Runs `main` in this process as `lli` does, and gives its result. The program can do anything, so this is for a fork.
/// `ready` is called once the code is compiled.
pub fn run_main(bitcode: &[u8], optimize: bool, mut ready: &mut dyn FnMut()) -> Result<i32> {
    unsafe extern "C" fn call(target: *mut std::ffi::c_void, _: WhittleText) {
        unsafe { (*target.cast::<&mut dyn FnMut()>())() }
    }
    initialize_targets();
    let ready = WhittleSink { Target: (&raw mut ready).cast(), Write: Some(call) };
    let mut status = 0;
    attempt(|error| unsafe { WhittleRunMain(bitcode.into(), optimize, ready, &mut status, error) }).map(|()| status)
}
