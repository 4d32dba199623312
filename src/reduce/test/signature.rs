//! What tells one crash from another, and stays the same while its input shrinks.

use super::fork::{self, Remains, SIGNAL_STATUS};
use super::process::Ending;
use anyhow::Result;
use cpp_demangle::{DemangleOptions, Symbol};
use itertools::Itertools;
use nix::sys::signal::Signal;
use rustc_hash::FxHashMap;

/// The place that failed, and its caller, since the place may be a small function that everyone uses.
pub const PINNED_FRAMES: usize = 2;
pub const MESSAGE_MARKS: &[&str] = &["LLVM ERROR", "Assertion", "UNREACHABLE", "error:", "panicked"];
const FLAGS: &str = "nsw nuw exact disjoint nneg nnan ninf nsz arcp contract afn reassoc nofpexcept tail";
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

    fn name(&mut self, frame: usize) -> String {
        let [file, function] = self.locate(frame);
        let options = DemangleOptions::new().no_params().no_return_type();
        let demangled = Symbol::new(function.as_str()).ok().and_then(|name| name.demangle_with_options(&options).ok());
        demangled
            .unwrap_or(if function.is_empty() { file.rsplit('/').next().unwrap_or(file) } else { function }.to_owned())
    }

    fn is_in_libc(&mut self, frame: usize) -> bool {
        self.locate(frame)[0].rsplit('/').next().is_some_and(|file| file.starts_with("libc."))
    }

    fn is_pass_manager(&mut self, frame: usize) -> bool {
        ["_ZN4llvm11PassManager", "_ZN4llvm13FPPassManager"]
            .iter()
            .any(|start| self.locate(frame)[1].starts_with(start))
    }

    fn is_reporter(&mut self, frame: usize) -> bool {
        REPORTERS.iter().any(|part| self.locate(frame)[1].contains(part))
    }
}

/// One failed compilation.
pub struct Crash {
    ending: Ending,
    touched: usize,
    /// Without the frames that only report the failure.
    frames: Vec<usize>,
    /// The place in `frames` of the outermost one that belongs to the running pass.
    pass_depth: usize,
    message: String,
}

/// What a crash must share with the first one.
pub struct Signature {
    first: Crash,
    /// Where the frames that count start. Past zero, they may be anywhere in the other stack.
    depth: usize,
}

impl Signature {
    /// `littered` runs the same compilation on a heap full of garbage.
    ///
    /// If that changes a memory fault, the bug reads memory that it does not own, and which callee trips over the
    /// garbage is chance. Then the calls that lead there count, and not the innermost frames.
    pub fn new(first: Crash, littered: impl FnOnce() -> Result<Option<Crash>>) -> Result<Self> {
        if !first.is_memory_fault() {
            return Ok(Self { first, depth: 0 });
        }
        let other = littered()?.filter(Crash::is_memory_fault);
        if other.as_ref().is_some_and(|other| (other.touched, &other.frames) == (first.touched, &first.frames)) {
            return Ok(Self { first, depth: 0 });
        }
        let is_shared =
            |depth: &usize| other.as_ref().is_none_or(|other| other.passes_through(first.frames_at(*depth)));
        let depth = (PINNED_FRAMES..first.pass_depth).find(is_shared).unwrap_or(first.pass_depth);
        Ok(Self { first, depth })
    }

    /// Whether the crash is the same whatever the heap holds.
    pub fn is_steady(&self) -> bool {
        self.depth == 0
    }

    pub fn matches(&self, other: &Crash) -> bool {
        let pinned = self.first.frames_at(self.depth);
        let same_place = if self.depth == 0 { other.frames_at(0) == pinned } else { other.passes_through(pinned) };
        same_place && other.ending == self.first.ending && gist(&other.message) == gist(&self.first.message)
    }

    pub fn describe(&self, symbols: &mut Symbols) -> String {
        let what = match self.first.ending {
            _ if !self.first.message.is_empty() => return self.first.message.clone(),
            fork::STACK_OVERFLOW => "a stack overflow".to_owned(),
            Ending::Signal(signal) => signal.to_string(),
            ending => format!("the compilation {ending}"),
        };
        let places =
            self.first.frames_at(self.depth).iter().map(|&frame| symbols.name(frame)).dedup().join(", called from ");
        match (places.is_empty(), self.depth) {
            (true, _) => what,
            (_, 0) => format!("{what} in {places}"),
            _ => format!("{what} on stray memory, below {places}"),
        }
    }
}

/// A message without what names or numbers a part of the input. Of a printed instruction, only the opcode counts.
pub fn gist(message: &str) -> Vec<&str> {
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
    let opcode = instruction.split([' ', '<', ',']).find(|word| !FLAGS.split(' ').any(|flag| flag == *word));
    prose.split_whitespace().filter(|word| !is_specific(word) || word.contains("llvm.")).chain(opcode).collect()
}

impl Crash {
    /// `None` if the compilation did not crash.
    pub fn new(ending: Ending, log: &str, Remains { touched, stack }: Remains, symbols: &mut Symbols) -> Option<Self> {
        let ending = match ending {
            Ending::Exit(0) | Ending::TimedOut | fork::REFUSED => return None,
            Ending::Exit(status) => Signal::try_from(status - SIGNAL_STATUS).map_or(ending, Ending::Signal),
            Ending::Signal(_) => ending,
        };
        // The stack starts in our handler, which the C library called.
        let handler = stack.iter().position(|&frame| symbols.is_in_libc(frame));
        let reporter = stack.iter().rposition(|&frame| symbols.is_reporter(frame));
        let own = stack.iter().skip(handler.max(reporter).map_or(0, |last| last + 1));
        let frames = own.copied().filter(|&frame| !symbols.is_in_libc(frame)).collect_vec();
        let pass_depth = frames.iter().take_while(|&&frame| !symbols.is_pass_manager(frame)).count().saturating_sub(1);
        let message = log.lines().find(|line| MESSAGE_MARKS.iter().any(|mark| line.contains(mark)));
        Some(Self { ending, touched, frames, pass_depth, message: message.unwrap_or_default().to_owned() })
    }

    fn is_memory_fault(&self) -> bool {
        matches!(self.ending, Ending::Signal(Signal::SIGSEGV | Signal::SIGBUS))
    }

    fn frames_at(&self, depth: usize) -> &[usize] {
        &self.frames[depth..self.frames.len().min(depth + PINNED_FRAMES)]
    }

    fn passes_through(&self, frames: &[usize]) -> bool {
        self.frames.windows(frames.len()).any(|own| own == frames)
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
        assert_ne!(gist("Cannot select: intrinsic %llvm.a"), gist("Cannot select: intrinsic %llvm.b"));
        assert_ne!(gist("LLVM ERROR: too wide"), gist("LLVM ERROR: too deep"));
    }
}
