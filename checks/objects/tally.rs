//! What a run has found so far.

use crate::promise::Promise;
use crate::trial::Verdict;
use std::collections::BTreeMap;

const LEAST_PERCENT_WITH_LINE: f64 = 95.0;
/// Only so many modules are listed for each promise.
const EXAMPLES: u64 = 5;

#[derive(Default)]
pub struct Tally {
    /// For each pipeline, the modules that went through it and those that it changed.
    pipelines: BTreeMap<String, [u64; 2]>,
    /// The modules that break each promise.
    broken: BTreeMap<Promise, u64>,
    new_bytes: u64,
    new_bytes_with_line: u64,
}

impl Tally {
    /// Prints the first findings, each after `origin`.
    pub fn add(&mut self, origin: &str, pipeline: &str, verdict: &Verdict, lists_all: bool) {
        let [modules, changed] = self.pipelines.entry(pipeline.into()).or_default();
        *modules += 1;
        *changed += u64::from(verdict.has_changed);
        self.new_bytes += verdict.new_bytes;
        self.new_bytes_with_line += verdict.new_bytes_with_line;
        for findings in verdict.findings.chunk_by(|one, next| one.0 == next.0) {
            let count = self.broken.entry(findings[0].0).or_default();
            *count += 1;
            let shown = if lists_all { findings.len() } else { usize::from(*count <= EXAMPLES) };
            findings[..shown].iter().for_each(|(promise, text)| println!("{origin}: {promise}: {text}"));
        }
    }

    fn percent_with_line(&self) -> Option<f64> {
        (self.new_bytes > 0).then(|| 100.0 * self.new_bytes_with_line as f64 / self.new_bytes as f64)
    }

    fn lacks_lines(&self) -> bool {
        self.percent_with_line().is_some_and(|percent| percent < LEAST_PERCENT_WITH_LINE)
    }

    pub fn is_clean(&self) -> bool {
        self.broken.is_empty() && !self.lacks_lines()
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for (pipeline, [modules, changed]) in &self.pipelines {
            writeln!(out, "{pipeline} changed {changed} of {modules} modules")?;
        }
        if let Some(percent) = self.percent_with_line() {
            writeln!(out, "{percent:.1}% of {} bytes of new functions have a line", self.new_bytes)?;
        }
        for (promise, modules) in &self.broken {
            writeln!(out, "broken: {promise}, in {modules} modules")?;
        }
        if self.lacks_lines() {
            writeln!(out, "broken: {}", Promise::Lines)?;
        }
        if self.is_clean() { writeln!(out, "no promise is broken") } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_judged_over_the_whole_run() {
        let mut tally = Tally::default();
        let mut add = |new_bytes, new_bytes_with_line| {
            tally.add("test", "test", &Verdict { new_bytes, new_bytes_with_line, ..Verdict::default() }, false);
            tally.is_clean()
        };
        assert!(!add(100, 94));
        assert!(add(100, 96));
    }
}
