//! The text that LLVM prints for a module, split into its parts.

use super::report::Kind;
use super::types::Types;
use crate::llvm::text::tokens::{Token, name_of, tokens};
use rustc_hash::FxHashMap;

pub struct Symbol<'a> {
    pub kind: Kind,
    pub name: Vec<u8>,
    pub lines: Vec<&'a str>,
}

#[derive(Default)]
pub struct Printed<'a> {
    /// The target, the assembly and unusual comdats.
    pub header: Vec<&'a str>,
    pub types: Types<'a>,
    pub symbols: Vec<Symbol<'a>>,
    pub attribute_groups: FxHashMap<&'a str, &'a str>,
    /// The name and the line of each list of named metadata.
    pub lists: Vec<(&'a str, &'a str)>,
    /// The metadata nodes, by number.
    pub nodes: Vec<&'a str>,
}

impl<'a> Printed<'a> {
    pub fn split(text: &'a str) -> Self {
        let (mut printed, mut types) = (Self::default(), Vec::new());
        let mut lines = text.split('\n').filter(|line| !line.is_empty() && !line.starts_with(';'));
        while let Some(line) = lines.next() {
            let symbol = |kind, lines| {
                let name = tokens(line).find(|(token, _)| *token == Token::Global).map_or(vec![], |it| name_of(it.1));
                Symbol { kind, name, lines }
            };
            let (first, name) = tokens(line).next().unwrap_or((Token::Other, line));
            let value = line[name.len()..].strip_prefix(" = ").unwrap_or_default();
            match (first, line.split(' ').next().unwrap_or_default()) {
                (Token::Global, _) => printed.symbols.push(symbol(Kind::Global, vec![line])),
                (Token::Local, _) => types.push((name, value)),
                (Token::Metadata(number), _) => {
                    printed.nodes.resize(printed.nodes.len().max(number + 1), "");
                    printed.nodes[number] = value;
                }
                (_, "declare") => printed.symbols.push(symbol(Kind::Function, vec![line])),
                (_, "define") => {
                    let body = lines.by_ref().take_while(|&line| line != "}");
                    printed.symbols.push(symbol(Kind::Function, [line].into_iter().chain(body).chain(["}"]).collect()));
                }
                (_, "attributes") => printed.attribute_groups.extend(
                    line["attributes ".len()..].split_once(" = { ").map(|(id, set)| (id, set.trim_end_matches(" }"))),
                ),
                (_, "source_filename") => {}
                (_, word) if word.starts_with('!') => printed.lists.push((word, line)),
                // The members of a comdat name it, so only an unusual kind is news.
                _ if line.ends_with(" = comdat any") => {}
                _ => printed.header.push(line),
            }
        }
        printed.header.sort_by_key(|line| line.starts_with('$').then_some(*line));
        Self { types: Types::new(types), ..printed }
    }
}
