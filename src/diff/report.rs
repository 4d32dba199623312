//! The result of a comparison, as plain data.

use super::pairing::Pair;
use super::symbol;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde::Serialize;
use std::ops::Range;

/// In the order of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// The target, module-level asm and named metadata.
    Module,
    Type,
    /// A variable, alias or ifunc.
    Global,
    Function,
    /// The definitions of the metadata nodes that are too long to show in place.
    Metadata,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Added,
    Removed,
    Changed,
    /// It may have changed as well.
    Renamed,
}

#[derive(Debug, Serialize)]
pub struct Change {
    pub kind: Kind,
    pub status: Status,
    pub name: String,
    pub demangled: Option<String>,
    /// What the new module calls it, if that is something else.
    pub new_name: Option<String>,
    pub added: usize,
    pub removed: usize,
    pub hunks: Vec<Hunk>,
}

/// As in a unified diff. Line numbers count within the entity.
#[derive(Debug, Serialize)]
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

/// Compares the lines that the two sides have for one entity.
pub(super) fn change(
    kind: Kind,
    name: &[u8],
    pair: Option<&Pair>,
    sides: [Option<&[String]>; 2],
    context: usize,
) -> Option<Change> {
    let status = match sides {
        [None, _] => Status::Added,
        [_, None] => Status::Removed,
        _ if pair.is_some_and(|pair| pair.is_renamed) => Status::Renamed,
        [old, new] if old == new => return None,
        _ => Status::Changed,
    };
    let [old, new] = sides.map(Option::unwrap_or_default);
    let hunks = hunks(old, new, if kind == Kind::Metadata { 0 } else { context });
    let count = |sign| hunks.iter().flat_map(|hunk| &hunk.lines).filter(|line| line.starts_with(sign)).count();
    let new_name = pair.filter(|pair| pair.new_name != name).map(|pair| String::from_utf8_lossy(&pair.new_name).into());
    let name = String::from_utf8_lossy(name).into_owned();
    let demangled = symbol::demangle(&name);
    Some(Change { kind, status, name, demangled, new_name, added: count('+'), removed: count('-'), hunks })
}

/// The stretches in which two sequences differ.
pub(super) fn differences<T: Eq + std::hash::Hash>(
    old: impl Iterator<Item = T>,
    new: impl Iterator<Item = T>,
) -> Vec<[Range<usize>; 2]> {
    let mut input = InternedInput { before: Vec::new(), after: Vec::new(), interner: imara_diff::Interner::new(0) };
    input.update_before(old);
    input.update_after(new);
    let mut diff = Diff::compute(Algorithm::Myers, &input);
    diff.postprocess_no_heuristic(&input);
    diff.hunks().map(|hunk| [hunk.before, hunk.after].map(|range| range.start as usize..range.end as usize)).collect()
}

fn hunks(old: &[String], new: &[String], context: usize) -> Vec<Hunk> {
    let labels: Vec<_> = old.iter().enumerate().filter(|(_, line)| line.ends_with(':')).collect();
    let edits = differences(old.iter(), new.iter());
    let groups = edits.chunk_by(|[one, _], [next, _]| next.start - one.end <= context.saturating_mul(2));
    let hunk = |group: &[[Range<usize>; 2]]| {
        let [first_old, first_new] = &group[0];
        let lead = context.min(first_old.start);
        let mut lines = Vec::new();
        let mut copy = |sign, part: &[String]| lines.extend(part.iter().map(|line| format!("{sign}{line}")));
        let mut at = first_old.start - lead;
        for [removed, added] in group {
            copy(' ', &old[at..removed.start]);
            copy('-', &old[removed.clone()]);
            copy('+', &new[added.clone()]);
            at = removed.end;
        }
        copy(' ', &old[at..at.saturating_add(context).min(old.len())]);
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
        let [old, new] = [old, new].map(|text| text.chars().map(String::from).collect::<Vec<_>>());
        hunks(&old, &new, context).iter().map(|it| [it.old_start, it.old_lines, it.new_start, it.new_lines]).collect()
    }

    #[test]
    fn hunks_are_numbered_and_joined_as_diff_does() {
        assert_eq!(ranges("abcdefg", "aXcdefY", 1), [[1, 3, 1, 3], [6, 2, 6, 2]]);
        assert_eq!(ranges("abcdefg", "aXcdefY", 2), [[1, 7, 1, 7]]);
        assert_eq!(ranges("ab", "aXb", 0), [[1, 0, 2, 1]]);
        assert_eq!(ranges("", "ab", 3), [[0, 0, 1, 2]]);
    }
}
