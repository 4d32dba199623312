//! What tells one crash of another program from the next, as far as its messages show.

use super::signature::{MESSAGE_MARKS, PINNED_FRAMES, gist};
use itertools::Itertools;
use std::fmt;

/// Parts of the names of the functions through which every failure of a kind passes.
const REPORTERS: &[&str] = &["report_fatal_error", "reportFatal", "llvm_unreachable", "sys::", "CrashRecovery"];

/// A line of LLVM's stack dump.
#[derive(Clone, Debug, PartialEq, Eq)]
struct Frame {
    file: String,
    /// Of the address, the part that stays the same wherever the file is loaded.
    page_offset: String,
    function: String,
}

#[derive(Clone, Debug)]
pub struct PrintedFailure {
    message: String,
    /// The innermost that was running, without its options.
    pass: Option<String>,
    frames: Vec<Frame>,
}

fn frame(line: &str) -> Option<Frame> {
    let (start, rest) = line.split_once(" 0x")?;
    let (number, file) = start.split_whitespace().collect_tuple()?;
    let (address, symbol) = rest.split_once(' ').unwrap_or((rest, ""));
    number.parse::<u32>().ok()?;
    let function = symbol.split(['(', '+']).next().unwrap_or_default().trim().to_owned();
    Some(Frame { file: file.into(), page_offset: address.get(address.len().checked_sub(3)?..)?.into(), function })
}

impl PrintedFailure {
    pub fn is_crash(log: &str) -> bool {
        log.contains("Stack dump")
    }

    /// `None` if the log tells of no failure.
    pub fn read(log: &str) -> Option<Self> {
        let log = log.replace("fatal error: error in backend:", "LLVM ERROR:");
        let message = log.lines().find(|line| MESSAGE_MARKS.iter().any(|mark| line.contains(mark)));
        let running = log.lines().filter_map(|line| line.split_once("\tRunning pass ")).next_back();
        let pass = running.and_then(|(_, rest)| rest.get(1..)?.split(['"', '\'', '<']).next()).map(String::from);
        let all = log.lines().filter_map(frame).collect_vec();
        let is_libc = |frame: &Frame| frame.file.starts_with("libc.");
        let reporter = all.iter().rposition(|frame| REPORTERS.iter().any(|part| frame.function.contains(part)));
        let handler =
            all.iter().position(is_libc).filter(|&first| all[first..].iter().filter(|it| !is_libc(it)).count() > 1);
        let own =
            all.into_iter().skip(handler.max(reporter).map_or(0, |last| last + 1)).filter(|frame| !is_libc(frame));
        let frames = own.take(PINNED_FRAMES).collect();
        (message.is_some() || Self::is_crash(&log)).then(|| Self {
            message: message.unwrap_or_default().into(),
            pass,
            frames,
        })
    }

    pub fn has_stack(&self) -> bool {
        !self.frames.is_empty()
    }

    /// Whether another program may have failed for the same reason.
    pub fn resembles(&self, other: &Self) -> bool {
        gist(&self.message) == gist(&other.message)
            && self.pass.as_ref().zip(other.pass.as_ref()).is_none_or(|(a, b)| a == b)
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.resembles(other) && other.frames.starts_with(&self.frames)
    }

    pub fn keep_what_repeats(&mut self, again: &Self) {
        if self.frames != again.frames {
            self.frames.clear();
        }
    }
}

impl fmt::Display for PrintedFailure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = self.frames.iter().map(|frame| &frame.function).find(|function| !function.is_empty());
        match (&self.message[..], place) {
            ("", Some(function)) => write!(out, "a crash in {function}")?,
            ("", None) => out.write_str("a crash")?,
            (message, _) => out.write_str(message)?,
        }
        self.pass.iter().try_for_each(|pass| write!(out, " (in pass '{pass}')"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn crash(base: &str, place: &str) -> PrintedFailure {
        let log = format!(
            "Stack dump:\n1.\tRunning pass \"licm<x>\" on function \"f\"\n0  libLLVM.so 0x{base}786 llvm::sys::Print(int) + 54\n\
             1  libc.so.6  0x{base}050\n2  libLLVM.so 0x{base}{place} llvm::hoist(int) + 9\n3  libLLVM.so 0x{base}aaa\n4  opt 0x{base}bbb"
        );
        PrintedFailure::read(&log).unwrap()
    }

    #[test]
    fn the_place_counts_and_the_load_address_does_not() {
        assert!(crash("7f11", "123").matches(&crash("7e22", "123")));
        assert!(!crash("7f11", "123").matches(&crash("7f11", "124")));
        assert_eq!(crash("7f11", "123").to_string(), "a crash in llvm::hoist (in pass 'licm')");
    }
}
