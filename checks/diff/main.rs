//! Checks that two modules which `whittle diff` calls equal link and behave alike. It shares no decision with the diff.

mod program;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Parser;
use fastrand::Rng;
use itertools::Itertools;
use program::{EDITS, Program};
use std::path::{Path, PathBuf};
use std::process::Command;
use whittle::diff::{self, Patterns, Settings};
use whittle::llvm::Context;
use whittle::llvm::surgery::ObjectFile;

const OPTIONS: [&str; 7] = [
    "--unified=3",
    "--debug-info",
    "--ignore=flags",
    "--ignore=attributes",
    "--ignore=metadata",
    "--ignore=flags,attributes,metadata",
    "--function=subject",
];
/// Pairs with the same old module, which is then built once.
const PAIRS_PER_MODULE: u64 = 10;

#[derive(Parser)]
struct Arguments {
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many pairs to try, each under every option
    #[arg(long, default_value_t = 100)]
    count: u64,
    /// Stop sooner, after this long
    #[arg(long, default_value_t = u64::MAX)]
    seconds: u64,
    /// Ask this program, as `PROGRAM diff OPTION OLD NEW`, and not the library
    #[arg(long, value_name = "PROGRAM")]
    whittle: Option<PathBuf>,
    /// Leave the modules of each finding in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
}

/// What the linked program prints, or `None` if it does not build.
type Behaviour = Option<String>;

#[derive(Default)]
struct Tally {
    equal: u64,
    /// Of those called equal.
    wrong: u64,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let scratch = tempfile::tempdir()?;
    let dir = scratch.path();
    std::fs::write(dir.join("runtime.c"), include_str!("runtime.c"))?;
    let compiled = Command::new("cc").args(["-c", "-fPIC", "runtime.c"]).current_dir(dir).status();
    ensure!(compiled.context("cannot start cc")?.success(), "the runtime does not compile");

    let started = std::time::Instant::now();
    let seeds = (arguments.seed..).zip(0..arguments.count).map(|(seed, _)| seed);
    let seeds = seeds.take_while(|_| started.elapsed().as_secs() < arguments.seconds);
    let (mut tallies, mut pairs, mut unlike) = (OPTIONS.map(|_| Tally::default()), 0, 0);
    for (module, seeds) in &seeds.chunk_by(|seed| seed / PAIRS_PER_MODULE) {
        let old = Program::random(&mut Rng::with_seed(!module));
        let old_behaviour = behaviour(&old.text(), dir)?.context("an unedited module does not build")?;
        for seed in seeds {
            let (new, edits) = edited(&old, &mut Rng::with_seed(seed));
            let texts = [old.text(), new.text()];
            let behaviours = [Some(old_behaviour.clone()), behaviour(&texts[1], dir)?];
            pairs += 1;
            unlike += u64::from(behaviours[0] != behaviours[1]);
            for (option, tally) in OPTIONS.iter().zip(&mut tallies) {
                let is_equal = match &arguments.whittle {
                    Some(program) => ask_command(program, option, &texts, dir)?,
                    None => ask_library(option, &texts)?,
                };
                tally.equal += u64::from(is_equal);
                if is_equal && !are_alike(&behaviours, option) {
                    tally.wrong += 1;
                    eprintln!("seed {seed}, {option}: called equal after a change of {}", edits.join(", "));
                    arguments.keep.iter().try_for_each(|kept| write_pair(&kept.join(seed.to_string()), &texts))?;
                }
            }
        }
    }
    println!("{pairs} pairs, of which {unlike} link or behave differently");
    for (option, Tally { equal, wrong }) in OPTIONS.iter().zip(&tallies) {
        println!("{option}: {equal} called equal, {wrong} of them wrongly");
    }
    ensure!(tallies.iter().all(|tally| tally.wrong == 0), "the diff hid a change");
    Ok(())
}

/// Valid IR with another text, and the names of the edits that led to it.
fn edited(old: &Program, rng: &mut Rng) -> (Program, Vec<&'static str>) {
    loop {
        let edits = (0..rng.usize(1..=3)).map(|_| EDITS[rng.usize(..EDITS.len())]).collect_vec();
        let mut new = old.clone();
        edits.iter().for_each(|(_, edit)| edit(&mut new, rng));
        if new.text() != old.text() && Context::new().parse(new.text().as_bytes(), "new").is_ok() {
            return (new, edits.iter().map(|(name, _)| *name).collect());
        }
    }
}

fn behaviour(text: &str, dir: &Path) -> Result<Behaviour> {
    let context = Context::new();
    std::fs::write(dir.join("module.o"), ObjectFile::compile(context.parse(text.as_bytes(), "module")?, false)?.bytes)?;
    if !Command::new("cc").args(["runtime.o", "module.o", "-o", "program"]).current_dir(dir).output()?.status.success()
    {
        return Ok(None);
    }
    let output = Command::new(dir.join("program")).output()?;
    Ok(Some(format!("{}\n{}", String::from_utf8_lossy(&output.stdout), output.status)))
}

/// `--function` speaks only of that function, so the rest of the program may differ or fail.
fn are_alike([old, new]: &[Behaviour; 2], option: &str) -> bool {
    let of_subject =
        |behaviour: &Behaviour| behaviour.as_ref()?.lines().find(|line| line.starts_with("subject:")).map(String::from);
    match option.starts_with("--function") {
        true => of_subject(new).is_none_or(|line| Some(line) == of_subject(old)),
        false => old == new,
    }
}

fn ask_library(option: &str, [old, new]: &[String; 2]) -> Result<bool> {
    let settings = Settings {
        functions: Patterns::new(option.strip_prefix("--function=").map(String::from).as_slice()),
        debug_info: option == "--debug-info",
        ignore_flags: option.contains("flags"),
        ignore_attributes: option.contains("attributes"),
        ignore_metadata: option.contains("metadata"),
        context: 0,
    };
    let contexts = [Context::new(), Context::new()];
    let modules = [contexts[0].parse(old.as_bytes(), "old")?, contexts[1].parse(new.as_bytes(), "new")?];
    Ok(diff::compare(*modules[0], *modules[1], &settings).is_empty())
}

fn ask_command(program: &Path, option: &str, texts: &[String; 2], dir: &Path) -> Result<bool> {
    write_pair(dir, texts)?;
    let output =
        Command::new(program).args(["diff", option]).args([dir.join("old.ll"), dir.join("new.ll")]).output()?;
    match output.status.code() {
        Some(status @ (0 | 1)) => Ok(status == 0),
        _ => bail!("{} failed: {}", program.display(), String::from_utf8_lossy(&output.stderr)),
    }
}

fn write_pair(dir: &Path, [old, new]: &[String; 2]) -> Result<()> {
    std::fs::create_dir_all(dir)?;
    std::fs::write(dir.join("old.ll"), old)?;
    Ok(std::fs::write(dir.join("new.ll"), new)?)
}
