//! Small pieces of IR that several edits make.

use super::op::{Op, Sign};
use super::range::span;
use crate::llvm::{Builder, Opcode, Value};

/// An operation that is an intrinsic.
pub fn call(builder: &Builder, op: Op, arguments: &[Value]) -> Value {
    let name = op.intrinsic().expect("the other operations are instructions");
    builder.call(builder.block().function().module().intrinsic(name, &[arguments[0].ty()]), arguments).value()
}

pub fn resize(builder: &Builder, value: Value, width: u32, sign: Sign) -> Value {
    let opcode = if value.ty().scalar().int_width() > Some(width) { Opcode::Trunc } else { sign.extension() };
    builder.cast(opcode, value, value.ty().with_int_width(width))
}

/// A constant of the type of `like`.
pub fn number(like: Value, number: impl Into<i128>) -> Value {
    like.ty().signed(number.into()).value()
}

/// A value that plainly fits in `bits`, and equals `value` if that does.
pub fn confine(builder: &Builder, value: Value, sign: Sign, bits: u32) -> Value {
    match sign {
        Sign::Unsigned => builder.binary(Opcode::And, value, number(value, span(sign, bits).high)),
        Sign::Signed => builder.cast(Opcode::SExt, resize(builder, value, bits, sign), value.ty()),
    }
}
