//! A survey in the user's terms: names, files, lines and values.

use itertools::Itertools;
use serde::Serialize;
use std::ops::Range;
use whittle::diff::symbol::demangle;
use whittle::llvm::{Function, Module};
use whittle::similarity::survey::{Repeat, Survey};
use whittle::size::share::stream::{Pos, Source, Stream};

#[derive(Serialize)]
pub struct Report {
    pub modules: Vec<String>,
    pub code_bytes: u64,
    pub wasted_bytes: u64,
    pub wasted_percent: f64,
    pub group_count: usize,
    pub groups: Vec<Group>,
}

#[derive(Serialize)]
pub struct Group {
    pub wasted_bytes: u64,
    pub instructions: u32,
    pub copies: Vec<Copy>,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Copy {
    pub module: String,
    pub symbol: String,
    pub name: String,
    pub bytes: u64,
    pub source: Option<Lines>,
}

#[derive(Serialize)]
pub struct Lines {
    pub path: String,
    pub first_line: u32,
    pub last_line: u32,
}

#[derive(Serialize)]
pub struct Difference {
    pub what: String,
    /// One for each copy.
    pub values: Vec<String>,
}

impl std::fmt::Display for Lines {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}:{}", self.path, [self.first_line, self.last_line].iter().dedup().join("-"))
    }
}

pub fn readable_name(function: Function) -> String {
    demangle(&function.name()).unwrap_or_else(|| function.name())
}

/// The longest stretch of one file that the code comes from. Stray lines, such as a far destructor, are left out.
fn source_lines(stream: &Stream, range: Range<Pos>) -> Option<Lines> {
    const MAX_GAP: u32 = 15;
    let lines = range.filter_map(|pos| stream[pos].inst?.source_line()).sorted().collect_vec();
    let stretch =
        lines.chunk_by(|a, b| a.0 == b.0 && b.1 - a.1 <= MAX_GAP).rev().max_by_key(|stretch| stretch.len())?;
    Some(Lines { path: stretch[0].0.clone(), first_line: stretch[0].1, last_line: stretch[stretch.len() - 1].1 })
}

fn spell(stream: &Stream, source: Source) -> String {
    let value = stream.value(source);
    match (value.as_signed(), value.as_global()) {
        _ if !source.is_constant() => "a variable".to_owned(),
        (Some(number), _) if value.ty().int_width() == Some(1) => (number != 0).to_string(),
        (Some(number), _) => number.to_string(),
        (_, Some(global)) => demangle(&global.name()).unwrap_or_else(|| format!("@{}", global.name())),
        _ if value.as_constant().is_some_and(|constant| constant.is_expression()) => "an address".to_owned(),
        _ => value.to_string(),
    }
}

impl Report {
    pub fn new(survey: &Survey, modules: &[(Module, String)], top: usize) -> Self {
        let stream = &survey.stream;
        let copy = |(range, &bytes): (&Range<Pos>, &u64)| {
            let function = stream.function_of(range.start).function;
            let module = modules.iter().find(|(module, _)| *module == function.module()).map(|(_, name)| name.clone());
            let source = source_lines(stream, range.clone());
            Copy {
                module: module.unwrap_or_default(),
                symbol: function.name(),
                name: readable_name(function),
                bytes,
                source,
            }
        };
        let group = |repeat: &Repeat| {
            let differences = repeat.differences.iter().map(|difference| {
                let user = stream[repeat.copies[0].start + difference.offsets[0]].opcode.name();
                Difference {
                    what: if difference.is_callee { "a callee".to_owned() } else { format!("an operand of {user}") },
                    values: difference.sources.iter().map(|&source| spell(stream, source)).collect(),
                }
            });
            Group {
                wasted_bytes: repeat.waste(),
                instructions: stream.instructions_in(repeat.copies[0].clone()),
                copies: repeat.copies.iter().zip(&repeat.bytes).map(copy).collect(),
                differences: differences.collect(),
            }
        };
        let (code_bytes, wasted_bytes) =
            (survey.function_bytes.iter().sum(), survey.repeats.iter().map(Repeat::waste).sum());
        Self {
            modules: modules.iter().map(|(_, name)| name.clone()).collect(),
            code_bytes,
            wasted_bytes,
            wasted_percent: (1000.0 * wasted_bytes as f64 / u64::max(code_bytes, 1) as f64).round() / 10.0,
            group_count: survey.repeats.len(),
            groups: survey.repeats.iter().take(top).map(group).collect(),
        }
    }
}
