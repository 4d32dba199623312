//! Basic blocks.

use super::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Block(pub(super) LLVMBasicBlockRef);

impl Value {
    pub fn as_block(self) -> Option<Block> {
        unsafe { (LLVMValueIsBasicBlock(self.raw()) != 0).then(|| Block(LLVMValueAsBasicBlock(self.raw()))) }
    }
}

impl From<Block> for Value {
    fn from(block: Block) -> Value {
        block.value()
    }
}

impl Block {
    pub fn value(self) -> Value {
        unsafe { Value::from_raw(LLVMBasicBlockAsValue(self.0)) }
    }

    pub fn function(self) -> Function {
        unsafe { Function::from_raw(LLVMGetBasicBlockParent(self.0)) }
    }

    /// The caller may erase or move the instruction in hand.
    pub fn insts(self) -> impl Iterator<Item = Inst> {
        unsafe { walk(LLVMGetFirstInstruction(self.0), LLVMGetNextInstruction).map(|raw| Inst::from_raw(raw)) }
    }

    pub fn phis(self) -> impl Iterator<Item = Phi> {
        self.insts().map_while(|inst| inst.as_phi())
    }

    pub fn first_non_phi(self) -> Inst {
        self.insts().find(|inst| inst.as_phi().is_none()).expect("a finished block has a terminator")
    }

    pub fn terminator(self) -> Inst {
        let raw = non_null(unsafe { LLVMGetBasicBlockTerminator(self.0) }).expect("a finished block has a terminator");
        unsafe { Inst::from_raw(raw) }
    }

    /// One for each edge.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        self.terminator().successors()
    }

    /// One for each edge, in use-list order, which is not stable across a round trip through text.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.value().users().filter_map(Value::as_inst).map(Inst::block)
    }

    pub fn has_address_taken(self) -> bool {
        unsafe { WhittleHasAddressTaken(self.0) }
    }

    pub fn move_after(self, other: Block) {
        assert_eq!(self.function().id(), other.function().id(), "blocks of two functions");
        if self != other {
            unsafe { LLVMMoveBasicBlockAfter(self.0, other.0) }
        }
    }

    /// Erases the block with its instructions, which nothing else may use.
    pub fn erase(self) {
        assert!(self.predecessors().all(|source| source == self), "erasing a block that is branched to");
        unsafe { LLVMDeleteBasicBlock(self.0) }
    }

    /// Ends this block's life if it is the only successor of its only predecessor.
    pub fn merge_into_predecessor(self) {
        unsafe { WhittleMergeIntoPredecessor(self.0) }
    }

    /// Replaces the terminator by the instructions of `other`, which is left empty. Phis stay as they are.
    pub fn absorb(self, other: Block) {
        assert!(self != other && other.phis().next().is_none(), "these blocks cannot be joined");
        self.terminator().erase();
        unsafe { WhittleSpliceBlock(self.0, other.0) }
    }

    /// Erases blocks that only refer to each other. Their values may not be used elsewhere.
    pub fn erase_together(blocks: &[Block]) {
        blocks.iter().for_each(|block| unsafe { WhittleDropBlockReferences(block.0) });
        for block in blocks {
            assert!(block.insts().all(|inst| !inst.is_used()), "erasing a value that is in use");
            block.erase();
        }
    }
}

impl Inst {
    /// Moves this and the rest of its block into a new block, which the old one jumps to.
    pub fn split_before(self) -> Block {
        assert!(self.as_phi().is_none() && !self.opcode().is_pad(), "this must stay first in its block");
        Block(unsafe { WhittleSplitBefore(self.raw()) })
    }
}
