//! Cuts an object's sections into pieces, and turns its relocations into references.

use super::decode::Decoder;
use super::layout::{Layout, addend_field, weak_default};
use super::{Piece, PieceId, Reference, Role, Symbol, lines, wasm};
use anyhow::Result;
use itertools::Itertools;
use object::{
    BinaryFormat, ComdatKind, File, Object as _, ObjectComdat, ObjectSection, ObjectSymbol, RelocationTarget, Section,
    SectionFlags, SectionIndex, SectionKind, SymbolKind, elf,
};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use whittle::llvm::Module;

struct Reader<'a> {
    layout: Layout<'a>,
    pieces: Vec<Piece>,
    /// The address of each piece, in rising order.
    starts: Vec<u64>,
}

/// `module` says which processor the code is for.
pub fn pieces(bytes: &[u8], module: Module) -> Result<Vec<Piece>> {
    let file = File::parse(bytes)?;
    let mut reader = Reader { layout: Layout::new(&file), pieces: Vec::new(), starts: Vec::new() };
    let loaded = file.sections().filter_map(|section| Some((role_of(&file, &section)?, section))).collect_vec();
    reader.cut(&loaded)?;
    for (_, section) in &loaded {
        reader.read_relocations(section)?;
    }
    reader.attach_unwind_entries();
    let Reader { layout, mut pieces, starts } = reader;
    if file.format() == BinaryFormat::Wasm {
        wasm::read(&file, &mut pieces)?;
    } else if let Some(decoder) = Decoder::new(&layout, bytes, module)? {
        let code = pieces.iter_mut().enumerate().filter(|(_, piece)| piece.role == Role::Code);
        code.for_each(|(id, piece)| decoder.read(id, piece, starts[id]));
    }
    lines::count(&layout, &mut pieces, &starts)?;
    Ok(pieces)
}

/// `None` for a section that is not loaded.
fn role_of(file: &File, section: &Section) -> Option<Role> {
    let name = section.name().ok()?;
    let is_loaded = match (section.flags(), section.kind()) {
        (SectionFlags::Elf { sh_flags, .. }, _) => sh_flags.contains(elf::SHF_ALLOC),
        _ if name.starts_with(".debug") || name.starts_with("__debug") || name.starts_with("__apple") => false,
        (_, SectionKind::Other | SectionKind::Linker | SectionKind::Metadata) => false,
        // Its segments are listed too.
        _ => name != "<data>",
    };
    let is_mach_code = file.format() == BinaryFormat::MachO
        && matches!(section.flags(), SectionFlags::MachO { flags, .. } if flags.0 & PURE_INSTRUCTIONS != 0);
    match name {
        ".eh_frame" | "__eh_frame" | "__compact_unwind" => Some(Role::Unwind),
        _ if name.starts_with(".ARM.exidx") || name.starts_with(".pdata") => Some(Role::Unwind),
        _ if section.kind() == SectionKind::Text || is_mach_code => Some(Role::Code),
        _ => is_loaded.then_some(Role::Data),
    }
}

const PURE_INSTRUCTIONS: u32 = object::macho::S_ATTR_PURE_INSTRUCTIONS.0;

/// The offsets at which a table's entries start: unwind entries, and the constants that a linker merges.
fn entries_of(file: &File, section: &Section) -> Result<Vec<usize>> {
    let (name, data) = (section.name()?, section.data()?);
    let every = |bytes: usize| (0..data.len()).step_by(bytes).collect();
    let after_record = |&at: &usize| {
        let length = *data.get(at..)?.first_chunk()?;
        Some(
            at + 4
                + if file.is_little_endian() { u32::from_le_bytes(length) } else { u32::from_be_bytes(length) }
                    as usize,
        )
    };
    Ok(match name {
        ".eh_frame" | "__eh_frame" => std::iter::successors(Some(0), after_record).collect(),
        "__compact_unwind" => every(32),
        ".pdata" => every(12),
        ".rodata.str1.1" | "__cstring" => data.iter().positions(|&byte| byte == 0).map(|at| at + 1).collect(),
        _ => name.strip_prefix(".rodata.cst").and_then(|bytes| bytes.parse().ok()).map(every).unwrap_or_default(),
    })
}

impl Reader<'_> {
    fn piece_at(&self, address: u64) -> Option<PieceId> {
        self.starts.partition_point(|&start| start <= address).checked_sub(1)
    }

    fn cut(&mut self, sections: &[(Role, Section)]) -> Result<()> {
        let (layout, file) = (&self.layout, self.layout.file);
        let mut symbols = BTreeMap::<u64, Vec<Symbol>>::new();
        for symbol in file.symbols() {
            if let Some((address, name)) = layout.address_of(&symbol).zip(layout.name_of(&symbol)) {
                let (is_global, is_weak) =
                    (symbol.is_global(), symbol.is_weak() || weak_default(symbol.name()?).is_some());
                symbols.entry(address).or_default().push(Symbol { name: name.into(), is_global, is_weak });
            }
        }
        // COFF's function sections are comdats that allow no second copy.
        let groups = file.comdats().filter(|comdat| comdat.kind() != ComdatKind::NoDuplicates).enumerate();
        let comdats: FxHashMap<SectionIndex, usize> =
            groups.flat_map(|(group, comdat)| comdat.sections().map(move |section| (section, group))).collect();
        let is_mach = file.format() == BinaryFormat::MachO;
        // The length of the next function follows each one in wasm.
        let wasm_functions =
            file.symbols().filter(|it| file.format() == BinaryFormat::Wasm && it.kind() == SymbolKind::Text);
        let wasm_ends = wasm_functions.filter_map(|it| Some(layout.address_of(&it)? + it.size())).collect_vec();
        for (role, section) in sections {
            let (base, name, data) = (layout.start_of(section.index()), section.name()?, section.data()?);
            let end = base + section.size();
            let mut borders = entries_of(file, section)?.into_iter().map(|offset| base + offset as u64).collect_vec();
            if *role == Role::Code || is_mach {
                borders.extend(symbols.range(base..end).map(|(&address, _)| address));
            }
            borders.extend(wasm_ends.iter().filter(|_| *role == Role::Code));
            borders.retain(|&border| base < border && border < end);
            let borders = [base].into_iter().chain(borders.into_iter().sorted().dedup()).chain([end]);
            for (start, end) in borders.tuple_windows() {
                let inside = symbols.range(start..end.max(start + 1)).map(|(&address, _)| address).collect_vec();
                let symbols = inside.iter().flat_map(|address| symbols.remove(address)).flatten().collect_vec();
                let is_weak = is_mach && symbols.iter().any(|symbol| symbol.is_weak);
                let comdat = comdats.get(&section.index()).copied().or(is_weak.then_some(self.pieces.len()));
                // The linker makes a much smaller table of the compact entries.
                let bytes =
                    data.get((start - base) as usize..(end - base) as usize).filter(|_| name != "__compact_unwind");
                let bytes = bytes.unwrap_or_default().to_vec();
                // Each object has an empty `.text`, and wasm's code starts with a count.
                let role = if *role == Role::Code && symbols.is_empty() { Role::Data } else { *role };
                self.pieces.push(Piece { role, symbols, section: name.into(), bytes, comdat, ..Piece::default() });
                self.starts.push(start);
            }
        }
        Ok(())
    }

    fn read_relocations(&mut self, section: &Section) -> Result<()> {
        let (layout, base) = (&self.layout, self.layout.start_of(section.index()));
        for (offset, relocation) in section.relocations().sorted_by_key(|(offset, _)| *offset) {
            let symbol = match relocation.target() {
                RelocationTarget::Symbol(index) => Some(layout.file.symbol_by_index(index)?),
                _ => None,
            };
            let name = symbol.as_ref().and_then(|symbol| layout.name_of(symbol));
            // An addend may lead outside of what a symbol names.
            let address = match &symbol {
                Some(symbol) if symbol.kind() != SymbolKind::Section && !symbol.name()?.starts_with("ltmp") => {
                    layout.address_of(symbol)
                }
                _ => layout.destination(section, offset, &relocation)?,
            };
            let global = name.filter(|_| symbol.as_ref().is_some_and(|it| !it.is_local())).map(String::from);
            let Some(source) = self.piece_at(base + offset) else { continue };
            let target = address.and_then(|address| self.piece_at(address));
            let offset = base + offset - self.starts[source];
            // What a relocated field holds depends on the rest of the object.
            let bytes = &mut self.pieces[source].bytes;
            addend_field(offset, &relocation).and_then(|field| bytes.get_mut(field)).unwrap_or_default().fill(0);
            wasm::blank_index(bytes, offset, &relocation);
            // Jump tables, exception tables and RISC-V's branches point at a function's labels.
            let is_label = |target: &PieceId| {
                let is_inside = address != Some(self.starts[*target])
                    || symbol.as_ref().is_some_and(|it| it.kind() != SymbolKind::Section);
                let is_from_table = self.pieces[source].role == Role::Data && is_inside;
                self.pieces[*target].role == Role::Code && name.is_none() && (*target == source || is_from_table)
            };
            if target.as_ref().is_some_and(is_label) || global.is_none() && target.is_none() {
                continue;
            }
            self.pieces[source].references.push(Reference { offset, kind: wasm::use_of(&relocation), global, target });
        }
        Ok(())
    }

    /// An unwind entry lives as long as the function that it starts by naming, and does not keep that alive.
    fn attach_unwind_entries(&mut self) {
        for entry in 0..self.pieces.len() {
            if self.pieces[entry].role == Role::Unwind {
                let references = std::mem::take(&mut self.pieces[entry].references);
                let is_code = |it: &Reference| it.target.is_some_and(|target| self.pieces[target].role == Role::Code);
                let (code, other): (Vec<_>, _) = references.into_iter().partition(is_code);
                self.pieces[entry].references = other;
                if let Some(owner) = code.first().and_then(|reference| reference.target) {
                    self.pieces[owner].unwind_entries.push(entry);
                }
            }
        }
    }
}
