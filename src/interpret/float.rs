//! Operations on `float` and `double`. Other formats can be moved about, but not computed with.

use super::World;
use super::scalar::{Scalar, mask, signed, spoiled};
use super::stop::{Outcome, unknown};
use crate::llvm::{Flags, Opcode};

/// The bits of LLVM's `FastMathFlags`.
fn fast_math(flags: Flags) -> u32 {
    (flags & Flags::FAST_MATH).bits() >> Flags::FAST_MATH.bits().trailing_zeros()
}
const NO_NANS: u32 = 2;
const NO_INFINITIES: u32 = 4;
const NO_SIGNED_ZEROS: u32 = 8;
/// `reassoc`, `arcp`, `contract` and `afn`.
const INEXACT: u32 = 1 | 16 | 32 | 64;

pub fn value(bits: u128, width: u32) -> Outcome<f64> {
    match width {
        32 => Ok(f32::from_bits(bits as u32).into()),
        64 => Ok(f64::from_bits(bits as u64)),
        _ => unknown(format!("arithmetic on {width}-bit floats")),
    }
}

/// The format and the freedoms of one operation.
#[derive(Clone, Copy)]
pub struct Rules {
    pub width: u32,
    pub flags: Flags,
    pub world: World,
}

impl Rules {
    fn forbids(self, number: f64) -> bool {
        let flags = fast_math(self.flags);
        flags & NO_NANS != 0 && number.is_nan() || flags & NO_INFINITIES != 0 && number.is_infinite()
    }

    /// Rounds a result. The second world takes each freedom that the flags give.
    pub fn result(self, number: f64) -> Outcome<Scalar> {
        value(0, self.width)?;
        let plain = if number.is_nan() { f64::NAN } else { number };
        let bits: u128 = if self.width == 32 { (plain as f32).to_bits().into() } else { plain.to_bits().into() };
        let (rounded, flags, sign) = (value(bits, self.width)?, fast_math(self.flags), 1 << (self.width - 1));
        let flipped = match self.world {
            World::Second if rounded.is_nan() || rounded == 0.0 && flags & NO_SIGNED_ZEROS != 0 => sign,
            World::Second if rounded.is_normal() && flags & INEXACT != 0 => 1,
            _ => 0,
        };
        Ok(Scalar::new(bits ^ flipped).poison_if(self.forbids(rounded)))
    }

    fn apply(self, operands: &[Scalar], width: u32, work: impl FnOnce([f64; 3]) -> Outcome<Scalar>) -> Outcome<Scalar> {
        if let Some(spoiled) = spoiled(operands, width) {
            return Ok(spoiled);
        }
        let mut numbers = [0.0; 3];
        for (number, operand) in numbers.iter_mut().zip(operands) {
            *number = value(operand.bits, self.width)?;
        }
        Ok(work(numbers)?.poison_if(numbers.into_iter().any(|number| self.forbids(number))))
    }

    /// For a value that is only passed on, as by `select` or `fneg`.
    pub fn check(self, operand: Scalar) -> Scalar {
        operand.poison_if(operand.is_defined() && value(operand.bits, self.width).is_ok_and(|it| self.forbids(it)))
    }

    fn with_sign(self, operand: Scalar, sign: impl FnOnce(u128) -> u128) -> Scalar {
        let bit = 1 << (self.width - 1);
        spoiled(&[operand], self.width)
            .unwrap_or_else(|| self.check(Scalar::new(operand.bits & !bit | sign(operand.bits) & bit)))
    }

    pub fn negate(self, operand: Scalar) -> Scalar {
        self.with_sign(operand, |bits| !bits)
    }

    /// A `double` has more than twice the digits of a `float`, so rounding twice does no harm here.
    pub fn binary(self, opcode: Opcode, a: Scalar, b: Scalar) -> Outcome<Scalar> {
        self.apply(&[a, b], self.width, |[a, b, _]| {
            self.result(match opcode {
                Opcode::FAdd => a + b,
                Opcode::FSub => a - b,
                Opcode::FMul => a * b,
                Opcode::FDiv => a / b,
                _ => a % b,
            })
        })
    }

    /// `outcomes` is as in `Predicate::Float`.
    pub fn compare(self, outcomes: u8, a: Scalar, b: Scalar) -> Outcome<Scalar> {
        self.apply(&[a, b], 1, |[a, b, _]| {
            let outcome = a.partial_cmp(&b).map_or(8, |order| [4, 1, 2][(order as i8 + 1) as usize]);
            Ok(Scalar::new(outcomes & outcome != 0))
        })
    }

    /// To a float of another width.
    pub fn convert(self, operand: Scalar, width: u32) -> Outcome<Scalar> {
        self.apply(&[operand], width, |[number, ..]| Self { width, ..self }.result(number))
    }

    pub fn truncate(self, operand: Scalar, is_signed: bool, width: u32, saturates: bool) -> Outcome<Scalar> {
        self.apply(&[operand], width, |[number, ..]| {
            let (digits, whole) = (width - u32::from(is_signed), number.trunc());
            let (limit, most) = (2f64.powi(digits as i32), mask(width) >> u32::from(is_signed));
            let fits = whole < limit && whole >= if is_signed { -limit } else { 0.0 };
            let bits = match is_signed {
                true => (whole as i128).clamp(!most as i128, most as i128),
                false => (whole as u128).min(most) as i128,
            };
            Ok(Scalar::wrapped(bits, width).poison_if(!fits && !saturates))
        })
    }

    pub fn of_integer(self, operand: Scalar, is_signed: bool, width: u32) -> Outcome<Scalar> {
        let (bits, number) = (operand.bits, signed(operand.bits, width));
        let rounded = match (self.width, is_signed) {
            (32, true) => (number as f32).into(),
            (32, false) => (bits as f32).into(),
            (_, true) => number as f64,
            (_, false) => bits as f64,
        };
        let result = self.result(rounded)?.poison_if(self.flags.contains(Flags::NNEG) && number < 0);
        Ok(spoiled(&[operand], self.width).unwrap_or(result))
    }

    /// The one bit that `llvm.is.fpclass` and `nofpclass` have for a value.
    pub fn class(self, bits: u128) -> Outcome<u32> {
        use std::num::FpCategory::*;
        let number = value(bits, self.width)?;
        let (category, quiet_bit) =
            if self.width == 32 { ((number as f32).classify(), 22) } else { (number.classify(), 51) };
        let distance = match category {
            Nan => return Ok(1 << (bits >> quiet_bit & 1)),
            Zero => 0,
            Subnormal => 1,
            Normal => 2,
            Infinite => 3,
        };
        Ok(1 << if number.is_sign_negative() { 5 - distance } else { 6 + distance })
    }

    /// An intrinsic, by its name without `llvm.`, or the C function for doubles of that name.
    pub fn function(self, name: &str, operands: &[Scalar]) -> Option<Outcome<Scalar>> {
        macro_rules! in_own_format {
            ($method:ident $(, $index:literal)*) => {
                match self.width {
                    32 => |x: [f64; 3]| (x[0] as f32).$method($(x[$index] as f32),*).into(),
                    _ => |x: [f64; 3]| x[0].$method($(x[$index]),*),
                }
            };
        }
        let compute: fn([f64; 3]) -> f64 = match (name, operands) {
            ("fabs", &[a]) => return Some(Ok(self.with_sign(a, |_| 0))),
            ("copysign", &[a, b]) => {
                return Some(Ok(spoiled(&[b], self.width).unwrap_or(self.with_sign(a, |_| b.bits))));
            }
            ("fmuladd", &[a, b, c]) if self.world == World::First => {
                return Some(self.binary(Opcode::FMul, a, b).and_then(|product| self.binary(Opcode::FAdd, product, c)));
            }
            ("fma" | "fmuladd", [_, _, _]) => in_own_format!(mul_add, 1, 2),
            ("sqrt", [_]) => in_own_format!(sqrt),
            ("floor", [_]) => in_own_format!(floor),
            ("ceil", [_]) => in_own_format!(ceil),
            ("trunc", [_]) => in_own_format!(trunc),
            ("round", [_]) => in_own_format!(round),
            ("rint" | "nearbyint" | "roundeven", [_]) => in_own_format!(round_ties_even),
            ("sin", [_]) => in_own_format!(sin),
            ("cos", [_]) => in_own_format!(cos),
            ("tan", [_]) => in_own_format!(tan),
            ("cbrt", [_]) => in_own_format!(cbrt),
            ("expm1", [_]) => in_own_format!(exp_m1),
            ("log1p", [_]) => in_own_format!(ln_1p),
            ("hypot", [_, _]) => in_own_format!(hypot, 1),
            ("asin", [_]) => in_own_format!(asin),
            ("acos", [_]) => in_own_format!(acos),
            ("sinh", [_]) => in_own_format!(sinh),
            ("cosh", [_]) => in_own_format!(cosh),
            ("tanh", [_]) => in_own_format!(tanh),
            ("atan", [_]) => in_own_format!(atan),
            ("exp", [_]) => in_own_format!(exp),
            ("exp2", [_]) => in_own_format!(exp2),
            ("log", [_]) => in_own_format!(ln),
            ("log2", [_]) => in_own_format!(log2),
            ("log10", [_]) => in_own_format!(log10),
            ("pow", [_, _]) => in_own_format!(powf, 1),
            ("atan2", [_, _]) => in_own_format!(atan2, 1),
            ("fmod", [_, _]) => |[a, b, _]| a % b,
            ("minnum" | "fmin" | "minimumnum", [_, _]) => {
                |[a, b, _]| if a.is_nan() || b.is_nan() { a.min(b) } else { lesser(a, b) }
            }
            ("maxnum" | "fmax" | "maximumnum", [_, _]) => {
                |[a, b, _]| if a.is_nan() || b.is_nan() { a.max(b) } else { -lesser(-a, -b) }
            }
            ("minimum", [_, _]) => |[a, b, _]| lesser(a, b),
            ("maximum", [_, _]) => |[a, b, _]| -lesser(-a, -b),
            _ => return None,
        };
        Some(self.apply(operands, self.width, |numbers| self.result(compute(numbers))))
    }
}

/// `ldexp`, in three parts, since the whole power of two may not be a double.
pub fn scaled(number: f64, exponent: i32) -> f64 {
    let exponent = exponent.clamp(-2200, 2200);
    [exponent / 3, exponent / 3, exponent - exponent / 3 * 2]
        .iter()
        .fold(number, |number, &part| number * 2f64.powi(part))
}

/// IEEE 754's `minimum`: NaN wins, and -0 is less than +0.
fn lesser(a: f64, b: f64) -> f64 {
    if a.is_nan() || b.is_nan() { f64::NAN } else { std::cmp::min_by(a, b, f64::total_cmp) }
}
