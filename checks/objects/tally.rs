//! What a run has found so far.

use crate::promise::Promise;
use crate::trial::{Lines, Verdict};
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
    new_lines: Lines,
    plain_lines: Lines,
}

impl Tally {
    /// Prints the first findings, each after `origin`.
    pub fn add(&mut self, origin: &str, pipeline: &str, verdict: &Verdict, lists_all: bool) {
        let [modules, changed] = self.pipelines.entry(pipeline.into()).or_default();
        *modules += 1;
        *changed += u64::from(verdict.has_changed);
        self.new_lines = self.new_lines.plus(verdict.new_lines);
        self.plain_lines = self.plain_lines.plus(verdict.plain_lines);
        for findings in verdict.findings.chunk_by(|one, next| one.0 == next.0) {
            let count = self.broken.entry(findings[0].0).or_default();
            *count += 1;
            let shown = if lists_all { findings.len() } else { usize::from(*count <= EXAMPLES) };
            findings[..shown].iter().for_each(|(promise, text)| println!("{origin}: {promise}: {text}"));
        }
    }

    /// The back end gives spills and copies no line, with or without the plugin.
    fn lacks_lines(&self) -> bool {
        let least = self.plain_lines.percent().map_or(LEAST_PERCENT_WITH_LINE, |it| it.min(LEAST_PERCENT_WITH_LINE));
        self.new_lines.percent().is_some_and(|percent| percent < least)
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
        if let Some((new, plain)) = self.new_lines.percent().zip(self.plain_lines.percent()) {
            let bytes = self.new_lines.bytes;
            writeln!(
                out,
                "{new:.1}% of {bytes} bytes of new functions have a line, and {plain:.1}% without the plugin"
            )?;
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
        let mut add = |new, plain| {
            let [new_lines, plain_lines] = [new, plain].map(|located| Lines { bytes: 100, located });
            tally.add("test", "test", &Verdict { new_lines, plain_lines, ..Verdict::default() }, false);
            tally.is_clean()
        };
        assert!(!add(94, 100));
        assert!(add(96, 100));
        assert!(!add(80, 80));
        assert!(add(90, 70));
    }
}
