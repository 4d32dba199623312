//! `whittle reduce`.

use anyhow::{Result, ensure};
use clap::ArgGroup;
use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use whittle::interpret::DEFAULT_STEPS;
use whittle::llvm::surgery::Format;
use whittle::llvm::{Context, Module, input};
use whittle::plugin::foreign;
use whittle::reduce::reductions::{RECORDED, REDUCTIONS, Reduction};
use whittle::reduce::{Compile, Job, Outcome, Output, Plan, Script, Seconds, Test, reduce};
use whittle::triage::crash::Crash;
use whittle::triage::miscompile::{self, Fault};
use whittle::triage::{self, Line, Unfit, shell_words};

const UNINTERESTING: u8 = 2;
/// What a shell reports for Ctrl-C.
const INTERRUPTED: u8 = 130;

/// Reductions of llvm-reduce that Whittle does without, so a script may skip them.
const ABSENT: &[&str] = &["arguments-to-return", "distinct-metadata", "opcodes", "sink-defs-to-uses"];

/// Find a small module that still shows a failure
///
/// Exits with 0 when done, 2 if the input is not interesting, 130 if interrupted, and 1 on an error. The best result
/// so far is always in the output file.
#[derive(clap::Args)]
#[command(group(ArgGroup::new("failure").required(true).multiple(true)))]
pub struct Arguments {
    /// Text, bitcode, or an object or archive that holds bitcode; - reads standard input
    #[arg(required_unless_present_any = ["print_delta_passes", "command"])]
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
    /// Keep the wrong result of this pass pipeline, and the program free of undefined behaviour
    #[arg(long, value_name = "PIPELINE", group = "failure", conflicts_with_all = ["test", "crash", "crash_codegen", "hang"])]
    miscompile: Option<String>,
    /// Keep the wrong result of this machine's back end, after the --miscompile pipeline if there is one
    #[arg(long, group = "failure", conflicts_with_all = ["test", "crash", "crash_codegen", "hang"])]
    miscompile_codegen: bool,
    /// Keep the crash of this clang, opt or llc command, which also names the input
    #[arg(last = true, group = "failure", conflicts_with_all = ["input", "test", "crash", "crash_codegen", "hang", "miscompile", "miscompile_codegen", "in_place"])]
    command: Vec<String>,
    #[command(flatten)]
    programs: Programs,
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

/// How pipelines and programs run in this process.
#[derive(clap::Args)]
pub struct Programs {
    /// Load a pass plugin, as opt does; may be repeated
    #[arg(long, value_name = "FILE")]
    load_pass_plugin: Vec<PathBuf>,
    /// An option of LLVM or of a plugin, such as -slp-threshold=-100; may be repeated
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    mllvm: Vec<String>,
    /// How many instructions the interpreter may run
    #[arg(long, value_name = "N", default_value_t = DEFAULT_STEPS)]
    pub steps: u64,
}

impl Programs {
    pub fn prepare(&self) -> Result<()> {
        whittle::llvm::initialize_targets();
        self.load_pass_plugin.iter().try_for_each(|path| foreign::load(path))?;
        if self.mllvm.is_empty() { Ok(()) } else { foreign::set_options(&self.mllvm) }
    }

    fn plugin_words(&self) -> impl Iterator<Item = String> {
        self.load_pass_plugin.iter().map(|path| format!("--load-pass-plugin={}", Path::new(".").join(path).display()))
    }

    /// These options, for another command.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let options = self.mllvm.iter().map(|option| format!("--mllvm={option}"));
        self.plugin_words()
            .chain(options)
            .chain((self.steps != DEFAULT_STEPS).then(|| format!("--steps={}", self.steps)))
    }
}

/// LLVM's tools take long options with one dash too, and so do `reduce` and `bisect`.
pub fn with_two_dashes(words: impl Iterator<Item = OsString>, whittle: &clap::Command) -> Vec<OsString> {
    let mut words = Vec::from_iter(words);
    let name = words.get(1).filter(|name| *name == "reduce" || *name == "bisect");
    let Some(command) = name.and_then(|name| whittle.find_subcommand(name)) else { return words };
    let mut is_value = false;
    for word in words.iter_mut().skip(2).take_while(|word| *word != "--") {
        let text = word.to_string_lossy().into_owned();
        let name = text.split('=').next().unwrap_or_default().trim_start_matches('-');
        let is_option = !std::mem::take(&mut is_value) && text.starts_with('-');
        if is_option && (name == "help" || command.get_arguments().any(|option| option.get_long() == Some(name))) {
            is_value = !text.contains('=') && ["test-arg", "mllvm"].contains(&name);
            if !text.starts_with("--") {
                *word = [OsString::from("-"), word.clone()].into_iter().collect();
            }
        }
    }
    words
}

/// Prints why an input shows no fault of a compiler, which has a status of its own.
pub fn unfit_is_an_answer(outcome: Result<ExitCode>) -> Result<ExitCode> {
    outcome.or_else(|error| {
        eprintln!("whittle: {}", error.downcast::<Unfit>()?);
        Ok(ExitCode::from(UNINTERESTING))
    })
}

impl Arguments {
    fn plan(&self) -> Result<Plan> {
        fn look_up<'a>(names: impl Iterator<Item = &'a String>) -> Result<Vec<&'static Reduction>> {
            names.map(|name| name.trim()).filter(|name| !name.is_empty()).map(Reduction::named_or_recorded).collect()
        }
        Ok(Plan {
            only: self.delta_passes.as_ref().map(|names| look_up(names.iter())).transpose()?,
            skipped: look_up(self.skip_delta_passes.iter().filter(|name| !ABSENT.contains(&name.trim())))?,
            max_rounds: self.max_pass_iterations.unwrap_or(usize::MAX),
            jobs: self.jobs,
            strict: self.abort_on_invalid_reduction,
            ..Plan::default()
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

    fn say(&self, text: String) {
        if !self.quiet {
            eprintln!("{text}");
        }
    }

    /// Prints the command that shows the failure. It goes with the progress if standard output has the result.
    fn conclude(&self, command: &str) -> Result<()> {
        let text = format!("To reproduce it:\n  {command}");
        if self.output.as_deref() == Some(Path::new("-")) {
            self.say(text);
            return Ok(());
        }
        Ok(writeln!(std::io::stdout(), "{text}")?)
    }

    fn miscompile(
        &self,
        module: Module,
        job: impl FnOnce(Test<'static>) -> Job<'static>,
        result: &Path,
    ) -> Result<Outcome> {
        let fault = Fault {
            pipeline: self.miscompile.clone(),
            is_in_back_end: self.miscompile_codegen,
            budget: self.programs.steps,
        };
        triage::infer_layout(module);
        let outcome = miscompile::reduce(module, &fault, job, &|text| self.say(text))?;
        if let Outcome::Reduced(bytes) = &outcome {
            fault.describe(*Context::new().parse(bytes, "the result")?)?.into_iter().for_each(|line| self.say(line));
            let file = shell_words([result.display().to_string()]);
            let opt = |pipeline: &String| {
                let own = if pipeline.contains("whittle-") { "$(whittle flags opt) " } else { "" };
                let options = shell_words(
                    self.programs
                        .plugin_words()
                        .chain(self.programs.mllvm.clone())
                        .chain([format!("-passes={pipeline}")]),
                );
                format!("opt {own}{options} {file} | lli")
            };
            self.conclude(&match &self.miscompile {
                Some(pipeline) if !self.miscompile_codegen => {
                    format!("lli {file}; echo $?; {}; echo $?", opt(pipeline))
                }
                pipeline => format!("{}; echo $?", pipeline.as_ref().map_or(format!("lli {file}"), opt)),
            })?;
        }
        Ok(outcome)
    }
}

fn print_reductions() -> Result<ExitCode> {
    for reduction in REDUCTIONS.iter().chain(RECORDED) {
        writeln!(std::io::stdout(), "{:<28} {}", reduction.name, reduction.summary)?;
    }
    Ok(ExitCode::SUCCESS)
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    if arguments.print_delta_passes {
        return print_reductions();
    }
    arguments.programs.prepare()?;
    unfit_is_an_answer(match &arguments.input {
        Some(path) => reduce_file(&arguments, path, None),
        None => Line::pasted(&arguments.command).and_then(|line| Crash::find(&line)).and_then(|crash| {
            arguments.say(crash.describe());
            reduce_file(&arguments, &crash.input, Some(&crash))
        }),
    })
}

fn text_unless_order_matters(module: Module, crash: Option<&Crash>) -> Result<Format> {
    let is_plain = crash.map_or(Ok(true), |crash| crash.happens_on(&module.write(Format::TEXT)))?;
    Ok(Format { use_order: !is_plain, ..Format::TEXT })
}

fn reduce_file(arguments: &Arguments, path: &Path, crash: Option<&Crash>) -> Result<ExitCode> {
    let mut reasons = Vec::new();
    for part in input::modules(path)? {
        let is_safe = !arguments.in_place || !part.is_embedded;
        ensure!(is_safe, "--in-place would lose the rest of {}; name another file with -o", path.display());
        let (plans, context) = (vec![arguments.plan()?], Context::new());
        let test = crash.map_or_else(|| arguments.test(), Crash::test)?;
        let (module, source) = (part.parse(&context)?, Format::of(part.bytes()));
        let output = arguments.output(path, source.bitcode && crash.is_none())?;
        // What was last tested must be what is written, and text loses the order of uses.
        let own_format = crash.is_some() || arguments.miscompile.is_some() || arguments.miscompile_codegen;
        let format = match arguments.write_tmp_files_as_bitcode {
            true => Format::BITCODE,
            false if own_format && source.bitcode && !output.bitcode => text_unless_order_matters(*module, crash)?,
            false => source,
        };
        let (result, timeout, quiet) = (output.path().to_owned(), arguments.timeout, arguments.quiet);
        let job = |test| Job { test, timeout, format, plans, output: Some(output), quiet };
        let outcome = match own_format && crash.is_none() {
            true => arguments.miscompile(*module, job, &result)?,
            false => reduce(*module, job(test))?,
        };
        match outcome {
            Outcome::Reduced(bytes) => {
                crash.map(|crash| arguments.conclude(&crash.reproducer(&bytes, &result)?.to_string())).transpose()?;
                return Ok(ExitCode::SUCCESS);
            }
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
