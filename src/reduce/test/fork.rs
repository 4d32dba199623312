//! Runs a compilation in a copy of this process, and records where it dies.
//!
//! The copy shares the parent's addresses, so a stack is compared as plain numbers. It never runs the host's signal
//! handlers or exit code, which would delete or flush the parent's files. It works on a new thread, because that gets
//! a new heap: what a stray read finds there then depends on the candidate alone, and not on the search so far.

use super::process::Ending;
use crate::llvm::crash::catch_signals;
use crate::llvm::surgery::abort_on_fatal_error;
use crate::sandbox::limit_cpu_time;
use anyhow::{Context, Result};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};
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

const MEGABYTE: usize = 1 << 20;
/// What a program usually gets.
const STACK_BYTES: usize = 8 * MEGABYTE;
const FRAMES: usize = 24;

static REMAINS_FILE: AtomicI32 = AtomicI32::new(-1);
static STACK_TOP: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub struct Conditions {
    pub cpu_limit: Option<Duration>,
    /// Whether all memory that the compilation does not own is full of garbage.
    pub littered_heap: bool,
}

impl Conditions {
    pub fn limited(cpu_time: Duration) -> Self {
        Self { cpu_limit: Some(cpu_time), littered_heap: false }
    }
}

/// What a dying fork left behind.
pub struct Remains {
    /// The address that a memory fault touched.
    pub touched: usize,
    /// Return addresses, innermost first.
    pub stack: Vec<usize>,
}

impl Remains {
    pub fn read(path: &Path) -> Self {
        let bytes = std::fs::read(path).unwrap_or_default();
        let mut words = bytes.as_chunks().0.iter().map(|&word| usize::from_ne_bytes(word));
        Self { touched: words.next().unwrap_or(0), stack: words.collect() }
    }
}

fn leave_remains(status: i32, touched: *mut c_void) -> ! {
    let mut words = [touched; 1 + FRAMES];
    unsafe {
        let count = libc::backtrace(words[1..].as_mut_ptr(), FRAMES as i32) as usize;
        libc::write(REMAINS_FILE.load(Relaxed), words.as_ptr().cast(), size_of_val(&words[..=count]));
        libc::_exit(status)
    }
}

extern "C" fn on_crash(signal: i32, details: *mut libc::siginfo_t, _: *mut c_void) {
    // A signal that was sent, and not caused, has no address.
    let touched = unsafe { if (*details).si_code > 0 { (*details).si_addr() } else { null_mut() } };
    if STACK_TOP.load(Relaxed).wrapping_sub(touched.addr()) < STACK_BYTES + MEGABYTE {
        unsafe { libc::_exit(OVERFLOW_STATUS) }
    }
    leave_remains(SIGNAL_STATUS + signal, touched)
}

/// LLVM calls `exit` after it has reported an error in the input.
extern "C" fn on_exit() {
    leave_remains(1, null_mut())
}

fn watch_for_crashes(remains: File) -> Result<()> {
    STACK_TOP.store((&raw const remains).addr(), Relaxed);
    REMAINS_FILE.store(remains.into_raw_fd(), Relaxed);
    for any in Signal::iterator() {
        _ = unsafe { signal(any, SigHandler::SigDfl) };
    }
    catch_signals(on_crash)?;
    unsafe { libc::atexit(on_exit) };
    abort_on_fatal_error();
    Ok(setrlimit(Resource::RLIMIT_CORE, 0, 0)?)
}

/// Leaves holes of all small sizes between blocks of garbage, and has `free` and `malloc` write garbage too.
fn litter_heap() {
    const GARBAGE: u8 = 0xa5;
    unsafe { libc::mallopt(libc::M_PERTURB, GARBAGE.into()) };
    let mut blocks = Vec::from_iter((0..4096).map(|number| vec![GARBAGE; 16 + number / 2 % 32 * 16]));
    blocks.iter_mut().step_by(2).for_each(|block| *block = Vec::new());
    std::hint::black_box(blocks.leak());
}

/// Hands work to the fork's new thread.
struct Handover<Work>(Work);

// The old thread only waits from then on.
unsafe impl<Work> Send for Handover<Work> {}

impl<Work: FnOnce() -> Result<()>> Handover<Work> {
    fn run_and_exit(self) {
        let status = match catch_unwind(AssertUnwindSafe(self.0)) {
            Ok(Ok(())) => 0,
            Ok(Err(error)) => {
                eprintln!("{error:#}");
                REFUSED_STATUS
            }
            Err(_panic) => 1,
        };
        unsafe { libc::_exit(status) }
    }
}

/// Starts `work` as the leader of a new process group.
pub fn start(log: File, remains: File, conditions: Conditions, work: impl FnOnce() -> Result<()>) -> Result<Pid> {
    // The first call loads the unwinder, which is not safe to do after a crash.
    unsafe { libc::backtrace([null_mut()].as_mut_ptr(), 1) };
    // Both sides set the group, since either may run first.
    if let ForkResult::Parent { child } = unsafe { fork() }.context("cannot start a test")? {
        _ = setpgid(child, child);
        return Ok(child);
    }
    let work = Handover(|| {
        setpgid(Pid::this(), Pid::this())?;
        dup2_stdout(&log)?;
        dup2_stderr(&log)?;
        watch_for_crashes(remains)?;
        conditions.cpu_limit.into_iter().for_each(limit_cpu_time);
        conditions.littered_heap.then(litter_heap);
        work()
    });
    std::thread::scope(|scope| {
        _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || work.run_and_exit());
    });
    unsafe { libc::_exit(REFUSED_STATUS) }
}

/// The file that holds the code at an address, and its function if that is exported.
pub fn locate(address: usize) -> [String; 2] {
    let mut found: libc::Dl_info = unsafe { std::mem::zeroed() };
    unsafe { libc::dladdr(std::ptr::without_provenance(address), &mut found) };
    let text = |name: *const libc::c_char| (!name.is_null()).then(|| unsafe { CStr::from_ptr(name) }.to_string_lossy());
    [found.dli_fname, found.dli_sname].map(|name| text(name).unwrap_or_default().into_owned())
}
