//! Who can see a function, and so what must remain of it once its code lives elsewhere.

use super::legality::is_ordinary_convention;
use super::properties::{is_sanitized, pass_alike};
use crate::llvm::{Call, Function, Linkage, Opcode, Place, TailKind, UnnamedAddress, Use, Value};
use crate::size::eligibility::Eligibility;

/// Whether this module's copy may go once nothing here uses it.
pub fn is_discardable(function: Function) -> bool {
    (function.linkage().is_local() || function.linkage() == Linkage::LinkOnceOdr) && !function.shares_comdat()
}

/// Whether a call from this module is sure to run this body, or one that means the same. A public name is not: a linker
/// can wrap it, and a loader can interpose it.
pub fn is_settled(function: Function) -> bool {
    function.linkage().is_local() || function.linkage() == Linkage::LinkOnceOdr
}

/// Whether no program can tell its address from another's.
pub fn has_anonymous_address(function: Function) -> bool {
    match function.unnamed_address() {
        UnnamedAddress::Global => true,
        UnnamedAddress::Local => function.linkage().is_local(),
        UnnamedAddress::No => false,
    }
}

/// Whether `llvm.used` or an alias names it, so that the symbol itself must stay.
pub fn is_retained(function: Function) -> bool {
    let is_list = |user: Value| user.as_global().is_some_and(|list| list.name().ends_with(".used"));
    let retains = |user: Value| match user.as_global() {
        Some(global) => !global.is_variable(),
        None => user.as_inst().is_none() && user.users().any(is_list),
    };
    function.users().any(retains)
}

/// The call, if the use is as its callee.
pub fn direct_call(used: Use, function: Function) -> Option<Call> {
    let call = used.user.as_call().filter(|call| used.index + 1 == call.operand_count())?;
    (call.target() == Some(function) && call.convention() == function.convention()).then_some(call)
}

/// Whether a direct call may go to a function with other parameters.
pub fn may_rebuild(call: Call) -> bool {
    let is_copied = |index| call.has_attribute(Place::Parameter(index), "byval");
    call.opcode() != Opcode::CallBr
        && call.tail_kind() != TailKind::MustTail
        && is_ordinary_convention(call.convention())
        && call.bundles().is_empty()
        && !["nomerge", "convergent"].iter().any(|name| call.has_attribute(Place::Function, name))
        && !(0..call.arguments().len()).any(is_copied)
}

/// The calls of `function` that may go to a shared body instead, and whether it has other uses too.
pub fn callers(function: Function, eligibility: &Eligibility) -> (Vec<Call>, bool) {
    // A sanitizer checks the arguments by the function's own attributes.
    if !is_settled(function) || is_sanitized(function) {
        return (Vec::new(), true);
    }
    let may_redirect = |call: &Call| {
        let caller = call.function();
        may_rebuild(*call) && eligibility.may_change_calls_in(caller) && pass_alike(caller, function)
    };
    let calls: Vec<Call> =
        function.uses().filter_map(|used| direct_call(used, function)).filter(may_redirect).collect();
    let has_other_uses = function.uses().count() > calls.len();
    (calls, has_other_uses)
}
