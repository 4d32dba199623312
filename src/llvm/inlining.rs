//! Inlining a call, and thinning out its operand bundles.

use super::prelude::*;

impl Function {
    pub fn can_be_inlined(self) -> bool {
        !self.is_declaration() && unsafe { WhittleCanInline(self.raw()) }
    }
}

impl Call {
    /// The call is gone if this succeeds. Lifetime markers let the callee's slots share memory with others.
    pub fn inline(self, marks_lifetimes: bool) -> bool {
        assert!(self.target().is_some() && self.opcode() != Opcode::CallBr, "not a direct call");
        unsafe { WhittleInlineCall(self.raw(), marks_lifetimes) }
    }

    /// Inserts a copy whose bundles have some of their inputs.
    pub fn copy_with_bundle_inputs(self, keep: &[bool]) -> Call {
        let count: usize = self.bundles().iter().map(|bundle| bundle.inputs.len()).sum();
        assert_eq!(keep.len(), count, "one decision for each input");
        unsafe { Call::from_raw(WhittleCopyWithBundleInputs(self.raw(), keep.as_ptr())) }
    }
}
