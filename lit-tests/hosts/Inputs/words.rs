//! A small program, whose code is mostly the standard library's.

use std::collections::HashMap;
use std::io::{BufRead, stdin};

fn main() {
    let shown = std::env::args().nth(1).map_or(3, |count| count.parse().expect("a count"));
    let mut counts: HashMap<String, usize> = HashMap::new();
    for line in stdin().lock().lines() {
        for word in line.expect("text").split_whitespace() {
            *counts.entry(word.to_lowercase()).or_default() += 1;
        }
    }
    let mut ranked: Vec<_> = counts.into_iter().collect();
    ranked.sort_by(|a, b| b.1.cmp(&a.1).then_with(|| a.0.cmp(&b.0)));
    for (word, count) in ranked.iter().take(shown) {
        println!("{count:>4} {word}");
    }
}
