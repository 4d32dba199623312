//! Gives each byte of an object one address, and says where symbols and relocations point.

use anyhow::Result;
use object::{
    Architecture, BinaryFormat, File, Object as _, ObjectSection, ObjectSymbol, Relocation, RelocationKind,
    RelocationTarget, Section, SectionIndex, SectionKind, Symbol, SymbolKind,
};
use rustc_hash::FxHashMap;
use std::ops::Range;

pub struct Layout<'a> {
    pub file: &'a File<'a>,
    sections: FxHashMap<SectionIndex, Range<u64>>,
}

impl<'a> Layout<'a> {
    pub fn new(file: &'a File<'a>) -> Self {
        // The gaps keep the end of a section apart from the start of the next.
        let mut end = 0;
        let place = |section: Section| {
            let start = end + 16;
            end = start + section.size();
            (section.index(), start..end)
        };
        Self { file, sections: file.sections().map(place).collect() }
    }

    pub fn start_of(&self, section: SectionIndex) -> u64 {
        self.sections[&section].start
    }

    /// `None` for a symbol that is in no section.
    pub fn address_of(&self, symbol: &Symbol) -> Option<u64> {
        let section = self.file.section_by_index(symbol.section_index()?).ok()?;
        let is_thumb = self.file.architecture() == Architecture::Arm && symbol.kind() == SymbolKind::Text;
        Some(
            self.start_of(section.index())
                + (symbol.address() & !u64::from(is_thumb)).checked_sub(section.address())?,
        )
    }

    /// The name in the IR, unless this is only a label of the assembler's.
    pub fn name_of(&self, symbol: &Symbol<'a, '_>) -> Option<&'a str> {
        let name = symbol.name().ok()?;
        let is_label = symbol.is_local() && ["$", ".L", "ltmp"].iter().any(|prefix| name.starts_with(prefix));
        let is_named =
            !is_label && !name.is_empty() && !matches!(symbol.kind(), SymbolKind::Section | SymbolKind::File);
        let prefix = if self.file.format() == BinaryFormat::MachO { "_" } else { "" };
        is_named.then(|| weak_default(name).or(name.strip_prefix(prefix)).unwrap_or(name))
    }

    /// The address that a relocation at `offset` in `section` asks for, addend included.
    pub fn destination(&self, section: &Section, offset: u64, relocation: &Relocation) -> Result<Option<u64>> {
        let mut addend = relocation.addend();
        if let Some(field) = addend_field(offset, relocation) {
            addend += match section.data()?[field] {
                [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
                ref bytes => i64::from_le_bytes(bytes.try_into()?),
            };
        }
        let is_relative = matches!(relocation.kind(), RelocationKind::Relative | RelocationKind::PltRelative);
        // x86 counts from the end of the instruction.
        let is_x86 = matches!(self.file.architecture(), Architecture::X86_64 | Architecture::I386);
        addend += if is_x86 && is_relative && section.kind() == SectionKind::Text { 4 } else { 0 };
        let (home, base) = match relocation.target() {
            RelocationTarget::Symbol(index) => {
                let symbol = self.file.symbol_by_index(index)?;
                (symbol.section_index(), self.address_of(&symbol))
            }
            // Mach-O leaves the object's own address in place.
            RelocationTarget::Section(index) if self.file.format() == BinaryFormat::MachO => {
                addend += if is_relative { (section.address() + offset + 4) as i64 } else { 0 };
                addend -= self.file.section_by_index(index)?.address() as i64;
                (Some(index), Some(self.start_of(index)))
            }
            _ => (None, None),
        };
        let within = |(home, base): (SectionIndex, u64)| {
            base.saturating_add_signed(addend).clamp(self.sections[&home].start, self.sections[&home].end)
        };
        Ok(home.zip(base).map(within))
    }
}

/// COFF leaves a weak function undefined, and gives its body a name that is made from the function's.
pub fn weak_default(symbol: &str) -> Option<&str> {
    Some(symbol.strip_prefix(".weak.")?.split_once(".default")?.0)
}

/// The bytes that hold a relocation's addend, if it is a whole word in the section.
pub fn addend_field(offset: u64, relocation: &Relocation) -> Option<Range<usize>> {
    let is_word = relocation.kind() != RelocationKind::Unknown && matches!(relocation.size(), 32 | 64);
    let start = offset as usize;
    (relocation.has_implicit_addend() && is_word).then(|| start..start + usize::from(relocation.size() / 8))
}
