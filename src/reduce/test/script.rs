//! The user's own test: a program that exits with 0 on an interesting file.

use super::PrintedFailure;
use super::process::Ending;
use anyhow::{Context, Result, anyhow, ensure};
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd::{AccessFlags, Pid, access};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Error;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub struct Script {
    program: PathBuf,
    arguments: Vec<OsString>,
    keep_debugging_aids: bool,
    /// For a compiler, which must fail like this, and not exit with 0.
    pinned: Option<PrintedFailure>,
}

impl Script {
    /// A bare name is looked for in the current folder, and then on `PATH`.
    ///
    /// Stack traces and core files cost more than most crashes do, so they are off unless `keep_debugging_aids`.
    pub fn new(name: &Path, arguments: Vec<OsString>, keep_debugging_aids: bool) -> Result<Self> {
        let search_path = std::env::var_os("PATH").filter(|_| name.components().count() == 1).unwrap_or_default();
        let folders = [PathBuf::from(".")].into_iter().chain(std::env::split_paths(&search_path));
        let program = folders.map(|folder| folder.join(name)).find(|path| path.is_file());
        let shown = name.display();
        let hint = if shown.to_string().contains(' ') { "; pass each argument with --test-arg" } else { "" };
        let program =
            program.with_context(|| format!("the test '{shown}' is not a file or a program on PATH{hint}"))?;
        ensure!(access(&program, AccessFlags::X_OK).is_ok(), "the test '{shown}' is not executable; use chmod +x");
        if !keep_debugging_aids {
            setrlimit(Resource::RLIMIT_CORE, 0, getrlimit(Resource::RLIMIT_CORE)?.1)?;
        }
        Ok(Self { program, arguments, keep_debugging_aids, pinned: None })
    }

    pub fn failing_like(self, failure: PrintedFailure) -> Self {
        Self { pinned: Some(failure), ..self }
    }

    pub(super) fn wants_failure(&self) -> bool {
        self.pinned.is_some()
    }

    pub(super) fn accepts(&self, ending: Ending, log: impl FnOnce() -> String) -> bool {
        match (&self.pinned, ending) {
            (None, _) => ending == Ending::Exit(0),
            (_, Ending::Exit(0) | Ending::TimedOut) => false,
            (Some(pinned), _) => PrintedFailure::read(&log()).is_some_and(|failure| pinned.matches(&failure)),
        }
    }

    pub(super) fn start(&self, candidate: &Path, log: File) -> Result<Pid> {
        let mut command = Command::new(&self.program);
        command.args(&self.arguments).arg(candidate).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
        if !self.keep_debugging_aids {
            command.env("LLVM_DISABLE_CRASH_REPORT", "1").env("LLVM_DISABLE_SYMBOLIZATION", "1");
        }
        let child = command.process_group(0).spawn().map_err(|error| self.explain(error))?;
        Ok(Pid::from_raw(child.id() as i32))
    }

    /// The system reports a bad `#!` line as if the script itself were missing.
    fn explain(&self, error: Error) -> anyhow::Error {
        let text = fs::read(&self.program).unwrap_or_default();
        let cause = match text.split(|&byte| byte == b'\n').next().unwrap_or_default() {
            [0xef, 0xbb, 0xbf, ..] => "it starts with a byte order mark; save it without one".to_owned(),
            [b'#', b'!', .., b'\r'] => "it has Windows line endings; save it with LF".to_owned(),
            line @ [b'#', b'!', ..] => format!("{}: {error}", String::from_utf8_lossy(line)),
            _ if error.raw_os_error() == Some(libc::ENOEXEC) => "it needs a first line such as #!/bin/sh".to_owned(),
            _ => error.to_string(),
        };
        anyhow!("cannot run the test '{}': {cause}", self.program.display())
    }
}
