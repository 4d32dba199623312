//! Which direct calls may become indirect ones, so that copies with different callees can share code.
//!
//! To a linker a call and an address are not the same. A call is bound lazily, may be patched, and does nothing on Arm
//! if its weak target is missing. An address is bound on load, must be equal in all libraries, and may be null.

use super::legality::is_entry_attribute;
use crate::analysis::target::Target;
use crate::llvm::{Block, Call, Function, Global, Linkage, Module, Place, Visibility};
use itertools::Itertools;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum Callees {
    /// Any may differ. This is for reports, which change nothing.
    #[default]
    Any,
    /// Those that this module defines for good.
    Defined,
    /// Also those that the linker has found in the same program or library.
    Resolved,
    None,
}

impl Callees {
    /// What the module allows of this choice.
    pub fn within(self, module: Module, target: Target) -> Self {
        let is_type_test = |function: Function| function.intrinsic().is_some_and(|name| name.contains("type."));
        let checks_calls = ["kcfi", "cfguard", "Cross-DSO CFI", "CFI Canonical Jump Tables"];
        if checks_calls.iter().any(|flag| module.has_flag(flag))
            || target.lacks_indirect_calls()
            || module.functions().any(is_type_test)
        {
            Self::None
        } else if self == Self::Resolved && target.has_two_instruction_sets() {
            Self::Defined
        } else {
            self
        }
    }

    pub fn may_pass(self, callee: Global) -> bool {
        let is_defined = || {
            !callee.is_declaration()
                && callee.linkage() != Linkage::AvailableExternally
                && callee.is_dso_local()
                && !callee.is_interposable()
                && callee.visibility() != Visibility::Protected
        };
        match self {
            Self::Any => true,
            Self::Defined => is_defined(),
            Self::Resolved => is_defined() || is_resolved(callee),
            Self::None => false,
        }
    }
}

/// Under LTO, whether the linker has found a definition of this declaration in what it links. It says so by
/// `dso_local`, which a front end also sets on hidden symbols, and on all in code that is not position-independent.
pub fn is_resolved(global: Global) -> bool {
    (global.is_declaration() || global.linkage() == Linkage::AvailableExternally)
        && global.is_dso_local()
        && global.linkage() != Linkage::ExternalWeak
        && global.visibility() == Visibility::Default
        && global.module().has_flag("PIC Level")
}

/// Whether calls of it, or from it, are checked or signed in some way that a call through a pointer would escape.
pub fn has_special_calls(function: Function) -> bool {
    const CHECKED: [&str; 7] =
        ["alwaysinline", "dontcall-", "aarch64_", "ptrauth-", "cmse_", "nocf_check", "sanitize_"];
    let is_special = |name: &str| is_entry_attribute(name) || CHECKED.iter().any(|start| name.starts_with(start));
    function.attributes().at(Place::Function).iter().any(|attribute| is_special(attribute.name()))
}

/// Whether a call through a pointer does all that this direct call does.
pub fn may_call_indirectly(call: Call) -> bool {
    const ABI: [&str; 7] = ["zeroext", "signext", "inreg", "byval", "sret", "nest", "swiftself"];
    let Some(target) = call.target() else { return false };
    // The back end takes ABI attributes from a known callee too.
    let repeats_abi = |place| {
        let declared = target.attributes().at(place);
        declared
            .iter()
            .all(|attribute| !ABI.contains(&attribute.name()) || call.attributes().has(place, attribute.name()))
    };
    target.intrinsic().is_none()
        && target.convention() == call.convention()
        && !has_special_calls(target)
        && Place::all(call.arguments().len()).all(repeats_abi)
}

/// The symbols whose addresses the back end will take to call them. In Thumb code it calls through a register what one
/// block calls three times.
pub fn called_by_address(function: Function) -> Vec<Global> {
    if !Target::of(function.module()).is(&["arm", "thumb"]) {
        return Vec::new();
    }
    let is_symbol = |callee: &Global| callee.as_function().and_then(Function::intrinsic).is_none();
    let in_block = |block: Block| {
        let callees = block.insts().filter_map(|inst| inst.as_call()?.callee().as_global()).filter(is_symbol);
        callees.counts().into_iter().filter(|(_, count)| *count > 2).map(|(callee, _)| callee)
    };
    function.blocks().flat_map(in_block).unique().collect()
}
