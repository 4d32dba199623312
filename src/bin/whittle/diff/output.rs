//! The forms of the output of `whittle diff`.

use anstream::AutoStream;
use anstyle::{AnsiColor, Style};
use anyhow::Result;
use clap::ColorChoice;
use itertools::Itertools;
use std::io::{BufWriter, Stdout, Write};
use std::path::Path;
use whittle::diff::{Change, Kind, Status, symbol};
use whittle::llvm::observe::PassRun;
use whittle::llvm::text::tokens::{Token, name_of, tokens};

/// Steps are written one by one, since a long pipeline has too many to hold.
const JSON_START: &str = "{\"steps\":[";

const HEADING: Style = Style::new().bold();
const RANGE: Style = AnsiColor::Cyan.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const NOTE: Style = Style::new().dimmed();

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Unified,
    Stat,
    Json,
}

pub struct Output {
    form: Form,
    out: BufWriter<AutoStream<Stdout>>,
    steps: usize,
}

#[derive(serde::Serialize)]
struct Step<'a> {
    number: usize,
    pass: &'a str,
    functions: Vec<String>,
    changes: &'a [Change],
}

impl Output {
    pub fn new(form: Form, colour: ColorChoice) -> Self {
        let choice = match colour {
            ColorChoice::Auto => anstream::ColorChoice::Auto,
            ColorChoice::Always => anstream::ColorChoice::Always,
            ColorChoice::Never => anstream::ColorChoice::Never,
        };
        Self { form, out: BufWriter::new(AutoStream::new(std::io::stdout(), choice)), steps: 0 }
    }

    pub fn comparison(mut self, changes: &[Change], labels: &[String; 2], notes: &[String]) -> Result<()> {
        if self.form == Form::Json {
            let mut report = serde_json::json!({ "old": labels[0], "new": labels[1], "changes": changes });
            if !notes.is_empty() {
                report["notes"] = notes.into();
            }
            writeln!(self.out, "{report:#}")?;
        } else {
            notes.iter().try_for_each(|note| writeln!(self.out, "{HEADING}{note}{HEADING:#}"))?;
            self.changes(changes, labels)?;
        }
        if self.form == Form::Stat && !changes.is_empty() {
            writeln!(self.out, "{}", summary(changes))?;
        }
        Ok(self.out.flush()?)
    }

    /// Shows what one pass changed, if anything, in the module `part` of its file.
    pub fn step(&mut self, run: &PassRun, part: &str, mut changes: Vec<Change>) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        self.steps += 1;
        changes.iter_mut().for_each(|change| change.parts = [part, part].map(String::from));
        let (number, pass) = (self.steps, &run.pass[..]);
        if self.form == Form::Json {
            let functions = run.functions.iter().map(|name| String::from_utf8_lossy(name).into()).collect();
            let step = serde_json::to_string(&Step { number, pass, functions, changes: &changes })?;
            write!(self.out, "{}\n{step}", if number == 1 { JSON_START } else { "," })?;
        } else if self.form == Form::Stat {
            writeln!(self.out, "{HEADING}*** {number}. {pass}{HEADING:#}")?;
            write_stat(&mut self.out, &changes)?;
        } else {
            for change in &changes {
                writeln!(self.out, "{HEADING}*** {number}. {pass}: {}{HEADING:#}", subject(change))?;
                write_hunks(&mut self.out, change)?;
            }
        }
        Ok(self.out.flush()?)
    }

    /// Returns whether there was a step.
    pub fn end_steps(mut self, file: &Path, pipeline: &str) -> Result<bool> {
        if self.form == Form::Json {
            let [file, pipeline] = [&file.to_string_lossy(), pipeline].map(serde_json::Value::from);
            let start = if self.steps == 0 { JSON_START } else { "" };
            writeln!(self.out, "{start}\n],\"file\":{file},\"passes\":{pipeline}}}")?;
        }
        self.out.flush()?;
        Ok(self.steps > 0)
    }

    fn changes(&mut self, changes: &[Change], labels: &[String; 2]) -> Result<()> {
        match self.form {
            Form::Stat => write_stat(&mut self.out, changes),
            _ => changes.iter().try_for_each(|change| write_unified(&mut self.out, change, labels)),
        }
    }
}

fn title(kind: Kind, name: &str) -> String {
    let shown = name.replace(char::is_control, "\u{fffd}");
    match kind {
        Kind::Text => "(text)".to_owned(),
        Kind::Comments => "(comments)".to_owned(),
        Kind::Archive => "(order of members)".to_owned(),
        Kind::Member => "(not IR)".to_owned(),
        Kind::Module => "(module)".to_owned(),
        Kind::Section => format!("(order in section {shown})"),
        Kind::Metadata => "(metadata)".to_owned(),
        Kind::Type => format!("%{shown}"),
        Kind::Global | Kind::Function => match symbol::demangle(name) {
            Some(demangled) => format!("@{shown} ({demangled})"),
            None => format!("@{shown}"),
        },
    }
}

fn write_unified(out: &mut impl Write, change: &Change, [old, new]: &[String; 2]) -> Result<()> {
    let (old_note, new_note) = match change.status {
        Status::Added => (" (absent)", " (added)"),
        Status::Removed => (" (removed)", " (absent)"),
        Status::Renamed => ("", " (renamed)"),
        Status::Changed => ("", ""),
    };
    let new_name = change.new_name.as_ref().unwrap_or(&change.name);
    let [old_part, new_part] = &change.parts;
    writeln!(out, "{HEADING}--- {old}{old_part}\t{}{old_note}{HEADING:#}", title(change.kind, &change.name))?;
    writeln!(out, "{HEADING}+++ {new}{new_part}\t{}{new_note}{HEADING:#}", title(change.kind, new_name))?;
    write_hunks(out, change)
}

fn write_hunks(out: &mut impl Write, change: &Change) -> Result<()> {
    for hunk in &change.hunks {
        let ranges = format!("-{},{} +{},{}", hunk.old_start, hunk.old_lines, hunk.new_start, hunk.new_lines);
        let block = hunk.block.as_ref().map(|block| format!(" {block}")).unwrap_or_default();
        writeln!(out, "{RANGE}@@ {ranges} @@{RANGE:#}{block}")?;
        for line in &hunk.lines {
            let note = || if change.kind == Kind::Text { String::new() } else { demangled_note(line) };
            match line.as_bytes()[0] {
                b'+' => writeln!(out, "{ADDED}{line}{ADDED:#}{}", note())?,
                b'-' => writeln!(out, "{REMOVED}{line}{REMOVED:#}{}", note())?,
                _ => writeln!(out, "{line}")?,
            }
        }
    }
    Ok(())
}

/// A comment with the first mangled symbol of a line.
fn demangled_note(line: &str) -> String {
    let mut symbols = tokens(line).filter(|(token, _)| *token == Token::Global);
    let demangled = symbols.find_map(|(_, text)| symbol::demangle(&String::from_utf8_lossy(&name_of(text))));
    demangled.map(|name| format!(" {NOTE}; {name}{NOTE:#}")).unwrap_or_default()
}

/// The lines added and removed.
fn totals(changes: &[Change]) -> (usize, usize) {
    changes.iter().fold((0, 0), |sum, change| (sum.0 + change.added, sum.1 + change.removed))
}

/// What changed, how, and where.
fn subject(change: &Change) -> String {
    let note = match (change.status, &change.new_name) {
        (Status::Added, _) => " (added)".to_owned(),
        (Status::Removed, _) => " (removed)".to_owned(),
        (Status::Renamed, Some(name)) => format!(" (renamed to {})", title(change.kind, name)),
        _ => String::new(),
    };
    let part = change.parts.iter().rfind(|part| !part.is_empty()).map(|part| format!(" in {part}"));
    format!("{}{note}{}", title(change.kind, &change.name), part.unwrap_or_default())
}

fn write_stat(out: &mut impl Write, changes: &[Change]) -> Result<()> {
    let (added, removed) = totals(changes);
    let width = format!("+{}", added.max(removed)).len();
    for change in changes {
        let (plus, minus) = (format!("+{}", change.added), format!("-{}", change.removed));
        writeln!(out, "{ADDED}{plus:>width$}{ADDED:#} {REMOVED}{minus:>width$}{REMOVED:#}  {}", subject(change))?;
    }
    Ok(())
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn summary(changes: &[Change]) -> String {
    let (added, removed) = totals(changes);
    let functions = changes.iter().filter(|change| change.kind == Kind::Function).count();
    let parts = [(functions, "function"), (changes.len() - functions, "other item")];
    let subjects =
        parts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).join(" and ");
    format!("{subjects} changed, {} added, {removed} removed", counted(added, "line"))
}
