//! Rebuilding functions, calls and blocks.

use crate::llvm::prelude::*;
use rustc_hash::FxHashMap;

/// Gives parameter `i` of `to` the attributes of parameter `sources[i]` of `from`.
fn map_attributes(to: Value, from: Value, sources: &[Option<usize>], keep_return: bool) {
    let sources: Vec<u32> = sources.iter().map(|source| source.map_or(u32::MAX, |index| index as u32)).collect();
    unsafe { WhittleMapAttributes(to.raw(), from.raw(), sources.as_ptr(), sources.len(), keep_return) }
}

impl Function {
    /// Replaces the function by one of another type. Parameter `i` continues the old parameter `sources[i]`; the
    /// other old ones must be unused. Calls and `ret`s stay as they are.
    pub fn retype(self, ty: Type, sources: &[Option<usize>]) -> Function {
        assert_eq!(ty.parameters().len(), sources.len(), "one source for each parameter");
        let new = unsafe { Function::from_raw(WhittleRetypeFunction(self.raw(), ty.0)) };
        map_attributes(new.value(), self.value(), sources, ty.return_type() == self.value_type().return_type());
        let old: Vec<Argument> = self.arguments().collect();
        for (argument, source) in new.arguments().zip(sources) {
            if let &Some(source) = source {
                old[source].replace_uses_with(argument);
                argument.take_name(old[source]);
            }
        }
        assert!(old.iter().all(|argument| !argument.is_used()), "dropping a parameter that is in use");
        self.replace_uses_with(new);
        self.erase();
        new
    }

    /// Adds or replaces a string attribute of the function itself.
    pub fn set_string_attribute(self, key: &str, text: &[u8]) {
        let (context, key_size, text_size) = (self.ty().context(), key.len() as u32, text.len() as u32);
        unsafe {
            let attribute =
                LLVMCreateStringAttribute(context, key.as_ptr().cast(), key_size, text.as_ptr().cast(), text_size);
            LLVMAddAttributeAtIndex(self.raw(), llvm_sys::LLVMAttributeFunctionIndex, attribute);
        }
    }

    pub fn prepend_block(self) -> Block {
        Block(unsafe { LLVMInsertBasicBlockInContext(self.ty().context(), self.entry().0, UNNAMED) })
    }
}

impl Call {
    /// Inserts a call like this one before it. `arguments` pairs each value with the old argument whose attributes it
    /// takes.
    fn rebuild(self, ty: Type, arguments: &[(Value, Option<usize>)], keep_bundles: &[bool], plain: bool) -> Call {
        let (values, sources): (Vec<Value>, Vec<_>) = arguments.iter().copied().unzip();
        assert_eq!(keep_bundles.len(), self.bundles().len(), "one decision for each bundle");
        let (list, count) = (values.as_ptr().cast(), values.len());
        let new =
            unsafe { Call::from_raw(WhittleRebuildCall(self.raw(), ty.0, list, count, keep_bundles.as_ptr(), plain)) };
        map_attributes(new.value(), self.value(), &sources, new.ty() == self.ty());
        new
    }

    fn same_arguments(self) -> Vec<(Value, Option<usize>)> {
        self.arguments().enumerate().map(|(index, value)| (value, Some(index))).collect()
    }

    /// Inserts a copy with another type. Each argument names the old one whose attributes it takes.
    pub fn copy_with_arguments(self, ty: Type, arguments: &[(Value, Option<usize>)]) -> Call {
        self.rebuild(ty, arguments, &vec![true; self.bundles().len()], false)
    }

    /// Inserts a copy that has some of the bundles.
    pub fn copy_with_bundles(self, keep: &[bool]) -> Call {
        self.rebuild(self.function_type(), &self.same_arguments(), keep, false)
    }

    /// Inserts a plain call that does what this invoke does.
    pub fn copy_as_call(self) -> Call {
        self.expect(&[Opcode::Invoke]);
        self.rebuild(self.function_type(), &self.same_arguments(), &vec![true; self.bundles().len()], true)
    }
}

impl Phi {
    pub fn incoming_block(self, index: usize) -> Block {
        assert!(index < self.operand_count(), "no such entry");
        Block(unsafe { LLVMGetIncomingBlock(self.raw(), index as u32) })
    }
}

impl Builder {
    pub fn indirect_branch(&self, address: Value, targets: &[Block]) -> Inst {
        assert_eq!(address.ty().kind(), TypeKind::Pointer, "not an address");
        let branch = unsafe { LLVMBuildIndirectBr(self.0, address.raw(), targets.len() as u32) };
        targets.iter().for_each(|target| unsafe { LLVMAddDestination(branch, target.0) });
        unsafe { Inst::from_raw(branch) }
    }
}

impl Block {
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

/// Which blocks of a function dominated which when this was made.
pub struct Dominance(FxHashMap<Block, [u32; 2]>);

impl Dominance {
    const UNREACHABLE: [u32; 2] = [u32::MAX, 0];

    pub fn new(function: Function) -> Self {
        assert!(!function.is_declaration(), "a declaration has no blocks");
        let mut intervals = vec![Self::UNREACHABLE; function.blocks().count()];
        unsafe { WhittleNumberDominatorTree(function.raw(), intervals.as_mut_ptr().cast()) };
        Self(function.blocks().zip(intervals).collect())
    }

    /// Every block dominates itself and each unreachable block.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let ([enter, leave], [inner_enter, inner_leave]) = (self.0[&above], self.0[&below]);
        enter <= inner_enter && inner_leave <= leave
    }
}
