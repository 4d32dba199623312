//! The report as one HTML page: a map of the most repetitive functions, and the copies side by side.

use super::report::{Lines, Report, readable_name};
use anyhow::Result;
use itertools::Itertools;
use minijinja::value::Serde;
use minijinja::{Environment, Value, context};
use std::cmp::Reverse;
use std::ops::Range;
use whittle::llvm::Inst;
use whittle::similarity::survey::{Repeat, Survey};

const MAP_ROWS: usize = 25;
const COPIES_SIDE_BY_SIDE: usize = 3;
const MAX_LINES: usize = 80;

/// The rank of a copy's group, its nodes and its bytes.
type RankedCopy<'a> = (usize, &'a Range<u32>, u64);

/// The functions with the most repeated bytes, each as a bar with its copies marked.
fn map(survey: &Survey, listed: usize) -> Vec<Value> {
    let stream = &survey.stream;
    let copies = survey.repeats.iter().enumerate().flat_map(|(rank, repeat)| {
        repeat.copies.iter().zip(&repeat.bytes).map(move |(copy, bytes)| (rank, copy, *bytes))
    });
    let by_function = copies.into_group_map_by(|(_, copy, _)| stream.block_of(copy.start).function as usize);
    let repeated = |copies: &[RankedCopy]| copies.iter().map(|(.., bytes)| bytes).sum::<u64>();
    let rows = by_function
        .iter()
        .sorted_by_key(|(function, copies)| (Reverse(repeated(copies)), **function))
        .take(MAP_ROWS)
        .collect_vec();
    let widest = rows.iter().map(|(function, _)| survey.function_bytes[**function]).max().unwrap_or(0).max(1);
    let row = |(&function, copies): (&usize, &Vec<RankedCopy>)| {
        let (info, bytes) = (&stream.functions[function], survey.function_bytes[function]);
        let percent = |nodes: usize| 100.0 * nodes as f64 / info.nodes.len() as f64;
        let spans = copies.iter().map(|(rank, copy, bytes)| {
            context!(rank => rank + 1, listed => *rank < listed, bytes, left => percent((copy.start - info.nodes.start) as usize), width => percent(copy.len()))
        });
        context!(name => readable_name(info.function), bytes, repeated => repeated(copies), width => 100.0 * bytes as f64 / widest as f64, spans => spans.collect_vec())
    };
    rows.into_iter().map(row).collect()
}

/// The numbered lines of a source file that is still where the debug info says.
fn source_text(lines: &Lines) -> Vec<(u32, String)> {
    let is_file = std::path::Path::new(&lines.path).is_file();
    let bytes = is_file.then(|| std::fs::read(&lines.path).ok()).flatten().unwrap_or_default();
    let text = String::from_utf8_lossy(&bytes);
    let numbered = (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::to_owned));
    numbered
        .skip(lines.first_line as usize - 1)
        .take_while(|(number, _)| *number <= lines.last_line)
        .take(MAX_LINES)
        .collect()
}

/// One row for each instruction, with a cell for each shown copy.
fn code(survey: &Survey, repeat: &Repeat) -> Vec<Value> {
    let stream = &survey.stream;
    let offsets = (0..repeat.copies[0].len() as u32)
        .filter(|offset| stream[repeat.copies[0].start + offset].inst.is_some())
        .take(MAX_LINES)
        .collect_vec();
    let shown = repeat.copies.len().min(COPIES_SIDE_BY_SIDE);
    let column = |copy: &Range<u32>| {
        Inst::texts(&offsets.iter().map(|offset| stream[copy.start + offset].instruction()).collect_vec())
    };
    let columns = repeat.copies[..shown].iter().map(column).collect_vec();
    let row = |(line, offset): (usize, &u32)| {
        let differs = repeat
            .differences
            .iter()
            .any(|difference| difference.offsets.contains(offset) && !difference.sources[..shown].iter().all_equal());
        let without_metadata = |texts: &Vec<String>| texts[line].split(", !").next().unwrap_or_default().to_owned();
        context!(differs, cells => columns.iter().map(without_metadata).collect_vec())
    };
    offsets.iter().enumerate().map(row).collect()
}

pub fn render(survey: &Survey, report: &Report) -> Result<String> {
    let details = survey.repeats.iter().zip(&report.groups).map(|(repeat, group)| {
        let sources = group
            .copies
            .iter()
            .take(COPIES_SIDE_BY_SIDE)
            .map(|copy| copy.source.as_ref().map(source_text).unwrap_or_default());
        context!(group => Serde(group), code => code(survey, repeat), sources => sources.collect_vec())
    });
    let values = context!(report => Serde(report), shown => COPIES_SIDE_BY_SIDE, map => map(survey, report.groups.len()), details => details.collect_vec());
    // The name's ending makes the template escape every value.
    Ok(Environment::new().render_named_str("page.html", include_str!("page.html"), values)?)
}
