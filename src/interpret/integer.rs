//! Integer operations, with the flags that make poison.
//!
//! Undef is followed bit by bit, as MemorySanitizer does, so that setting one bit-field of a fresh struct is defined.

use super::scalar::{LIMB_BITS, Scalar, mask, signed, spoiled};
use super::stop::{Outcome, require};
use crate::llvm::{Flags, Opcode, Predicate};

/// Whether `add`, `sub` or `mul` wraps.
pub fn overflows(opcode: Opcode, is_signed: bool, a: u128, b: u128, width: u32) -> bool {
    if is_signed {
        let (a, b) = (signed(a, width), signed(b, width));
        let exact = match opcode {
            Opcode::Add => a.checked_add(b),
            Opcode::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        exact.is_none_or(|exact| signed(exact as u128, width) != exact)
    } else {
        let exact = match opcode {
            Opcode::Add => a.checked_add(b),
            Opcode::Sub => a.checked_sub(b),
            _ => a.checked_mul(b),
        };
        exact.is_none_or(|exact| exact > mask(width))
    }
}

pub fn arithmetic(opcode: Opcode, flags: Flags, a: &Scalar, b: &Scalar, width: u32) -> Scalar {
    let bits = match opcode {
        Opcode::Add => a.bits.wrapping_add(b.bits),
        Opcode::Sub => a.bits.wrapping_sub(b.bits),
        _ => a.bits.wrapping_mul(b.bits),
    };
    let undef = a.undef | b.undef;
    if undef != 0 {
        let is_zero = opcode == Opcode::Mul && (a.bits | a.undef == 0 || b.bits | b.undef == 0);
        // A carry spoils the bits above the lowest undefined one.
        return Scalar::partly(bits, if is_zero { 0 } else { undef | undef.wrapping_neg() }, width);
    }
    let wraps = |flag, is_signed| flags.contains(flag) && overflows(opcode, is_signed, a.bits, b.bits, width);
    Scalar::new(bits & mask(width)).poison_if(wraps(Flags::NSW, true) || wraps(Flags::NUW, false))
}

fn divide(opcode: Opcode, flags: Flags, a: &Scalar, b: &Scalar, width: u32) -> Outcome<Scalar> {
    if b.bits == 0 {
        b.defined("a division by")?;
    }
    require(b.bits != 0, "a division by zero")?;
    let is_signed = matches!(opcode, Opcode::SDiv | Opcode::SRem);
    let may_be_least = a.is_poison() || a.bits == 1 << (width - 1);
    require(!(is_signed && may_be_least && b.bits == mask(width)), "a signed division that overflows")?;
    Ok(spoiled(&[*a, *b], width).unwrap_or_else(|| {
        let (quotient, remainder) = if is_signed {
            let (a, b) = (signed(a.bits, width), signed(b.bits, width));
            ((a / b) as u128, (a % b) as u128)
        } else {
            (a.bits / b.bits, a.bits % b.bits)
        };
        let bits = if matches!(opcode, Opcode::SDiv | Opcode::UDiv) { quotient } else { remainder };
        Scalar::new(bits & mask(width)).poison_if(flags.contains(Flags::EXACT) && remainder != 0)
    }))
}

fn shift(opcode: Opcode, flags: Flags, a: &Scalar, b: &Scalar, width: u32) -> Scalar {
    if b.bits | b.undef >= width.into() {
        return Scalar::POISON;
    } else if b.undef != 0 {
        return Scalar::undefined(width);
    }
    let amount = b.bits as u32;
    let moved = |bits: u128| match opcode {
        Opcode::Shl => bits << amount,
        Opcode::LShr => bits >> amount,
        _ => (signed(bits, width) >> amount) as u128,
    };
    let result = Scalar::partly(moved(a.bits), moved(a.undef), width);
    result.poison_if(
        flags.contains(Flags::NUW) && result.bits >> amount != a.bits
            || flags.contains(Flags::NSW)
                && a.undef == 0
                && signed(result.bits, width) >> amount != signed(a.bits, width)
            || flags.contains(Flags::EXACT) && a.bits.trailing_zeros() < amount,
    )
}

#[inline]
pub fn binary(opcode: Opcode, flags: Flags, a: &Scalar, b: &Scalar, width: u32) -> Outcome<Scalar> {
    let undef = a.undef | b.undef;
    Ok(match opcode {
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => divide(opcode, flags, a, b, width)?,
        _ if a.is_poison() => *a,
        _ if b.is_poison() => *b,
        Opcode::And => Scalar::partly(a.bits & b.bits, undef & (a.bits | a.undef) & (b.bits | b.undef), width),
        Opcode::Or => Scalar::partly(a.bits | b.bits, undef & !(a.bits | b.bits), width)
            .poison_if(flags.contains(Flags::DISJOINT) && a.bits & b.bits != 0),
        Opcode::Xor => Scalar::partly(a.bits ^ b.bits, undef, width),
        Opcode::Shl | Opcode::LShr | Opcode::AShr => shift(opcode, flags, a, b, width),
        _ => arithmetic(opcode, flags, a, b, width),
    })
}

#[inline]
pub fn compare(predicate: Predicate, flags: Flags, a: &Scalar, b: &Scalar, width: u32) -> Scalar {
    use Predicate::*;
    if a.is_poison() || b.is_poison() {
        return if a.is_poison() { *a } else { *b };
    }
    let (sign, undef) = (1 << (width - 1), a.undef | b.undef);
    let differing = (a.bits ^ b.bits) & !undef;
    // Flipping the sign bit turns the signed order into the unsigned one.
    let bias = if predicate.is_signed() { sign } else { 0 };
    let (least_a, least_b) = ((a.bits ^ bias) & !a.undef, (b.bits ^ bias) & !b.undef);
    let holds = |a: u128, b: u128| match predicate {
        Ugt | Sgt => a > b,
        Uge | Sge => a >= b,
        Ult | Slt => a < b,
        _ => a <= b,
    };
    let (result, is_certain) = match predicate {
        Eq | Ne => ((differing == 0) == (predicate == Eq), undef == 0 || differing != 0),
        _ => {
            let result = holds(least_a, least_b | b.undef);
            (result, undef == 0 || result == holds(least_a | a.undef, least_b))
        }
    };
    Scalar::partly(result.into(), (!is_certain).into(), 1)
        .poison_if(flags.contains(Flags::SAMESIGN) && differing & sign != 0)
}

/// `trunc`, `zext` or `sext`.
#[inline]
pub fn resize(opcode: Opcode, flags: Flags, a: &Scalar, from: u32, to: u32) -> Scalar {
    match opcode {
        _ if a.is_poison() => *a,
        Opcode::SExt => Scalar::partly(signed(a.bits, from) as u128, signed(a.undef, from) as u128, to),
        _ => Scalar::partly(a.bits, a.undef, to).poison_if(
            flags.contains(Flags::NNEG) && signed(a.bits, from) < 0
                || flags.contains(Flags::NUW) && a.bits > mask(to)
                || flags.contains(Flags::NSW) && a.undef == 0 && signed(a.bits, to) != signed(a.bits, from),
        ),
    }
}

#[inline]
pub fn select(condition: &Scalar, yes: &Scalar, no: &Scalar) -> Scalar {
    match condition.bits {
        _ if condition.is_poison() => *condition,
        _ if condition.undef != 0 && yes != no => match [yes, no].into_iter().find(|arm| arm.is_poison()) {
            Some(poison) => *poison,
            None => Scalar::partly(yes.bits, yes.undef | no.undef | yes.bits ^ no.bits, LIMB_BITS),
        },
        0 => *no,
        _ => *yes,
    }
}

/// An integer intrinsic that works lane by lane, by its name without `llvm.`. `width` is that of the first operand.
pub fn intrinsic(name: &str, operands: &[Scalar], width: u32, result_width: u32) -> Option<Scalar> {
    let operand = |index: usize| operands.get(index).copied().unwrap_or_default();
    let (a, b) = (operand(0).bits, operand(1).bits);
    let (signed_a, signed_b, spare) = (signed(a, width), signed(b, width), LIMB_BITS - width);
    let (least, most) = (signed(1 << (width - 1), width), (mask(width) >> 1) as i128);
    let permuted = |permute: &dyn Fn(u128, u128) -> u128| {
        let result = Scalar::partly(permute(a, b), permute(operand(0).undef, operand(1).undef), width);
        let is_whole = operands.iter().any(Scalar::is_poison) || operand(2).undef != 0;
        spoiled(operands, width).filter(|_| is_whole).or(Some(result))
    };
    let amount = (operand(2).bits % u128::from(width)) as u32;
    let funnel = |high: u128, low: u128, left: u32| high.unbounded_shl(left) | low.unbounded_shr(width - left);
    let (value, is_broken) = match name {
        "bswap" => return permuted(&|bits, _| bits.swap_bytes() >> spare),
        "bitreverse" => return permuted(&|bits, _| bits.reverse_bits() >> spare),
        "fshl" => return permuted(&|high, low| funnel(high, low, amount)),
        "fshr" => return permuted(&|high, low| funnel(high, low, width - amount)),
        "abs" => (signed_a.wrapping_abs(), b != 0 && signed_a == least),
        "smax" => (signed_a.max(signed_b), false),
        "smin" => (signed_a.min(signed_b), false),
        "umax" => (a.max(b) as i128, false),
        "umin" => (a.min(b) as i128, false),
        "scmp" => (signed_a.cmp(&signed_b) as i128, false),
        "ucmp" => (a.cmp(&b) as i128, false),
        "ctpop" => (a.count_ones().into(), false),
        "ctlz" => ((a.leading_zeros() - spare).into(), b != 0 && a == 0),
        "cttz" => (a.trailing_zeros().min(width).into(), b != 0 && a == 0),
        "sadd.sat" => (signed_a.saturating_add(signed_b).clamp(least, most), false),
        "ssub.sat" => (signed_a.saturating_sub(signed_b).clamp(least, most), false),
        "uadd.sat" => (a.saturating_add(b).min(mask(width)) as i128, false),
        "usub.sat" => (a.saturating_sub(b) as i128, false),
        _ => return None,
    };
    Some(spoiled(operands, result_width).unwrap_or(Scalar::wrapped(value, result_width).poison_if(is_broken)))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values that a 4-bit scalar may take.
    fn values(scalar: Scalar) -> impl Iterator<Item = Scalar> {
        (0..16u8).map(Scalar::new).filter(move |value| value.refines(&scalar))
    }

    #[test]
    fn bits_that_are_called_defined_are_the_same_for_every_choice_of_undef() {
        use {Opcode::*, Predicate::*};
        let (mut random, none) = (fastrand::Rng::with_seed(1), Flags::empty());
        for _ in 0..2000 {
            let [a, b] = [(); 2].map(|()| Scalar::partly(random.u128(..), random.u128(..) & random.u128(..), 4));
            for (x, y) in values(a).flat_map(|x| values(b).map(move |y| (x, y))) {
                for opcode in [Add, Sub, Mul, And, Or, Xor, Shl, LShr, AShr] {
                    let run = |a, b| binary(opcode, none, a, b, 4).unwrap();
                    assert!(run(&x, &y).refines(&run(&a, &b)), "{opcode:?} {a:?} {b:?}");
                }
                for predicate in [Eq, Ne, Ult, Uge, Sgt, Sle] {
                    let run = |a, b| compare(predicate, none, a, b, 4);
                    assert!(run(&x, &y).refines(&run(&a, &b)), "{predicate:?} {a:?} {b:?}");
                }
            }
        }
    }
}
