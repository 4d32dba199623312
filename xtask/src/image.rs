//! The part of a linked program that a loader reads: code, constants, unwind tables and relocations.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::{Compression, write::DeflateEncoder};
use object::{Object, ObjectSection, ObjectSymbol, SectionFlags, SymbolKind, elf};

#[derive(PartialEq)]
pub struct Image {
    loaded: Vec<u8>,
    /// The symbols that it leaves for others to define.
    pub undefined: BTreeSet<String>,
}

impl Image {
    /// Every allocated, file-backed section of an ELF file, or the whole of a WebAssembly module.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs_err::read(path)?;
        if bytes.starts_with(b"\0asm") {
            return Ok(Self { loaded: bytes, undefined: BTreeSet::new() });
        }
        let file = parse_elf(&bytes, path)?;
        let mut loaded = Vec::new();
        for section in file.sections() {
            if matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(elf::SHF_ALLOC)) {
                loaded.extend(section.data()?);
            }
        }
        Ok(Self { loaded, undefined: names(file.symbols().filter(ObjectSymbol::is_undefined))? })
    }

    pub fn loaded_bytes(&self) -> u64 {
        self.loaded.len() as u64
    }

    /// The size after deflate at its highest level, as in a zip file.
    pub fn compressed_bytes(&self) -> Result<u64> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&self.loaded)?;
        Ok(encoder.finish()?.len() as u64)
    }
}

/// The strong global functions that an ELF object defines, whatever their visibility.
pub fn public_functions(object: &Path) -> Result<BTreeSet<String>> {
    let bytes = fs_err::read(object)?;
    let file = parse_elf(&bytes, object)?;
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    names(functions.filter(|symbol| symbol.is_global() && !symbol.is_weak()))
}

fn parse_elf<'a>(bytes: &'a [u8], path: &Path) -> Result<object::File<'a>> {
    object::File::parse(bytes).with_context(|| format!("{} is not an ELF file", path.display()))
}

fn names<'a>(symbols: impl Iterator<Item = impl ObjectSymbol<'a>>) -> Result<BTreeSet<String>> {
    symbols.map(|symbol| Ok(symbol.name()?.to_owned())).collect()
}
