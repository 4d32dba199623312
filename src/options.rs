//! The one option grammar: `pass<flag;no-flag;key=value>`.
//!
//! A pass asks for each option that it has. What it never asked for is then an error that lists the rest.

use anyhow::{Result, anyhow, bail, ensure};
use std::fmt::Display;
use std::str::FromStr;

/// Splits at each `separator` that no `<>` or `()` encloses, so that a value can hold a pipeline.
pub fn split_outside_brackets(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let at_separator = move |character| {
        match character {
            '<' | '(' => depth += 1,
            '>' | ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        character == separator && depth == 0
    };
    text.split(at_separator).map(str::trim).filter(|item| !item.is_empty())
}

/// The text between the brackets, if `element` is `name` or `name<...>`.
pub fn options_of<'a>(element: &'a str, name: &str) -> Option<&'a str> {
    match element.strip_prefix(name)? {
        "" => Some(""),
        rest => rest.strip_prefix('<')?.strip_suffix('>'),
    }
}

pub struct Options<'a> {
    unread: Vec<&'a str>,
    valid: Vec<String>,
}

impl<'a> Options<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { unread: split_outside_brackets(text, ';').collect(), valid: Vec::new() }
    }

    fn take<T>(&mut self, read: impl Fn(&'a str) -> Option<T>) -> Vec<T> {
        let mut found = Vec::new();
        self.unread.retain(|item| read(item).map(|value| found.push(value)).is_none());
        found
    }

    /// `name` or `no-name`. The last one counts.
    pub fn flag(&mut self, name: &str, default: bool) -> bool {
        self.valid.push(format!("[no-]{name}"));
        let read = |item: &str| match item.strip_prefix("no-") {
            Some(rest) if rest == name => Some(false),
            _ => (item == name).then_some(true),
        };
        self.take(read).pop().unwrap_or(default)
    }

    /// Every `name=value`. `placeholder` stands for the value in the list of valid options.
    pub fn values<T: FromStr<Err: Display>>(&mut self, name: &str, placeholder: &str) -> Result<Vec<T>> {
        self.valid.push(format!("{name}={placeholder}"));
        let parse = |text: &str| text.parse().map_err(|cause| anyhow!("bad value '{text}' for {name}: {cause}"));
        self.take(|item| item.strip_prefix(name)?.strip_prefix('=')).into_iter().map(parse).collect()
    }

    /// The last `name=value`.
    pub fn value<T: FromStr<Err: Display>>(&mut self, name: &str, placeholder: &str) -> Result<Option<T>> {
        Ok(self.values(name, placeholder)?.pop())
    }

    /// The options in each `name<...>`, joined; `None` if `no-name` is given, or neither is and the `default` is off.
    pub fn stage(&mut self, name: &str, default: bool) -> Option<String> {
        self.valid.push(format!("{name}<...>, no-{name}"));
        let is_off = !self.take(|item| (item.strip_prefix("no-") == Some(name)).then_some(())).is_empty();
        let named = self.take(|item| options_of(item, name));
        (!is_off && (default || !named.is_empty())).then(|| named.join(";"))
    }

    /// The last of the bare words in `names`.
    pub fn choice(&mut self, names: &[&str]) -> Option<&'a str> {
        self.valid.extend(names.iter().map(|name| name.to_string()));
        self.take(|item| names.contains(&item).then_some(item)).pop()
    }

    /// Fails on an option that nobody asked for.
    pub fn finish(&self) -> Result<()> {
        let Some(unknown) = self.unread.first() else { return Ok(()) };
        ensure!(!self.valid.is_empty(), "unknown option '{unknown}'; this pass has none");
        bail!("unknown option '{unknown}'; the valid ones are {}", self.valid.join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_mention_counts() {
        let mut options = Options::new("a;no-a; no-b;b;n=1;n=2");
        assert!(!options.flag("a", true));
        assert!(options.flag("b", false));
        assert!(options.flag("c", true));
        assert_eq!(options.value("n", "N").unwrap(), Some(2));
        options.finish().unwrap();
    }

    #[test]
    fn a_value_can_hold_a_pipeline() {
        let mut options = Options::new("crash=function(a<x;y>,b);quiet");
        assert_eq!(options.value::<String>("crash", "P").unwrap().unwrap(), "function(a<x;y>,b)");
        assert!(options.flag("quiet", false));
    }

    #[test]
    fn errors_name_the_option_and_the_valid_ones() {
        let mut options = Options::new("cots;limit=x");
        options.flag("cost", true);
        let bad_value = options.value::<u32>("limit", "N").unwrap_err().to_string();
        assert_eq!(bad_value, "bad value 'x' for limit: invalid digit found in string");
        let unknown = options.finish().unwrap_err().to_string();
        assert_eq!(unknown, "unknown option 'cots'; the valid ones are [no-]cost, limit=N");
    }

    #[test]
    fn a_longer_name_is_another_pass() {
        assert_eq!(options_of("print<x><a;b>", "print<x>"), Some("a;b"));
        assert_eq!(options_of("pass", "pass"), Some(""));
        assert_eq!(options_of("passes", "pass"), None);
    }
}
