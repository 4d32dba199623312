//! `whittle similar`: its arguments, and its plain forms of output.

mod page;
mod report;

use anyhow::{Context as _, Result};
use itertools::Itertools;
use report::Report;
use rustc_hash::FxHashMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use whittle::llvm::input::{self, Part};
use whittle::llvm::{Context, Inst, Module};
use whittle::similarity::survey::{Survey, groups};
use whittle::similarity::tokens::Tokens;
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
        let survey = Survey::of(&modules, arguments.min_length.unwrap_or(12));
        let names = modules.iter().copied().zip(parts.iter().map(Part::name)).collect_vec();
        let report = |top| Report::new(&survey, &names, arguments.top.unwrap_or(top));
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
            writeln!(out, "   {}  {}", plain(&copy.name), plain(&place))?;
        }
        more(group.copies.len()).into_iter().try_for_each(|rest| writeln!(out, "   {rest}"))?;
        for difference in group.differences.iter().take(SHOWN) {
            let values = difference.values.iter().unique().collect_vec();
            let listed = values.iter().take(SHOWN).map(|value| plain(value)).chain(more(values.len())).join(", ");
            writeln!(out, "   differs in {}: {listed}", difference.what)?;
        }
        more(group.differences.len())
            .into_iter()
            .try_for_each(|rest| writeln!(out, "   differs in {}", rest.trim_start_matches("and ")))?;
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
