//! Operations that cross the borders of scalars: bit casts of vectors, and integers of over 128 bits, which clang makes
//! for long runs of bit-fields. They are rare, and go one bit at a time.

use super::integer;
use super::scalar::{Scalar, Tag};
use super::stop::{Outcome, unknown};
use crate::llvm::{Flags, Opcode, Predicate};

/// The lowest bit first.
pub fn split(scalars: impl Iterator<Item = Scalar>, widths: &[u32]) -> Vec<Scalar> {
    let of_scalar = |(scalar, &width): (Scalar, &u32)| {
        let bit = move |at| Scalar::partly(scalar.bits >> at, scalar.undef >> at, 1);
        (0..width).map(move |at| if scalar.is_poison() { scalar } else { bit(at) })
    };
    scalars.zip(widths).flat_map(of_scalar).collect()
}

pub fn join(mut bits: &[Scalar], widths: &[u32]) -> Vec<Scalar> {
    let take = |&width: &u32| {
        let own = bits.split_off(..width as usize).expect("the widths add up");
        let add = |sum: Scalar, bit: &Scalar| Scalar {
            bits: sum.bits << 1 | bit.bits,
            undef: sum.undef << 1 | bit.undef,
            tag: Tag::Plain,
        };
        own.iter().copied().find(Scalar::is_poison).unwrap_or_else(|| own.iter().rev().fold(Scalar::default(), add))
    };
    widths.iter().map(take).collect()
}

/// Gives `width` bits. `b` is empty for a cast.
pub fn compute(
    opcode: Opcode,
    predicate: Option<Predicate>,
    flags: Flags,
    a: &[Scalar],
    b: &[Scalar],
    width: usize,
) -> Outcome<Vec<Scalar>> {
    let (zero, top) = (Scalar::default(), a[a.len() - 1]);
    let poison = a.iter().chain(b).copied().find(Scalar::is_poison).filter(|_| opcode != Opcode::BitCast);
    if let Some(poison) = poison {
        return Ok(vec![poison; width]);
    }
    let bit_by_bit = |opcode| a.iter().zip(b).map(move |(a, b)| integer::binary(opcode, flags, a, b, 1));
    let padded = |bits: &[Scalar], fill| bits.iter().copied().chain(std::iter::repeat(fill)).take(width).collect();
    let has_one = |bits: &[Scalar]| bits.iter().any(|bit| bit.bits == 1);
    // Whether dropping the highest bits breaks `nuw` or `nsw`.
    let loses = |kept: usize| {
        let changes_sign = has_one(&a[kept - 1..]) && a[kept - 1..].contains(&zero);
        flags.contains(Flags::NUW) && has_one(&a[kept..]) || flags.contains(Flags::NSW) && changes_sign
    };
    let amount = || {
        let amount = b.iter().rev().fold(0usize, |sum, bit| sum.saturating_mul(2) | (bit.bits | bit.undef) as usize);
        (amount < width && b.iter().all(Scalar::is_defined)).then_some(amount)
    };
    let result: Option<Vec<Scalar>> = match (opcode, predicate) {
        (Opcode::BitCast, _) => return Ok(a.to_vec()),
        (Opcode::ZExt, _) => (!flags.contains(Flags::NNEG) || top.bits == 0).then(|| padded(a, zero)),
        (Opcode::SExt, _) => Some(padded(a, top)),
        (Opcode::Trunc, _) => (!loses(width)).then(|| padded(a, zero)),
        (Opcode::And | Opcode::Or | Opcode::Xor, _) => {
            Some(bit_by_bit(opcode).collect::<Outcome<Vec<_>>>()?).filter(|bits| !bits.iter().any(Scalar::is_poison))
        }
        (Opcode::Shl, _) => {
            amount().filter(|by| !loses(width - by)).map(|by| padded(&[&vec![zero; by], a].concat(), zero))
        }
        (Opcode::LShr | Opcode::AShr, _) => amount()
            .filter(|&by| !flags.contains(Flags::EXACT) || !has_one(&a[..by]))
            .map(|by| padded(&a[by..], if opcode == Opcode::AShr { top } else { zero })),
        (_, Some(predicate @ (Predicate::Eq | Predicate::Ne))) if flags.is_empty() => {
            let differences = bit_by_bit(Opcode::Xor).collect::<Outcome<Vec<_>>>()?;
            let (differs, is_vague) = (has_one(&differences), !differences.iter().all(Scalar::is_defined));
            Some(vec![Scalar::partly(
                (differs == (predicate == Predicate::Ne)).into(),
                (is_vague && !differs).into(),
                1,
            )])
        }
        _ => return unknown(format!("'{}' on integers of {} bits", opcode.name(), a.len())),
    };
    Ok(result.unwrap_or_else(|| vec![Scalar::POISON; width]))
}
