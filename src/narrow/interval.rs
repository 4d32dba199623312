//! Intervals of mathematical integers.

/// A bound this far from zero stands for no bound at all, which lets types of any width use `i128`.
const FINITE_BITS: u32 = 100;
const LIMIT: i128 = 1 << FINITE_BITS;
const INFINITE: i128 = 1 << 120;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interval {
    pub low: i128,
    pub high: i128,
}

/// Two to the `bits`, or else infinite.
pub fn power_of_two(bits: impl Into<i128>) -> i128 {
    1 << bits.into().min(120)
}

pub fn bit_length(number: i128) -> u32 {
    128 - number.leading_zeros()
}

impl Interval {
    pub const EMPTY: Self = Self { low: INFINITE, high: -INFINITE };

    pub fn new(low: i128, high: i128) -> Self {
        if low > high {
            return Self::EMPTY;
        }
        Self {
            low: if low <= -LIMIT { -INFINITE } else { low.min(LIMIT - 1) },
            high: if high >= LIMIT { INFINITE } else { high.max(1 - LIMIT) },
        }
    }

    pub fn point(number: i128) -> Self {
        Self::new(number, number)
    }

    pub fn unsigned(bits: u32) -> Self {
        Self::new(0, power_of_two(bits) - 1)
    }

    pub fn signed(bits: u32) -> Self {
        Self::new(-power_of_two(bits - 1), power_of_two(bits - 1) - 1)
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn is_finite(self) -> bool {
        self.low > -LIMIT && self.high < LIMIT
    }

    pub fn as_point(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn contains(self, number: i128) -> bool {
        (self.low..=self.high).contains(&number)
    }

    /// Whether each member is sure to be in `other`.
    pub fn lies_in(self, other: Self) -> bool {
        self.is_finite() && self.join(other) == other
    }

    pub fn join(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub fn meet(self, other: Self) -> Self {
        Self::new(self.low.max(other.low), self.high.min(other.high))
    }

    /// The members of `window`, which spans a type of `width` bits, that are congruent to a member of this.
    pub fn wrapped_into(self, window: Self, width: u32) -> Self {
        if self.lies_in(window) {
            return self;
        }
        if !self.is_finite() || width > FINITE_BITS {
            return window;
        }
        let shift = (self.low - window.low) >> width << width;
        let moved = Self { low: self.low - shift, high: self.high - shift };
        if moved.high <= window.high { moved } else { window }
    }

    /// The image under a function that is monotonic in each argument.
    fn corners(self, other: Self, apply: impl Fn(i128, i128) -> i128) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let (a, b) = (apply(self.low, other.low), apply(self.low, other.high));
        let (c, d) = (apply(self.high, other.low), apply(self.high, other.high));
        Self::new(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))
    }

    pub fn plus(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        Self::new(self.low + other.low, self.high + other.high)
    }

    pub fn negated(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.negated())
    }

    pub fn times(self, other: Self) -> Self {
        self.corners(other, i128::saturating_mul)
    }

    /// Rounds toward zero. The divisors are positive.
    pub fn over(self, divisors: Self) -> Self {
        self.corners(divisors, |number, divisor| if number.abs() == INFINITE { number } else { number / divisor })
    }

    pub fn shifted_right(self, amounts: Self) -> Self {
        self.corners(amounts, |number, by| if number.abs() == INFINITE { number } else { number >> by.min(127) })
    }

    /// Two to each member. The members are not negative.
    pub fn powers(self) -> Self {
        self.corners(self, |bits, _| power_of_two(bits))
    }

    pub fn least(self, other: Self) -> Self {
        self.corners(other, i128::min)
    }

    pub fn greatest(self, other: Self) -> Self {
        self.corners(other, i128::max)
    }

    pub fn magnitudes(self) -> Self {
        Self::new(self.low.max(-self.high).max(0), self.high.max(-self.low))
    }

    /// The bits that hold each member as a signed number.
    pub fn signed_bits(self) -> Option<u32> {
        self.is_finite().then(|| bit_length(self.high.max(!self.low).max(0)) + 1)
    }

    /// The bits that hold each member. The members are not negative.
    pub fn unsigned_bits(self) -> Option<u32> {
        self.signed_bits().map(|bits| bits - 1)
    }
}
