//! What tells one crash from another, and stays the same while its input shrinks.

use super::fork::{self, SIGNAL_STATUS};
use super::process::Ending;
use itertools::Itertools;
use nix::sys::signal::Signal;
use rustc_hash::FxHashMap;

/// The place that failed, and its caller, since the place may be a small function that everyone uses.
const PINNED_FRAMES: usize = 2;
const MESSAGE_MARKS: &[&str] = &["LLVM ERROR", "Assertion", "UNREACHABLE", "error:", "panicked"];
/// Parts of the names of the functions through which every failure of a kind passes.
const REPORTERS: &[&str] = &["report_fatal_error", "reportFatal", "llvm_unreachable", "LLVMContext8diagnose"];

/// Remembers where addresses lie, which is slow to find out.
#[derive(Default)]
pub struct Symbols(FxHashMap<usize, [String; 2]>);

impl Symbols {
    /// A call that does not return can be the last instruction of its function, so this looks just before `frame`.
    fn locate(&mut self, frame: usize) -> &[String; 2] {
        self.0.entry(frame).or_insert_with(|| fork::locate(frame.saturating_sub(1)))
    }

    fn is_in_libc(&mut self, frame: usize) -> bool {
        self.locate(frame)[0].rsplit('/').next().is_some_and(|file| file.starts_with("libc."))
    }

    fn is_reporter(&mut self, frame: usize) -> bool {
        REPORTERS.iter().any(|part| self.locate(frame)[1].contains(part))
    }
}

#[derive(Debug)]
pub struct Signature {
    ending: Ending,
    frames: Vec<usize>,
    message: String,
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        (self.ending, &self.frames, gist(&self.message)) == (other.ending, &other.frames, gist(&other.message))
    }
}

/// A message without what names or numbers a part of the input. Of a printed instruction, only the opcode counts.
fn gist(message: &str) -> Vec<&str> {
    let is_specific = |word: &&str| {
        word.contains(['%', '@', '$', '!', '#', '/', '\'', '"'])
            || word.trim_start_matches(['t', '(']).starts_with(|first: char| first.is_ascii_digit())
    };
    // A diagnostic starts with a source location, and LLVM's own assertions with the program's name.
    let start = MESSAGE_MARKS.iter().filter_map(|mark| message.find(mark)).min().unwrap_or(0);
    let (prose, instruction) = message[start..].split_once(" = ").unwrap_or((&message[start..], ""));
    // An error about a function spells out its name and type before the cause.
    let prose =
        prose.split_once("in function ").and_then(|(_, rest)| rest.split_once("): ")).map_or(prose, |(_, cause)| cause);
    let is_flag = |word: &&str| {
        ["nsw", "nuw", "exact", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc", "nofpexcept", "tail"]
            .contains(word)
    };
    let opcode = instruction.split([' ', '<', ',']).find(|word| !is_flag(word));
    prose.split_whitespace().filter(|word| !is_specific(word)).chain(opcode).collect()
}

impl Signature {
    /// `None` if the compilation did not crash.
    pub fn new(ending: Ending, log: &str, stack: &[usize], symbols: &mut Symbols) -> Option<Self> {
        let ending = match ending {
            Ending::Exit(0) | Ending::TimedOut | fork::REFUSED => return None,
            Ending::Exit(status) => Signal::try_from(status - SIGNAL_STATUS).map_or(ending, Ending::Signal),
            Ending::Signal(_) => ending,
        };
        // The stack starts in our handler, which the C library called.
        let handler = stack.iter().position(|&frame| symbols.is_in_libc(frame));
        let reporter = stack.iter().rposition(|&frame| symbols.is_reporter(frame));
        let own = stack.iter().skip(handler.max(reporter).map_or(0, |last| last + 1));
        let frames = own.copied().filter(|&frame| !symbols.is_in_libc(frame)).take(PINNED_FRAMES).collect();
        let message = log.lines().find(|line| MESSAGE_MARKS.iter().any(|mark| line.contains(mark)));
        Some(Self { ending, frames, message: message.unwrap_or_default().to_owned() })
    }

    pub fn describe(&self, symbols: &mut Symbols) -> String {
        let what = match self.ending {
            _ if !self.message.is_empty() => return self.message.clone(),
            fork::STACK_OVERFLOW => "a stack overflow".to_owned(),
            Ending::Signal(signal) => signal.to_string(),
            ending => format!("the compilation {ending}"),
        };
        let place = |&frame: &usize| {
            let [file, function] = symbols.locate(frame);
            let demangled = cpp_demangle::Symbol::new(function.as_str()).ok().and_then(|name| name.demangle().ok());
            let name = if function.is_empty() { file.rsplit('/').next().unwrap_or(file) } else { function };
            demangled.unwrap_or(name.to_owned())
        };
        let places = self.frames.iter().map(place).dedup().join(", called from ");
        if places.is_empty() { what } else { format!("{what} in {places}") }
    }
}

#[cfg(test)]
mod tests {
    use super::gist;

    #[test]
    fn names_numbers_and_flags_do_not_count() {
        let same = [
            [
                "LLVM ERROR: Cannot select: t7: f32 = fsin nnan t2, a.c:3:1",
                "LLVM ERROR: Cannot select: 0x5a: f32 = fsin t9",
            ],
            ["LLVM ERROR: bad use of %long.name in '_Z1fv'", "LLVM ERROR: bad use of %0 in 'f'"],
            [
                "LLVM ERROR: unable to legalize: %1:_(s32) = nsw G_MUL %2",
                "LLVM ERROR: unable to legalize: %9:_(s32) = G_MUL %1",
            ],
            [
                "error: a.c:1:2: in function main i32 (ptr): too many",
                "error: <unknown>:0:0: in function f void (): too many",
            ],
        ];
        for [left, right] in same {
            assert_eq!(gist(left), gist(right));
        }
    }

    #[test]
    fn the_opcode_and_type_do() {
        let select = |node| format!("LLVM ERROR: Cannot select: t7: {node} t2");
        assert_ne!(gist(&select("f32 = fsin")), gist(&select("f32 = fcos")));
        assert_ne!(gist(&select("f32 = fsin")), gist(&select("f64 = fsin")));
        assert_ne!(gist("LLVM ERROR: too wide"), gist("LLVM ERROR: too deep"));
    }
}
