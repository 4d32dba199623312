//! `whittle similar`: its arguments, and its plain forms of output.

mod linked;
mod names;
mod page;
mod report;
mod savings;
mod wording;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use linked::Linked;
use report::Report;
use rustc_hash::FxHashMap;
use savings::Savings;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use whittle::llvm::input::{self, Part};
use whittle::llvm::{Context, Inst, Module};
use whittle::similarity::survey::{Survey, groups, linked_functions};
use whittle::similarity::tokens::Tokens;
use whittle::similarity::weights::Weights;
use whittle::size::share::stream::Stream;

/// How many copies, differences and values the text shows of each group.
const SHOWN: usize = 6;

/// Find the repeated code in LLVM modules, ranked by the bytes that it wastes
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("form"))]
pub struct Arguments {
    /// Text, bitcode, or objects and archives that hold bitcode; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// Count only the functions that this ELF executable or library holds, in their real bytes. Implies --savings
    #[arg(long, value_name = "BINARY", conflicts_with = "llvm_sim")]
    linked: Option<PathBuf>,
    /// Say what whittle-shrink would save of each group, or why nothing. This takes as long as a link with LTO
    #[arg(long, conflicts_with = "llvm_sim")]
    savings: bool,
    /// Leave that out, even with --linked
    #[arg(long, conflicts_with = "savings")]
    no_savings: bool,
    /// Leave out repeats of fewer instructions [default: 12, or 2 with --llvm-sim]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    min_length: Option<u32>,
    /// Show this many groups [default: 20 as text, 50 as a page, all as JSON]
    #[arg(long, value_name = "N")]
    top: Option<usize>,
    /// Write JSON
    #[arg(long, group = "form")]
    json: bool,
    /// Write the JSON of LLVM's llvm-sim: every group, as ranges of instruction numbers
    #[arg(long, group = "form")]
    llvm_sim: bool,
    /// Write one self-contained HTML page
    #[arg(long, group = "form")]
    html: bool,
    /// Write to this file instead of standard output
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let context = Context::new();
    let parts: Vec<_> = arguments.files.iter().unique().map(|path| input::modules(path)).flatten_ok().try_collect()?;
    let owned: Vec<_> = parts.iter().map(|part| part.parse(&context)).try_collect()?;
    let modules = owned.iter().map(|module| **module).collect_vec();
    let mut text = Vec::new();
    if arguments.llvm_sim {
        write_llvm_sim(&mut text, &modules, arguments.min_length.unwrap_or(2))?;
    } else {
        let linked = arguments.linked.as_deref().map(|path| Linked::read(path, &modules)).transpose()?;
        let survey = survey(&modules, linked.as_ref(), arguments.min_length.unwrap_or(12));
        let wants_savings = arguments.savings || linked.is_some() && !arguments.no_savings;
        let savings = wants_savings.then(|| Savings::measure(&survey, &owned, linked.as_ref().map(|it| &it.binary)));
        let warn = |error: &anyhow::Error| eprintln!("whittle: warning: no savings are shown: {error:#}");
        let savings = savings.and_then(|outcome| outcome.inspect_err(warn).ok());
        let names = modules.iter().copied().zip(parts.iter().map(Part::name)).collect_vec();
        let report =
            |top| Report::new(&survey, &names, linked.as_ref(), savings.as_ref(), arguments.top.unwrap_or(top));
        match (arguments.json, arguments.html) {
            (true, _) => writeln!(text, "{}", serde_json::to_string_pretty(&report(usize::MAX))?)?,
            (_, true) => text = page::render(&survey, &report(50))?.into(),
            _ => write_text(&mut text, &report(20))?,
        }
    }
    match arguments.output.filter(|path| path.as_os_str() != "-") {
        Some(path) => std::fs::write(&path, text).with_context(|| path.display().to_string())?,
        None => std::io::stdout().write_all(&text)?,
    }
    // Freeing large modules takes as long as reading them.
    std::mem::forget(owned);
    std::mem::forget(context);
    Ok(ExitCode::SUCCESS)
}

fn survey(modules: &[Module], linked: Option<&Linked>, min_length: u32) -> Survey {
    let functions = linked.map_or_else(|| linked_functions(modules), |it| it.functions.keys().copied().collect());
    let stream = Stream::of(&functions);
    if let Some(doubt) = linked.and_then(|linked| linked.doubt(&stream)) {
        eprintln!("whittle: warning: {doubt}");
    }
    let weights = Weights::measured(&stream, |function| Some(linked?.functions[&function]));
    Survey::new(stream, &weights, min_length)
}

fn write_text(out: &mut impl Write, report: &Report) -> Result<()> {
    // A name may hold anything, and a terminal must not obey it.
    let plain = |text: &str| {
        text.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.into() }).join("")
    };
    let more = |count: usize| (count > SHOWN).then(|| format!("and {} more", count - SHOWN));
    let Report { wasted_bytes, code_bytes, group_count, .. } = report;
    writeln!(
        out,
        "{group_count} groups of repeated code waste about {wasted_bytes} of {code_bytes} bytes ({:.1}%)",
        report.wasted_percent
    )?;
    if let Some(linked) = &report.linked {
        let (binary, bytes, count) = (plain(&linked.binary), linked.binary_code_bytes, linked.functions.len());
        writeln!(out, "These are {count} functions of {binary}, which has {bytes} bytes of functions in all")?;
    }
    if let Some(bytes) = report.saved_bytes {
        writeln!(out, "whittle-shrink would save about {bytes} bytes under full LTO")?;
    }
    for (rank, group) in (1..).zip(&report.groups) {
        writeln!(
            out,
            "\n{rank}. {} bytes wasted: {} copies of {} instructions",
            group.wasted_bytes,
            group.copies.len(),
            group.instructions
        )?;
        for copy in group.copies.iter().take(SHOWN) {
            let place = copy.source.as_ref().map_or(copy.module.clone(), ToString::to_string);
            writeln!(out, "   {}  {}", plain(&copy.short_name), plain(&place))?;
        }
        more(group.copies.len()).into_iter().try_for_each(|rest| writeln!(out, "   {rest}"))?;
        for difference in group.differences.iter().take(SHOWN) {
            let values = difference.short_values.iter().unique().collect_vec();
            let listed = values.iter().take(SHOWN).map(|value| plain(value)).chain(more(values.len())).join(", ");
            writeln!(
                out,
                "   differs in {}: {listed}",
                plain(difference.in_source.as_ref().unwrap_or(&difference.what))
            )?;
        }
        more(group.differences.len())
            .into_iter()
            .try_for_each(|rest| writeln!(out, "   differs in {}", rest.trim_start_matches("and ")))?;
        match (&group.unsaved_because, group.saved_bytes) {
            (Some(reason), _) => writeln!(out, "   whittle-shrink would save nothing: {}", plain(reason))?,
            (_, Some(bytes)) => writeln!(out, "   whittle-shrink would save about {bytes} bytes")?,
            _ => {}
        }
    }
    Ok(())
}

#[derive(serde::Serialize)]
struct Span {
    start: u64,
    end: u64,
}

/// Instructions are numbered from 1 in written order, and on through each further module.
fn write_llvm_sim(out: &mut impl Write, modules: &[Module], min_length: u32) -> Result<()> {
    let functions = modules.iter().flat_map(|module| module.definitions()).collect_vec();
    let numbers: FxHashMap<Inst, u64> = functions.iter().flat_map(|function| function.insts()).zip(1..).collect();
    let stream = Stream::of(&functions);
    let span = |range: std::ops::Range<u32>| {
        // A GEP that others use too may stand anywhere above.
        let own = range.filter_map(|pos| {
            stream[pos].inst.filter(|inst| !stream[pos].is_floating || inst.users().nth(1).is_none())
        });
        own.map(|inst| numbers[&inst]).minmax().into_option().map(|(start, end)| Span { start, end })
    };
    let groups = groups(&stream, &Tokens::new(&stream), min_length);
    let entries =
        (1..).zip(&groups).map(|(number, group): (u64, _)| (number, group.ranges().filter_map(span).collect_vec()));
    serde::Serializer::collect_map(&mut serde_json::Serializer::pretty(&mut *out), entries)?;
    Ok(writeln!(out)?)
}
