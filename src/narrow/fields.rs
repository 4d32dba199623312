//! Fields of interleaved records, such as the channels of pixels, taken out two at a time.
//!
//! The vectorizer loads whole records, and has a shuffle pick each field. On x86 that is cheap if the field is then
//! extended to the record's width, and dear if only to twice its own, which would cost more than narrowing saves.
//! But two neighbouring fields already are one lane of that width:
//!
//! ```text
//! %g = shuffle <64 x i8> %pixels, <1, 5, 9, ...>         %bg = shuffle <32 x i16> %pixels, <0, 2, 4, ...>
//! %wide = zext <16 x i8> %g to <16 x i16>          =>    %wide = lshr <16 x i16> %bg, 8
//! ```

use super::emit::number;
use crate::llvm::{Builder, Function, Inst, Opcode, TypeKind, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// An extension of every `stride`th lane of `records`, from `offset` on.
struct Field {
    extension: Inst,
    records: Inst,
    bits: u32,
    offset: u32,
    stride: u32,
}

impl Field {
    fn read(extension: Inst) -> Option<Self> {
        (matches!(extension.opcode(), Opcode::ZExt | Opcode::SExt) && extension.ty().kind() == TypeKind::Vector)
            .then_some(())?;
        let shuffle = extension.operand(0).as_inst().filter(|it| it.opcode() == Opcode::ShuffleVector)?;
        let records = shuffle.operand(0).as_inst().filter(|it| it.opcode() == Opcode::Load)?;
        let (bits, mask) = (shuffle.ty().scalar().int_width()?, shuffle.immediates());
        let stride = records.ty().lanes()? / mask.len() as u32;
        let offset = u32::try_from(mask[0]).ok().filter(|&offset| offset < stride)?;
        let is_strided =
            mask.iter().copied().eq((i64::from(offset)..records.ty().lanes()?.into()).step_by(stride as usize));
        let is_doubled = matches!(bits, 8 | 16) && extension.ty().scalar().int_width() == Some(2 * bits);
        let is_whole = stride == 4 && records.ty().lanes()? % stride == 0;
        (is_strided && is_doubled && is_whole).then_some(Self { extension, records, bits, offset, stride })
    }

    fn after_load(&self) -> Inst {
        self.records.next().expect("a load is no terminator")
    }

    /// All lanes, in pairs. One poison lane must not spoil its neighbour.
    fn all_pairs(&self) -> Inst {
        let (builder, ty) = (Builder::before(self.after_load()).located_like(self.records), self.extension.ty());
        let pairs = ty.scalar().vector(ty.lanes().unwrap_or(0) * self.stride / 2);
        let cast = builder.cast(Opcode::BitCast, builder.freeze(*self.records), pairs);
        cast.as_inst().expect("a freeze is no constant")
    }

    fn own_pairs(&self, all: Inst) -> Value {
        let builder = Builder::before(all.next().expect("a cast is no terminator")).located_like(all);
        let lanes = (0..self.extension.ty().lanes().unwrap_or(0)).map(|lane| (lane * self.stride + self.offset) / 2);
        builder.pick_lanes(*all, &lanes.collect_vec())
    }

    fn replace(&self, pairs: Value) {
        let (builder, bits) = (Builder::before(self.extension), number(pairs, self.bits));
        let new = match (self.extension.opcode(), self.offset % 2) {
            (Opcode::ZExt, 0) => builder.binary(Opcode::And, pairs, number(pairs, (1 << self.bits) - 1)),
            (Opcode::ZExt, _) => builder.binary(Opcode::LShr, pairs, bits),
            (_, 0) => builder.binary(Opcode::AShr, builder.binary(Opcode::Shl, pairs, bits), bits),
            (_, _) => builder.binary(Opcode::AShr, pairs, bits),
        };
        let shuffle = self.extension.operand(0).as_inst();
        new.take_name(self.extension);
        self.extension.replace_uses_with(new);
        self.extension.erase();
        shuffle.filter(|it| !it.is_used()).into_iter().for_each(Inst::erase_with_poison);
    }
}

/// For a little-endian target. Returns the last load whose fields it paired.
pub fn take_in_pairs(function: Function) -> Option<Inst> {
    let fields = function.insts().filter_map(Field::read).collect_vec();
    let (mut all, mut own) = (FxHashMap::default(), FxHashMap::default());
    for field in &fields {
        let all = *all.entry(field.records).or_insert_with(|| field.all_pairs());
        field.replace(*own.entry((all, field.offset / 2)).or_insert_with(|| field.own_pairs(all)));
    }
    fields.last().map(|field| field.records)
}
