//! Running commands, and measuring what they use.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

/// A finished command. Time and memory include the children that it waited for.
pub struct Outcome {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
    pub cpu_seconds: f64,
    pub peak_bytes: u64,
}

pub trait Run {
    /// Captures the output, whatever the exit status.
    fn outcome(&mut self) -> Result<Outcome>;

    /// Captures the output. A failure is an error that quotes the command and what it printed.
    fn run(&mut self) -> Result<Outcome>;

    /// Lets the output through to the terminal. A failure is an error.
    fn show(&mut self) -> Result<()>;
}

impl Run for Command {
    fn outcome(&mut self) -> Result<Outcome> {
        // Files, unlike pipes, cannot fill up while we wait.
        let (stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?);
        self.stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        let used = self.spawn().with_context(|| cannot_start(self))?.wait4()?;
        Ok(Outcome {
            status: used.status,
            stdout: read_back(stdout)?,
            stderr: read_back(stderr)?,
            cpu_seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            peak_bytes: used.rusage.maxrss,
        })
    }

    fn run(&mut self) -> Result<Outcome> {
        let outcome = self.outcome()?;
        ensure!(
            outcome.status.success(),
            "{self:?} ended with {}\n{}{}",
            outcome.status,
            outcome.stdout,
            outcome.stderr
        );
        Ok(outcome)
    }

    fn show(&mut self) -> Result<()> {
        let status = self.status().with_context(|| cannot_start(self))?;
        ensure!(status.success(), "{self:?} ended with {status}");
        Ok(())
    }
}

/// The run that took the least CPU time, which is the one that other work on the machine disturbed least.
pub fn fastest_of(runs: usize, mut run: impl FnMut() -> Result<Outcome>) -> Result<Outcome> {
    let outcomes = (0..runs).map(|_| run()).collect::<Result<Vec<_>>>()?;
    outcomes.into_iter().min_by(|a, b| a.cpu_seconds.total_cmp(&b.cpu_seconds)).context("no runs were asked for")
}

/// Times sides 0 and 1 in turns, which exposes both to the same load. Returns the pair with the median ratio.
pub fn median_pair(runs: usize, mut seconds: impl FnMut(usize) -> Result<f64>) -> Result<[f64; 2]> {
    let mut pairs = (0..runs).map(|_| Ok([seconds(0)?, seconds(1)?])).collect::<Result<Vec<_>>>()?;
    pairs.sort_by(|a, b| (a[1] / a[0]).total_cmp(&(b[1] / b[0])));
    pairs.get(runs / 2).copied().context("no runs were asked for")
}

/// Cargo, at the top of the checkout.
pub fn cargo() -> Command {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(crate::root());
    // `cargo run` describes xtask in these, and build scripts that watch them would run again.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_")) {
            command.env_remove(name);
        }
    }
    command
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

fn read_back(mut file: std::fs::File) -> Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_quotes_the_status_and_the_output() {
        let error = Command::new("sh").args(["-c", "echo $((6 * 7)) >&2; exit 3"]).run().err().unwrap().to_string();
        assert!(error.contains("exit status: 3") && error.contains("42"), "{error}");
    }

    #[test]
    fn one_disturbed_run_does_not_move_the_median_pair() {
        let mut times = [1.0, 9.0, 2.0, 2.2, 1.0, 1.0].into_iter();
        assert_eq!(median_pair(3, |_| Ok(times.next().unwrap())).unwrap(), [2.0, 2.2]);
    }

    #[test]
    fn peak_memory_is_in_bytes() {
        let outcome = Command::new("dd").args(["if=/dev/zero", "of=/dev/null", "bs=64M", "count=1"]).run().unwrap();
        assert!((64 << 20..128 << 20).contains(&outcome.peak_bytes), "{}", outcome.peak_bytes);
    }
}
