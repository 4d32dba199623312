//! The errors on which LLVM ends the process.

use std::ffi::{CStr, c_char};

/// Makes such an error print its cause and exit with `STATUS`. For a program, which calls it once.
pub fn exit_on_fatal_error<const STATUS: i32>() {
    extern "C" fn report<const STATUS: i32>(cause: *const c_char) {
        let cause = unsafe { CStr::from_ptr(cause) }.to_string_lossy();
        eprintln!("whittle: {}", cause.trim_start_matches("whittle: ").trim_end());
        std::process::exit(STATUS);
    }
    unsafe { llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(report::<STATUS>)) }
}
