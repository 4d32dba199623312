//! What only a WebAssembly reader can tell: comdats, and the instructions of a function.

use super::{Piece, Role, Use};
use anyhow::Result;
use object::{File, Object as _, ObjectSection, Relocation, RelocationFlags};
use rustc_hash::FxHashMap;
use wasmparser::{BinaryReader, ComdatSymbolKind, FunctionBody, Linking, LinkingSectionReader, Operator, SymbolInfo};

/// Other formats leave it to the instruction, so theirs start as addresses.
pub fn use_of(relocation: &Relocation) -> Use {
    let call = RelocationFlags::Wasm { r_type: object::wasm::R_WASM_FUNCTION_INDEX_LEB };
    if relocation.flags() == call { Use::Call } else { Use::Address }
}

/// Sets a relocated index or address to zero, and keeps the length of its encoding.
pub fn blank_index(bytes: &mut [u8], offset: u64, relocation: &Relocation) {
    const CONTINUES: u8 = 0x80;
    if matches!(relocation.flags(), RelocationFlags::Wasm { .. }) {
        let field = bytes.iter_mut().skip(offset as usize).take(usize::from(relocation.size() / 8));
        field.for_each(|byte| *byte &= CONTINUES);
    }
}

pub fn read(file: &File, pieces: &mut [Piece]) -> Result<()> {
    let comdats = comdats(file)?;
    for function in pieces.iter_mut().filter(|piece| piece.role == Role::Code) {
        function.comdat = comdats.get(function.name()).copied();
        read_instructions(function)?;
    }
    Ok(())
}

/// The group of each function that has one.
fn comdats<'a>(file: &File<'a>) -> Result<FxHashMap<&'a str, usize>> {
    let (mut groups, mut names) = (FxHashMap::default(), Vec::new());
    let Some(section) = file.section_by_name("linking") else { return Ok(FxHashMap::default()) };
    for part in LinkingSectionReader::new(BinaryReader::new(section.data()?, 0))?.subsections() {
        match part? {
            Linking::SymbolTable(symbols) => {
                for symbol in symbols {
                    if let SymbolInfo::Func { index, name: Some(name), .. } = symbol? {
                        names.push((name, index));
                    }
                }
            }
            Linking::ComdatInfo(comdats) => {
                for (group, comdat) in comdats.into_iter().enumerate() {
                    let members = comdat?.symbols.into_iter().collect::<Result<Vec<_>, _>>()?;
                    let functions = members.iter().filter(|member| member.kind == ComdatSymbolKind::Func);
                    groups.extend(functions.map(|member| (member.index, group)));
                }
            }
            _ => {}
        }
    }
    Ok(names.into_iter().filter_map(|(name, index)| Some((name, *groups.get(&index)?))).collect())
}

fn read_instructions(function: &mut Piece) -> Result<()> {
    use Operator::*;
    let mut reader = FunctionBody::new(BinaryReader::new(&function.bytes, 0)).get_operators_reader()?;
    while !reader.eof() {
        match reader.read_with_offset()? {
            (CallIndirect { .. }, _) => function.has_indirect_call = true,
            (ReturnCallIndirect { .. }, _) => function.has_indirect_jump = true,
            (ReturnCall { .. }, offset) => {
                let callee = function.references.iter_mut().find(|reference| reference.offset == offset + 1);
                callee.into_iter().for_each(|reference| reference.kind = Use::Jump);
            }
            (I32DivS | I32DivU | I32RemS | I32RemU | I64DivS | I64DivU | I64RemS | I64RemU | F32Div | F64Div, _) => {
                function.has_division = true;
            }
            _ => {}
        }
    }
    Ok(())
}
