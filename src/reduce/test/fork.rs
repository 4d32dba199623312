//! Runs a compilation in a copy of this process, and records where it dies.
//!
//! The copy shares the parent's addresses, so a stack is compared as plain numbers. It never runs the host's signal
//! handlers or exit code, which would delete or flush the parent's files.

use super::process::Ending;
use crate::llvm::surgery::abort_on_fatal_error;
use anyhow::{Context, Result};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction, signal};
use nix::unistd::{ForkResult, Pid, dup2_stderr, dup2_stdout, fork, setpgid};
use std::ffi::{CStr, c_void};
use std::fs::File;
use std::os::fd::IntoRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

const REFUSED_STATUS: i32 = 125;
const OVERFLOW_STATUS: i32 = 124;
/// As in a shell, a status of this plus a signal's number stands for that signal.
pub const SIGNAL_STATUS: i32 = 128;

/// The compilation could not start, and its log says why.
pub const REFUSED: Ending = Ending::Exit(REFUSED_STATUS);
pub const STACK_OVERFLOW: Ending = Ending::Exit(OVERFLOW_STATUS);
pub const OUT_OF_TIME: Ending = Ending::Signal(Signal::SIGPROF);

const FRAMES: usize = 16;
const CRASHES: [Signal; 6] =
    [Signal::SIGSEGV, Signal::SIGBUS, Signal::SIGILL, Signal::SIGFPE, Signal::SIGABRT, Signal::SIGTRAP];

static STACK_FILE: AtomicI32 = AtomicI32::new(-1);
/// The addresses at which a fault means that the stack is full.
static STACK_BOUNDS: [AtomicUsize; 2] = [const { AtomicUsize::new(0) }; 2];

fn leave_with_stack(status: i32) -> ! {
    let mut frames = [null_mut(); FRAMES];
    unsafe {
        let count = libc::backtrace(frames.as_mut_ptr(), FRAMES as i32) as usize;
        libc::write(STACK_FILE.load(Relaxed), frames.as_ptr().cast(), size_of_val(&frames[..count]));
        libc::_exit(status)
    }
}

extern "C" fn on_crash(signal: i32, details: *mut libc::siginfo_t, _: *mut c_void) {
    let stack = STACK_BOUNDS[0].load(Relaxed)..STACK_BOUNDS[1].load(Relaxed);
    if signal == libc::SIGSEGV && stack.contains(&unsafe { (*details).si_addr() }.addr()) {
        unsafe { libc::_exit(OVERFLOW_STATUS) }
    }
    leave_with_stack(SIGNAL_STATUS + signal)
}

/// LLVM calls `exit` after it has reported an error in the input.
extern "C" fn on_exit() {
    leave_with_stack(1)
}

fn watch_for_crashes(stack_file: File) -> Result<()> {
    const MEGABYTE: usize = 1 << 20;
    let top = (&raw const stack_file).addr();
    STACK_FILE.store(stack_file.into_raw_fd(), Relaxed);
    let depth = getrlimit(Resource::RLIMIT_STACK)?.0.min(1 << 30) as usize;
    STACK_BOUNDS[0].store(top.saturating_sub(depth + MEGABYTE), Relaxed);
    STACK_BOUNDS[1].store(top, Relaxed);

    for any in Signal::iterator() {
        _ = unsafe { signal(any, SigHandler::SigDfl) };
    }
    let spare = Vec::<u8>::with_capacity(MEGABYTE).leak();
    let spare = libc::stack_t { ss_sp: spare.as_mut_ptr().cast(), ss_flags: 0, ss_size: MEGABYTE };
    let action = SigAction::new(SigHandler::SigAction(on_crash), SaFlags::SA_ONSTACK, SigSet::empty());
    unsafe {
        libc::sigaltstack(&spare, null_mut());
        libc::atexit(on_exit);
        CRASHES.into_iter().try_for_each(|crash| sigaction(crash, &action).map(drop))?;
    }
    abort_on_fatal_error();
    Ok(setrlimit(Resource::RLIMIT_CORE, 0, 0)?)
}

fn limit_cpu_time(limit: Duration) {
    let it_value = libc::timeval { tv_sec: limit.as_secs() as _, tv_usec: limit.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value };
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, null_mut()) };
}

/// Starts `work` as the leader of a new process group.
pub fn start(log: File, stack: File, cpu_limit: Option<Duration>, work: impl FnOnce() -> Result<()>) -> Result<Pid> {
    // The first call loads the unwinder, which is not safe to do after a crash.
    unsafe { libc::backtrace([null_mut()].as_mut_ptr(), 1) };
    // Both sides set the group, since either may run first.
    if let ForkResult::Parent { child } = unsafe { fork() }.context("cannot start a test")? {
        _ = setpgid(child, child);
        return Ok(child);
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        setpgid(Pid::this(), Pid::this())?;
        dup2_stdout(&log)?;
        dup2_stderr(&log)?;
        watch_for_crashes(stack)?;
        cpu_limit.map(limit_cpu_time);
        work()
    }));
    let status = match outcome {
        Ok(Ok(())) => 0,
        Ok(Err(error)) => {
            eprintln!("{error:#}");
            REFUSED_STATUS
        }
        Err(_panic) => 1,
    };
    unsafe { libc::_exit(status) }
}

/// The return addresses that a dying fork wrote, innermost first.
pub fn read_stack(path: &Path) -> Vec<usize> {
    std::fs::read(path).unwrap_or_default().as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word)).collect()
}

/// The file that holds the code at an address, and its function if that is exported.
pub fn locate(address: usize) -> [String; 2] {
    let mut found: libc::Dl_info = unsafe { std::mem::zeroed() };
    unsafe { libc::dladdr(std::ptr::without_provenance(address), &mut found) };
    let text = |name: *const libc::c_char| (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy());
    [found.dli_fname, found.dli_sname].map(|name| text(name).unwrap_or_default().into_owned())
}
