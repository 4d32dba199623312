//! A random module as a list of top-level items, and edits that do not know whether they change what it does.

use fastrand::Rng;
use itertools::Itertools;
use whittle::llvm::text::tokens::{Token, tokens};

/// Blank lines part the items. `?` becomes a small number, so that look-alikes are common, and `~` becomes 1 or 2. An
/// item that starts with `*` is there twice, with `^` as 1 and as 2.
const TEMPLATE: &str = include_str!("template.txt");

/// The words of one row may stand for each other.
const ALTERNATIVES: &[&[&str]] = &[
    &[" internal ", " private ", " weak ", " linkonce_odr ", " dso_local "],
    &["section \"set\"", "section \"other\"", "section \".data.more\""],
    &["section \".init_array\"", "section \".init_array.00200\"", "section \".init_array.200\""],
    &["{ i32 200,", "{ i32 300,", "{ i32 65535,"],
    &["comdat any", "comdat nodeduplicate"],
    &["byval(i32) ", "nonnull "],
    &["signext", "zeroext"],
    &["nounwind", "cold"],
    &["add nsw", "add nuw", "sub nsw"],
    &["i32 %left, %right", "i32 %right, %left"],
    &["%left", "%first"],
    &["%Pair.1", "%Pair.2"],
    &["{ i32, i32 }", "{ i64, i32 }"],
    &["!{i32 0, i32 50}", "!{i32 0, i32 60}"],
    &["line: 7", "line: 8"],
];

#[derive(Clone)]
pub struct Program(Vec<String>);

type Edit = fn(&mut Program, &mut Rng);

pub const EDITS: [(&str, Edit); 8] = [
    ("order", Program::move_item),
    ("order of two alike", Program::swap_alike),
    ("order in a list", Program::swap_list_entries),
    ("name", Program::rename),
    ("use", Program::retarget),
    ("number", Program::change_number),
    ("word in one item", |program, rng| program.reword(rng, false)),
    ("word throughout", |program, rng| program.reword(rng, true)),
];

/// Symbols that differ only in a counter, or in the last digit of a Rust hash, are a family. Returns the text on both
/// sides of that digit.
fn family(symbol: &str) -> Option<(&str, &str)> {
    let (start, end) = symbol.split_at(symbol.len() - usize::from(symbol.ends_with('E')));
    (!symbol.starts_with("@llvm.")).then_some((start.strip_suffix(|last: char| last.is_ascii_digit())?, end))
}

fn symbols(item: &str) -> impl Iterator<Item = &str> {
    tokens(item).filter(|(token, _)| *token == Token::Global).map(|(_, symbol)| symbol)
}

impl Program {
    pub fn random(rng: &mut Rng) -> Self {
        let copies = TEMPLATE.trim_end().split("\n\n").flat_map(|item| match item.strip_prefix('*') {
            Some(item) => vec![item.replace('^', "1"), item.replace('^', "2")],
            None => vec![item.to_owned()],
        });
        let mut fill = |letter| match letter {
            '?' => rng.char('1'..='3'),
            '~' => rng.char('1'..='2'),
            _ => letter,
        };
        let mut items = copies.map(|item| item.chars().map(&mut fill).collect()).collect_vec();
        rng.shuffle(&mut items);
        Self(items)
    }

    pub fn text(&self) -> String {
        // LLVM reads a type only after its definition.
        self.0.iter().sorted_by_key(|item| !item.starts_with('%')).join("\n") + "\n"
    }

    fn pick(&self, rng: &mut Rng, fits: impl Fn(&str) -> bool) -> Option<usize> {
        rng.choice(self.0.iter().positions(|item| fits(item)).collect_vec())
    }

    /// A symbol, and a name in its family, which may be taken.
    fn two_names(&self, rng: &mut Rng) -> [String; 2] {
        let all = self.0.iter().flat_map(|item| symbols(item)).unique();
        let candidates = all.filter(|symbol| family(symbol).is_some() || *symbol == "@memset").collect_vec();
        let symbol = candidates[rng.usize(..candidates.len())];
        let (start, end) = family(symbol).unwrap_or(("@memset.", ""));
        [symbol.to_owned(), format!("{start}{}{end}", rng.u8(1..=4))]
    }

    fn move_item(&mut self, rng: &mut Rng) {
        let item = self.0.remove(rng.usize(..self.0.len()));
        self.0.insert(rng.usize(..=self.0.len()), item);
    }

    fn swap_alike(&mut self, rng: &mut Rng) {
        let places = self.two_names(rng).map(|name| self.pick(rng, |item| symbols(item).next() == Some(&name)));
        if let [Some(one), Some(other)] = places {
            self.0.swap(one, other);
        }
    }

    fn swap_list_entries(&mut self, rng: &mut Rng) {
        let Some(at) = self.pick(rng, |item| item.starts_with("@llvm.")) else { return };
        // Each entry has a line, between those of the brackets.
        let lines = self.0[at].lines().collect_vec();
        let mut entries = lines[1..lines.len() - 1].iter().map(|line| line.trim_end_matches(',')).collect_vec();
        let first = rng.usize(1..entries.len());
        entries.swap(first - 1, first);
        self.0[at] = [lines[0], &entries.join(",\n"), lines[lines.len() - 1]].join("\n");
    }

    /// Trades two names throughout the IR, but not inside strings.
    fn rename(&mut self, rng: &mut Rng) {
        let [one, other] = self.two_names(rng);
        for item in &mut self.0 {
            for sigil in ["@", "$"] {
                let [one, other] = [&one, &other].map(|name| name.replace('@', sigil));
                *item = item.split(&one).map(|piece| piece.replace(&other, &one)).join(&other);
            }
        }
    }

    fn retarget(&mut self, rng: &mut Rng) {
        let [from, to] = self.two_names(rng);
        if let Some(at) = self.pick(rng, |item| symbols(item).skip(1).contains(&&from[..])) {
            let place = self.0[at].rfind(&from).unwrap_or_default();
            self.0[at].replace_range(place..place + from.len(), &to);
        }
    }

    fn change_number(&mut self, rng: &mut Rng) {
        // The template writes two leading zeros on each number that is free to change.
        let Some(at) = self.pick(rng, |item| item.contains("i32 00")) else { return };
        let place = rng.choice(self.0[at].match_indices("i32 00").collect_vec()).map_or(0, |(at, it)| at + it.len());
        self.0[at].replace_range(place..=place, &rng.u8(1..=3).to_string());
    }

    fn reword(&mut self, rng: &mut Rng, everywhere: bool) {
        let row = ALTERNATIVES[rng.usize(..ALTERNATIVES.len())];
        let Some(at) = self.pick(rng, |item| row.iter().any(|word| item.contains(word))) else { return };
        let from = row.iter().find(|word| self.0[at].contains(**word)).unwrap_or(&row[0]);
        let to = row[rng.usize(..row.len())];
        let items = if everywhere { &mut self.0[..] } else { &mut self.0[at..=at] };
        items.iter_mut().for_each(|item| *item = item.replace(from, to));
    }
}
