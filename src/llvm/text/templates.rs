//! One copy of each distinct instruction, with holes for the operands that print as a name.

use crate::llvm::prelude::*;

/// The name of a hole starts with this, its number and a dot. Hole 0 is the result.
const HOLE_PREFIX: &str = "\u{1}hole ";
/// The same as LLVM prints it.
const PRINTED_HOLE_PREFIX: &str = "%\"\\01hole ";

pub struct Templates {
    raw: *mut WhittleTemplates,
    /// Each numbered block of this function holds one template. It can be printed, but it is not valid IR.
    pub holder: Function,
}

impl Templates {
    pub fn new(module: Module) -> Self {
        let ty = Type(unsafe { LLVMFunctionType(module.void_type().0, std::ptr::null_mut(), 0, 0) });
        let holder = module.add_function("\u{1}templates", ty);
        Self { raw: unsafe { WhittleCreateTemplates(holder.raw(), HOLE_PREFIX.into()) }, holder }
    }

    /// The number of an instruction's template, and what fills its holes from 1 on.
    pub fn find(&mut self, inst: Inst) -> (u32, &[Value]) {
        let found = unsafe { WhittleFindTemplate(self.raw, inst.raw()) };
        (found.Number, unsafe { std::slice::from_raw_parts(found.Fillings.cast(), found.Count) })
    }

    /// The number of the hole that a printed name stands for, if it is one.
    pub fn hole(name: &str) -> Option<u32> {
        name.strip_prefix(PRINTED_HOLE_PREFIX)?.split_once('.')?.0.parse().ok()
    }
}

impl Drop for Templates {
    fn drop(&mut self) {
        unsafe { WhittleDisposeTemplates(self.raw) }
    }
}

impl Function {
    /// Leaves one `unreachable`.
    pub fn empty_body(self) {
        assert!(!self.blocks().any(Block::has_address_taken), "the address of a block is in use");
        unsafe { WhittleEmptyBody(self.raw()) }
    }
}
