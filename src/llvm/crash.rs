//! Turns a crash or a fatal error of LLVM into a message that says what was going on, and an exit status.

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use std::cell::RefCell;
use std::ffi::{CStr, c_char, c_void};
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

const CRASHES: [Signal; 6] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGFPE, Signal::SIGABRT, Signal::SIGTRAP];
const SPARE_STACK_BYTES: usize = 1 << 20;

thread_local! {
    /// What follows the cause in the message, such as ` in pass 'licm'`. It must outlast the start of `exit`.
    static CIRCUMSTANCE: ManuallyDrop<RefCell<String>> = const { ManuallyDrop::new(RefCell::new(String::new())) };
}
static STATUS: AtomicU8 = AtomicU8::new(1);

/// Sends the signals of a crash to `handler`, on a spare stack, since this thread's own may have overflowed.
pub fn catch_signals(handler: extern "C" fn(i32, *mut libc::siginfo_t, *mut c_void)) -> nix::Result<()> {
    let spare = Vec::<u8>::with_capacity(SPARE_STACK_BYTES).leak();
    let spare = libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: SPARE_STACK_BYTES };
    let action = SigAction::new(SigHandler::SigAction(handler), SaFlags::SA_ONSTACK, SigSet::empty());
    unsafe {
        libc::sigaltstack(&spare, std::ptr::null_mut());
        CRASHES.into_iter().try_for_each(|crash| sigaction(crash, &action).map(drop))
    }
}

/// For a program, which calls it once.
pub fn exit_with(status: u8) -> nix::Result<()> {
    extern "C" fn on_signal(signal: i32, _: *mut libc::siginfo_t, _: *mut c_void) {
        end(&["crash (", Signal::try_from(signal).map_or("", Signal::as_str), ")"])
    }
    extern "C" fn on_fatal_error(cause: *const c_char) {
        end(&[unsafe { CStr::from_ptr(cause) }.to_string_lossy().trim_start_matches("whittle: ").trim_end()])
    }
    /// LLVM calls `exit` after it has printed an error in the input.
    extern "C" fn on_exit() {
        if CIRCUMSTANCE.with(|held| !held.borrow().is_empty()) {
            end(&["error"])
        }
    }
    STATUS.store(status, Relaxed);
    unsafe {
        llvm_sys::error_handling::LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        libc::atexit(on_exit);
    }
    catch_signals(on_signal)
}

/// Allocates nothing, since the heap may be broken.
fn end(cause: &[&str]) -> ! {
    let write = |part: &str| _ = unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    ["whittle: "].iter().chain(cause).for_each(|part| write(part));
    CIRCUMSTANCE.with(|held| held.try_borrow().iter().for_each(|circumstance| write(circumstance)));
    write("\n");
    exit(STATUS.load(Relaxed))
}

/// Ends the program at once, even from inside a pass.
pub fn exit(status: u8) -> ! {
    unsafe { libc::_exit(status.into()) }
}

/// Returns the circumstance that held until now.
pub(super) fn set_circumstance(circumstance: String) -> String {
    CIRCUMSTANCE.with(|held| held.replace(circumstance))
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
