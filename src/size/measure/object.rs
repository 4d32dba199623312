//! Shares out the loaded bytes of an object file among its functions.

use crate::analysis::hash::mix;
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use object::{
    BinaryFormat, Endian, File, Object, ObjectSection, ObjectSymbol, Relocation, RelocationTarget, Section,
    SectionFlags, SectionIndex, SectionKind, SymbolKind, elf,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A WebAssembly function's entry in the list of types, and the length before its code.
const WASM_FUNCTION_BYTES: f32 = 3.0;

/// An entry of `.eh_frame` with no instructions.
const LEAST_UNWIND_BYTES: usize = 20;

/// Parts of the names of the sections that hold a trial's variables, which are the same before and after a rewrite.
const VARIABLES: [&str; 2] = ["whittle.variable", "_MergedGlobals"];

#[derive(Default)]
pub struct Weight {
    /// Its code, jump tables, constants, exception table and unwind entry.
    pub bytes: f32,
    /// Equal for functions that a linker could fold.
    pub digest: u64,
}

pub type Weights = IndexMap<String, Weight>;

/// The object has a section for each function, if its format does. `is_function` knows the functions' names in the IR.
pub fn weigh(object: &[u8], is_function: impl Fn(&str) -> bool) -> Result<Weights> {
    let file = File::parse(object)?;
    if file.format() == BinaryFormat::Elf {
        weigh_sections(&file, is_function)
    } else {
        weigh_symbols(&file, is_function)
    }
}

fn target_section(file: &File, relocation: &Relocation) -> Option<SectionIndex> {
    let RelocationTarget::Symbol(symbol) = relocation.target() else { return None };
    file.symbol_by_index(symbol).ok()?.section_index()
}

fn weigh_sections(file: &File, is_function: impl Fn(&str) -> bool) -> Result<Weights> {
    let is_loaded = |section: &Section| matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(elf::SHF_ALLOC));
    let (mut weights, mut owners, mut pools) = (Weights::new(), FxHashMap::default(), Vec::new());
    for section in file.sections().filter(is_loaded) {
        // Such as `.text.f`, `.rodata.f` and `.ARM.exidx.text.unlikely.f`.
        let name = section.name()?;
        if VARIABLES.iter().any(|part| name.contains(part)) {
            continue;
        }
        let Some(owner) = name.match_indices('.').skip(1).map(|(at, _)| &name[at + 1..]).find(|rest| is_function(rest))
        else {
            pools.push(section);
            continue;
        };
        let entry = weights.entry(owner.to_owned());
        owners.insert(section.index(), entry.index());
        let weight = entry.or_default();
        // In a row of functions, each is padded to the alignment of the next.
        weight.bytes += section.size().next_multiple_of(section.align().clamp(1, 16)) as f32;
        if section.kind() == SectionKind::Text {
            let link = |hash, (offset, relocation): (u64, Relocation)| match relocation.target() {
                RelocationTarget::Symbol(symbol) => {
                    mix(mix(hash, offset), symbol.0 as u64 ^ (relocation.addend() as u64) << 32)
                }
                _ => hash,
            };
            weight.digest = section.relocations().fold(xxh3_64(section.data()?), link);
        }
    }
    // For each section with no owner, which function names which of its constants.
    let mut uses: FxHashMap<SectionIndex, IndexSet<_>> = FxHashMap::default();
    for (&owner, section) in file.sections().filter_map(|section| Some((owners.get(&section.index())?, section))) {
        for (_, relocation) in section.relocations() {
            if let Some(pool) = target_section(file, &relocation).filter(|pool| !owners.contains_key(pool)) {
                uses.entry(pool).or_default().insert((owner, relocation.target(), relocation.addend()));
            }
        }
    }
    for pool in pools {
        if pool.name()? == ".eh_frame" {
            share_unwind_entries(file, &pool, |section, bytes| {
                owners.get(&section).into_iter().for_each(|&it| weights[it].bytes += bytes)
            })?;
        } else if let Some(uses) = uses.get(&pool.index()) {
            uses.iter().for_each(|&(owner, ..)| weights[owner].bytes += pool.size() as f32 / uses.len() as f32);
        }
    }
    Ok(weights)
}

fn share_unwind_entries(file: &File, frames: &Section, mut add: impl FnMut(SectionIndex, f32)) -> Result<()> {
    let (data, targets) = (frames.data()?, frames.relocations().collect::<FxHashMap<_, _>>());
    let mut entry = 0;
    while let Some(length) = data.get(entry..entry + 4) {
        let bytes = 4 + file.endianness().read_u32(length.try_into()?) as usize;
        // A function's address follows the entry's length and its link to the common part.
        let section = targets.get(&(entry as u64 + 8)).and_then(|relocation| target_section(file, relocation));
        // The last entry is padded further than the others, with zeros.
        let padding = data[entry..entry + bytes].iter().rev().take_while(|&&byte| byte == 0).count();
        let is_last = entry + bytes == data.len();
        let own = if is_last && padding >= 4 && bytes - 4 >= LEAST_UNWIND_BYTES { bytes - 4 } else { bytes };
        section.into_iter().for_each(|section| add(section, own as f32));
        entry += bytes;
    }
    Ok(())
}

/// Other formats do not name the owner of an unwind entry or a constant, so those are shared out evenly.
fn weigh_symbols(file: &File, is_function: impl Fn(&str) -> bool) -> Result<Weights> {
    // Such as `_f` and `@f@8`.
    fn undecorated(name: &str) -> &str {
        name.trim_start_matches(['_', '@']).split('@').next().unwrap_or_default()
    }
    let symbols = file
        .symbols()
        .filter(|it| it.kind() == SymbolKind::Text && it.name().is_ok_and(|name| is_function(undecorated(name))));
    let symbols = symbols
        .filter_map(|it| Some((it.section_index()?.0, it.address(), it)))
        .sorted_by_key(|it| (it.0, it.1))
        .collect_vec();
    let is_data =
        |section: &Section| file.format() != BinaryFormat::Wasm && section.kind() == SectionKind::ReadOnlyData;
    let data_share =
        file.sections().filter(is_data).map(|section| section.size()).sum::<u64>() as f32 / symbols.len() as f32;
    let mut weights = Weights::new();
    for (index, (section, address, symbol)) in symbols.iter().enumerate() {
        let bytes = if file.format() == BinaryFormat::Wasm {
            symbol.size() as f32 + WASM_FUNCTION_BYTES
        } else {
            let own = file.section_by_index(SectionIndex(*section))?;
            let next = symbols.get(index + 1).filter(|next| next.0 == *section);
            (next.map_or(own.address() + own.size(), |next| next.1) - address) as f32 + data_share
        };
        weights.insert(undecorated(symbol.name()?).to_owned(), Weight { bytes, digest: index as u64 });
    }
    Ok(weights)
}
