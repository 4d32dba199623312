//! One integer, float or pointer at run time. A vector, aggregate or very wide integer is a run of these.

use super::memory::ObjectId;
use super::program::Site;
use super::promises::PromiseId;
use super::stop::{Fault, Outcome};

/// The widest integer that one scalar holds.
pub const LIMB_BITS: u32 = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Integer(u32),
    Float(u32),
    Pointer(u32),
}

impl Kind {
    pub fn width(self) -> u32 {
        let (Self::Integer(width) | Self::Float(width) | Self::Pointer(width)) = self;
        width
    }
}

/// What a value carries besides its bits, also through memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tag {
    #[default]
    Plain,
    /// The provenance of a pointer: its object, and the last parameter with attributes that it is based on.
    Pointer(ObjectId, Option<PromiseId>),
    /// With the instruction that made it.
    Poison(Option<Site>),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Scalar {
    /// Zero-extended, and zero where `undef` is set.
    pub bits: u128,
    /// The bits that may have any value at each use.
    pub undef: u128,
    pub tag: Tag,
}

#[inline]
pub fn mask(width: u32) -> u128 {
    u128::MAX >> (LIMB_BITS - width)
}

#[inline]
pub fn signed(bits: u128, width: u32) -> i128 {
    (bits << (LIMB_BITS - width)) as i128 >> (LIMB_BITS - width)
}

impl Scalar {
    pub const POISON: Self = Self { bits: 0, undef: 0, tag: Tag::Poison(None) };

    #[inline]
    pub fn new(bits: impl Into<u128>) -> Self {
        Self { bits: bits.into(), undef: 0, tag: Tag::Plain }
    }

    #[inline]
    pub fn wrapped(value: i128, width: u32) -> Self {
        Self::new(value as u128 & mask(width))
    }

    #[inline]
    pub fn partly(bits: u128, undef: u128, width: u32) -> Self {
        Self { bits: bits & !undef & mask(width), undef: undef & mask(width), tag: Tag::Plain }
    }

    /// A pointer so many bytes further on.
    #[inline]
    pub fn offset(&self, bytes: u64) -> Self {
        Self { bits: (self.bits as u64).wrapping_add(bytes).into(), ..*self }
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.tag, Tag::Pointer(..))
    }

    pub fn undefined(width: u32) -> Self {
        Self::partly(0, u128::MAX, width)
    }

    #[inline]
    pub fn is_poison(&self) -> bool {
        matches!(self.tag, Tag::Poison(_))
    }

    #[inline]
    pub fn is_defined(&self) -> bool {
        self.undef == 0 && !self.is_poison()
    }

    #[inline]
    pub fn poison_if(self, is_broken: bool) -> Self {
        if is_broken { Self::POISON } else { self }
    }

    /// The bits, for a use that poison and undef make undefined. `role` is such as "a branch on".
    #[inline]
    pub fn defined(&self, role: &str) -> Outcome<u128> {
        if self.is_defined() { Ok(self.bits) } else { Err(self.misused(role)) }
    }

    #[cold]
    fn misused(&self, role: &str) -> Box<Fault> {
        Box::new(match self.tag {
            Tag::Poison(source) => Fault::Undefined(format!("{role} poison"), source),
            _ => Fault::Undefined(format!("{role} an uninitialized or undef value"), None),
        })
    }

    /// Whether a compiler may put this value in the place of `original`.
    pub fn refines(&self, original: &Self) -> bool {
        let keeps_known_bits = (self.undef | self.bits ^ original.bits) & !original.undef == 0;
        original.is_poison() || !self.is_poison() && keeps_known_bits
    }
}

/// The result of an operation that any poison or undef operand spoils as a whole, if there is one.
#[inline]
pub fn spoiled(operands: &[Scalar], width: u32) -> Option<Scalar> {
    let poison = operands.iter().copied().find(Scalar::is_poison);
    poison.or_else(|| operands.iter().any(|operand| operand.undef != 0).then(|| Scalar::undefined(width)))
}
