//! Reads calls, jumps and divisions from a function's instructions.

use super::layout::Layout;
use super::{Piece, PieceId, Reference, Use};
use anyhow::Result;
use object::{Architecture, BinaryFormat, File, LittleEndian, Object as _, ObjectSection, ObjectSymbol, macho};
use std::collections::BTreeMap;
use whittle::llvm::Module;
use whittle::llvm::surgery::Disassembler;

enum Action {
    Direct(Use),
    Indirect(Use),
    /// RISC-V forms an address for the next instruction to go to.
    Aim,
    Other,
}

/// Takes the mnemonic and the operands.
type Classifier = fn(&str, &str) -> Action;

fn transfer(kind: Use, is_indirect: bool) -> Action {
    if is_indirect { Action::Indirect(kind) } else { Action::Direct(kind) }
}

fn x86(mnemonic: &str, operands: &str) -> Action {
    match mnemonic {
        _ if mnemonic.starts_with("call") => transfer(Use::Call, operands.starts_with('*')),
        _ if mnemonic.starts_with('j') => transfer(Use::Jump, operands.starts_with('*')),
        _ => Action::Other,
    }
}

fn aarch64(mnemonic: &str, _: &str) -> Action {
    match mnemonic {
        "bl" | "blr" => transfer(Use::Call, mnemonic == "blr"),
        "b" | "br" => transfer(Use::Jump, mnemonic == "br"),
        _ => Action::Other,
    }
}

fn arm(mnemonic: &str, operands: &str) -> Action {
    const CONDITIONS: [&str; 14] = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"];
    let mnemonic = mnemonic.trim_end_matches(".w");
    match CONDITIONS.iter().find_map(|condition| mnemonic.strip_suffix(condition)).unwrap_or(mnemonic) {
        "bl" | "blx" => transfer(Use::Call, !operands.starts_with('#')),
        "b" | "bx" if operands != "lr" => transfer(Use::Jump, !operands.starts_with('#')),
        _ => Action::Other,
    }
}

fn riscv(mnemonic: &str, _: &str) -> Action {
    match mnemonic {
        "auipc" => Action::Aim,
        "jal" | "jalr" => transfer(Use::Call, mnemonic == "jalr"),
        "j" | "jr" => transfer(Use::Jump, mnemonic == "jr"),
        _ => Action::Other,
    }
}

pub struct Decoder {
    disassembler: Disassembler,
    classify: Classifier,
    /// Whether data or instructions start at an address.
    is_data_from: BTreeMap<u64, bool>,
    /// Mach-O's functions share a section, so each one ends with the padding for the next.
    is_padded: bool,
}

impl Decoder {
    /// `None` for an unknown instruction set. All its references then count as addresses.
    pub fn new(layout: &Layout, bytes: &[u8], module: Module) -> Result<Option<Self>> {
        let classify = match layout.file.architecture() {
            Architecture::X86_64 | Architecture::I386 => x86,
            Architecture::Aarch64 => aarch64,
            Architecture::Arm => arm,
            Architecture::Riscv32 | Architecture::Riscv64 => riscv,
            _ => return Ok(None),
        };
        let disassembler = Disassembler::for_module(module)?;
        let is_padded = layout.file.format() == BinaryFormat::MachO;
        Ok(Some(Self { disassembler, classify, is_data_from: data_in_code(layout, bytes)?, is_padded }))
    }

    /// `start` is the function's address.
    pub fn read(&self, id: PieceId, function: &mut Piece, start: u64) {
        let (mut offset, mut end, mut aimed_from) = (0, 0, None);
        while offset < function.bytes.len() as u64 {
            let is_data = self.is_data_from.range(start..=start + offset).next_back().is_some_and(|(_, &is)| is);
            let code = &function.bytes[offset as usize..];
            let decoded = if is_data { None } else { self.disassembler.decode(code) };
            let (length, text) = decoded.unwrap_or((1, String::new()));
            let mut words = text.split_whitespace().skip_while(|&word| word == "notrack");
            let (mnemonic, operands) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
            function.has_division |= mnemonic.contains("div") || mnemonic.starts_with("rem");

            let aim = aimed_from.take();
            let span = aim.unwrap_or(offset)..offset + length as u64;
            let first = function.references.partition_point(|reference| reference.offset < span.start);
            let reference = function.references.get_mut(first).filter(|reference| span.contains(&reference.offset));
            let is_by_name = aim.is_some();
            match ((self.classify)(mnemonic, operands), reference) {
                (Action::Aim, _) => aimed_from = Some(offset),
                (Action::Direct(kind), Some(reference)) => reference.kind = kind,
                (Action::Indirect(kind), Some(reference)) if is_by_name => reference.kind = kind,
                (Action::Indirect(Use::Call), _) if !is_by_name => function.has_indirect_call = true,
                (Action::Indirect(Use::Jump), _) if !is_by_name => function.has_indirect_jump = true,
                // The assembler resolves a local function's calls of itself.
                (Action::Direct(Use::Call) | Action::Indirect(Use::Call), None) => {
                    let recursion = Reference { offset, kind: Use::Call, global: None, target: Some(id) };
                    function.references.insert(first, recursion);
                }
                _ => {}
            }
            offset = span.end;
            end = if self.is_padded && mnemonic.starts_with("nop") { end } else { offset };
        }
        function.bytes.truncate(end as usize);
    }
}

/// ELF marks constant pools and jump tables with symbols, and Mach-O lists them.
fn data_in_code(layout: &Layout, bytes: &[u8]) -> Result<BTreeMap<u64, bool>> {
    let mut marks = BTreeMap::new();
    for symbol in layout.file.symbols() {
        if let Some((kind, address)) = symbol.name()?.strip_prefix('$').zip(layout.address_of(&symbol)) {
            marks.insert(address, kind.starts_with('d'));
        }
    }
    let (File::MachO64(file), Some(text)) = (layout.file, layout.file.section_by_name("__text")) else {
        return Ok(marks);
    };
    let mut commands = file.macho_load_commands()?;
    while let Some(command) = commands.next()? {
        if command.cmd() == macho::LC_DATA_IN_CODE {
            let table = command.data::<macho::LinkeditDataCommand<_>>()?.data(file.endian(), bytes)?;
            let entries = object::pod::slice_from_all_bytes::<macho::DataInCodeEntry<LittleEndian>>(table);
            for entry in entries.unwrap_or_default() {
                let start = layout.start_of(text.index()) + u64::from(entry.offset.get(LittleEndian));
                marks.extend([(start, true), (start + u64::from(entry.length.get(LittleEndian)), false)]);
            }
        }
    }
    Ok(marks)
}
