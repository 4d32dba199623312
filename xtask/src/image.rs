//! The part of a linked program that a loader reads: code, constants, unwind tables and relocations.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result};
use flate2::{Compression, write::DeflateEncoder};
use object::{Object, ObjectSection, SectionFlags, elf};

pub struct Image(Vec<u8>);

impl Image {
    /// Every allocated, file-backed section of an ELF file, or the whole of a WebAssembly module.
    pub fn read(path: &Path) -> Result<Self> {
        let bytes = fs_err::read(path)?;
        if bytes.starts_with(b"\0asm") {
            return Ok(Self(bytes));
        }
        let file = object::File::parse(&*bytes).with_context(|| format!("{} is not an ELF file", path.display()))?;
        let mut loaded = Vec::new();
        for section in file.sections() {
            if matches!(section.flags(), SectionFlags::Elf { sh_flags, .. } if sh_flags.contains(elf::SHF_ALLOC)) {
                loaded.extend(section.data()?);
            }
        }
        Ok(Self(loaded))
    }

    pub fn loaded_bytes(&self) -> u64 {
        self.0.len() as u64
    }

    /// The size after deflate at its highest level, as in a zip file.
    pub fn compressed_bytes(&self) -> Result<u64> {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
        encoder.write_all(&self.0)?;
        Ok(encoder.finish()?.len() as u64)
    }
}
