//! Sends calls on to a shared body: by a thunk, or by rewriting the call.

use super::emit::Body;
use crate::llvm::{Builder, Call, Function, Opcode, Place, Value};
use crate::size::share::body::{complete_call, make_thunk};
use crate::size::share::identity::callers;
use crate::size::stages::Round;
use crate::size::transaction::Forward;

pub struct Merge {
    pub body: Body,
    pub members: Vec<Function>,
    /// The members whose callers are to call the body, and not a thunk, with the bytes that this adds to each call.
    pub redirected: Vec<(usize, f32)>,
    /// The time that the members lose, priced in bytes.
    pub penalty: f32,
}

/// Puts each body in the place of its members.
pub fn install(round: &mut Round, merges: &[Merge]) {
    let editor = &mut *round.editor;
    for Merge { body, members, penalty, .. } in merges {
        editor.adopt(body.function, members.iter().copied());
        round.frequencies.join(body.function, members);
        for &member in members {
            editor.change(member);
            editor.describe("Merged", member.into(), Some(body.function), || {
                format!("{} is one of {} functions that share {}", member.name(), members.len(), body.function.name())
            });
            editor.forward(member, Forward::Body(body.function));
            editor.expect(member, 0.0, penalty / members.len() as f32);
        }
    }
    for Merge { body, members, redirected, .. } in merges {
        for &(index, added_bytes) in redirected {
            for call in callers(members[index], round.eligibility).0 {
                editor.change(call.function());
                editor.expect(call.function(), -added_bytes, 0.0);
                redirect(call, body.function, &body.arguments(index, call.arguments()));
            }
        }
    }
    for Merge { body, members, .. } in merges {
        for (index, &member) in members.iter().enumerate() {
            make_thunk(member, body.function, &body.arguments(index, member.arguments().map(Into::into)));
        }
    }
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
