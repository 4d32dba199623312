//! Reads one side of a comparison.

use super::tokens::{Token, tokens};
use crate::llvm::{Context, OwnedModule};
use anyhow::{Result, anyhow};
use itertools::Itertools;
use std::path::Path;

const MOST_LINES_NAMED: usize = 4;

pub fn read<'a>(context: &'a Context, path: &Path) -> Result<OwnedModule<'a>> {
    // The way to say "no file" to a diff program.
    if path == Path::new("/dev/null") {
        return context.parse(b"", "/dev/null");
    }
    context.read(path).map_err(|error| {
        let message = error.to_string();
        let located = message.split_once(": invalid IR: ").and_then(|(name, cause)| {
            // A pipe cannot be read again.
            let source = path.is_file().then(|| std::fs::read_to_string(path).ok())??;
            Some(match quoted_lines(&source, cause)[..] {
                [] => return None,
                [line] => anyhow!("{name}:{line}: invalid IR: {cause}"),
                [line, ref others @ ..] => {
                    anyhow!("{name}:{line} (or {}): invalid IR: {cause}", others.iter().join(", "))
                }
            })
        });
        located.unwrap_or(error)
    })
}

/// The verifier gives no position, but it quotes what it objects to. These are the lines that read like that quote.
fn quoted_lines(source: &str, cause: &str) -> Vec<usize> {
    let lines_like = |quote: &str| -> Vec<usize> {
        let defines = |line: &str| {
            let name = quote.strip_prefix("ptr ").and_then(|symbol| tokens(symbol).next());
            name.is_some()
                && !line.starts_with([' ', '\t', ';'])
                && tokens(line).find(|it| it.0 == Token::Global) == name
        };
        let wanted = gist(quote);
        let found =
            source.lines().zip(1..).filter(|(line, _)| !wanted.is_empty() && gist(line) == wanted || defines(line));
        found.map(|(_, number)| number).take(MOST_LINES_NAMED).collect()
    };
    cause.lines().skip(1).take(MOST_LINES_NAMED).map(lines_like).find(|lines| !lines.is_empty()).unwrap_or_default()
}

/// An instruction without the parts that LLVM prints its own way.
fn gist(line: &str) -> String {
    let start = tokens(line)
        .take_while(|(token, text)| !matches!(token, Token::Comment | Token::Attributes(_)) && *text != "!");
    let text: String = start.flat_map(|(_, text)| text.split_whitespace()).collect();
    text.split(",align").next().unwrap_or_default().trim_end_matches(',').to_owned()
}
