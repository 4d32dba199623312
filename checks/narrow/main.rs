//! Proves with z3 that narrowed functions refine the originals, and makes inputs for `whittle-narrow`.
//! It shares only the LLVM layer with the pass.

mod borders;
mod execute;
mod faults;
mod graphs;
mod loops;
mod semantics;
mod smt;

use anyhow::{Context as _, Result, bail, ensure};
use clap::{Args, Parser};
use execute::{Question, TooManyReadings};
use smt::{Script, Solver, Verdict};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use whittle::llvm::{self, Context, Function, Inst, Module, Opcode, OwnedModule, Place};

/// z3's resource limits.
const EFFORT_FOR_CASES: u64 = 10_000_000;
const EFFORT_FOR_UNDEF: u64 = 500_000;
const EFFORT_FOR_GRAPHS: u64 = 2_000_000;

#[derive(Parser)]
enum Command {
    /// Prove that each function of AFTER refines its namesake in BEFORE
    Prove { before: PathBuf, after: PathBuf },
    /// List the named operations that work in fewer bits in AFTER than in BEFORE
    Narrowed { before: PathBuf, after: PathBuf },
    /// Narrow random graphs, and prove each result
    Graphs {
        #[command(flatten)]
        seeds: Seeds,
        /// Spoil each result in this way, so that a proof should fail
        #[arg(long)]
        plant: Option<faults::Fault>,
    },
    /// Print the random graphs in which LLVM's trunc combine finds more to narrow
    Leftovers(Seeds),
    /// Print a C program of random loops, to be built with -fwrapv
    Loops(Seeds),
    /// Print a C program that tests random loops at the borders of their checks, and long sums on the largest terms
    Borders(Seeds),
}

#[derive(Args)]
struct Seeds {
    #[arg(long, default_value_t = 0)]
    seed: u64,
    #[arg(long, default_value_t = 100)]
    count: u64,
}

impl Seeds {
    fn all(&self) -> std::ops::Range<u64> {
        self.seed..self.seed.saturating_add(self.count)
    }
}

fn ask(solver: &mut Solver, before: Function, after: Function, question: Question) -> Result<Verdict> {
    let mut script = Script::default();
    let failure = execute::failure(&mut script, before, after, question)?;
    let effort = if question.unsteady_argument.is_some() { EFFORT_FOR_UNDEF } else { solver.effort };
    match solver.exclude(&script, &failure, effort)? {
        Verdict::Refuted(_) if !question.quantifies && before.insts().any(|it| it.opcode() == Opcode::Freeze) => {
            ask(solver, before, after, Question { quantifies: true, ..question })
        }
        verdict => Ok(verdict),
    }
}

/// The verdict, and the number of arguments for which it was also proved with `undef`.
fn judge(solver: &mut Solver, before: Function, after: Function) -> Result<(Verdict, u64)> {
    let (plain, mut with_undef) = (Question { unsteady_argument: None, quantifies: false }, 0);
    let verdict = ask(solver, before, after, plain)?;
    for (at, argument) in before.arguments().enumerate().filter(|_| matches!(verdict, Verdict::Proved)) {
        let is_integer = argument.ty().scalar().int_width().is_some();
        if !is_integer || !argument.is_used() || before.attributes().has(Place::Parameter(at), "noundef") {
            continue;
        }
        match ask(solver, before, after, Question { unsteady_argument: Some(at), ..plain }) {
            Ok(Verdict::Proved) => with_undef += 1,
            Ok(refuted @ Verdict::Refuted(_)) => return Ok((refuted, with_undef)),
            Err(error) if !error.is::<TooManyReadings>() => return Err(error),
            _ => {}
        }
    }
    Ok((verdict, with_undef))
}

fn prove(before: &Path, after: &Path) -> Result<()> {
    let (context, mut solver) = (Context::new(), Solver::start(EFFORT_FOR_CASES)?);
    let (before, after) = (context.read(before)?, context.read(after)?);
    for old in before.definitions() {
        let name = old.name();
        let new =
            after.function(&name).filter(|new| !new.is_declaration()).with_context(|| format!("@{name} is gone"))?;
        match judge(&mut solver, old, new).with_context(|| format!("@{name}"))?.0 {
            Verdict::Proved => println!("proved @{name}"),
            Verdict::Refuted(inputs) => bail!("counterexample for @{name}:\n{inputs}"),
            Verdict::TimedOut => bail!("z3 gave up on @{name}"),
        }
    }
    Ok(())
}

/// A line for each named operation that works in fewer bits in `after`.
fn narrowed(before: Module, after: Module) -> String {
    let width = |inst: Inst| {
        let measured = if inst.opcode() == Opcode::ICmp { inst.operand(0) } else { *inst };
        measured.ty().scalar().int_width().filter(|_| inst.has_name() && !inst.opcode().is_cast())
    };
    let mut lines = String::new();
    for (old, new) in before.definitions().zip(after.definitions()) {
        let widths: HashMap<_, _> = old.insts().filter_map(|inst| Some((inst.name(), width(inst)?))).collect();
        for inst in new.insts() {
            if let (Some(to), Some(&from)) = (width(inst), widths.get(&inst.name()))
                && to < from
            {
                lines += &format!("@{} %{}: {} from i{from} to i{to}\n", new.name(), inst.name(), inst.opcode().name());
            }
        }
    }
    lines
}

fn random_graph(context: &Context, seed: u64) -> Result<OwnedModule<'_>> {
    let module = context.parse(graphs::module(seed).as_bytes(), &format!("seed {seed}"))?;
    module.run_passes("dce").map(|()| module)
}

fn after<'a>(pipeline: &str, module: &OwnedModule<'a>) -> Result<OwnedModule<'a>> {
    let copy = module.clone();
    whittle::plugin::run_pipeline(*copy, pipeline).map(|()| copy)
}

fn print_leftovers(seeds: &Seeds) -> Result<()> {
    for seed in seeds.all() {
        let context = Context::new();
        let ours = after("whittle-narrow", &random_graph(&context, seed)?)?;
        let left = narrowed(*ours, *after("aggressive-instcombine", &ours)?);
        if !left.is_empty() {
            println!("seed {seed}:\n{left}{}", *ours);
        }
    }
    Ok(())
}

fn prove_graphs(seeds: &Seeds, fault: Option<faults::Fault>) -> Result<()> {
    let mut solver = Solver::start(EFFORT_FOR_GRAPHS)?;
    let (mut unchanged, mut proved, mut timed_out, mut with_undef) = (0, 0, 0, 0);
    for seed in seeds.all() {
        let context = Context::new();
        let before = random_graph(&context, seed)?;
        let after = after("whittle-narrow", &before)?;
        let [old, new] = [&before, &after].map(|module| module.function("f").expect("the generator names it so"));
        after.verify().with_context(|| format!("invalid IR from seed {seed}:\n{}\n{}", *before, new.value()))?;
        let narrowed = new.value().to_string();
        fault.into_iter().for_each(|fault| fault.plant(old, new));
        if new.value().to_string() == if fault.is_some() { narrowed } else { old.value().to_string() } {
            unchanged += 1;
            continue;
        }
        let (verdict, arguments) = judge(&mut solver, old, new).with_context(|| format!("seed {seed}"))?;
        with_undef += arguments;
        match verdict {
            Verdict::Proved => proved += 1,
            Verdict::TimedOut => timed_out += 1,
            Verdict::Refuted(inputs) => {
                bail!("counterexample for seed {seed}:\n{}\n{}\n{inputs}", *before, new.value())
            }
        }
    }
    println!("{proved} proved, {timed_out} timed out, {unchanged} unchanged, {with_undef} arguments proved as undef");
    ensure!(proved > 0, "nothing was proved");
    Ok(())
}

fn main() -> Result<()> {
    llvm::initialize_targets();
    match Command::parse() {
        Command::Prove { before, after } => prove(&before, &after)?,
        Command::Narrowed { before, after } => {
            let context = Context::new();
            print!("{}", narrowed(*context.read(&before)?, *context.read(&after)?));
        }
        Command::Leftovers(seeds) => print_leftovers(&seeds)?,
        Command::Graphs { seeds, plant } => prove_graphs(&seeds, plant)?,
        Command::Borders(seeds) => print!("{}", borders::program(seeds.all())),
        Command::Loops(seeds) => print!("{}", loops::program(seeds.all())),
    }
    Ok(())
}
