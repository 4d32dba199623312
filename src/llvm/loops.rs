//! Whether the vectorizer will run, and edits of whole loops.

use super::prelude::*;
use std::ffi::CStr;

impl Host {
    /// False under `-fno-vectorize`, and in clang at `-O1`.
    pub fn vectorizes_loops(self) -> bool {
        unsafe { WhittleHostVectorizesLoops(self.0) }
    }
}

impl Loop {
    /// By a pragma, which holds even if the host vectorizes no other loop.
    pub fn is_vectorization_forced(self) -> bool {
        unsafe { WhittleIsVectorizationForced(self.host, self.header().0) }
    }

    pub fn has_hint(self, name: &CStr) -> bool {
        unsafe { WhittleHasLoopHint(self.host, self.header().0, name.as_ptr()) }
    }

    pub fn set_hint(self, name: &CStr, value: u32) {
        unsafe { WhittleSetLoopHint(self.host, self.header().0, name.as_ptr(), value) }
    }

    /// Whether code before the loop can compute how often it will repeat.
    pub fn can_count_on_entry(self) -> bool {
        unsafe { WhittleCanExpandBackedgeCount(self.host, self.header().0) }
    }

    /// Whether a test on entry can show that no store of the loop touches what `load` reads.
    pub fn can_separate_from_stores(self, load: Inst) -> bool {
        unsafe { WhittleCanSeparateFromStores(self.host, self.header().0, load.expect(&[Opcode::Load])) }
    }

    /// Drops the function's analyses, after an edit of its blocks.
    pub fn forget(self) {
        Host(self.host).forget(self.header().function());
    }

    /// Gives the loop a preheader, exits of its own, and a phi there for each value that leaves it.
    /// Returns the preheader. Needs `can_count_on_entry`.
    pub fn isolate(self) -> Block {
        let preheader = non_null(unsafe { WhittleIsolateLoop(self.host, self.header().0) });
        self.forget();
        Block(preheader.expect("the edge into the loop can be split"))
    }

    /// Computes, at the end of an isolated loop's preheader, how often it will go back to its header.
    pub fn build_repeats(self) -> Option<Value> {
        non_null(unsafe { WhittleExpandBackedgeCount(self.host, self.header().0) })
            .map(|raw| unsafe { Value::from_raw(raw) })
    }

    /// Tests, at the end of an isolated loop's preheader, whether a store may touch what one of `loads` reads.
    pub fn build_overlap_test(self, loads: &[Inst]) -> Option<Value> {
        let raws: Vec<_> = loads.iter().map(|load| load.raw()).collect();
        loads.iter().all(|&load| self.can_separate_from_stores(load)).then(|| unsafe {
            Value::from_raw(WhittleExpandOverlapTest(self.host, self.header().0, raws.as_ptr(), raws.len()))
        })
    }

    /// Copies an isolated loop. Its preheader then ends in the returned branch, whose true target is a new preheader
    /// of the loop, and whose false target is one of the copy.
    pub fn copy(self) -> Inst {
        let branch = unsafe { Inst::from_raw(WhittleCopyLoop(self.host, self.header().0)) };
        self.forget();
        branch
    }
}

impl Inst {
    /// Of a conditional branch.
    pub fn set_condition(self, condition: Value) {
        assert!(self.opcode() == Opcode::Br && self.condition().map(Value::ty) == Some(condition.ty()), "no condition");
        unsafe { LLVMSetCondition(self.raw(), condition.raw()) }
    }
}
