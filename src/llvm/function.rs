//! Functions and their arguments.

use super::prelude::*;

value_kind!(Function: Global, as_function, LLVMIsAFunction);
value_kind!(Argument: Value, as_argument, LLVMIsAArgument);

impl Function {
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        unsafe { walk(LLVMGetFirstBasicBlock(self.raw()), LLVMGetNextBasicBlock) }.map(Block)
    }

    pub fn is_for_size(self) -> bool {
        ["optsize", "minsize"].into_iter().any(|name| self.attributes().has(Place::Function, name))
    }

    pub fn entry(self) -> Block {
        self.blocks().next().expect("a declaration has no entry block")
    }

    pub fn insts(self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(Block::insts)
    }

    pub fn arguments(self) -> impl DoubleEndedIterator<Item = Argument> + ExactSizeIterator + Clone {
        let count = unsafe { LLVMCountParams(self.raw()) };
        (0..count).map(move |index| unsafe { Argument::from_raw(LLVMGetParam(self.raw(), index)) })
    }

    pub fn append_block(self, name: &str) -> Block {
        let block = Block(unsafe { LLVMAppendBasicBlockInContext(self.ty().context(), self.raw(), UNNAMED) });
        block.value().set_name(name);
        block
    }

    /// An intrinsic's name without its type suffixes, such as `llvm.abs`.
    pub fn intrinsic(self) -> Option<&'static str> {
        let id = unsafe { LLVMGetIntrinsicID(self.raw()) };
        // The names in LLVM's table are ASCII.
        (id != 0).then(|| unsafe { std::str::from_utf8_unchecked(WhittleGetIntrinsicName(id).bytes()) })
    }

    pub fn convention(self) -> u32 {
        unsafe { LLVMGetFunctionCallConv(self.raw()) }
    }

    pub fn set_convention(self, convention: u32) {
        unsafe { LLVMSetFunctionCallConv(self.raw(), convention) }
    }

    pub fn personality(self) -> Option<Constant> {
        unsafe { (LLVMHasPersonalityFn(self.raw()) != 0).then(|| Constant::from_raw(LLVMGetPersonalityFn(self.raw()))) }
    }

    pub fn set_personality(self, personality: Constant) {
        unsafe { LLVMSetPersonalityFn(self.raw(), personality.raw()) }
    }

    pub fn has_collector(self) -> bool {
        !unsafe { LLVMGetGC(self.raw()) }.is_null()
    }

    pub fn has_prefix_or_prologue_data(self) -> bool {
        unsafe { LLVMHasPrefixData(self.raw()) != 0 || LLVMHasPrologueData(self.raw()) != 0 }
    }

    /// A pass calls `Host::forget` first.
    pub fn erase(self) {
        assert!(!self.is_used(), "erasing a function that is in use");
        unsafe { LLVMDeleteFunction(self.raw()) }
    }

    /// Erases the blocks and the personality. The caller adds a new body, or erases the function.
    pub fn clear_body(self) {
        unsafe { WhittleClearBody(self.raw()) }
    }

    /// Puts an alias of `target` in this function's place, under its name and linkage. The caller erases it.
    pub fn replace_with_alias(self, target: Function) {
        assert!(self != target && self.ty() == target.ty() && !target.is_declaration(), "not an alias target");
        unsafe { WhittleReplaceWithAlias(self.raw(), target.raw()) }
    }

    /// A second name for it, which no other file and no linker option can see.
    pub fn add_private_alias(self) -> Global {
        assert!(!self.is_declaration(), "not an alias target");
        unsafe { Global::from_raw(WhittleAddPrivateAlias(self.raw())) }
    }

    /// In bytes; zero for the target's default.
    pub fn code_alignment(self) -> u32 {
        unsafe { LLVMGetAlignment(self.raw()) }
    }

    pub fn set_code_alignment(self, bytes: u32) {
        assert!(bytes == 0 || bytes.is_power_of_two(), "no such alignment");
        unsafe { LLVMSetAlignment(self.raw(), bytes) }
    }

    /// Runs `work` with local names enabled, even if the context discards them.
    pub fn with_names<T>(self, work: impl FnOnce() -> T) -> T {
        let context = self.ty().context();
        let discards = unsafe { LLVMContextShouldDiscardValueNames(context) };
        unsafe { LLVMContextSetDiscardValueNames(context, 0) };
        let result = work();
        unsafe { LLVMContextSetDiscardValueNames(context, discards) };
        result
    }

    pub fn prepend_block(self) -> Block {
        Block(unsafe { LLVMInsertBasicBlockInContext(self.ty().context(), self.entry().0, UNNAMED) })
    }

    pub fn verify(self) -> anyhow::Result<()> {
        attempt(|error| unsafe { WhittleVerifyFunction(self.raw(), error) })
    }
}

impl Argument {
    pub fn function(self) -> Function {
        unsafe { Function::from_raw(LLVMGetParamParent(self.raw())) }
    }
}
