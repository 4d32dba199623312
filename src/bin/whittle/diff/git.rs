//! The git diff driver. Whatever changed in a file, it prints something, and it lets git go on to the next file.

use super::Arguments;
use anyhow::{Context, Result, bail};
use clap::ValueEnum;
use std::path::Path;
use std::process::Command;
use whittle::diff::{Change, source};

#[derive(serde::Deserialize)]
struct Report {
    changes: Vec<Change>,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let (path, files, modes, new_path) = match &arguments.files[..] {
        [path] => {
            let label = path.display().to_string();
            let note = format!("{label}: it has a merge conflict; `git diff --no-ext-diff` shows it");
            return arguments.output().comparison(&[], &[label.clone(), label], &[note]);
        }
        [path, old, _, old_mode, new, _, new_mode, renamed @ ..] => {
            (path, [old, new], [old_mode, new_mode].map(|mode| mode.to_string_lossy()), renamed.first().unwrap_or(path))
        }
        _ => bail!("--git takes the seven arguments that git gives a diff driver"),
    };
    let labels = [format!("a/{}", path.display()), format!("b/{}", new_path.display())];
    let mut notes = Vec::new();
    if new_path != path {
        notes.push(format!("moved or copied from {}", path.display()));
    }
    // Git writes a dot for a side that does not exist.
    if modes[0] != modes[1] && !modes.contains(&".".into()) {
        notes.push(format!("the mode changed from {} to {}", modes[0], modes[1]));
    }
    // So that no file is taken for standard input.
    let files = files.map(|file| Path::new(".").join(file));
    let changes = changes(arguments, [&files[0], &files[1]], &labels, &mut notes).unwrap_or_else(|error| {
        notes.push(format!("{error:#}"));
        Vec::new()
    });
    let notes: Vec<_> = notes.iter().map(|note| format!("{}: {note}", new_path.display())).collect();
    arguments.output().comparison(&changes, &labels, &notes)
}

fn changes(
    arguments: &Arguments,
    files: [&Path; 2],
    labels: &[String; 2],
    notes: &mut Vec<String>,
) -> Result<Vec<Change>> {
    let read = |side: usize| std::fs::read(files[side]).with_context(|| format!("cannot read {}", labels[side]));
    let contents = [read(0)?, read(1)?];
    let contents = [&contents[0][..], &contents[1]];
    let is_new_or_gone = files.contains(&Path::new("/dev/null"));
    if contents[0] == contents[1] && !is_new_or_gone {
        return Ok(Vec::new());
    }
    let of_ir = compare(arguments, files, labels, arguments.debug_info).and_then(|changes| match changes[..] {
        [] if !arguments.debug_info => compare(arguments, files, labels, true),
        _ => Ok(changes),
    });
    match of_ir {
        Ok(of_ir) => {
            let changes = Vec::from_iter(source::comments(contents, arguments.unified).into_iter().chain(of_ir));
            if changes.is_empty() {
                notes.push("it changed, but not in what is compared; `git diff --no-ext-diff` shows how".into());
            }
            Ok(changes)
        }
        Err(cause) => {
            let text = source::lines(contents, arguments.unified);
            notes.push(format!("{}, since {cause}", if text.is_some() { "compared as text" } else { "not compared" }));
            Ok(Vec::from_iter(text))
        }
    }
}

/// In a process of its own, since damaged bitcode can crash LLVM's reader. An error is one line.
fn compare(arguments: &Arguments, files: [&Path; 2], labels: &[String; 2], debug_info: bool) -> Result<Vec<Change>> {
    let aspects = arguments.ignore.iter().filter_map(ValueEnum::to_possible_value);
    let output = Command::new(std::env::current_exe()?)
        .args(["diff", "--json", &format!("--unified={}", arguments.unified)])
        .args(arguments.function.iter().map(|pattern| format!("--function={pattern}")))
        .args(aspects.map(|aspect| format!("--ignore={}", aspect.get_name())))
        .args(debug_info.then_some("--debug-info"))
        .args(files)
        .output()?;
    if matches!(output.status.code(), Some(0 | 1)) {
        return Ok(serde_json::from_slice::<Report>(&output.stdout)?.changes);
    }
    let errors = String::from_utf8_lossy(&output.stderr);
    let Some(cause) = errors.lines().find_map(|line| line.strip_prefix("whittle: ")) else {
        bail!("the comparison ended with {}", output.status)
    };
    bail!((0..2).fold(cause.to_owned(), |cause, side| cause.replace(&*files[side].to_string_lossy(), &labels[side])))
}
