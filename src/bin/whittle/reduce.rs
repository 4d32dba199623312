//! `whittle reduce`.

use anyhow::{Result, ensure};
use clap::ArgGroup;
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whittle::llvm::surgery::Format;
use whittle::llvm::{Context, Module, input};
use whittle::reduce::reductions::{REDUCTIONS, Reduction};
use whittle::reduce::{Compile, Job, Outcome, Output, Plan, Script, Seconds, Test, reduce};

const UNINTERESTING: u8 = 2;
/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Reductions of llvm-reduce that Whittle does without, so a script may skip them.
const ABSENT: &[&str] =
    &["arguments-to-return", "distinct-metadata", "inline-call-sites", "opcodes", "sink-defs-to-uses"];

/// Find a small module that still shows a failure
///
/// Exits with 0 when done, 2 if the input is not interesting, 130 if interrupted, and 1 on an error. The best result
/// so far is always in the output file.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("failure").required(true).multiple(true)))]
pub struct Arguments {
    /// Text, bitcode, or an object or archive that holds bitcode; - reads standard input
    #[arg(required_unless_present = "print_delta_passes")]
    input: Option<PathBuf>,

    /// Run as `TEST ARGS FILE`; exit status 0 means that FILE is interesting
    #[arg(long, group = "failure", conflicts_with_all = ["crash", "crash_codegen", "hang"])]
    test: Option<PathBuf>,
    /// An argument for the test; may be repeated
    #[arg(long, value_name = "ARG", allow_hyphen_values = true, requires = "test")]
    test_arg: Vec<OsString>,
    /// Keep the crash of this pass pipeline, written as for `opt -passes=`
    #[arg(long, value_name = "PIPELINE", group = "failure")]
    crash: Option<String>,
    /// Keep the crash of the back end, after the --crash pipeline if there is one [default: the module's triple]
    #[arg(long, value_name = "TRIPLE", group = "failure", num_args = 0..=1, require_equals = true, default_missing_value = "")]
    crash_codegen: Option<String>,
    /// Keep the hang of this pass pipeline
    #[arg(long, value_name = "PIPELINE", group = "failure", conflicts_with_all = ["crash", "crash_codegen"])]
    hang: Option<String>,
    /// The limit on one test [default: 4 times the first run, plus 2; for --hang, 0.5 plus 0.0005 an instruction]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,

    /// Where the result goes; - is standard output [default: reduced.ll or reduced.bc]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Replace the input file
    #[arg(long, conflicts_with = "output")]
    in_place: bool,
    /// Write bitcode [default: by the output's extension, or else like the input]
    #[arg(long)]
    output_bitcode: bool,
    /// Give the test bitcode even if the input is text
    #[arg(long)]
    write_tmp_files_as_bitcode: bool,

    /// Run only these reductions, in this order
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    delta_passes: Option<Vec<String>>,
    /// Do not run these reductions
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    skip_delta_passes: Vec<String>,
    /// List the reductions
    #[arg(long, group = "failure")]
    print_delta_passes: bool,
    /// Stop after this many rounds [default: when nothing helps]
    #[arg(long, value_name = "N")]
    max_pass_iterations: Option<usize>,
    /// Run this many tests at once; the result is the same
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Show no progress
    #[arg(short, long)]
    quiet: bool,
    /// Let the test write core files and symbolized stack traces
    #[arg(long)]
    preserve_debug_environment: bool,
    /// Stop if a reduction makes invalid IR, which is a bug in Whittle, and do not just drop that candidate
    #[arg(long)]
    abort_on_invalid_reduction: bool,
    /// Accepted for llvm-reduce's sake: counting never changes the module
    #[arg(long, hide = true)]
    skip_verify_interesting_after_counting_chunks: bool,
}

impl Arguments {
    fn plan(&self) -> Result<Plan> {
        fn look_up<'a>(names: impl Iterator<Item = &'a String>) -> Result<Vec<&'static Reduction>> {
            names.map(|name| name.trim()).filter(|name| !name.is_empty()).map(Reduction::named).collect()
        }
        Ok(Plan {
            only: self.delta_passes.as_ref().map(|names| look_up(names.iter())).transpose()?,
            skipped: look_up(self.skip_delta_passes.iter().filter(|name| !ABSENT.contains(&name.trim())))?,
            max_rounds: self.max_pass_iterations.unwrap_or(usize::MAX),
            jobs: self.jobs,
            strict: self.abort_on_invalid_reduction,
        })
    }

    fn test(&self) -> Result<Test<'static>> {
        if let Some(program) = &self.test {
            return Script::new(program, self.test_arg.clone(), self.preserve_debug_environment).map(Test::Script);
        }
        let pipeline = self.crash.clone().or(self.hang.clone());
        let run = |module: Module, pipeline: &str| whittle::plugin::run_named_passes(module, pipeline, None);
        let compile = Compile::new(pipeline, run, self.crash_codegen.clone());
        Ok(if self.hang.is_some() { Test::Hang(compile) } else { Test::Crash(compile) })
    }

    fn output(&self, input: &Path, input_is_bitcode: bool) -> Result<Output> {
        ensure!(!self.in_place || input != Path::new("-"), "--in-place needs an input file");
        let extension = self.output.as_deref().and_then(Path::extension).unwrap_or_default();
        let bitcode = self.output_bitcode || extension == "bc" || input_is_bitcode && extension != "ll";
        let usual = if self.in_place { input } else { Path::new(if bitcode { "reduced.bc" } else { "reduced.ll" }) };
        Output::new(self.output.as_deref().unwrap_or(usual), bitcode)
    }
}

fn print_reductions() -> Result<ExitCode> {
    for reduction in REDUCTIONS {
        writeln!(std::io::stdout(), "{:<28} {}", reduction.name, reduction.summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let Some(path) = arguments.input.as_deref().filter(|_| !arguments.print_delta_passes) else {
        return print_reductions();
    };
    let mut reasons = Vec::new();
    for part in input::modules(path)? {
        let is_safe = !arguments.in_place || !part.is_embedded;
        ensure!(is_safe, "--in-place would lose the rest of {}; name another file with -o", path.display());
        let (plan, test) = (arguments.plan()?, arguments.test()?);
        let context = Context::new();
        let (module, source) = (part.parse(&context)?, Format::of(part.bytes()));
        let output = Some(arguments.output(path, source.bitcode)?);
        let format = if arguments.write_tmp_files_as_bitcode { Format::BITCODE } else { source };
        let job = Job { test, timeout: arguments.timeout, format, plan, output, quiet: arguments.quiet };
        match reduce(*module, job)? {
            Outcome::Reduced(_) => return Ok(ExitCode::SUCCESS),
            Outcome::Interrupted(_) => {
                eprintln!("whittle: interrupted");
                return Ok(ExitCode::from(INTERRUPTED));
            }
            Outcome::Uninteresting(reason) => reasons.push(format!("{} is not interesting: {reason}", part.name())),
        }
    }
    reasons.iter().for_each(|reason| eprintln!("whittle: {reason}"));
    Ok(ExitCode::from(UNINTERESTING))
}
