//! Sends calls on to a shared body: by a thunk, or by rewriting the call.

use crate::llvm::{Builder, Call, Function, Opcode, Place, TailKind, Value};
use crate::share::body::complete_call;
use crate::share::legality::owns_memory;

/// Gives `function`, whose body is cleared, one that calls `body`.
pub fn make_thunk(function: Function, body: Function, arguments: &[Value]) -> Call {
    let builder = Builder::at_end(function.append_block(""));
    let call = builder.call(body, arguments);
    complete_call(call, body);
    builder.located_like(*call).ret(Some(call.value()).filter(|result| !result.ty().is_void()));
    if !owns_memory(function) {
        call.set_tail_kind(TailKind::Tail);
    }
    call
}

/// Replaces `old` with a call of `body`.
pub fn redirect(old: Call, body: Function, arguments: &[Value]) {
    let builder = Builder::before(*old);
    let new = match old.successors().collect::<Vec<_>>()[..] {
        [normal, unwind] => builder.invoke(body, arguments, normal, unwind),
        _ => builder.call(body, arguments),
    };
    complete_call(new, body);
    if old.opcode() == Opcode::Call {
        new.set_tail_kind(old.tail_kind());
    }
    for name in ["nounwind", "noreturn", "cold"].into_iter().filter(|name| old.has_attribute(Place::Function, name)) {
        new.attributes().add_keyword(Place::Function, name);
    }
    new.take_name(old);
    old.replace_uses_with(new);
    old.erase();
}
