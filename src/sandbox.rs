//! Runs what may crash or never end in a copy of this process: a pipeline, or a program as machine code.

use crate::interpret::{Behaviour, Ending};
use crate::llvm::{Module, jit};
use anyhow::{Context, Result, bail, ensure};
use nix::sys::resource::{Resource, setrlimit};
use nix::sys::signal::{SigHandler, Signal, signal};
use nix::sys::wait::{WaitStatus, waitpid};
use nix::unistd::{ForkResult, dup2_stderr, dup2_stdin, dup2_stdout, fork};
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

const BACK_STATUS: i32 = 123;
const ERROR_STATUS: i32 = 125;
const MOST_OUTPUT_BYTES: u64 = 256 << 20;
/// How many lines of a failed fork's messages an error shows.
const LINES_SHOWN: usize = 12;

/// Ends the process by SIGPROF once it has used so much more CPU time.
pub fn limit_cpu_time(limit: Duration) {
    let it_value = libc::timeval { tv_sec: limit.as_secs() as _, tv_usec: limit.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 }, it_value };
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

/// The last lines of a log, for a message.
pub fn quote(log: &str) -> String {
    let lines = Vec::from_iter(log.lines());
    lines[lines.len().saturating_sub(LINES_SHOWN)..].iter().map(|line| format!("\n  | {line}")).collect()
}

fn read_back(mut file: File) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The way out of a fork, which may be taken from inside a pass.
pub struct Exit<'a>(&'a File);

impl Exit<'_> {
    pub fn with(&self, answer: &[u8]) -> ! {
        let mut file = self.0;
        unsafe { libc::_exit(file.write_all(answer).is_err().into()) }
    }

    pub fn failing(&self, error: &anyhow::Error) -> ! {
        eprintln!("{error:#}");
        unsafe { libc::_exit(ERROR_STATUS) }
    }

    /// Forks again, and gives true in the copy, which has `limit` to itself. If the copy goes `back`, this gives false.
    /// Any other end of the copy is the end of this process too.
    pub fn branch(&self, limit: Duration) -> Result<bool> {
        let ForkResult::Parent { child } = unsafe { fork() }.context("cannot start a process")? else {
            limit_cpu_time(limit);
            return Ok(true);
        };
        match waitpid(child, None)? {
            WaitStatus::Exited(_, BACK_STATUS) => Ok(false),
            WaitStatus::Exited(_, status) => unsafe { libc::_exit(status) },
            _ => unsafe { libc::_exit(1) },
        }
    }

    pub fn back(&self) -> ! {
        unsafe { libc::_exit(BACK_STATUS) }
    }
}

struct Finished {
    status: WaitStatus,
    answer: Vec<u8>,
    output: Vec<u8>,
    log: String,
}

fn in_fork(work: impl FnOnce(&Exit) -> Result<Vec<u8>>) -> Result<Finished> {
    let file = || tempfile::tempfile().context("cannot make a temporary file; check TMPDIR");
    let (answer, output, log) = (file()?, file()?, file()?);
    std::io::stdout().flush()?;
    if let ForkResult::Parent { child } = unsafe { fork() }.context("cannot start a process")? {
        let status = waitpid(child, None)?;
        let log = String::from_utf8_lossy(&read_back(log)?).into_owned();
        return Ok(Finished { status, answer: read_back(answer)?, output: read_back(output)?, log });
    }
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        dup2_stdin(File::open("/dev/null")?)?;
        dup2_stdout(&output)?;
        dup2_stderr(&log)?;
        setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
        work(&Exit(&answer))
    }));
    match outcome {
        Ok(Ok(bytes)) => Exit(&answer).with(&bytes),
        Ok(Err(error)) => Exit(&answer).failing(&error),
        Err(_panic) => unsafe { libc::_exit(1) },
    }
}

/// Gives the answer of `work`, which compiles something. It is an error if that crashes or takes too long.
pub fn compile(limit: Duration, work: impl FnOnce(&Exit) -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let Finished { status, answer, log, .. } = in_fork(|exit| {
        limit_cpu_time(limit);
        work(exit)
    })?;
    match status {
        WaitStatus::Exited(_, 0) => Ok(answer),
        WaitStatus::Exited(_, ERROR_STATUS) => bail!("{}", log.trim_end()),
        WaitStatus::Signaled(_, Signal::SIGPROF, _) => {
            bail!("the pipeline has not ended after {limit:.0?}; for a hang, use `whittle reduce --hang`")
        }
        _ => bail!("the pipeline fails; for a crash, use `whittle reduce --crash`{}", quote(&log)),
    }
}

/// How a program ran as machine code.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Native {
    Ended(Behaviour),
    Crashed(Signal),
    OutOfTime,
}

/// Whether the module's code can run on this machine.
pub fn is_for_host(module: Module) -> bool {
    let triple = module.triple();
    triple.is_empty() || triple.starts_with(std::env::consts::ARCH) && triple.contains(std::env::consts::OS)
}

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(i32, *mut libc::c_void) -> !, argument: *mut libc::c_void) -> i32;
}

/// Ends the program without the exit handlers of Whittle and LLVM.
extern "C" fn leave(status: i32, _: *mut libc::c_void) -> ! {
    unsafe {
        libc::fflush(std::ptr::null_mut());
        libc::_exit(status)
    }
}

/// Runs `main` as `lli` would, with no input. The limit is on the CPU time of the program, without compiling it.
pub fn run_natively(module: Module, optimize: bool, limit: Duration) -> Result<Native> {
    const STARTED: &[u8] = b"started";
    ensure!(is_for_host(module), "code for {} cannot run on this machine", module.triple());
    let bitcode = module.to_bitcode();
    let Finished { status, answer, output, log } = in_fork(|Exit(answer)| {
        Signal::iterator().for_each(|any| _ = unsafe { signal(any, SigHandler::SigDfl) });
        let status = jit::run_main(&bitcode, optimize, &mut || {
            _ = { *answer }.write_all(STARTED);
            _ = setrlimit(Resource::RLIMIT_FSIZE, MOST_OUTPUT_BYTES, MOST_OUTPUT_BYTES);
            limit_cpu_time(limit);
            unsafe { on_exit(leave, std::ptr::null_mut()) };
            // The clock catches a program that waits for ever.
            unsafe { libc::alarm(10 + 4 * limit.as_secs() as u32) };
        })?;
        leave(status, std::ptr::null_mut())
    })?;
    ensure!(answer == STARTED, "the program cannot be compiled and linked{}", quote(&log));
    Ok(match status {
        WaitStatus::Exited(_, status) => Native::Ended(Behaviour { ending: Ending::Exit(status as u8), output }),
        WaitStatus::Signaled(_, Signal::SIGABRT, _) => {
            Native::Ended(Behaviour { ending: Ending::Abort, output: Vec::new() })
        }
        WaitStatus::Signaled(_, Signal::SIGPROF | Signal::SIGALRM | Signal::SIGXFSZ, _) => Native::OutOfTime,
        other => Native::Crashed(if let WaitStatus::Signaled(_, signal, _) = other { signal } else { Signal::SIGKILL }),
    })
}
