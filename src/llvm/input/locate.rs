//! Finds the line that the verifier objects to.

use crate::llvm::text::tokens::{Token, tokens};
use anyhow::{Error, anyhow};
use itertools::Itertools;

const MOST_LINES_NAMED: usize = 4;

/// The error with the line of `source` that it is about, if it is the verifier's and the line can be found.
pub fn with_line(error: &Error, source: &[u8]) -> Option<Error> {
    let message = error.to_string();
    let (name, cause) = message.split_once(": invalid IR: ")?;
    Some(match quoted_lines(&String::from_utf8_lossy(source), cause)[..] {
        [] => return None,
        [line] => anyhow!("{name}:{line}: invalid IR: {cause}"),
        [line, ref others @ ..] => anyhow!("{name}:{line} (or {}): invalid IR: {cause}", others.iter().join(", ")),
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
