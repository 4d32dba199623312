//! The result of a comparison, as plain data.

use super::symbol;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// In the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The lines of a file that could not be read as IR.
    Text,
    Comments,
    /// The order of the members of an archive.
    Archive,
    /// A member of an archive that is not IR.
    Member,
    /// The target, module-level asm and named metadata.
    Module,
    /// The order of the globals in a named section.
    Section,
    Type,
    /// A variable, alias or ifunc.
    Global,
    Function,
    /// The definitions of the metadata nodes that are too long to show in place.
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
    /// It may have changed as well.
    Renamed,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Change {
    pub kind: Kind,
    pub status: Status,
    pub name: String,
    pub demangled: Option<String>,
    /// What the new module calls it, if that is something else.
    pub new_name: Option<String>,
    /// For each side, what tells its module from the others in its file.
    #[serde(default, skip_serializing_if = "is_whole_file")]
    pub parts: [String; 2],
    pub added: usize,
    pub removed: usize,
    pub hunks: Vec<Hunk>,
}

/// As in a unified diff. Line numbers count within the entity.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hunk {
    pub old_start: usize,
    pub old_lines: usize,
    pub new_start: usize,
    pub new_lines: usize,
    /// The block in which the first changed line stands.
    pub block: Option<String>,
    /// Each starts with a space, `-` or `+`.
    pub lines: Vec<String>,
}

fn is_whole_file(parts: &[String; 2]) -> bool {
    parts.iter().all(String::is_empty)
}

impl Change {
    /// With no lines.
    pub(super) fn new(kind: Kind, name: &[u8]) -> Self {
        let name = String::from_utf8_lossy(name).into_owned();
        let (status, demangled, parts) = (Status::Changed, symbol::demangle(&name), Default::default());
        Self { kind, status, name, demangled, new_name: None, parts, added: 0, removed: 0, hunks: Vec::new() }
    }
}

/// Compares the lines that the two sides have for one entity.
pub(super) fn change<Line: AsRef<str> + PartialEq>(
    kind: Kind,
    name: &[u8],
    sides: [Option<&[Line]>; 2],
    context: usize,
) -> Option<Change> {
    let status = match sides {
        [old, new] if old == new => return None,
        [None, _] => Status::Added,
        [_, None] => Status::Removed,
        _ => Status::Changed,
    };
    let [old, new] = sides.map(|side| side.unwrap_or_default().iter().map(Line::as_ref).collect::<Vec<_>>());
    let hunks = hunks(&old, &new, if kind == Kind::Metadata { 0 } else { context }, kind == Kind::Function);
    let count = |sign| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.starts_with(sign)).count();
    Some(Change { status, added: count('+'), removed: count('-'), hunks, ..Change::new(kind, name) })
}

/// The stretches in which two sequences differ, by Myers' algorithm.
pub(super) fn differences<T: Eq + std::hash::Hash>(old: &[T], new: &[T]) -> Vec<[Range<usize>; 2]> {
    // Comparing the ends is far cheaper than hashing them.
    let start = old.iter().zip(new).take_while(|(was, is)| was == is).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(was, is)| was == is).count();
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: imara_diff::Interner::new(0) };
    input.update_before(old[start..old.len() - end].iter());
    input.update_after(new[start..new.len() - end].iter());
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    let in_whole = |range: Range<u32>| start + range.start as usize..start + range.end as usize;
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(in_whole)).collect()
}

fn hunks(old: &[&str], new: &[&str], context: usize, has_blocks: bool) -> Vec<Hunk> {
    let labels: Vec<_> = old.iter().enumerate().filter(|(_, line)| has_blocks && line.ends_with(':')).collect();
    let edits = differences(old, new);
    let groups = edits.chunk_by(|[one, _], [next, _]| next.start - one.end <= context.saturating_mul(2));
    let hunk = |group: &[[Range<usize>; 2]]| {
        let [first_old, first_new] = &group[0];
        let lead = context.min(first_old.start);
        let mut lines = Vec::new();
        let mut copy = |sign, part: &[&str]| lines.extend(part.iter().map(|&line| [sign, line].concat()));
        let mut at = first_old.start - lead;
        for [removed, added] in group {
            copy(" ", &old[at..removed.start]);
            copy("-", &old[removed.clone()]);
            copy("+", &new[added.clone()]);
            at = removed.end;
        }
        copy(" ", &old[at..at.saturating_add(context).min(old.len())]);
        let [old_lines, new_lines] = ['+', '-'].map(|sign| lines.iter().filter(|line| !line.starts_with(sign)).count());
        // An empty side is numbered by the line before it.
        let start = |first: usize, count: usize| first - lead + usize::from(count > 0);
        let label = labels[..labels.partition_point(|(line, _)| *line <= first_old.start)].last();
        Hunk {
            old_start: start(first_old.start, old_lines),
            old_lines,
            new_start: start(first_new.start, new_lines),
            new_lines,
            block: label.map(|(_, label)| label.trim_end_matches(':').to_owned()),
            lines,
        }
    };
    groups.map(hunk).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ranges(old: &str, new: &str, context: usize) -> Vec<[usize; 4]> {
        let [old, new] = [old, new].map(|text| text.split_inclusive(|_| true).collect::<Vec<_>>());
        hunks(&old, &new, context, false)
            .iter()
            .map(|it| [it.old_start, it.old_lines, it.new_start, it.new_lines])
            .collect()
    }

    #[test]
    fn hunks_are_numbered_and_joined_as_diff_does() {
        assert_eq!(ranges("abcdefg", "aXcdefY", 1), [[1, 3, 1, 3], [6, 2, 6, 2]]);
        assert_eq!(ranges("abcdefg", "aXcdefY", 2), [[1, 7, 1, 7]]);
        assert_eq!(ranges("ab", "aXb", 0), [[1, 0, 2, 1]]);
        assert_eq!(ranges("", "ab", 3), [[0, 0, 1, 2]]);
    }
}
