//! Sends calls on to a shared body: by a thunk, or by rewriting the call.

use super::emit::Body;
use crate::llvm::{Builder, Call, Function, Opcode, Place, TailKind, Value};
use crate::size::session::Session;
use crate::size::share::body::complete_call;
use crate::size::share::identity::{callers, is_discardable};
use crate::size::share::legality::owns_memory;

pub struct Merge {
    pub body: Body,
    pub members: Vec<Function>,
    /// The members whose callers are to call the body, and not a thunk.
    pub redirected: Vec<usize>,
}

/// Puts each body in the place of its members. Returns the functions that changed.
pub fn install(session: &mut Session, merges: &[Merge]) -> Vec<Function> {
    let mut changed = Vec::new();
    merges.iter().flat_map(|merge| &merge.members).for_each(|member| member.clear_body());
    for Merge { body, members, redirected } in merges {
        for &index in redirected {
            for call in callers(members[index]).0 {
                changed.push(call.function());
                redirect(call, body.function, &body.arguments(index, call.arguments()));
            }
        }
    }
    for Merge { body, members, .. } in merges {
        for (index, &member) in members.iter().enumerate() {
            make_thunk(member, body.function, &body.arguments(index, member.arguments().map(Into::into)));
        }
        session.adopt(body.function);
        changed.push(body.function);
    }
    // Only now, since a thunk may pass another member's address.
    for &member in merges.iter().flat_map(|merge| &merge.members) {
        if is_discardable(member) && !member.is_used() {
            session.forget(member);
            member.erase();
        } else {
            session.leave_alone(member);
        }
    }
    changed
}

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
