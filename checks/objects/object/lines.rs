//! How many bytes of each function the DWARF line table gives a line.

use super::Piece;
use super::layout::Layout;
use anyhow::Result;
use gimli::{DebugLine, DebugLineOffset, RunTimeEndian};
use object::{Architecture, Object as _, ObjectSection, RelocationFlags, Section, elf};

/// `starts` has the address of each piece.
pub fn count(layout: &Layout, pieces: &mut [Piece], starts: &[u64]) -> Result<()> {
    // Big-endian targets would need their relocations applied in that order.
    let Some(section) = layout.file.section_by_name(".debug_line").filter(|_| layout.file.is_little_endian()) else {
        return Ok(());
    };
    pieces.iter_mut().for_each(|piece| piece.bytes_with_line = Some(0));
    let data = relocated(layout, &section)?;
    let (table, mut unit) = (DebugLine::new(&data, RunTimeEndian::Little), 0);
    while unit < data.len() {
        let program = table.program(DebugLineOffset(unit), if layout.file.is_64() { 8 } else { 4 }, None, None)?;
        unit += program.header().unit_length() + usize::from(program.header().format().initial_length_size());
        let (mut rows, mut open) = (program.rows(), None);
        while let Some((_, row)) = rows.next_row()? {
            if let Some(from) = open {
                let first = starts.partition_point(|&start| start <= from).saturating_sub(1);
                let overlapping = pieces[first..].iter_mut().zip(&starts[first..]);
                for (piece, &start) in overlapping.take_while(|(_, start)| **start < row.address()) {
                    let end = row.address().min(start + piece.bytes.len() as u64);
                    *piece.bytes_with_line.get_or_insert(0) += end.saturating_sub(from.max(start));
                }
            }
            open = (row.line().is_some() && !row.end_sequence()).then(|| row.address());
        }
    }
    Ok(())
}

fn relocated(layout: &Layout, section: &Section) -> Result<Vec<u8>> {
    let is_riscv = matches!(layout.file.architecture(), Architecture::Riscv32 | Architecture::Riscv64);
    let mut data = section.data()?.to_vec();
    for (offset, relocation) in section.relocations() {
        let Some(address) = layout.destination(section, offset, &relocation)? else { continue };
        let field = &mut data[offset as usize..];
        // Where the linker may shorten code, each step is the difference of two labels.
        let is = |r_type| is_riscv && relocation.flags() == RelocationFlags::Elf { r_type };
        if is(elf::R_RISCV_ADD16) || is(elf::R_RISCV_SUB16) {
            let change = if is(elf::R_RISCV_ADD16) { address } else { address.wrapping_neg() };
            let step = u16::from_le_bytes([field[0], field[1]]).wrapping_add(change as u16);
            field[..2].copy_from_slice(&step.to_le_bytes());
        } else {
            let bytes = usize::from(relocation.size() / 8);
            field[..bytes].copy_from_slice(&address.to_le_bytes()[..bytes]);
        }
    }
    Ok(data)
}
