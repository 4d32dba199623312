//! Tells the user how the reduction goes, on standard error.

use super::candidate::Size;
use indicatif::{HumanCount, ProgressBar};
use std::io::Write;
use std::time::Instant;

pub struct Progress {
    /// The line that a terminal shows between the lasting ones.
    status: ProgressBar,
    started: Instant,
    quiet: bool,
}

impl Progress {
    pub fn new(quiet: bool) -> Self {
        let status = if quiet { ProgressBar::hidden() } else { ProgressBar::new_spinner() };
        Self { status, started: Instant::now(), quiet }
    }

    fn line(&self, label: &str, size: Size, tests: usize) -> String {
        let [instructions, bytes, tests] =
            [size.instructions, size.bytes, tests].map(|n| HumanCount(n as u64).to_string());
        let seconds = self.started.elapsed().as_secs_f64();
        format!("{label:<27} {instructions:>9} instructions {bytes:>11} bytes {tests:>6} tests {seconds:>7.2} s")
    }

    pub fn working(&self, label: &str, size: Size, tests: usize) {
        self.status.set_message(self.line(label, size, tests));
    }

    pub fn reached(&self, label: &str, size: Size, tests: usize) {
        self.say(&self.line(label, size, tests));
    }

    pub fn say(&self, text: &str) {
        if !self.quiet {
            // A closed terminal is no reason to stop reducing.
            self.status.suspend(|| _ = writeln!(std::io::stderr(), "{text}"));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.status.finish_and_clear();
    }
}
