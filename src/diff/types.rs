//! Names of struct types. LLVM numbers types that share a name (`%struct.Node.12`), and the numbers mean nothing.

use super::dependencies::in_dependency_order;
use crate::llvm::text::tokens::{Token, name_of, tokens};
use crate::normalize::digest::{mix, of_bytes, without_numbers};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Default)]
pub struct Types<'a> {
    /// Each name, with its `%`, and its body.
    definitions: Vec<(&'a str, &'a str)>,
    numbers: FxHashMap<&'a str, usize>,
    spellings: Vec<String>,
}

impl<'a> Types<'a> {
    pub fn new(definitions: Vec<(&'a str, &'a str)>) -> Self {
        let numbers = definitions.iter().map(|(name, _)| *name).zip(0..).collect();
        Self { spellings: definitions.iter().map(|(name, _)| name.to_string()).collect(), definitions, numbers }
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn spelling(&self, number: usize) -> &str {
        &self.spellings[number]
    }

    pub fn body(&self, number: usize) -> &'a str {
        self.definitions[number].1
    }

    pub fn used_in(&self, text: &str) -> impl Iterator<Item = usize> {
        tokens(text).filter(|(token, _)| *token == Token::Local).filter_map(|(_, name)| self.number(name))
    }

    /// Equal for types that differ only in the numbers in their names.
    fn hashes(&self) -> Vec<u64> {
        let mut hashes = vec![0; self.definitions.len()];
        for number in in_dependency_order(hashes.len(), |number| self.used_in(self.body(number))).concat() {
            let (name, body) = self.definitions[number];
            let name = name_of(name);
            let stem = if name.iter().all(u8::is_ascii_digit) { &[] } else { without_numbers(&name) };
            let part = |(_, text): (Token, &str)| self.number(text).map_or_else(|| of_bytes(text), |at| hashes[at]);
            hashes[number] = tokens(body).map(part).fold(of_bytes(stem), mix);
        }
        hashes
    }
}

/// Gives equal types the first name that any of them has. Another type keeps its name, if that is still free on its
/// side, so that a changed type shows once, where it is defined.
pub fn unify(sides: [&mut Types; 2]) {
    let mut names: FxHashMap<u64, String> = FxHashMap::default();
    for side in sides {
        let hashes = side.hashes();
        let mut taken: FxHashSet<String> = hashes.iter().filter_map(|hash| names.get(hash)).cloned().collect();
        for (spelling, hash) in side.spellings.iter_mut().zip(hashes) {
            let name = names.entry(hash).or_insert_with(|| {
                while !taken.insert(spelling.clone()) {
                    spelling.insert_str(spelling.trim_end_matches('"').len(), ".new");
                }
                spelling.clone()
            });
            spelling.clone_from(name);
        }
    }
}
