//! What to compare.

use super::symbol;
use anyhow::{Result, bail};
use std::cell::Cell;
use wildmatch::WildMatch;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// With none, the whole module is compared.
    pub functions: Patterns,
    pub debug_info: bool,
    pub ignore_flags: bool,
    pub ignore_attributes: bool,
    pub ignore_metadata: bool,
    /// The unchanged lines shown around a change.
    pub context: usize,
}

/// Patterns for the names of functions. They remember whether they have matched, in any module.
#[derive(Clone, Debug, Default)]
pub struct Patterns(Vec<Pattern>);

#[derive(Clone, Debug)]
struct Pattern {
    text: String,
    glob: WildMatch,
    has_matched: Cell<bool>,
}

impl Patterns {
    pub fn new(texts: &[String]) -> Self {
        let pattern = |text: &String| Pattern {
            text: text.clone(),
            glob: WildMatch::new(text.strip_prefix('@').unwrap_or(text)),
            has_matched: Cell::new(false),
        };
        Self(texts.iter().map(pattern).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(super) fn matches(&self, name: &[u8]) -> bool {
        let spellings = symbol::spellings(&String::from_utf8_lossy(name));
        let matching = self.0.iter().filter(|pattern| spellings.iter().any(|it| pattern.glob.matches(it)));
        matching.map(|pattern| pattern.has_matched.set(true)).count() > 0
    }

    /// A pattern that matches nothing is probably mistyped, and must not pass for "no difference".
    pub fn ensure_all_matched(&self) -> Result<()> {
        match self.0.iter().find(|pattern| !pattern.has_matched.get()) {
            Some(unused) => bail!("no function in either module matches '{}'; use * for any text", unused.text),
            None => Ok(()),
        }
    }
}
