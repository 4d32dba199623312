//! The values that an integer can have, and how operations and conditions change them.

use super::interval::Interval;
use super::op::{Op, Sign};
use crate::llvm::{Flags, Opcode, Predicate};

/// Holds in each lane that is not poison, under both readings of the bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Range {
    pub signed: Interval,
    pub unsigned: Interval,
}

/// The bits from which a value can be restored by each kind of extension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fit {
    pub unsigned: u32,
    pub signed: u32,
}

impl Fit {
    pub fn holds(self, sign: Sign, width: u32) -> bool {
        width >= if sign == Sign::Signed { self.signed } else { self.unsigned }
    }

    /// The extension that restores the value from `width` bits.
    pub fn extension_from(self, width: u32) -> Option<Sign> {
        [Sign::Unsigned, Sign::Signed].into_iter().find(|&sign| self.holds(sign, width))
    }

    pub fn best(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.min(other.unsigned), signed: self.signed.min(other.signed) }
    }

    pub fn worst(self, other: Self) -> Self {
        Self { unsigned: self.unsigned.max(other.unsigned), signed: self.signed.max(other.signed) }
    }
}

/// All the values of a type.
pub fn span(sign: Sign, width: u32) -> Interval {
    if sign == Sign::Signed { Interval::signed(width) } else { Interval::unsigned(width) }
}

impl Range {
    pub const EMPTY: Self = Self { signed: Interval::EMPTY, unsigned: Interval::EMPTY };

    pub fn full(width: u32) -> Self {
        Self { signed: Interval::signed(width), unsigned: Interval::unsigned(width) }
    }

    /// The values that are congruent to one of `numbers`.
    pub fn wrapping(numbers: Interval, width: u32) -> Self {
        let Self { signed, unsigned } = Self::full(width);
        Self { signed: numbers.wrapped_into(signed, width), unsigned: numbers.wrapped_into(unsigned, width) }
    }

    /// The values that are among `numbers` when read with `sign`.
    pub fn among(numbers: Interval, sign: Sign, width: u32) -> Self {
        let numbers = numbers.meet(span(sign, width));
        let other = Self::wrapping(numbers, width);
        if sign == Sign::Signed { Self { signed: numbers, ..other } } else { Self { unsigned: numbers, ..other } }
    }

    pub fn read(self, sign: Sign) -> Interval {
        if sign == Sign::Signed { self.signed } else { self.unsigned }
    }

    /// The reading that is nearer to zero.
    pub fn tightest(self) -> Interval {
        let spread = |numbers: Interval| numbers.high - numbers.low;
        if spread(self.unsigned) < spread(self.signed) { self.unsigned } else { self.signed }
    }

    pub fn is_empty(self) -> bool {
        self.signed.is_empty() || self.unsigned.is_empty()
    }

    pub fn join(self, other: Self) -> Self {
        Self { signed: self.signed.join(other.signed), unsigned: self.unsigned.join(other.unsigned) }
    }

    pub fn meet(self, other: Self, width: u32) -> Self {
        let (all, unsigned) = (Self::full(width), self.unsigned.meet(other.unsigned));
        let signed = self.signed.meet(other.signed).meet(unsigned.wrapped_into(all.signed, width));
        let both = Self { signed, unsigned: unsigned.meet(signed.wrapped_into(all.unsigned, width)) };
        if both.is_empty() { Self::EMPTY } else { both }
    }

    pub fn fit(self, width: u32) -> Fit {
        Fit {
            unsigned: self.unsigned.unsigned_bits().unwrap_or(width),
            signed: self.signed.signed_bits().unwrap_or(width),
        }
    }

    /// The amounts by which this can shift a value without giving poison.
    pub fn shift_amounts(self, width: u32) -> Interval {
        self.unsigned.meet(Interval::new(0, i128::from(width) - 1))
    }

    /// The part of this that stands in `predicate` to some value of `other`.
    pub fn satisfying(self, predicate: Predicate, other: Self, width: u32) -> Self {
        use Predicate::*;
        let sign = Sign::of(predicate);
        let (bound, all) = (other.read(sign), span(sign, width));
        let without = |own: Interval, other: Interval| match other.as_point() {
            Some(number) => {
                Interval::new(own.low + i128::from(own.low == number), own.high - i128::from(own.high == number))
            }
            None => own,
        };
        let allowed = match predicate {
            Eq => other,
            Ne => Self { signed: without(self.signed, other.signed), unsigned: without(self.unsigned, other.unsigned) },
            Ult | Slt => Self::among(Interval::new(all.low, bound.high - 1), sign, width),
            Ule | Sle => Self::among(Interval::new(all.low, bound.high), sign, width),
            Ugt | Sgt => Self::among(Interval::new(bound.low + 1, all.high), sign, width),
            Uge | Sge => Self::among(Interval::new(bound.low, all.high), sign, width),
            Float(_) => self,
        };
        self.meet(allowed, width)
    }

    /// The result of an operation that has `width` bits. For one operand, `right` repeats it.
    pub fn of(op: Op, flags: Flags, left: Self, right: Self, width: u32) -> Self {
        if left.is_empty() || right.is_empty() {
            return Self::EMPTY;
        }
        let saturated = |numbers: Interval, sign| {
            let all = span(sign, width);
            let clamped = numbers.greatest(Interval::point(all.low)).least(Interval::point(all.high));
            Self::among(if all.is_finite() || numbers.is_finite() { clamped } else { all }, sign, width)
        };
        match op {
            Op::Binary(opcode) => binary(opcode, flags, left, right, width),
            Op::Trunc => ring(flags, width, |sign| left.read(sign)),
            Op::Extend(_) if flags.contains(Flags::NNEG) => {
                Self::among(left.signed.meet(left.unsigned), Sign::Unsigned, width)
            }
            Op::Extend(sign) => Self::among(left.read(sign), sign, width),
            Op::Abs => Self::among(left.signed.magnitudes(), Sign::Unsigned, width),
            Op::Min(sign) => Self::among(left.read(sign).least(right.read(sign)), sign, width),
            Op::Max(sign) => Self::among(left.read(sign).greatest(right.read(sign)), sign, width),
            Op::AddSat(sign) => saturated(left.read(sign).plus(right.read(sign)), sign),
            Op::SubSat(sign) => saturated(left.read(sign).minus(right.read(sign)), sign),
            Op::ReduceMin(_) | Op::ReduceMax(_) => left,
            _ => Self::full(width),
        }
    }
}

/// The mathematical result of `add`, `sub`, `mul` or `shl`, with the operands read by `sign`.
pub fn unwrapped(opcode: Opcode, left: Range, right: Range, sign: Sign, width: u32) -> Interval {
    match opcode {
        Opcode::Add => left.read(sign).plus(right.read(sign)),
        Opcode::Sub => left.read(sign).minus(right.read(sign)),
        Opcode::Mul => left.read(sign).times(right.read(sign)),
        Opcode::Shl => left.read(sign).times(right.shift_amounts(width).powers()),
        _ => unreachable!("{opcode:?} does not wrap"),
    }
}

/// A result that wraps, unless a flag makes that poison.
fn ring(flags: Flags, width: u32, numbers: impl Fn(Sign) -> Interval) -> Range {
    let [signed, unsigned] = [(Sign::Signed, Flags::NSW), (Sign::Unsigned, Flags::NUW)].map(|(sign, flag)| {
        if flags.contains(flag) {
            Range::among(numbers(sign), sign, width)
        } else {
            Range::wrapping(numbers(sign), width)
        }
    });
    signed.meet(unsigned, width)
}

fn binary(opcode: Opcode, flags: Flags, left: Range, right: Range, width: u32) -> Range {
    let signed = |numbers| Range::among(numbers, Sign::Signed, width);
    let unsigned = |numbers| Range::among(numbers, Sign::Unsigned, width);
    let positive = |numbers: Interval| Interval::new(numbers.low.max(1), numbers.high);
    let bitwise = |low: i128, high: i128| {
        let fit = left.fit(width).worst(right.fit(width));
        let numbers = Interval::new(low, high).meet(Interval::unsigned(fit.unsigned));
        unsigned(numbers).meet(signed(Interval::signed(fit.signed)), width)
    };
    let (a, b) = (left.unsigned, right.unsigned);
    match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl => {
            ring(flags, width, |sign| unwrapped(opcode, left, right, sign, width))
        }
        Opcode::And => bitwise(0, a.high.min(b.high)),
        Opcode::Or => bitwise(a.low.max(b.low), a.high + b.high),
        Opcode::Xor if right.signed.as_point() == Some(-1) => signed(right.signed.minus(left.signed)),
        Opcode::Xor => bitwise(0, a.high + b.high),
        Opcode::LShr => unsigned(a.shifted_right(right.shift_amounts(width))),
        Opcode::AShr => signed(left.signed.shifted_right(right.shift_amounts(width))),
        Opcode::UDiv => unsigned(a.over(positive(b))),
        Opcode::URem => unsigned(Interval::new(0, a.high.min(b.high - 1))),
        Opcode::SDiv => {
            let by_negative = left.signed.over(positive(right.signed.negated())).negated();
            signed(left.signed.over(positive(right.signed)).join(by_negative))
        }
        Opcode::SRem => {
            let most = right.signed.magnitudes().high - 1;
            signed(left.signed.join(Interval::point(0)).meet(Interval::new(-most, most)))
        }
        _ => Range::full(width),
    }
}
