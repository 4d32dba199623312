//! How a type falls into scalars, and where they lie in memory.

use super::memory::{Byte, encode};
use super::scalar::{Kind, LIMB_BITS, Scalar};
use super::stop::{Outcome, unknown};
use crate::llvm::{Layout, Type, TypeKind};

/// The most scalars in one value. Variables may be larger.
const MOST_SCALARS: usize = 1 << 16;

#[derive(Clone, Copy, Debug)]
pub struct Leaf {
    pub offset: usize,
    pub kind: Kind,
}

impl Leaf {
    pub fn bytes(self) -> std::ops::Range<usize> {
        self.offset..self.offset + self.kind.width().div_ceil(8) as usize
    }
}

#[derive(Debug, Default)]
pub struct Shape {
    pub leaves: Vec<Leaf>,
    pub stored_bytes: u64,
    /// Whether it has a vector whose lanes share bytes, such as `<8 x i1>`.
    pub is_bit_packed: bool,
}

/// The fields or elements of an aggregate or vector, each with its offset.
pub fn parts(ty: Type, layout: Layout) -> Box<dyn DoubleEndedIterator<Item = (u64, Type)>> {
    match (ty.kind(), ty.element()) {
        (TypeKind::Struct, _) => {
            Box::new(ty.fields().into_iter().enumerate().map(move |(at, field)| (layout.field_offset(ty, at), field)))
        }
        (kind, Some(element)) => {
            let (count, stride) = match kind {
                TypeKind::Array => (ty.array_length(), layout.allocated_bytes(element)),
                _ => (ty.lanes().unwrap_or(0).into(), layout.bits(element) / 8),
            };
            Box::new((0..count).map(move |at| (at * stride, element)))
        }
        _ => Box::new(std::iter::empty()),
    }
}

impl Shape {
    pub fn of(whole: Type, layout: Layout) -> Outcome<Self> {
        let refuse = || unknown(format!("values of type {whole}"));
        if matches!(whole.kind(), TypeKind::Void | TypeKind::Metadata) {
            return Ok(Self::default());
        } else if !whole.has_fixed_size() {
            return refuse();
        }
        let mut shape = Self { stored_bytes: layout.stored_bytes(whole), ..Self::default() };
        let mut pending = vec![(0, whole)];
        while let Some((offset, ty)) = pending.pop() {
            let (width, offset) = (layout.bits(ty), offset as usize);
            if width / 8 > MOST_SCALARS as u64
                || ty.scalar().int_width().is_some_and(|it| it > LIMB_BITS && ty.is_vector())
            {
                return refuse();
            }
            let width = width as u32;
            match ty.kind() {
                TypeKind::Integer => shape.leaves.extend((0..width).step_by(LIMB_BITS as usize).map(|low| Leaf {
                    offset: offset + low as usize / 8,
                    kind: Kind::Integer((width - low).min(LIMB_BITS)),
                })),
                TypeKind::Float => shape.leaves.push(Leaf { offset, kind: Kind::Float(width) }),
                TypeKind::Pointer if ty.address_space() == 0 => {
                    shape.leaves.push(Leaf { offset, kind: Kind::Pointer(width) })
                }
                TypeKind::Array | TypeKind::Struct if width == 0 => {}
                TypeKind::Array | TypeKind::Struct | TypeKind::Vector => {
                    shape.is_bit_packed |= ty.is_vector() && !layout.bits(ty.scalar()).is_multiple_of(8);
                    pending.extend(parts(ty, layout).rev().map(|(at, part)| (offset as u64 + at, part)));
                }
                _ => return refuse(),
            }
        }
        Ok(shape)
    }

    /// That of the first scalar, which for a vector is that of all.
    pub fn kind(&self) -> Kind {
        self.leaves.first().map_or(Kind::Integer(1), |leaf| leaf.kind)
    }

    /// The bytes of a value.
    pub fn image(&self, scalars: &[Scalar]) -> Vec<Byte> {
        let mut bytes = vec![Byte::UNDEF; self.stored_bytes as usize];
        self.leaves.iter().zip(scalars).for_each(|(leaf, scalar)| encode(scalar, &mut bytes[leaf.bytes()], None));
        bytes
    }

    pub fn widths(&self) -> Vec<u32> {
        self.leaves.iter().map(|leaf| leaf.kind.width()).collect()
    }
}
