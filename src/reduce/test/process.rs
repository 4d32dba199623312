//! Waiting for tests, ending them, and noticing Ctrl-C.

use anyhow::{Context, Result};
use nix::poll::ppoll;
use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, SigmaskHow, Signal, killpg, sigaction};
use nix::sys::wait::{Id, WaitPidFlag, WaitStatus, waitid, waitpid};
use nix::unistd::Pid;
use std::fmt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Bounds the wait when another thread of the host takes a signal.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);
const WATCHED: [Signal; 5] = [Signal::SIGCHLD, Signal::SIGINT, Signal::SIGTERM, Signal::SIGHUP, Signal::SIGQUIT];

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

#[derive(Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exit(i32),
    Signal(Signal),
    TimedOut,
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exit(status) => write!(out, "exited with {status}"),
            Self::Signal(signal) => write!(out, "died of {signal}"),
            Self::TimedOut => out.write_str("ran out of time"),
        }
    }
}

/// The leader of a process group. Dropping it ends the whole group.
pub struct Child {
    pid: Pid,
    deadline: Option<Instant>,
}

impl Child {
    pub fn new(pid: Pid, timeout: Option<Duration>) -> Self {
        Self { pid, deadline: timeout.map(|timeout| Instant::now() + timeout) }
    }

    /// The leader is not reaped yet, so that its number cannot go to another process.
    fn ending(&self) -> Result<Option<Ending>> {
        Ok(match waitid(Id::Pid(self.pid), WaitPidFlag::WEXITED | WaitPidFlag::WNOHANG | WaitPidFlag::WNOWAIT) {
            Ok(WaitStatus::Exited(_, status)) => Some(Ending::Exit(status)),
            Ok(WaitStatus::Signaled(_, signal, _)) => Some(Ending::Signal(signal)),
            // A real-time signal has no name here.
            Err(nix::Error::EINVAL) => Some(Ending::Signal(Signal::SIGKILL)),
            running => running.map(|_| self.deadline.filter(|&end| end <= Instant::now()).map(|_| Ending::TimedOut))?,
        })
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        _ = killpg(self.pid, Signal::SIGKILL);
        // The leader may have left its group.
        _ = nix::sys::signal::kill(self.pid, Signal::SIGKILL);
        _ = waitpid(self.pid, None);
    }
}

/// Handles signals while it lives, and then gives them back to the host.
pub struct Supervisor(Vec<(Signal, SigAction)>);

impl Supervisor {
    pub fn new() -> Result<Self> {
        extern "C" fn note(signal: i32) {
            INTERRUPTED.fetch_or(signal != libc::SIGCHLD, Relaxed);
        }
        INTERRUPTED.store(false, Relaxed);
        let action = SigAction::new(SigHandler::Handler(note), SaFlags::SA_RESTART, SigSet::empty());
        let mut supervisor = Self(Vec::new());
        for signal in WATCHED {
            let old = unsafe { sigaction(signal, &action) }?;
            // `nohup` asks to outlive the terminal.
            if signal == Signal::SIGHUP && matches!(old.handler(), SigHandler::SigIgn) {
                unsafe { sigaction(signal, &old) }?;
            }
            supervisor.0.push((signal, old));
        }
        Ok(supervisor)
    }

    pub fn check_interrupt(&self) -> Result<()> {
        if INTERRUPTED.load(Relaxed) { Err(Interrupted.into()) } else { Ok(()) }
    }

    /// `None` if the child is still running after `patience`.
    pub fn wait(&self, child: &Child, patience: Duration) -> Result<Option<Ending>> {
        let started = Instant::now();
        // With the signals held back, none can slip in between the look and the sleep.
        let usual = SigSet::from_iter(WATCHED).thread_swap_mask(SigmaskHow::SIG_BLOCK)?;
        let outcome = loop {
            match self.check_interrupt().and_then(|()| child.ending()) {
                Ok(None) if started.elapsed() < patience => _ = ppoll(&mut [], Some(LONGEST_SLEEP.into()), Some(usual)),
                outcome => break outcome,
            }
        };
        usual.thread_set_mask()?;
        outcome
    }

    pub fn finish(&self, child: Child) -> Result<Ending> {
        Ok(self.wait(&child, Duration::MAX)?.expect("the wait has no limit"))
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.0.iter().for_each(|(signal, old)| _ = unsafe { sigaction(*signal, old) });
    }
}

/// Runs a command with no input, and gives the words for how it ended, and its output. Nothing of it stays behind.
pub fn run_with_limit(command: &mut Command, limit: Duration) -> Result<(String, Vec<u8>)> {
    let (supervisor, output) = (Supervisor::new()?, tempfile::NamedTempFile::new()?);
    command.stdin(Stdio::null()).stdout(output.reopen()?).stderr(Stdio::null()).process_group(0);
    let pid = command.spawn().with_context(|| format!("cannot run {}", command.get_program().display()))?.id();
    let ending = supervisor.finish(Child::new(Pid::from_raw(pid as i32), Some(limit)))?;
    Ok((ending.to_string(), if ending == Ending::TimedOut { Vec::new() } else { std::fs::read(output.path())? }))
}
