//! Which blocks dominate which.

use super::prelude::*;

/// A reachable block's interval in a walk of the dominator tree.
#[derive(Clone, Copy, Debug)]
pub struct Dominance(u32, u32);

impl Dominance {
    pub fn dominates(self, other: Dominance) -> bool {
        self.0 <= other.0 && other.1 <= self.1
    }

    /// Whether it dominates no other block.
    pub fn is_leaf(self) -> bool {
        self.1 == self.0 + 1
    }
}

impl Function {
    /// One entry for each of `blocks()`; `None` for an unreachable one.
    pub fn dominance(self) -> Vec<Option<Dominance>> {
        let count = unsafe { LLVMCountBasicBlocks(self.raw()) };
        assert!(count > 0, "a declaration has no blocks");
        if count == 1 {
            return vec![Some(Dominance(0, 1))];
        }
        let convert = |walk: WhittleDominance| (walk.Out > 0).then_some(Dominance(walk.In, walk.Out));
        unsafe { filled(count, |out| WhittleGetDominance(self.raw(), out)) }.into_iter().map(convert).collect()
    }
}
