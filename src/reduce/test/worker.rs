//! A fork that tests one candidate after another, until one makes it crash. A new fork spends more time on page
//! faults than on compiling a small module.

use super::fork::{self, Conditions};
use super::process::{Child, Ending, Supervisor};
use super::{Files, create};
use anyhow::Result;
use std::fs::File;
use std::io::{ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};

/// How soon an interrupt or the end of the time allowed is noticed.
const LONGEST_SLEEP: Duration = Duration::from_millis(100);

pub struct Worker {
    child: Child,
    socket: UnixStream,
    log: File,
    files: Files,
    started: Instant,
}

pub enum Reply {
    Answer(bool, Worker),
    Died(Ending, Files),
}

fn serve(mut socket: UnixStream, test: impl Fn(&[u8]) -> Result<bool>) -> Result<()> {
    let mut size = [0; size_of::<usize>()];
    while socket.read_exact(&mut size).is_ok() {
        let mut bytes = vec![0; usize::from_ne_bytes(size)];
        socket.read_exact(&mut bytes)?;
        socket.write_all(&[test(&bytes)?.into()])?;
    }
    Ok(())
}

impl Worker {
    pub fn start(files: Files, test: impl Fn(&[u8]) -> Result<bool>) -> Result<Self> {
        let (own, theirs) = UnixStream::pair()?;
        let (log, mut socket) = (File::options().create(true).append(true).open(&files.log)?, Some(own));
        let conditions = Conditions { littered_heap: false, cpu_limit: None };
        let pid = fork::start(log.try_clone()?, create(&files.remains)?, conditions, || {
            // With this end closed, the worker notices when the reducer is gone.
            drop(socket.take());
            serve(theirs, test)
        })?;
        let socket = socket.expect("only the fork takes it");
        socket.set_read_timeout(Some(LONGEST_SLEEP))?;
        Ok(Self { child: Child::new(pid, None), socket, log, files, started: Instant::now() })
    }

    pub fn ask(mut self, bytes: &[u8]) -> Result<Self> {
        self.log.set_len(0)?;
        self.socket.write_all(&[&bytes.len().to_ne_bytes(), bytes].concat())?;
        Ok(Self { started: Instant::now(), ..self })
    }

    pub fn reply(mut self, supervisor: &Supervisor, timeout: Option<Duration>) -> Result<Reply> {
        let mut answer = [0];
        loop {
            supervisor.check_interrupt()?;
            match self.socket.read(&mut answer) {
                Ok(1) => return Ok(Reply::Answer(answer == [1], self)),
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                _ => return Ok(Reply::Died(supervisor.finish(self.child)?, self.files)),
            }
            if timeout.is_some_and(|timeout| self.started.elapsed() > timeout) {
                return Ok(Reply::Died(Ending::TimedOut, self.files));
            }
        }
    }
}
