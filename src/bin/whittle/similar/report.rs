//! A survey in the user's terms: names, files, lines and values.

use super::linked::Linked;
use super::savings::Savings;
use super::{SHOWN, names, wording};
use itertools::{Itertools, izip};
use serde::Serialize;
use std::ops::Range;
use whittle::diff::symbol::demangle;
use whittle::llvm::{Function, Module};
use whittle::similarity::survey::{self, Repeat, Survey};
use whittle::size::share::stream::{Pos, Stream};

#[derive(Serialize)]
pub struct Report {
    pub modules: Vec<String>,
    pub linked: Option<Coverage>,
    pub code_bytes: u64,
    pub wasted_bytes: u64,
    pub wasted_percent: f64,
    pub saved_bytes: Option<u64>,
    pub group_count: usize,
    pub groups: Vec<Group>,
}

/// How much of a binary the modules account for.
#[derive(Serialize)]
pub struct Coverage {
    pub binary: String,
    /// Of all its functions.
    pub binary_code_bytes: u64,
    /// The symbols of those that the report covers.
    pub functions: Vec<String>,
}

#[derive(Serialize)]
pub struct Group {
    pub wasted_bytes: u64,
    pub saved_bytes: Option<u64>,
    pub unsaved_because: Option<String>,
    pub instructions: u32,
    pub copies: Vec<Copy>,
    pub differences: Vec<Difference>,
}

#[derive(Serialize)]
pub struct Copy {
    pub module: String,
    pub symbol: String,
    pub name: String,
    pub short_name: String,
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
    /// The same in the words of the source, for the first copy, if that has debug info.
    pub in_source: Option<String>,
    /// One for each copy.
    pub values: Vec<String>,
    pub short_values: Vec<String>,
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

fn shorten_all<'a>(names: &'a [String]) -> impl Iterator<Item = String> + 'a {
    let peers = names.iter().map(String::as_str).unique().take(SHOWN).collect_vec();
    names.iter().map(move |name| names::shorten(name, &peers))
}

fn differences(stream: &Stream, repeat: &Repeat) -> Vec<Difference> {
    let describe = |difference: &survey::Difference| {
        let user = stream[repeat.copies[0].start + difference.offsets[0]].instruction();
        let values = difference.sources.iter().map(|&source| wording::spell(stream.value(source))).collect_vec();
        let role = || wording::role(user, difference.index);
        Difference {
            what: if difference.is_callee {
                "a callee".into()
            } else {
                format!("an operand of {}", user.opcode().name())
            },
            in_source: user
                .function()
                .has_subprogram()
                .then(|| user.source_line().map_or_else(role, |(_, line)| format!("{} at line {line}", role()))),
            short_values: shorten_all(&values).collect(),
            values,
        }
    };
    repeat.differences.iter().map(describe).collect()
}

fn copies(stream: &Stream, repeat: &Repeat, modules: &[(Module, String)]) -> Vec<Copy> {
    let function_of = |range: &Range<Pos>| stream.function_of(range.start).function;
    let names = repeat.copies.iter().map(function_of).map(readable_name).collect_vec();
    let copy = |(range, &bytes, name, short_name): (&Range<Pos>, &u64, &String, String)| {
        let function = function_of(range);
        let module = modules.iter().find(|(module, _)| *module == function.module()).map(|(_, name)| name.clone());
        let source = source_lines(stream, range.clone());
        Copy {
            module: module.unwrap_or_default(),
            symbol: function.name(),
            name: name.clone(),
            short_name,
            bytes,
            source,
        }
    };
    izip!(&repeat.copies, &repeat.bytes, &names, shorten_all(&names)).map(copy).collect()
}

impl Report {
    pub fn new(
        survey: &Survey,
        modules: &[(Module, String)],
        linked: Option<&Linked>,
        savings: Option<&Savings>,
        top: usize,
    ) -> Self {
        let stream = &survey.stream;
        let group = |(rank, repeat): (usize, &Repeat)| {
            let saving = savings.map(|savings| savings.groups[rank].clone());
            Group {
                wasted_bytes: repeat.waste(),
                saved_bytes: saving.clone().map(Result::unwrap_or_default),
                unsaved_because: saving.and_then(Result::err),
                instructions: stream.instructions_in(repeat.copies[0].clone()),
                copies: copies(stream, repeat, modules),
                differences: differences(stream, repeat),
            }
        };
        let (code_bytes, wasted_bytes) =
            (survey.function_bytes.iter().sum(), survey.repeats.iter().map(Repeat::waste).sum());
        Self {
            modules: modules.iter().map(|(_, name)| name.clone()).collect(),
            linked: linked.map(|linked| Coverage {
                binary: linked.name.clone(),
                binary_code_bytes: linked.binary.code_bytes(),
                functions: linked.functions.keys().map(|function| function.name()).collect(),
            }),
            code_bytes,
            wasted_bytes,
            wasted_percent: (1000.0 * wasted_bytes as f64 / u64::max(code_bytes, 1) as f64).round() / 10.0,
            saved_bytes: savings.map(|savings| savings.total),
            group_count: survey.repeats.len(),
            groups: survey.repeats.iter().enumerate().take(top).map(group).collect(),
        }
    }
}
