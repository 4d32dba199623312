//! Names of struct types. LLVM numbers types that share a name (`%struct.Node.12`), and the numbers mean nothing.

use super::listing::in_dependency_order;
use super::tokens::{Token, name_of, tokens};
use crate::normalize::digest::{mix, of_bytes, without_numbers};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Types<'a> {
    /// Each name, with its `%`, and its body.
    pub definitions: Vec<(&'a str, &'a str)>,
    numbers: FxHashMap<&'a str, usize>,
    /// Equal for types that differ only in the numbers in their names.
    hashes: Vec<u64>,
    spellings: FxHashMap<u64, String>,
}

impl<'a> Types<'a> {
    pub fn new(definitions: Vec<(&'a str, &'a str)>) -> Self {
        let numbers: FxHashMap<_, _> = definitions.iter().map(|(name, _)| *name).zip(0..).collect();
        let fields = |number: usize| tokens(definitions[number].1).filter_map(|(_, text)| numbers.get(text).copied());
        let mut hashes = vec![0; definitions.len()];
        for number in in_dependency_order(definitions.len(), fields).concat() {
            let (name, body) = definitions[number];
            let name = name_of(name);
            let stem = if name.iter().all(u8::is_ascii_digit) { &[] } else { without_numbers(&name) };
            let part = |(_, text): (Token, &str)| numbers.get(text).map_or_else(|| of_bytes(text), |&at| hashes[at]);
            hashes[number] = tokens(body).map(part).fold(of_bytes(stem), mix);
        }
        let spellings =
            hashes.iter().zip(&definitions).rev().map(|(&hash, (name, _))| (hash, name.to_string())).collect();
        Self { definitions, numbers, hashes, spellings }
    }

    /// A type that `old` has takes its name there. The others keep theirs, if it is still free.
    pub fn name_after(&mut self, old: &Types) {
        let taken: FxHashSet<&String> = self.hashes.iter().filter_map(|hash| old.spellings.get(hash)).collect();
        for (hash, spelling) in &mut self.spellings {
            match old.spellings.get(hash) {
                Some(name) => spelling.clone_from(name),
                None if taken.contains(spelling) => spelling.insert_str(spelling.trim_end_matches('"').len(), ".new"),
                None => {}
            }
        }
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.numbers.get(name).copied()
    }

    pub fn spelling(&self, number: usize) -> &str {
        &self.spellings[&self.hashes[number]]
    }
}
