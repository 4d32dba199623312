//! The promises by name, and when each is owed.

use crate::facts::Facts;
use crate::pair::Pair;
use crate::{back_end, linker};
use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Promise {
    /// An undefined, interposable, preemptible or protected symbol that was only called is only called
    References,
    /// A new function is local, unless all its users are comdats
    Comdats,
    /// Code stays in its section
    Sections,
    /// No code starts or ceases to refer to a strong global function
    PublicNames,
    /// No global symbol keeps a new undefined symbol alive
    DeadSymbols,
    /// Under `per-file`, with costs, a strong global function keeps at most 0.5% more bytes alive
    DeadBytes,
    /// No function gains or loses a canary
    Canaries,
    /// On bare metal, no function newly leads to a cycle in the call graph
    Cycles,
    /// Under `no-indirect-calls`, no function gains one
    IndirectCalls,
    /// A function under `skip=` keeps its bytes and relocations
    Skipped,
    /// Over a run, 95% of the bytes of new functions have a source line, or as many as of plain code
    Lines,
    /// Debug info does not change the machine code
    SameCode,
    /// With costs, a call that was a jump is reached by jumps alone
    Jumps,
    /// With costs, a function needs at most 1.25 times its stack and 128 bytes, and under an operating system up to 208 more
    Frames,
    /// With costs, no global symbol keeps a new library call alive
    LibraryCalls,
    /// With costs, no function gains a division
    Divisions,
    /// With costs, the loaded bytes do not grow
    Growth,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Group {
    /// What the linker, the loader and the debugger see
    Linker,
    /// Jumps, frames, library calls, divisions and growth
    BackEnd,
}

impl Promise {
    pub fn group(self) -> Group {
        if self < Self::Jumps { Group::Linker } else { Group::BackEnd }
    }

    pub fn is_owed(self, facts: &Facts) -> bool {
        match self {
            Self::DeadBytes => facts.has_costs && facts.is_per_file,
            Self::Cycles => facts.is_bare_metal,
            Self::IndirectCalls => facts.forbids_indirect_calls,
            _ => facts.has_costs || self.group() == Group::Linker,
        }
    }

    /// `None` for those that take other objects than the pair.
    pub fn check(self) -> Option<fn(&Pair) -> Vec<String>> {
        Some(match self {
            Self::References => linker::references,
            Self::Comdats => linker::comdats,
            Self::Sections => linker::sections,
            Self::PublicNames => linker::public_names,
            Self::DeadSymbols => linker::dead_symbols,
            Self::DeadBytes => linker::dead_bytes,
            Self::Canaries => linker::canaries,
            Self::Cycles => linker::cycles,
            Self::IndirectCalls => linker::indirect_calls,
            Self::Skipped => linker::skipped,
            Self::Jumps => back_end::jumps,
            Self::Frames => back_end::frames,
            Self::LibraryCalls => back_end::library_calls,
            Self::Divisions => back_end::divisions,
            Self::Lines | Self::SameCode | Self::Growth => return None,
        })
    }
}

impl std::fmt::Display for Promise {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.pad(self.to_possible_value().expect("no promise is hidden").get_name())
    }
}
