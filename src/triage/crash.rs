//! `whittle reduce -- COMMAND`: from a crashing clang, opt or llc line to an IR file and the shortest line that fails
//! on it in the same way.
//!
//! Every test runs the user's own tools, which may be of another LLVM than Whittle's, or have assertions.

use super::oracle::Unfit;
use super::toolchain::{Finished, Line, Tool, numbered_pass};
use crate::llvm::{Context, input};
use crate::reduce::{PrintedFailure, Script, Test};
use crate::sandbox::quote;
use anyhow::{Context as _, Result, bail, ensure};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// Options of the front end, and the options of llc that they stand for.
const BACK_END_OPTIONS: &[(&str, &str)] = &[
    ("mrelocation-model", "-relocation-model"),
    ("mcmodel", "-code-model"),
    ("target-cpu", "-mcpu"),
    ("target-abi", "-target-abi"),
    ("mfloat-abi", "-float-abi"),
];

pub struct Crash {
    /// It lacks only the input file.
    line: Line,
    pub input: PathBuf,
    failure: PrintedFailure,
    scratch: TempDir,
}

fn failure_of(line: &Line, input: &Path) -> Result<Option<PrintedFailure>> {
    let Finished { status, log } = line.clone().with_path(input).run()?;
    Ok(PrintedFailure::read(&log).filter(|_| !status.success()))
}

fn discarding_output(line: Line) -> Line {
    line.writing(Path::new("/dev/null"))
}

/// The lines of stock tools that may fail as a job of the front end does, each with its input.
fn stock_lines(job: &Line, scratch: &Path) -> Result<Vec<(Line, PathBuf)>> {
    let (raw, optimized) = (scratch.join("front-end.bc"), scratch.join("optimized.bc"));
    let Finished { status, log } = job.emitting_unoptimized_ir(&raw).run()?;
    if !status.success() {
        ensure!(PrintedFailure::is_crash(&log), "the source does not compile{}", quote(&log));
        let advice = "clang crashes in its front end, before there is any IR to reduce; reduce the source, with C-Vise for instance";
        bail!(Unfit(format!("{advice}{}", quote(log.split("\nStack dump without").next().unwrap_or_default()))));
    }
    let (own, options) = ((discarding_output(job.taking_ir()), raw.clone()), job.values("mllvm"));
    if !job.emitting_ir(&optimized).run()?.status.success() {
        let plugins = job.plugins().into_iter().map(|path| format!("-load-pass-plugin={path}"));
        let opt = discarding_output(job.sibling("opt").with(plugins).with(options));
        let printing = job.emitting_ir(&optimized).with_llvm_option("-print-pipeline-passes");
        let exact = std::process::Command::new(&printing.program).args(&printing.arguments).output()?.stdout;
        let pipelines = [job.pipeline(), String::from_utf8_lossy(&exact).trim().replace(",BitcodeWriterPass", "")];
        let lines = pipelines.map(|pipeline| (opt.clone().with([format!("-passes={pipeline}")]), raw.clone()));
        return Ok(lines.into_iter().chain([own]).collect());
    }
    let level = match job.level() {
        None => "O0",
        Some("Os" | "Oz") => "O2",
        Some("Og") => "O1",
        Some(level) => level,
    };
    let renamed = BACK_END_OPTIONS.iter().filter_map(|(own, llc)| Some(format!("{llc}={}", job.values(own).pop()?)));
    let features = job.values("target-feature");
    let features = (!features.is_empty()).then(|| format!("-mattr={}", features.join(",")));
    let llc = job
        .sibling("llc")
        .with([format!("-{level}"), "-filetype=obj".into()])
        .with(renamed)
        .with(features)
        .with(options);
    Ok(vec![(discarding_output(llc), optimized), own])
}

impl Crash {
    pub fn find(command: &Line) -> Result<Self> {
        let scratch = TempDir::with_prefix("whittle-").context("cannot make a temporary folder; check TMPDIR")?;
        let (lines, original) = match command.tool() {
            Tool::Opt | Tool::Llc => {
                let (line, mut input) = command.split_input();
                if input == Path::new("-") {
                    use std::io::IsTerminal;
                    ensure!(!std::io::stdin().is_terminal(), "the command names no file that exists");
                    let parts = input::modules(&input).context("the command names no file that exists")?;
                    input = scratch.path().join("stdin");
                    std::fs::write(&input, parts[0].bytes())?;
                }
                Context::new().read(&input)?;
                (vec![(discarding_output(line), input)], None)
            }
            Tool::Driver | Tool::FrontEnd => {
                let (job, failure) = Self::failing_job(command, scratch.path())?;
                (stock_lines(&job, scratch.path())?, Some(failure))
            }
            _ => bail!("'{}' is not clang, opt or llc; for another program, use --test", command.program),
        };
        let first = lines[0].0.clone().with_path(&lines[0].1);
        for (line, input) in lines {
            let failure = failure_of(&line, &input).ok().flatten();
            if let Some(failure) =
                failure.filter(|own| original.as_ref().is_none_or(|original| original.resembles(own)))
            {
                let mut crash = Self { line, input, failure, scratch };
                crash.check_that_input_matters()?;
                crash.narrow_to_pass()?;
                // The innermost frames of a stack overflow, for one, differ from run to run.
                failure_of(&crash.line, &crash.input)?.inspect(|again| crash.failure.keep_what_repeats(again));
                return Ok(crash);
            }
        }
        ensure!(original.is_none(), "clang fails on the source, but not on the IR that it makes of it");
        first.succeed()?;
        bail!(Unfit("the command does not crash".into()))
    }

    fn failing_job(command: &Line, scratch: &Path) -> Result<(Line, PrintedFailure)> {
        for job in command.jobs(scratch)?.into_iter().filter(|job| job.tool() == Tool::FrontEnd) {
            let job = job.without_value("dependency-file").writing(&scratch.join("unused.o"));
            let Finished { status, log } = job.run()?;
            if !status.success() {
                return Ok((
                    job,
                    PrintedFailure::read(&log).with_context(|| format!("clang fails with {status}{}", quote(&log)))?,
                ));
            }
        }
        bail!(Unfit("clang compiles every file without a crash; for a crash in LTO, link with -Wl,--save-temps and give opt or llc the bitcode".into()))
    }

    fn check_that_input_matters(&self) -> Result<()> {
        let (context, path) = (Context::new(), self.scratch.path().join("empty.ll"));
        std::fs::write(
            &path,
            context
                .read(&self.input)?
                .excerpt_without_globals()
                .module
                .to_string()
                .lines()
                .filter(|line| line.starts_with("target "))
                .collect::<Vec<_>>()
                .join("\n"),
        )?;
        let is_mistake = !self.failure.has_stack() && self.fails(&self.line, &path)?;
        ensure!(!is_mistake, "the command fails whatever its input: {}", self.failure);
        Ok(())
    }

    fn fails(&self, line: &Line, input: &Path) -> Result<bool> {
        Ok(failure_of(line, input)?.is_some_and(|other| self.failure.matches(&other)))
    }

    /// Goes over to the failing pass alone, on the module that it was given, if that fails too.
    fn narrow_to_pass(&mut self) -> Result<()> {
        if self.line.tool() != Tool::Opt {
            return Ok(());
        }
        let whole = self.line.clone().with_path(&self.input);
        let log = whole.clone().with(["-print-pass-numbers", "-opt-bisect-limit=-1"]).run()?.log;
        let Some((number, _)) = log.lines().rev().find_map(numbered_pass) else { return Ok(()) };
        let Ok(module) = whole.module_before(number, self.scratch.path()) else { return Ok(()) };
        let path = self.scratch.path().join("before.ll");
        std::fs::write(&path, module)?;
        for pipeline in super::bisect::spellings_of_failed_pass(&log, &self.line.pipeline()) {
            let line = self.line.clone().without_pipeline().with([format!("-passes={pipeline}")]);
            if let Some(failure) = failure_of(&line, &path)?.filter(|own| self.failure.resembles(own)) {
                (self.line, self.input, self.failure) = (line, path, failure);
                break;
            }
        }
        Ok(())
    }

    pub fn describe(&self) -> String {
        format!("Keeping this failure of {}: {}", self.line.program, self.failure)
    }

    pub fn test(&self) -> Result<Test<'static>> {
        let settings = self.line.environment.iter().map(|(name, value)| format!("{name}={value}"));
        let words = settings.chain([self.line.program.clone()]).chain(self.line.arguments.iter().cloned());
        let script = Script::new(&which::which("env")?, words.map(Into::into).collect(), false)?;
        Ok(Test::Script(script.failing_like(self.failure.clone())))
    }

    pub fn happens_on(&self, module: &[u8]) -> Result<bool> {
        let path = self.scratch.path().join("trial");
        std::fs::write(&path, module)?;
        self.fails(&self.line, &path)
    }

    /// The line that shows the failure on the result, without the options that it does not need.
    pub fn reproducer(&self, result: &[u8], name: &Path) -> Result<Line> {
        let (mut line, path) = (self.line.clone(), self.scratch.path().join("result"));
        std::fs::write(&path, result)?;
        // These say what the line is for, even where they are the default here.
        let stays = |word: &str| {
            ["-o", "-x", "-cc1"].contains(&word)
                || word.contains("triple")
                || word.contains("march")
                || word.contains("passes")
        };
        for index in (0..line.arguments.len()).rev() {
            if line.arguments[index].starts_with('-') && !stays(&line.arguments[index]) {
                let values = line.arguments[index + 1..].iter().take_while(|word| !word.starts_with('-')).count();
                let mut shorter = line.clone();
                shorter.arguments.drain(index..=index + values);
                if self.fails(&shorter, &path)? {
                    line = shorter;
                }
            }
        }
        Ok(line.with_path(name))
    }
}
