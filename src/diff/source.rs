//! Compares files as people wrote them, for what the IR does not hold.

use super::report::{self, Change, Kind};
use crate::llvm::text::tokens::{Token, escape_invalid, tokens};
use itertools::Itertools;

/// LLVM's printer derives these from the IR.
const PRINTED_COMMENTS: [&str; 3] = ["; preds = ", "; Function Attrs: ", "; ModuleID = "];

fn as_text(bytes: &[u8]) -> Option<String> {
    (!bytes.contains(&0)).then(|| escape_invalid(bytes))
}

/// The change in the comments of two files of IR. Bitcode has none.
pub fn comments(files: [&[u8]; 2], context: usize) -> Option<Change> {
    let texts = files.map(|bytes| as_text(bytes).unwrap_or_default());
    let [old, new] = texts.each_ref().map(|text| {
        let comments = tokens(text).filter(|(token, _)| *token == Token::Comment).map(|(_, comment)| comment);
        let written = comments.filter(|comment| !PRINTED_COMMENTS.iter().any(|start| comment.starts_with(start)));
        written.flat_map(str::lines).map(|line| line.trim_end_matches('\r')).collect_vec()
    });
    report::change(Kind::Comments, b"", [Some(&old[..]), Some(&new)], context)
}

/// A plain diff of the lines, unless a file is binary.
pub fn lines(files: [&[u8]; 2], context: usize) -> Option<Change> {
    let texts = [as_text(files[0])?, as_text(files[1])?];
    let [old, new] = texts.each_ref().map(|text| {
        let unended = (!text.is_empty() && !text.ends_with('\n')).then_some("\\ No newline at end of file");
        text.split_terminator('\n').chain(unended).collect_vec()
    });
    report::change(Kind::Text, b"", [Some(&old[..]), Some(&new)], context)
}
