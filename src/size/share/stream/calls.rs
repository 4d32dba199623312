//! What the back end makes of a call.

use crate::llvm::{Block, Inst, Opcode, TailKind, Value};
use crate::size::share::legality::hint;

/// Whether it is a call in machine code.
pub fn is_call(inst: Inst) -> bool {
    let Some(call) = inst.as_call() else { return false };
    match call.intrinsic() {
        Some("llvm.memcpy" | "llvm.memmove" | "llvm.memset") => {
            call.operand(2).as_unsigned().is_none_or(|bytes| bytes > 64)
        }
        Some(_) => false,
        None => call.callee().as_inline_asm().is_none(),
    }
}

/// Whether the back end can turn it into a jump.
pub fn is_tail_call(inst: Inst) -> bool {
    let mut next = inst.next();
    while next.is_some_and(|next| hint(next).is_some()) {
        next = next.and_then(Inst::next);
    }
    let Some(next) = next.filter(|_| inst.as_call().is_some_and(|call| call.tail_kind() == TailKind::Tail)) else {
        return false;
    };
    let exit = match next.opcode() {
        Opcode::Br if next.condition().is_none() => next.operand(0).as_block().map_or(next, Block::first_non_phi),
        _ => next,
    };
    let returns_result =
        |result: Value| result == *inst || result.as_phi().is_some() && inst.users().any(|user| user == result);
    exit.opcode() == Opcode::Ret && exit.operands().all(returns_result)
}
