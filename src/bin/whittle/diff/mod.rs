//! `whittle diff`: its arguments, and the ways in which it is used.

mod git;
pub mod output;

use anyhow::{Context as _, Result, bail};
use clap::ColorChoice;
use output::{Form, Output};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whittle::diff::steps::History;
use whittle::diff::{self, Patterns, Settings};
use whittle::llvm::input::{self, Part};
use whittle::llvm::observe::Observer;
use whittle::llvm::{self, Context, Module};

/// The exit status after an error. 1 means that the modules differ.
pub const TROUBLE: u8 = 2;

/// Show the real changes between two LLVM modules
///
/// Exits with 0 if there are none, 1 if there are some, and 2 on trouble.
#[derive(clap::Args)]
#[command(
    override_usage = "whittle diff [OPTIONS] <A> <B>\n       whittle diff [OPTIONS] [--steps] --passes <PIPELINE> <A>"
)]
pub struct Arguments {
    /// The old and the new module, as text, bitcode, or an object or archive that holds bitcode; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Compare one file with itself after this pipeline
    #[arg(long, value_name = "PIPELINE")]
    passes: Option<String>,
    /// Show what each pass of the pipeline changes
    #[arg(long, requires = "passes")]
    steps: bool,
    /// Compare only the functions whose mangled or demangled name matches, and their own data; may be repeated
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
    /// Those of functions, parameters and calls, unless they say how a value is passed
    Attributes,
    /// Attachments and named metadata, unless the linker reads them
    Metadata,
}

impl Arguments {
    fn settings(&self) -> Settings {
        Settings {
            functions: Patterns::new(&self.function),
            debug_info: self.debug_info,
            ignore_flags: self.ignore.contains(&Aspect::Flags),
            ignore_attributes: self.ignore.contains(&Aspect::Attributes),
            ignore_metadata: self.ignore.contains(&Aspect::Metadata),
            context: self.unified,
        }
    }

    fn output(&self) -> Output {
        let form = match (self.json, self.stat) {
            (true, _) => Form::Json,
            (_, true) => Form::Stat,
            _ => Form::Unified,
        };
        Output::new(form, self.color)
    }
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.git {
        return git::run(&arguments)
            .or_else(|error| if has_reader_left(&error) { Ok(()) } else { Err(error) })
            .map(|()| ExitCode::SUCCESS);
    }
    let settings = arguments.settings();
    let (changes, labels) = match (&arguments.files[..], &arguments.passes) {
        ([path], Some(pipeline)) if arguments.steps => return steps(path, pipeline, &settings, arguments.output()),
        ([path], Some(pipeline)) => {
            let parts = read(path)?;
            let edit = |module| run_pipeline(module, pipeline, &mut |_| {});
            let labels = [path.display().to_string(), format!("{} after {pipeline}", path.display())];
            (diff::compare_files([&parts, &parts], &settings, edit)?, labels)
        }
        (_, Some(_)) => bail!("--passes compares one file with itself; give just one"),
        ([old, new], None) if old == new && old == Path::new("-") => bail!("only one side can be standard input"),
        ([old, new], None) => {
            let labels = [old, new].map(|path| path.display().to_string());
            (diff::compare_files([&read(old)?, &read(new)?], &settings, |_| Ok(()))?, labels)
        }
        _ => bail!("give two files, or one file and --passes"),
    };
    arguments.output().comparison(&changes, &labels, &[])?;
    Ok(ExitCode::from(u8::from(!changes.is_empty())))
}

/// Prints each step as soon as its pass has run, so that a crash loses none.
fn steps(path: &Path, pipeline: &str, settings: &Settings, mut output: Output) -> Result<ExitCode> {
    for part in input::modules(path)? {
        let context = Context::new();
        let module = part.parse(&context)?;
        let mut history = History::new(*module, settings);
        run_pipeline(*module, pipeline, &mut |run| {
            let shown = history.after(run).and_then(|changes| output.step(run, &part.suffix, changes));
            // A pipeline cannot be stopped, and its next pass may not survive invalid IR.
            shown.unwrap_or_else(|error| llvm::crash::exit(crate::report(&error, TROUBLE)))
        })?;
    }
    settings.functions.ensure_all_matched()?;
    let has_steps = output.end_steps(path, pipeline)?;
    Ok(ExitCode::from(u8::from(has_steps)))
}

/// Whether the output went to a pipe that is now closed, as when the user quits a pager.
pub fn has_reader_left(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(std::io::Error::kind) == Some(std::io::ErrorKind::BrokenPipe)
}

fn read(path: &Path) -> Result<Vec<Part>> {
    // The way to say "no file" to a diff program.
    if path == Path::new("/dev/null") { Ok(vec![Part::empty()]) } else { input::parts(path) }
}

fn run_pipeline(module: Module, pipeline: &str, observer: Observer) -> Result<()> {
    llvm::initialize_targets();
    whittle::plugin::run_named_passes(module, pipeline, Some(observer)).context("--passes")?;
    module.verify().with_context(|| format!("'{pipeline}' left invalid IR"))
}
