//! Bisects a real compiler's command line, with a test of what it builds.
//!
//! The line falls into *jobs*: one for each source file, and the link. To try a step, the jobs before its own run as
//! they are, and those after it with no optimization. In the optimizer of clang and opt, the module is printed after
//! the step and compiled from there, which also stops the passes that a plugin calls required. Everywhere else,
//! `-opt-bisect-limit` skips the later passes.

use super::{Culprit, Finding, first_wrong, first_wrong_rewrite, spelling};
use crate::llvm::{Context, Format};
use crate::plugin::foreign;
use crate::reduce::{Seconds, run_with_limit};
use crate::sandbox;
use crate::triage::oracle::{Oracle, Unfit, Verdict};
use crate::triage::toolchain::{Line, Tool, numbered_pass};
use anyhow::{Context as _, Result, bail, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};
use tempfile::TempDir;

const FIRST_TEST_LIMIT: Duration = Duration::from_secs(60);

pub struct Test {
    /// Shell text. Without it, the program that the command builds is run.
    pub command: Option<String>,
    pub timeout: Option<Seconds>,
}

/// How far a job optimizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cut {
    /// So many passes, by `-print-pass-numbers`.
    Printed(usize),
    /// The whole optimizer, and nothing of the back end.
    Optimizer,
    Limit(usize),
}

struct Step {
    job: usize,
    cut: Cut,
    pass: String,
    function: Option<String>,
}

/// How a test ended, and what it printed.
#[derive(Clone, PartialEq, Eq)]
struct Response {
    ending: String,
    output: Vec<u8>,
}

fn can_print(job: &Line) -> bool {
    matches!(job.tool(), Tool::FrontEnd | Tool::Opt)
}

fn limited(job: &Line, limit: usize) -> Line {
    let line = job.clone().with_llvm_option(&format!("-opt-bisect-limit={limit}"));
    // Threads would number the passes in another order each time.
    match job.tool() {
        Tool::Rustc => line.without(|word| word.contains("incremental=")).with(["-Ccodegen-units=1"]),
        Tool::Linker => line.with(["-plugin-opt=jobs=1"]),
        _ => line,
    }
}

/// Reads such as `licm on loop %3 in function f`, `SROAPass on f`, `inline on (f)` or `ISel on function (f)`.
fn step(job: usize, cut: Cut, text: &str) -> Step {
    let (pass, unit) = text.rsplit_once(" on ").unwrap_or((text, ""));
    let name = unit.rsplit(' ').next().unwrap_or_default().trim_matches(['(', ')']);
    let is_function = !name.is_empty() && !unit.contains("module") && !unit.contains(", ") && !name.starts_with('%');
    Step { job, cut, pass: pass.into(), function: is_function.then(|| name.into()) }
}

fn list_steps(index: usize, job: &Line) -> Result<Vec<Step>> {
    let mut line = limited(job, i32::MAX as usize - 1);
    if can_print(job) {
        line = line.with_llvm_option("-print-pass-numbers");
    }
    let (mut steps, mut optional) = (Vec::new(), Vec::<Step>::new());
    for text in line.succeed()?.lines() {
        let gated = text.strip_prefix("BISECT: running pass (").and_then(|rest| rest.split_once(") "));
        if let Some((Ok(number), rest)) = gated.map(|(number, rest)| (number.parse(), rest)) {
            optional.push(step(index, Cut::Limit(number), rest));
        } else if let Some((number, rest)) = numbered_pass(text) {
            // An optional pass has just been listed, by the name that a pipeline uses.
            let own = step(index, Cut::Printed(number), rest);
            steps.push(Step { pass: optional.drain(..).next_back().map_or(own.pass, |named| named.pass), ..own });
        }
    }
    if let Some(last) = steps.last_mut() {
        last.cut = Cut::Optimizer;
    }
    steps.extend(optional);
    Ok(steps)
}

struct Build {
    jobs: Vec<Line>,
    steps: Vec<Step>,
    test: Command,
    timeout: Duration,
    scratch: TempDir,
}

impl Build {
    fn file(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    /// The module of a job at a cut. It is the optimizer's result if the cut is in the back end.
    fn module(&self, job: &Line, cut: Cut) -> Result<Vec<u8>> {
        let path = self.file("cut.ir");
        _ = std::fs::remove_file(&path);
        match cut {
            Cut::Printed(count) => return Ok(job.module_before(count + 1, self.scratch.path())?.into()),
            _ if can_print(job) => job.emitting_ir(&path).succeed()?,
            Cut::Limit(limit) if job.tool() != Tool::Llc => limited(job, limit)
                .with_llvm_option(&format!("-opt-bisect-print-ir-path={}", path.display()))
                .succeed()?,
            _ => return Ok(std::fs::read(job.split_input().1)?),
        };
        Ok(std::fs::read(path)?)
    }

    fn run_job(&self, job: &Line, cut: Cut) -> Result<()> {
        if let Cut::Limit(limit) = cut {
            return limited(job, limit).succeed().map(drop);
        }
        let path = self.file("input.ir");
        std::fs::write(&path, self.module(job, cut)?)?;
        let rest = job.taking_ir().without_value("fpass-plugin");
        let rest =
            if job.tool() == Tool::Opt { rest.without_pipeline().with(["-passes=verify"]) } else { limited(&rest, 0) };
        rest.with_path(&path).succeed().map(drop)
    }

    /// Where the job of a step stands when so many steps are done.
    fn cut(&self, job: usize, done: usize) -> Cut {
        let last = self.steps[..done].last().filter(|step| step.job == job);
        let has_optimizer = self.steps.iter().any(|step| step.job == job && step.cut == Cut::Optimizer);
        last.map_or(if has_optimizer { Cut::Printed(0) } else { Cut::Limit(0) }, |step| step.cut)
    }

    fn build(&self, done: usize) -> Result<()> {
        for (index, job) in self.jobs.iter().enumerate() {
            match self.steps[done..].iter().any(|step| step.job == index) {
                true => self.run_job(job, self.cut(index, done))?,
                false if job.tool() == Tool::Rustc => limited(job, i32::MAX as usize - 1).succeed().map(drop)?,
                false => job.succeed().map(drop)?,
            }
        }
        Ok(())
    }

    fn run_test(&mut self) -> Result<Response> {
        let (ending, output) = run_with_limit(&mut self.test, self.timeout)?;
        Ok(Response { ending, output })
    }

    fn respond(&mut self, done: usize) -> Result<Response> {
        self.build(done).with_context(|| format!("the build fails when it stops after step {done}"))?;
        self.run_test()
    }

    fn limit_rewrites(&mut self, job: usize, original: &Line, pass: &str, limit: usize) {
        const VARIABLE: &str = "WHITTLE_OPTIONS";
        let mut line = original.clone();
        let set = line.environment.iter().rfind(|(name, _)| name == VARIABLE).map(|(_, value)| value.clone());
        let options = set.or(std::env::var(VARIABLE).ok()).unwrap_or_default();
        line.environment.push((VARIABLE.into(), format!("{options},{pass}<limit={limit}>")));
        if line.tool() == Tool::Opt {
            let pipeline = spelling::with_limit(&line.pipeline(), pass, limit);
            line = line.without_pipeline().with([format!("-passes={pipeline}")]);
        }
        self.jobs[job] = line;
    }

    /// The module together with the unoptimized IR of the other source files.
    fn whole_program(&self, job: usize, module: &[u8]) -> Result<Vec<u8>> {
        let others =
            self.jobs.iter().enumerate().filter(|(index, other)| *index != job && other.tool() == Tool::FrontEnd);
        sandbox::compile(FIRST_TEST_LIMIT, |_| {
            let (context, path) = (Context::new(), self.file("other.bc"));
            let whole = context.parse(module, "the compiler's IR")?;
            for (_, other) in others.filter(|_| self.jobs[job].tool() == Tool::FrontEnd) {
                other.emitting_unoptimized_ir(&path).succeed()?;
                ensure!(whole.link(context.read(&path)?), "the files cannot be linked");
            }
            Ok(whole.write(Format::BITCODE))
        })
    }

    /// Finds the options under which the reducer sees the fault.
    fn prepare_reduction(&self, finding: &mut Finding, step: &Step, budget: u64) -> Result<()> {
        let (context, job) = (Context::new(), &self.jobs[step.job]);
        let program =
            self.whole_program(step.job, finding.module.as_deref().context("the compiler did not show its IR")?)?;
        let module = context.reload(&program)?;
        finding.module = Some(program);
        let plugins = Vec::from_iter(job.plugins().into_iter().filter(|path| !path.ends_with("libwhittle.so")));
        let options = |pipeline| {
            let loads = plugins.iter().map(|path| format!("--load-pass-plugin={path}"));
            Some(loads.chain(["--miscompile".into(), pipeline]).collect())
        };
        plugins.iter().try_for_each(|path| foreign::load(Path::new(path)))?;
        let is_back_end = matches!(step.cut, Cut::Limit(_)) && finding.culprit.after.is_none();
        if module.function("main").is_none_or(|main| main.is_declaration()) {
            // It cannot be tried here, but is likely to do once the user has added a caller.
            let likely = spelling::spellings(&job.pipeline(), &step.pass).into_iter().next();
            finding.reduce_options = match is_back_end {
                true => Some(vec!["--miscompile-codegen".into()]),
                false => options(likely.map_or(job.pipeline(), |repeat| repeat.pipeline)),
            };
        }
        let oracle = Oracle::new(*module, budget)?;
        if is_back_end {
            ensure!(oracle.judge_natively(*module, true)? != Verdict::Right, "it is right under lli's back end");
            finding.reduce_options = Some(vec!["--miscompile-codegen".into()]);
            return Ok(());
        }
        let repeat = spelling::repeat(*module, &job.pipeline(), &step.pass, &oracle)
            .context("the pass alone does not repeat it")?;
        finding.reduce_options = options(repeat.pipeline);
        finding.culprit.pass = repeat.name;
        Ok(())
    }
}

fn test_command(line: &Line, test: &Test) -> Result<Command> {
    if let Some(text) = &test.command {
        let mut shell = Command::new("sh");
        // A bare name of a file would be looked for on PATH.
        let is_file = Path::new(text).is_file();
        shell.args(["-c", if is_file { "\"$0\"" } else { text }]).arg(Path::new(".").join(text));
        return Ok(shell);
    }
    let stops_early = line.arguments.iter().any(|word| ["-c", "-S", "-shared"].contains(&&word[..]));
    let output = line.values("o").pop().or((line.tool() == Tool::Driver).then(|| "a.out".into()));
    let program = output.filter(|_| matches!(line.tool(), Tool::Driver | Tool::Rustc) && !stops_early);
    Ok(Command::new(
        Path::new(".").join(program.context("the command builds no program to run; say how to check it with --test")?),
    ))
}

/// Whatever the test does without optimization counts as right.
pub fn of_build(line: &Line, test: &Test, budget: u64) -> Result<Finding> {
    let scratch = TempDir::with_prefix("whittle-").context("cannot make a temporary folder; check TMPDIR")?;
    ensure!(line.tool() != Tool::Other, "'{}' is not clang, opt, llc or rustc", line.program);
    let (command, jobs) = (test_command(line, test)?, line.jobs(scratch.path())?);
    let steps = jobs.iter().enumerate().map(|(index, job)| list_steps(index, job)).collect::<Result<Vec<_>>>();
    let steps = Vec::from_iter(
        steps.context("the command fails; for a crash, use `whittle reduce -- COMMAND`")?.into_iter().flatten(),
    );
    let timeout = test.timeout.map_or(FIRST_TEST_LIMIT, Duration::from);
    let mut build = Build { jobs, steps, test: command, timeout, scratch };
    let finding = search(&mut build, test, budget);
    // The output is left as the command makes it.
    line.succeed()?;
    finding
}

fn search(build: &mut Build, test: &Test, budget: u64) -> Result<Finding> {
    let count = build.steps.len();
    build.build(0).context("the build fails with no optimization")?;
    let (started, right) = (Instant::now(), build.run_test()?);
    if started.elapsed() >= build.timeout {
        bail!(Unfit(format!(
            "the test has not ended after {:?}, even with no optimization; --timeout allows more",
            build.timeout
        )));
    } else if test.timeout.is_none() {
        build.timeout = 4 * started.elapsed() + Duration::from_secs(2);
    }
    let (again, wrong) = (build.run_test()?, build.respond(count)?);
    // What a test prints counts only where its status tells nothing.
    let reads_output = right.ending == wrong.ending || test.command.is_none() && again == right;
    let differs =
        |response: &Response| response.ending != right.ending || reads_output && response.output != right.output;
    if differs(&again) {
        bail!(Unfit("the test is flaky: two runs of one build give different results".into()));
    } else if !differs(&wrong) {
        bail!(Unfit(format!("the test {} and prints the same, with optimization and without", right.ending)));
    }
    let done = first_wrong(0, count, |done| Ok(differs(&build.respond(done)?)))?;
    let response = build.respond(done)?;
    if !differs(&response) || differs(&build.respond(done - 1)?) {
        bail!(Unfit(format!("the test is flaky: step {done} does not make the same difference twice")));
    }
    let complaint = match response.ending == right.ending {
        true => "prints something else".to_owned(),
        false => format!("{}, where with no optimization it {}", response.ending, right.ending),
    };
    let Step { job, cut, ref pass, ref function } = build.steps[done - 1];
    let functions = function.iter().cloned().collect();
    let mut culprit =
        Culprit { step: done, steps: count, pass: pass.clone(), functions, complaint, ..Culprit::default() };
    let (original, is_back_end) = (
        build.jobs[job].clone(),
        matches!(cut, Cut::Limit(_)) && !matches!(build.jobs[job].tool(), Tool::Linker | Tool::Rustc),
    );
    culprit.before = build.module(&original, build.cut(job, done - 1)).ok();
    culprit.after = build.module(&original, cut).ok().filter(|_| !is_back_end);
    let module = culprit.before.clone();
    if culprit.takes_limit() {
        culprit.rewrite = first_wrong_rewrite(|limit| {
            build.limit_rewrites(job, &original, &culprit.pass, limit);
            Ok(differs(&build.respond(done)?))
        })?;
        if let Some(limit) = culprit.rewrite {
            [culprit.before, culprit.after] = [limit - 1, limit].map(|limit| {
                build.limit_rewrites(job, &original, &culprit.pass, limit);
                build.module(&build.jobs[job], cut).ok()
            });
        }
        build.jobs[job] = original;
    }
    let mut finding = Finding { culprit, module, reduce_options: None, notes: Vec::new() };
    if let Err(cause) = finding.culprit.blame_function(budget) {
        finding.notes.push(format!("Whittle cannot read this compiler's IR: {cause:#}"));
        (finding.culprit.before, finding.culprit.after) = (None, None);
    } else if let Err(cause) = build.prepare_reduction(&mut finding, &build.steps[done - 1], budget) {
        let label = if cause.is::<Unfit>() {
            "The pass may be innocent"
        } else {
            "That module does not show the fault by itself"
        };
        finding.notes.push(format!("{label}: {cause:#}"));
    }
    Ok(finding)
}
