//! `whittle diff`: its arguments, and the forms of its output.

use anstyle::{AnsiColor, Style};
use anyhow::{Context as _, Result, bail};
use clap::ColorChoice;
use itertools::Itertools;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whittle::diff::tokens::{Token, name_of, tokens};
use whittle::diff::{self, Change, Kind, Settings, Status, read, symbol};
use whittle::llvm::{self, Context};

const HEADING: Style = Style::new().bold();
const RANGE: Style = AnsiColor::Cyan.on_default();
const ADDED: Style = AnsiColor::Green.on_default();
const REMOVED: Style = AnsiColor::Red.on_default();
const NOTE: Style = Style::new().dimmed();

/// Show the real changes between two LLVM modules
///
/// Exits with 0 if there are none, 1 if there are some, and 2 on trouble.
#[derive(clap::Args)]
#[command(override_usage = "whittle diff [OPTIONS] <A> <B>\n       whittle diff [OPTIONS] --passes <PIPELINE> <A>")]
pub struct Arguments {
    /// The old and the new module, as text or bitcode; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Compare one file with itself after this pipeline
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Compare only the functions whose mangled or demangled name matches; may be repeated
    #[arg(long, short, value_name = "GLOB")]
    function: Vec<String>,
    /// Leave these out of the comparison
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ignore: Vec<Aspect>,
    /// Compare debug info too
    #[arg(long, short = 'g')]
    debug_info: bool,
    /// Show only how many lines changed in each function and global
    #[arg(long, conflicts_with = "json")]
    stat: bool,
    /// Write the changes as JSON
    #[arg(long)]
    json: bool,
    /// Show this many unchanged lines around a change
    #[arg(long, short = 'U', value_name = "LINES", default_value_t = 3)]
    unified: usize,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Act as a git diff driver: take git's arguments, and exit with 0 on a difference too
    #[arg(long, conflicts_with = "passes")]
    git: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Aspect {
    /// nsw, exact, inbounds, fast-math and the like
    Flags,
    /// Those of functions, parameters and calls
    Attributes,
    /// Attachments and named metadata
    Metadata,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    // LLVM would exit with 1, which here means that the modules differ.
    llvm::text::exit_on_fatal_error::<2>();
    // Separate contexts, so that both sides keep the names of their types.
    let contexts = [Context::new(), Context::new()];
    let both = |old, new| anyhow::Ok([read(&contexts[0], old)?, read(&contexts[1], new)?]);
    let (modules, labels) = match (&arguments.files[..], &arguments.passes) {
        ([path], _) if arguments.git => bail!("{} has a merge conflict; resolve it first", path.display()),
        ([path, old, _, _, new, _, _, renamed @ ..], _) if arguments.git => {
            let labels = [("a", path), ("b", renamed.first().unwrap_or(path))];
            (both(old, new)?, labels.map(|(side, path)| format!("{side}/{}", path.display())))
        }
        _ if arguments.git => bail!("--git takes the seven arguments that git gives a diff driver"),
        ([path], Some(pipeline)) => {
            let old = read(&contexts[0], path)?;
            let new = old.clone();
            llvm::initialize_targets();
            whittle::plugin::run_pipeline(*new, pipeline).context("--passes")?;
            new.verify().with_context(|| format!("'{pipeline}' left invalid IR"))?;
            ([old, new], [path.display().to_string(), format!("{} after {pipeline}", path.display())])
        }
        (_, Some(_)) => bail!("--passes compares one file with itself; give just one"),
        ([old, new], None) if old == new && old == Path::new("-") => bail!("only one side can be standard input"),
        ([old, new], None) => (both(old, new)?, [old, new].map(|path| path.display().to_string())),
        _ => bail!("give two files, or one file and --passes"),
    };
    let settings = Settings {
        functions: arguments.function,
        debug_info: arguments.debug_info,
        ignore_flags: arguments.ignore.contains(&Aspect::Flags),
        ignore_attributes: arguments.ignore.contains(&Aspect::Attributes),
        ignore_metadata: arguments.ignore.contains(&Aspect::Metadata),
        context: arguments.unified,
    };
    let changes = diff::compare(*modules[0], *modules[1], &settings)?;

    let choice = match arguments.color {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    };
    let mut out = anstream::AutoStream::new(std::io::stdout().lock(), choice);
    let mut text = BufWriter::new(&mut out);
    if arguments.json {
        let report = serde_json::json!({ "old": labels[0], "new": labels[1], "changes": changes });
        writeln!(text, "{report:#}")?;
    } else if arguments.stat {
        write_stat(&mut text, &changes)?;
    } else {
        changes.iter().try_for_each(|change| write_unified(&mut text, change, &labels))?;
    }
    text.flush()?;
    Ok(ExitCode::from(u8::from(!changes.is_empty() && !arguments.git)))
}

fn title(kind: Kind, name: &str) -> String {
    let shown = name.replace(char::is_control, "\u{fffd}");
    match (kind, symbol::demangle(name)) {
        (Kind::Module, _) => "(module)".to_owned(),
        (Kind::Metadata, _) => "(metadata)".to_owned(),
        (Kind::Type, _) => format!("%{shown}"),
        (_, Some(demangled)) => format!("@{shown} ({demangled})"),
        (_, None) => format!("@{shown}"),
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
    writeln!(out, "{HEADING}--- {old}\t{}{old_note}{HEADING:#}", title(change.kind, &change.name))?;
    writeln!(out, "{HEADING}+++ {new}\t{}{new_note}{HEADING:#}", title(change.kind, new_name))?;
    for hunk in &change.hunks {
        let ranges = format!("-{},{} +{},{}", hunk.old_start, hunk.old_lines, hunk.new_start, hunk.new_lines);
        let block = hunk.block.as_ref().map(|block| format!(" {block}")).unwrap_or_default();
        writeln!(out, "{RANGE}@@ {ranges} @@{RANGE:#}{block}")?;
        for line in &hunk.lines {
            match line.as_bytes()[0] {
                b'+' => writeln!(out, "{ADDED}{line}{ADDED:#}{}", demangled_note(line))?,
                b'-' => writeln!(out, "{REMOVED}{line}{REMOVED:#}{}", demangled_note(line))?,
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

fn write_stat(out: &mut impl Write, changes: &[Change]) -> Result<()> {
    let (added, removed) = changes.iter().fold((0, 0), |sum, change| (sum.0 + change.added, sum.1 + change.removed));
    let width = format!("+{}", added.max(removed)).len();
    for change in changes {
        let note = match (change.status, &change.new_name) {
            (Status::Added, _) => " (added)".to_owned(),
            (Status::Removed, _) => " (removed)".to_owned(),
            (Status::Renamed, Some(name)) => format!(" (renamed to {})", title(change.kind, name)),
            _ => String::new(),
        };
        let (plus, minus) = (format!("+{}", change.added), format!("-{}", change.removed));
        let title = title(change.kind, &change.name);
        writeln!(out, "{ADDED}{plus:>width$}{ADDED:#} {REMOVED}{minus:>width$}{REMOVED:#}  {title}{note}")?;
    }
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    if !changes.is_empty() {
        let functions = changes.iter().filter(|change| change.kind == Kind::Function).count();
        let parts = [(functions, "function"), (changes.len() - functions, "other item")];
        let subjects =
            parts.iter().filter(|(count, _)| *count > 0).map(|&(count, noun)| counted(count, noun)).join(" and ");
        writeln!(out, "{subjects} changed, {} added, {removed} removed", counted(added, "line"))?;
    }
    Ok(())
}
