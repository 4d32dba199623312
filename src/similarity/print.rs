//! `print<whittle-similarity>`.

use super::survey;
use super::tokens::Tokens;
use crate::llvm::Module;
use crate::pass::{Change, Pass, PassInfo};
use crate::size::share::stream::{Pos, Stream};
use anyhow::Result;
use std::cmp::Reverse;
use std::io::{BufWriter, Write};

pub const PASS: PassInfo = PassInfo {
    name: "print<whittle-similarity>",
    build: |options| {
        let min_length = options.value("min-length", "N")?.unwrap_or(3);
        let summary = options.flag("summary", false);
        Ok(Pass::Module(Box::new(move |module, _| print(module, min_length, summary).map(|()| Change::Nothing))))
    },
    required: true,
    automatic: |_| None,
};

fn print(module: Module, min_length: u32, summary: bool) -> Result<()> {
    let stream = Stream::of(&module.definitions().collect::<Vec<_>>());
    let groups = survey::groups(&stream, &Tokens::new(&stream), min_length);
    let mut groups: Vec<_> = groups.iter().map(|group| (stream.instructions_in(group.range(0)), group)).collect();

    let mut out = BufWriter::new(std::io::stderr().lock());
    let regions: usize = groups.iter().map(|(_, group)| group.starts.len()).sum();
    writeln!(out, "{} groups of similar regions, {regions} regions in all", groups.len())?;
    if summary {
        return Ok(out.flush()?);
    }
    groups.sort_by_key(|(count, group)| (Reverse(*count), &group.starts));
    let names: Vec<String> = stream.functions.iter().map(|info| info.function.name()).collect();
    let labels: Vec<String> = stream.blocks.iter().map(|info| info.block.value().name()).collect();
    let place = |out: &mut dyn Write, pos: Pos| {
        let node = &stream[pos];
        match labels[node.block as usize].as_str() {
            "" => write!(out, "block {}", node.block - stream[stream.function_of(pos).nodes.start].block)?,
            label => write!(out, "%{label}")?,
        }
        write!(out, " ({})", if node.inst.is_some() { node.opcode.name() } else { "label" })
    };
    for (count, group) in groups {
        writeln!(out, "{} regions of {count} instructions", group.starts.len())?;
        for &start in &group.starts {
            write!(out, "  @{}: ", names[stream.block_of(start).function as usize])?;
            place(&mut out, start)?;
            write!(out, " to ")?;
            place(&mut out, start + group.length - 1)?;
            writeln!(out)?;
        }
    }
    Ok(out.flush()?)
}
