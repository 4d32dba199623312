//! Spells metadata by its content, since its numbers mean nothing.
//!
//! A short node is written out where it is used. A long one goes by a word from it and a hash of all that it holds,
//! as in `!int.5f3a09c2`. Debug info is one large cycle, in which any edit would change every such hash, so a node of
//! a cycle is hashed without its references; a change behind them shows in the list of definitions.

use super::dependencies::in_dependency_order;
use super::symbol;
use super::types::Types;
use crate::llvm::text::tokens::{Token, tokens};
use crate::normalize::digest::of_bytes;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

const LONGEST_INSIDE_A_NODE: usize = 32;
const LONGEST_IN_CODE: usize = 120;
const LONGEST_WORD: usize = 20;

#[derive(Clone, Default)]
struct Spelling {
    /// The node with its references spelled.
    content: String,
    name: String,
    word: String,
    is_always_named: bool,
}

pub struct Nodes<'a> {
    /// By number.
    texts: Vec<&'a str>,
    spellings: Vec<Spelling>,
}

pub fn references(text: &str) -> impl Iterator<Item = usize> {
    tokens(text).filter_map(|(token, _)| if let Token::Metadata(number) = token { Some(number) } else { None })
}

impl<'a> Nodes<'a> {
    pub fn new(texts: Vec<&'a str>, types: &Types) -> Self {
        let order = in_dependency_order(texts.len(), |number| references(texts[number]));
        let mut nodes = Self { spellings: vec![Spelling::default(); texts.len()], texts };
        for cycle in order {
            cycle.iter().for_each(|&number| nodes.name(number, cycle.len() > 1, types));
            for &number in &cycle {
                if nodes.spellings[number].is_always_named {
                    nodes.spellings[number].content = nodes.content(number, types, |other| nodes.inside_a_node(other));
                }
            }
        }
        nodes
    }

    fn name(&mut self, number: usize, is_in_cycle: bool, types: &Types) {
        let text = self.texts[number];
        let is_scope = text.starts_with("distinct !DI") && !text.starts_with("distinct !DILocation");
        let is_always_named = is_in_cycle || is_scope || text.starts_with("!DIFile(");
        let content =
            self.content(number, types, |other| if is_always_named { "_" } else { self.inside_a_node(other) });
        let word = tokens(&content).find(|(token, _)| *token == Token::String).map(|(_, string)| word_from(string));
        let inherited = references(text).filter(|_| !is_always_named).map(|other| self.spellings[other].word.clone());
        let word = word.into_iter().chain(inherited).find(|word| !word.is_empty()).unwrap_or_default();
        // A file stays the same file when its checksum changes.
        let hashed = content.split_once(", checksumkind:").filter(|_| is_always_named).map_or(&content[..], |it| it.0);
        let name = format!("!{}.{:08x}", if word.is_empty() { "node" } else { &word }, of_bytes(hashed) as u32);
        self.spellings[number] = Spelling { content, name, word, is_always_named };
    }

    fn content<'s>(&'s self, number: usize, types: &Types, spell: impl Fn(usize) -> &'s str) -> String {
        // Only people read the strings in debug info and the name of an alias scope.
        let has_captions = self.is_debug_info(number) || self.refers_to_itself(number);
        let mut content = String::new();
        for (token, text) in tokens(self.texts[number]) {
            match token {
                Token::Metadata(other) => content += if other == number { "!self" } else { spell(other) },
                Token::String if has_captions => content += without_rust_hash(text).as_deref().unwrap_or(text),
                Token::Local => content += types.number(text).map_or(text, |number| types.spelling(number)),
                _ => content += text,
            }
        }
        content
    }

    fn is_debug_info(&self, number: usize) -> bool {
        !self.texts[number].trim_start_matches("distinct ").starts_with("!{")
    }

    /// As a loop's node, an alias scope and a domain of scopes do.
    fn refers_to_itself(&self, number: usize) -> bool {
        self.texts[number].starts_with("distinct !{!") && references(self.texts[number]).next() == Some(number)
    }

    fn within(&self, number: usize, longest: usize) -> &str {
        let spelling = &self.spellings[number];
        if spelling.is_always_named || spelling.content.len() > longest { &spelling.name } else { &spelling.content }
    }

    fn inside_a_node(&self, number: usize) -> &str {
        self.within(number, LONGEST_INSIDE_A_NODE)
    }

    pub fn in_code(&self, number: usize) -> &str {
        self.within(number, LONGEST_IN_CODE)
    }

    pub fn text(&self, number: usize) -> &'a str {
        self.texts[number]
    }

    /// The sorted definitions of the names that code which refers to `roots` shows, and of the names in those.
    /// `visit` gets the text of each node that the roots lead to.
    pub fn definitions(&self, roots: impl Iterator<Item = usize>, mut visit: impl FnMut(&'a str)) -> Vec<String> {
        let mut is_named = vec![false; self.texts.len()];
        let mut is_seen = is_named.clone();
        let mut pending = roots.map(|number| (number, LONGEST_IN_CODE)).collect_vec();
        while let Some((number, longest)) = pending.pop() {
            is_named[number] |= self.within(number, longest) == self.spellings[number].name;
            if !std::mem::replace(&mut is_seen[number], true) {
                visit(self.texts[number]);
                let others = references(self.texts[number]).filter(|&other| other != number);
                pending.extend(others.map(|other| (other, LONGEST_INSIDE_A_NODE)));
            }
        }
        let named = self.spellings.iter().zip(is_named).filter(|(_, is_named)| *is_named);
        named.map(|(node, _)| format!("{} = {}", node.name, node.content)).sorted_unstable().dedup().collect()
    }
}

fn word_from(string: &str) -> String {
    let words = string.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    words.filter(|word| !word.is_empty()).join("_").chars().take(LONGEST_WORD).collect()
}

/// Alias scopes and debug info quote the symbol of their function.
fn without_rust_hash(string: &str) -> Option<String> {
    let (symbol, rest) = string[1..].split_at(string[1..].find([':', '"'])?);
    Some(format!("\"{}{rest}", symbol::rust_path(symbol)?))
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// Each loop has a distinct node only so that it can be changed alone. Inlining copies it if it holds a source
    /// line, and shares it otherwise.
    Loop,
    #[default]
    Other,
}

/// A one-to-one map between the nodes of the two sides.
#[derive(Default)]
struct Partners {
    of_side: [FxHashMap<usize, usize>; 2],
    seen: FxHashSet<[usize; 2]>,
}

impl Partners {
    fn join(&mut self, [old, new]: [usize; 2]) -> bool {
        (*self.of_side[0].entry(old).or_insert(new) == new) & (*self.of_side[1].entry(new).or_insert(old) == old)
    }
}

/// Follows which node of one side stands for which of the other. Two alias scopes can read the same, and it still
/// matters which of them an access is in.
pub struct Correspondence<'a> {
    sides: [&'a Nodes<'a>; 2],
    /// Once a definition differs, that is reported, and every line with debug info would lead to it.
    enters_debug_info: bool,
    /// An alias scope means something within one function.
    in_function: Partners,
    /// Another distinct node may tie functions together, as the identifier of a local class does.
    in_module: Partners,
}

impl<'a> Correspondence<'a> {
    pub fn new(sides: [&'a Nodes<'a>; 2], enters_debug_info: bool) -> Self {
        Self { sides, enters_debug_info, in_function: Partners::default(), in_module: Partners::default() }
    }

    pub fn enter_function(&mut self) {
        self.in_function = Partners::default();
    }

    /// Whether two nodes that read the same lead to equal nodes, and agree with all the pairs before them.
    pub fn admits(&mut self, roots: [usize; 2], role: Role) -> bool {
        let ([old, new], mut pending, mut agrees) = (self.sides, vec![roots], true);
        while let Some(pair @ [was, is]) = pending.pop() {
            let is_debug_info = old.is_debug_info(was);
            let seen = if is_debug_info { &mut self.in_module.seen } else { &mut self.in_function.seen };
            if is_debug_info && !self.enters_debug_info || !seen.insert(pair) {
                continue;
            }
            if old.refers_to_itself(was) {
                agrees &= role == Role::Loop || self.in_function.join(pair);
            } else if old.texts[was].starts_with("distinct !{") {
                agrees &= self.in_module.join(pair);
            }
            agrees &= old.spellings[was].content == new.spellings[is].content;
            pending.extend(references(old.texts[was]).zip(references(new.texts[is])).map(<[usize; 2]>::from));
        }
        agrees
    }
}
