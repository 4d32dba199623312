//! Instructions.

use super::prelude::*;

value_kind!(Inst: Value, as_inst, LLVMIsAInstruction);
value_kind!(Phi: Inst, as_phi, LLVMIsAPHINode);

bitflags::bitflags! {
    /// The flags that can make a result poison or less exact.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NSW = WhittleFlagNsw;
        const NUW = WhittleFlagNuw;
        const EXACT = WhittleFlagExact;
        const DISJOINT = WhittleFlagDisjoint;
        const NNEG = WhittleFlagNonNegative;
        const SAMESIGN = WhittleFlagSameSign;
        const INBOUNDS = WhittleFlagInBounds;
        const NUSW = WhittleFlagNusw;
        const FAST_MATH = 0x7f << WhittleFlagFastMathShift;
    }

    /// What an instruction may do besides giving a result. Ordered and volatile loads count as writes.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Effects: u32 {
        const READS = WhittleEffectReads;
        const WRITES = WhittleEffectWrites;
        const THROWS = WhittleEffectThrows;
        const MAY_NOT_RETURN = WhittleEffectMayNotReturn;
    }
}

impl Inst {
    pub fn opcode(self) -> Opcode {
        Opcode::from_raw(unsafe { numbered::LLVMGetInstructionOpcode(self.raw()) })
    }

    fn is(self, opcodes: &[Opcode]) -> bool {
        opcodes.contains(&self.opcode())
    }

    #[track_caller]
    pub(super) fn expect(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.is(opcodes), "expected {opcodes:?}, found {:?}", self.opcode());
        self.raw()
    }

    pub fn block(self) -> Block {
        Block(non_null(unsafe { LLVMGetInstructionParent(self.raw()) }).expect("the instruction is in no block"))
    }

    pub fn function(self) -> Function {
        self.block().function()
    }

    pub fn next(self) -> Option<Inst> {
        unsafe { non_null(LLVMGetNextInstruction(self.raw())).map(|raw| Inst::from_raw(raw)) }
    }

    pub fn previous(self) -> Option<Inst> {
        unsafe { non_null(LLVMGetPreviousInstruction(self.raw())).map(|raw| Inst::from_raw(raw)) }
    }

    pub fn flags(self) -> Flags {
        Flags::from_bits_retain(unsafe { WhittleGetFlags(self.raw()) })
    }

    /// Ignores the flags that this opcode cannot carry.
    pub fn set_flags(self, flags: Flags) {
        unsafe { WhittleSetFlags(self.raw(), flags.bits()) }
    }

    pub fn effects(self) -> Effects {
        Effects::from_bits_retain(unsafe { WhittleGetEffects(self.raw()) })
    }

    /// Whether it may run where it did not before: it has no effect and cannot trap.
    pub fn is_speculatable(self) -> bool {
        unsafe { WhittleIsSpeculatable(self.raw()) }
    }

    /// Whether the first two operands may trade places as they are. Covers intrinsics and symmetric compares.
    pub fn is_commutative(self) -> bool {
        unsafe { WhittleIsCommutative(self.raw()) }
    }

    /// Swaps the first two operands and keeps the meaning: a compare is mirrored.
    pub fn swap_operands(self) {
        assert!(self.is_commutative() || self.predicate().is_some(), "the operands have fixed roles");
        unsafe { WhittleSwapOperands(self.raw()) }
    }

    pub fn predicate(self) -> Option<Predicate> {
        match self.opcode() {
            Opcode::ICmp => {
                Some(Predicate::INTEGER[unsafe { numbered::LLVMGetICmpPredicate(self.raw()) } as usize - 32])
            }
            Opcode::FCmp => Some(Predicate::Float(unsafe { numbered::LLVMGetFCmpPredicate(self.raw()) } as u8)),
            _ => None,
        }
    }

    const ACCESSES: [Opcode; 4] = [Opcode::Load, Opcode::Store, Opcode::CmpXchg, Opcode::AtomicRmw];

    /// Of an access or alloca.
    pub fn alignment(self) -> Option<u32> {
        (self.is(&Self::ACCESSES) || self.is(&[Opcode::Alloca])).then(|| unsafe { LLVMGetAlignment(self.raw()) })
    }

    pub fn set_alignment(self, bytes: u32) {
        assert!(self.alignment().is_some() && bytes.is_power_of_two(), "no such alignment");
        unsafe { LLVMSetAlignment(self.raw(), bytes) }
    }

    /// False for calls, whose volatility is an argument.
    pub fn is_volatile(self) -> bool {
        self.is(&Self::ACCESSES) && unsafe { LLVMGetVolatile(self.raw()) != 0 }
    }

    /// The orderings, rmw operation, `elementwise` and `weak` as one number, the same on every host. Zero if not atomic.
    pub fn atomic_mode(self) -> u32 {
        use numbered::*;
        let raw = self.raw();
        match self.opcode() {
            Opcode::Load | Opcode::Store | Opcode::Fence => unsafe { LLVMGetOrdering(raw) },
            Opcode::AtomicRmw => unsafe {
                LLVMGetOrdering(raw) | u32::from(WhittleIsElementwise(raw)) << 4 | LLVMGetAtomicRMWBinOp(raw) << 8
            },
            Opcode::CmpXchg => unsafe {
                let weak = u32::from(LLVMGetWeak(raw) != 0);
                LLVMGetCmpXchgSuccessOrdering(raw) | LLVMGetCmpXchgFailureOrdering(raw) << 4 | weak << 8
            },
            _ => 0,
        }
    }

    /// Empty for the system scope, and for an instruction that is not atomic.
    pub fn sync_scope(self) -> String {
        collect_text(|sink| unsafe { WhittleGetSyncScopeName(self.raw(), sink) })
    }

    /// The type that a GEP indexes, or that an alloca holds.
    pub fn source_type(self) -> Option<Type> {
        match self.opcode() {
            Opcode::Gep => Some(Type(unsafe { LLVMGetGEPSourceElementType(self.raw()) })),
            Opcode::Alloca => Some(Type(unsafe { LLVMGetAllocatedType(self.raw()) })),
            _ => None,
        }
    }

    /// An alloca of constant size in the entry block.
    pub fn is_static_alloca(self) -> bool {
        self.is(&[Opcode::Alloca]) && unsafe { WhittleIsStaticAlloca(self.raw()) }
    }

    /// A `swifterror` or `inalloca` alloca.
    pub fn is_special_alloca(self) -> bool {
        self.is(&[Opcode::Alloca]) && unsafe { WhittleIsSpecialAlloca(self.raw()) }
    }

    /// Whether an operand of a GEP selects a struct field, and so must be a constant.
    pub fn is_struct_index(self, operand: usize) -> bool {
        self.is(&[Opcode::Gep])
            && operand < self.operand_count()
            && unsafe { WhittleIsStructIndex(self.raw(), operand as u32) }
    }

    /// The numbers that are no operands: a shuffle's mask (-1 for poison), or the path into an aggregate.
    pub fn immediates(self) -> Vec<i64> {
        let raw = self.raw();
        match self.opcode() {
            Opcode::ShuffleVector => unsafe {
                (0..LLVMGetNumMaskElements(raw)).map(|lane| LLVMGetMaskValue(raw, lane).into()).collect()
            },
            Opcode::ExtractValue | Opcode::InsertValue => unsafe {
                let path = std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize);
                path.iter().map(|&index| index.into()).collect()
            },
            _ => Vec::new(),
        }
    }

    /// Whether a landingpad is entered for every exception. Its clauses are its operands.
    pub fn is_cleanup(self) -> bool {
        unsafe { LLVMIsCleanup(self.expect(&[Opcode::LandingPad])) != 0 }
    }

    /// The true target comes first, as do a switch's default and an invoke's normal target.
    pub fn successors(self) -> impl DoubleEndedIterator<Item = Block> + ExactSizeIterator + Clone {
        let count = if self.opcode().is_terminator() { unsafe { LLVMGetNumSuccessors(self.raw()) } } else { 0 };
        (0..count).map(move |index| Block(unsafe { LLVMGetSuccessor(self.raw(), index) }))
    }

    /// Leaves the phis of both blocks as they are.
    pub fn set_successor(self, index: usize, target: Block) {
        assert!(index < self.successors().len(), "no such successor");
        unsafe { LLVMSetSuccessor(self.raw(), index as u32, target.0) }
    }

    /// What a conditional branch or a switch tests.
    pub fn condition(self) -> Option<Value> {
        (self.is(&[Opcode::Switch]) || self.is(&[Opcode::Br]) && self.operand_count() == 3).then(|| self.operand(0))
    }

    /// Case `i` of a switch is successor `i + 1`.
    pub fn cases(self) -> impl ExactSizeIterator<Item = (Constant, Block)> {
        let raw = self.expect(&[Opcode::Switch]);
        let value = move |case: usize| unsafe { Constant::from_raw(WhittleGetCaseValue(raw, case as u32)) };
        self.successors().skip(1).enumerate().map(move |(case, target)| (value(case), target))
    }

    pub fn set_operand(self, index: usize, new: impl Into<Value>) {
        let new = new.into();
        assert_eq!(self.operand(index).ty(), new.ty(), "an operand of another type");
        unsafe { LLVMSetOperand(self.raw(), index as u32, new.raw()) }
    }

    /// A copy with the same operands, no name and no block. The caller places it.
    pub fn duplicate(self) -> Inst {
        unsafe { Inst::from_raw(LLVMInstructionClone(self.raw())) }
    }

    /// Keeps the name. Debug records stay where they were.
    pub fn move_before(self, other: Inst) {
        if self != other {
            unsafe { WhittleMoveInstruction(self.raw(), other.block().0, other.raw()) }
        }
    }

    pub fn move_to_end(self, block: Block) {
        unsafe { WhittleMoveInstruction(self.raw(), block.0, std::ptr::null_mut()) }
    }

    pub fn erase(self) {
        assert!(!self.is_used(), "erasing an instruction that is in use");
        unsafe { LLVMInstructionEraseFromParent(self.raw()) }
    }

    /// Erases it, and gives its users and debug records poison.
    pub fn erase_with_poison(self) {
        if !self.ty().is_void() {
            self.replace_uses_with(self.ty().poison());
        }
        self.erase();
    }

    /// Makes a switch test a narrower `condition`. The cases must stay distinct when cut to its width.
    pub fn truncate_switch(self, condition: Value) {
        let switch = self.expect(&[Opcode::Switch]);
        let width = condition.ty().int_width().expect("a switch tests an integer");
        assert!(Some(width) < self.operand(0).ty().int_width(), "not narrower");
        unsafe { WhittleTruncateSwitch(switch, condition.raw()) }
    }

    /// Case `i` of a switch becomes what case `order[i]` was, with its branch weight.
    pub fn permute_cases(self, order: &[u32]) {
        let mut sorted = order.to_vec();
        sorted.sort_unstable();
        assert!(sorted.into_iter().eq(0..self.cases().len() as u32), "not a permutation of the cases");
        unsafe { WhittlePermuteCases(self.raw(), order.as_ptr()) }
    }

    /// The size of a static alloca that is not scalable.
    pub fn alloca_bytes(self) -> Option<u64> {
        let bytes = self.is_static_alloca().then(|| unsafe { WhittleGetStaticAllocaBytes(self.raw()) })?;
        (bytes != u64::MAX).then_some(bytes)
    }
}

impl Phi {
    pub fn incoming(self) -> impl DoubleEndedIterator<Item = (Value, Block)> + ExactSizeIterator + Clone {
        let block = move |index: usize| Block(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) });
        self.operands().enumerate().map(move |(index, value)| (value, block(index)))
    }

    /// Replaces all entries.
    pub fn set_incoming(self, entries: impl IntoIterator<Item = (Value, Block)>) {
        let (values, blocks): (Vec<Value>, Vec<Block>) = entries.into_iter().unzip();
        assert!(values.iter().all(|value| value.ty() == self.ty()), "a phi entry of another type");
        unsafe { WhittleSetIncoming(self.raw(), values.as_ptr().cast(), blocks.as_ptr().cast(), values.len()) }
    }

    pub fn incoming_block(self, index: usize) -> Block {
        assert!(index < self.operand_count(), "no such entry");
        Block(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) })
    }
}
