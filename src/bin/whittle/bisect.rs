//! `whittle bisect`.

use crate::diff::output::{Form, Output as Diff};
use crate::reduce::{Programs, unfit_is_an_answer};
use anyhow::{Result, ensure};
use clap::ColorChoice;
use itertools::Itertools;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whittle::diff::{self, Kind, Settings, symbol};
use whittle::llvm::{Context, Format};
use whittle::reduce::{Output, Seconds};
use whittle::triage::bisect::{self, Culprit, Finding, Test};
use whittle::triage::{self, Line, shell_words};

/// Find the pass and the function behind a wrong result
///
/// Exits with 0 if it finds them, 2 if the program shows no fault of the compiler, and 1 on an error.
#[derive(clap::Args)]
#[command(
    override_usage = "whittle bisect [OPTIONS] <FILE> --passes <PIPELINE>\n       whittle bisect [OPTIONS] -- <COMMAND>..."
)]
pub struct Arguments {
    /// A program with a `main`, as text or bitcode
    #[arg(value_name = "FILE", required_unless_present = "command", requires = "passes")]
    input: Option<PathBuf>,
    /// The pipeline that gets it wrong, written as for `opt -passes=`
    #[arg(long, value_name = "PIPELINE", requires = "input")]
    passes: Option<String>,
    /// A clang, opt, llc or rustc command that builds a wrong program
    #[arg(last = true, conflicts_with = "input")]
    command: Vec<String>,
    /// A shell command that checks what COMMAND built [default: run the program]
    #[arg(long, value_name = "TEST", conflicts_with = "input")]
    test: Option<String>,
    /// The limit on one test [default: 4 times the first run, plus 2]
    #[arg(long, value_name = "SECONDS", conflicts_with = "input")]
    timeout: Option<Seconds>,
    /// Where the module from just before the wrong step goes
    #[arg(short, long, value_name = "FILE", default_value = "before.ll")]
    output: PathBuf,
    /// When to use colour
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    #[command(flatten)]
    programs: Programs,
}

/// Shows the guilty function alone, where a pass has changed many.
fn show_changes(culprit: &mut Culprit, colour: ColorChoice) -> Result<impl FnOnce() -> Result<()> + use<>> {
    let mut changes = Vec::new();
    if let (Some(before), Some(after)) = (&culprit.before, &culprit.after) {
        let [old, new] = [Context::new(), Context::new()];
        let settings = Settings { context: 3, ..Settings::default() };
        changes = diff::compare(*old.parse(before, "before")?, *new.parse(after, "after")?, &settings);
    }
    let changed =
        changes.iter().filter(|change| change.kind == Kind::Function).map(|change| change.name.clone()).collect_vec();
    if culprit.rewrite.is_none() && changed.iter().any(|name| culprit.functions.contains(name)) {
        changes.retain(|change| change.kind != Kind::Function || culprit.functions.contains(&change.name));
    } else if (1..=3).contains(&changed.len()) && !changed.iter().any(|name| culprit.functions.contains(name)) {
        culprit.functions = changed;
    }
    Ok(move || Diff::new(Form::Unified, colour).comparison(&changes, &["before", "after"].map(String::from), &[]))
}

fn report(mut finding: Finding, arguments: &Arguments, output: &Output) -> Result<()> {
    let context = Context::new();
    if let Some(bytes) = &finding.module {
        let format = if output.bitcode { Format::BITCODE } else { Format::TEXT };
        let bytes = context.parse(bytes, "before").map_or_else(|_| bytes.clone(), |module| module.write(format));
        output.update(&bytes).and_then(|()| output.finish(&bytes))?;
    }
    let show_changes = show_changes(&mut finding.culprit, arguments.color)?;
    let (Culprit { step, steps, functions, complaint, rewrite, .. }, mut out) = (&finding.culprit, std::io::stdout());
    let name = |name: &String| symbol::demangle(name).map_or(format!("@{name}"), |plain| format!("@{name} ({plain})"));
    let place = if functions.is_empty() { "the module".to_owned() } else { functions.iter().map(name).join(", ") };
    let pass = finding.culprit.pass_name();
    writeln!(out, "Step {step} of {steps} is the first to go wrong: pass '{pass}' on {place}")?;
    if let Some(limit) = rewrite {
        writeln!(out, "Its rewrite {limit} is to blame: limit={} is right, and limit={limit} is wrong.", limit - 1)?;
    }
    writeln!(out, "After it, the {} {complaint}\n", if arguments.test.is_some() { "test" } else { "program" })?;
    show_changes()?;
    if finding.module.is_some() {
        writeln!(out, "\nThe module from just before that step is in {}", arguments.output.display())?;
    }
    finding.notes.iter().try_for_each(|note| writeln!(out, "{note}"))?;
    let direct = finding.reduce_options.map(|options| (&arguments.output, options));
    let whole =
        arguments.input.as_ref().zip(arguments.passes.clone().map(|passes| vec!["--miscompile".into(), passes]));
    if let Some((file, options)) = direct.or(whole) {
        let words = [file.display().to_string()].into_iter().chain(arguments.programs.words()).chain(options);
        writeln!(out, "To reduce it:\n  whittle reduce {}", shell_words(words))?;
    }
    Ok(())
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let inputs = arguments.input.iter().map(PathBuf::as_path).chain(arguments.command.iter().map(Path::new));
    let is_safe = !inputs.into_iter().any(|input| is_same_file(input, &arguments.output));
    ensure!(is_safe, "{} would be overwritten; name another file with -o", arguments.output.display());
    let output =
        Output::new(&arguments.output, arguments.output.extension().is_some_and(|extension| extension == "bc"))?;
    arguments.programs.prepare()?;
    let context = Context::new();
    let finding = match arguments.input.as_ref().zip(arguments.passes.as_ref()) {
        Some((path, pipeline)) => {
            let module = context.read(path)?;
            triage::infer_layout(*module);
            bisect::of_pipeline(*module, pipeline, arguments.programs.steps)
        }
        None => {
            let test = Test { command: arguments.test.clone(), timeout: arguments.timeout };
            bisect::of_build(&Line::pasted(&arguments.command)?, &test, arguments.programs.steps)
        }
    };
    unfit_is_an_answer(finding.and_then(|finding| report(finding, &arguments, &output)).map(|()| ExitCode::SUCCESS))
}
