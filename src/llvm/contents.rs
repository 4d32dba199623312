//! What values and constant memory can hold.

use super::prelude::*;

/// The places that one load may read, in a variable whose contents are fixed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Table {
    pub variable: Global,
    entry: Type,
    first: u64,
    stride: u64,
    /// Only multiples of this count.
    alignment: u64,
    pub length: u64,
}

impl Value {
    /// Whether all reads of it agree. It may still be poison.
    pub fn is_never_undef(self) -> bool {
        unsafe { WhittleIsNeverUndef(self.raw()) }
    }

    pub fn is_never_poison(self) -> bool {
        unsafe { WhittleIsNeverPoison(self.raw()) }
    }
}

impl Inst {
    /// For a plain load of an integer from a constant.
    pub fn table(self) -> Option<Table> {
        let bits = self.ty().int_width().filter(|_| self.opcode() == Opcode::Load && !self.is_volatile())?;
        let found = unsafe { WhittleFindTable(self.operand(0).raw()) };
        let variable = unsafe { Global::from_raw(non_null(found.Variable)?) };
        let stride = if found.Stride == 0 { found.Bytes.max(1) } else { found.Stride };
        let first = i128::from(found.Offset).rem_euclid(stride.into()) as u64;
        let length = found.Bytes.checked_sub(first + u64::from(bits.div_ceil(8)))? / stride + 1;
        let alignment = found.Alignment.min(self.alignment()?.into());
        Some(Table { variable, entry: self.ty(), first, stride, alignment, length })
    }
}

impl Global {
    /// What a load gives from that many bytes into its initializer, if LLVM can tell.
    pub fn read_initializer(self, ty: Type, offset: u64) -> Option<Constant> {
        self.initializer()?;
        let raw = non_null(unsafe { WhittleReadInitializer(self.raw(), ty.0, offset) })?;
        Some(unsafe { Constant::from_raw(raw) })
    }
}

impl Table {
    /// `None` stands for an entry that is no plain number.
    pub fn entries(self) -> impl Iterator<Item = Option<i128>> {
        let offsets = (0..self.length).map(move |index| self.first + index * self.stride);
        let aligned = offsets.filter(move |offset| offset % self.alignment == 0);
        aligned.map(move |offset| self.variable.read_initializer(self.entry, offset)?.as_signed())
    }
}
