//! Rebuilding instructions in another width, and keeping their debug values true.

use crate::llvm::prelude::*;

impl Builder {
    pub fn freeze(&self, value: Value) -> Value {
        unsafe { Value::from_raw(LLVMBuildFreeze(self.0, value.raw(), UNNAMED)) }
    }

    pub fn extract_lane(&self, vector: Value, index: Value) -> Value {
        assert!(vector.ty().is_vector() && index.ty().int_width().is_some(), "not a lane");
        unsafe { Value::from_raw(LLVMBuildExtractElement(self.0, vector.raw(), index.raw(), UNNAMED)) }
    }

    pub fn insert_lane(&self, vector: Value, lane: Value, index: Value) -> Value {
        assert!(vector.ty().element() == Some(lane.ty()) && index.ty().int_width().is_some(), "not a lane");
        unsafe { Value::from_raw(LLVMBuildInsertElement(self.0, vector.raw(), lane.raw(), index.raw(), UNNAMED)) }
    }

    /// A shuffle with the mask of `like`.
    pub fn shuffle_like(&self, left: Value, right: Value, like: Inst) -> Value {
        let mask_from = like.expect(&[Opcode::ShuffleVector]);
        assert!(left.ty() == right.ty() && left.ty().lanes() == like.operand(0).ty().lanes(), "other lanes");
        unsafe { Value::from_raw(WhittleBuildShuffleLike(self.0, left.raw(), right.raw(), mask_from)) }
    }
}

impl Inst {
    /// Makes a switch test a narrower `condition`. The cases must stay distinct when cut to its width.
    pub fn truncate_switch(self, condition: Value) {
        let switch = self.expect(&[Opcode::Switch]);
        let width = condition.ty().int_width().expect("a switch tests an integer");
        assert!(Some(width) < self.operand(0).ty().int_width(), "not narrower");
        unsafe { WhittleTruncateSwitch(switch, condition.raw()) }
    }

    /// Restates the debug values that name this in terms of its operands, and drops those that cannot be.
    pub fn salvage_debug_values(self) {
        unsafe { WhittleSalvageDebugValues(self.raw()) }
    }

    pub fn drop_debug_values(self) {
        unsafe { WhittleDropDebugValues(self.raw()) }
    }
}
