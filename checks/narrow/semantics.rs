//! What the LangRef says one lane of an integer operation is: its bits, when it is poison, and when it is undefined.

use crate::smt::{Lane, any, extend, low_bits, number};
use whittle::llvm::{Flags, Opcode, Predicate};

fn minimum(width: u32) -> String {
    format!("(bvshl {} {})", number(1, width), number((width - 1).into(), width))
}

fn is_negative(lane: &Lane) -> String {
    format!("(bvslt {} {})", lane.bits, number(0, lane.width))
}

/// A result that is poison if an operand is, or if one of `causes` holds.
fn strict(bits: String, width: u32, operands: &[&Lane], causes: Vec<String>) -> Lane {
    Lane { bits, width, poison: any(operands.iter().map(|lane| lane.poison.clone()).chain(causes)) }
}

/// Whether the operation gives another number when it has `spare` more bits.
fn overflows(function: &str, left: &Lane, right: &Lane, signed: bool, spare: u32) -> String {
    let [a, b, result] = [&left.bits, &right.bits, &format!("({function} {} {})", left.bits, right.bits)]
        .map(|bits| extend(bits, signed, spare));
    format!("(distinct ({function} {a} {b}) {result})")
}

pub fn binary(opcode: Opcode, flags: Flags, left: &Lane, right: &Lane) -> Lane {
    use Opcode::*;
    let (a, b, width) = (&left.bits, &right.bits, left.width);
    let function = format!("bv{}", opcode.name());
    let (bits, zero) = (format!("({function} {a} {b})"), number(0, width));
    let mut causes = Vec::new();
    if matches!(opcode, Shl | LShr | AShr) {
        causes.push(format!("(bvuge {b} {})", number(width.into(), width)));
    }
    for flag in flags {
        let signed = flag == Flags::NSW;
        causes.push(match opcode {
            Add | Sub => overflows(&function, left, right, signed, 1),
            Mul => overflows(&function, left, right, signed, width),
            Shl => format!("(distinct {a} ({} {bits} {b}))", if signed { "bvashr" } else { "bvlshr" }),
            LShr | AShr => format!("(distinct {a} (bvshl {bits} {b}))"),
            UDiv => format!("(distinct {zero} (bvurem {a} {b}))"),
            SDiv => format!("(distinct {zero} (bvsrem {a} {b}))"),
            _ => format!("(distinct {zero} (bvand {a} {b}))"),
        });
    }
    strict(bits, width, &[left, right], causes)
}

/// When a binary operation has undefined behaviour. Poison may stand for any number.
pub fn traps(opcode: Opcode, left: &Lane, right: &Lane) -> Option<String> {
    let zero = number(0, left.width);
    let by_zero = format!("(or {} (= {} {zero}))", right.poison, right.bits);
    let is_minimum = format!("(or {} (= {} {}))", left.poison, left.bits, minimum(left.width));
    match opcode {
        Opcode::UDiv | Opcode::URem => Some(by_zero),
        Opcode::SDiv | Opcode::SRem => {
            Some(format!("(or {by_zero} (and {is_minimum} (= {} (bvnot {zero}))))", right.bits))
        }
        _ => None,
    }
}

pub fn cast(opcode: Opcode, flags: Flags, source: &Lane, width: u32) -> Lane {
    if opcode != Opcode::Trunc {
        let bits = extend(&source.bits, opcode == Opcode::SExt, width - source.width);
        return strict(bits, width, &[source], flags.iter().map(|_| is_negative(source)).collect());
    }
    let bits = low_bits(&source.bits, width);
    let loses =
        |flag| format!("(distinct {} {})", source.bits, extend(&bits, flag == Flags::NSW, source.width - width));
    strict(bits.clone(), width, &[source], flags.iter().map(loses).collect())
}

/// Lanes as one wider lane.
pub fn little_endian(lanes: &[Lane]) -> Lane {
    let bits = lanes[1..].iter().fold(lanes[0].bits.clone(), |low, lane| format!("(concat {} {low})", lane.bits));
    strict(bits, lanes.iter().map(|lane| lane.width).sum(), &lanes.iter().collect::<Vec<_>>(), Vec::new())
}

pub fn compare(predicate: Predicate, flags: Flags, left: &Lane, right: &Lane) -> Lane {
    let relation = match predicate {
        Predicate::Eq => "=".to_owned(),
        Predicate::Ne => "distinct".to_owned(),
        order => format!("bv{order:?}").to_lowercase(),
    };
    let signs_differ = flags.iter().map(|_| format!("(xor {} {})", is_negative(left), is_negative(right)));
    strict(
        format!("(ite ({relation} {} {}) #b1 #b0)", left.bits, right.bits),
        1,
        &[left, right],
        signs_differ.collect(),
    )
}

pub fn select(condition: &Lane, yes: &Lane, no: &Lane) -> Lane {
    let chosen = Lane::choose(&condition.is_true(), yes, no);
    strict(chosen.bits.clone(), chosen.width, &[condition, &chosen], Vec::new())
}

/// An intrinsic of two operands, or one step of a reduction, by the end of its name.
pub fn intrinsic(name: &str, left: &Lane, right: &Lane) -> Option<Lane> {
    let (a, b, width) = (&left.bits, &right.bits, left.width);
    let (zero, least) = (number(0, width), minimum(width));
    let bits = match name {
        "abs" => {
            let bits = format!("(ite {} (bvneg {a}) {a})", is_negative(left));
            return Some(strict(bits, width, &[left], vec![format!("(and {} (= {a} {least}))", right.is_true())]));
        }
        "add" | "mul" | "and" | "or" | "xor" => format!("(bv{name} {a} {b})"),
        "umin" | "smin" => format!("(ite (bv{}lt {a} {b}) {a} {b})", &name[..1]),
        "umax" | "smax" => format!("(ite (bv{}gt {a} {b}) {a} {b})", &name[..1]),
        "uadd.sat" | "usub.sat" | "sadd.sat" | "ssub.sat" => {
            let (function, signed) = (format!("bv{}", &name[1..4]), name.starts_with('s'));
            let limit = match name {
                "uadd.sat" => format!("(bvnot {zero})"),
                "usub.sat" => zero,
                _ => format!("(ite {} {least} (bvnot {least}))", is_negative(left)),
            };
            format!("(ite {} {limit} ({function} {a} {b}))", overflows(&function, left, right, signed, 1))
        }
        _ => return None,
    };
    Some(strict(bits, width, &[left, right], Vec::new()))
}
