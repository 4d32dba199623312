//! Control flow, profiles and debug info of whole function bodies.

use super::prelude::*;
use llvm_sys::comdat::LLVMComdatSelectionKind::LLVMNoDuplicatesComdatSelectionKind;
use llvm_sys::comdat::{LLVMGetOrInsertComdat, LLVMSetComdatSelectionKind};
use std::ffi::CString;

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

/// What a profile says of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    Unknown,
    Cold,
    Hot,
}

impl Host {
    #[allow(non_upper_case_globals)]
    pub fn profiled_heat(self, function: Function) -> Heat {
        assert!(!function.is_declaration(), "a declaration has no profile");
        match unsafe { WhittleGetProfiledHeat(self.0, function.raw()) } {
            WhittleHeatCold => Heat::Cold,
            WhittleHeatHot => Heat::Hot,
            other => {
                assert_eq!(other, WhittleHeatUnknown);
                Heat::Unknown
            }
        }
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

    /// Text that is the same for the same code in any module. `globals` are all that the body refers to.
    pub fn text_alone(self, globals: &[Global]) -> Vec<u8> {
        let globals: Vec<LLVMValueRef> = globals.iter().map(|global| global.raw()).collect();
        collect_bytes(|sink| unsafe { WhittlePrintAlone(self.raw(), globals.as_ptr(), globals.len(), sink) }).1
    }

    /// Gives it a subprogram with the name of `other`'s and `suffix`. False if that has no debug info.
    pub fn add_subprogram_like(self, other: Function, suffix: &str) -> bool {
        unsafe { WhittleAddSubprogram(self.raw(), other.raw(), suffix.into()) }
    }

    /// Gives each instruction that has no source line that of a neighbour.
    pub fn fill_locations(self) {
        unsafe { WhittleFillLocations(self.raw()) }
    }

    /// In bytes; zero for the target's default.
    pub fn code_alignment(self) -> u32 {
        unsafe { LLVMGetAlignment(self.raw()) }
    }

    pub fn set_code_alignment(self, bytes: u32) {
        assert!(bytes == 0 || bytes.is_power_of_two(), "no such alignment");
        unsafe { LLVMSetAlignment(self.raw(), bytes) }
    }
}

impl Global {
    /// Whether the linker keeps or drops other globals along with it.
    pub fn shares_comdat(self) -> bool {
        self.comdat().is_some_and(|comdat| unsafe { WhittleCountComdatMembers(comdat.0) } > 1)
    }

    /// Puts it in a comdat of its own name. The linker merges that with others of the name, unless it is local.
    pub fn set_own_comdat(self) {
        let name = CString::new(self.name_bytes()).expect("a symbol's name has no null byte");
        let comdat = unsafe { LLVMGetOrInsertComdat(self.module().0, name.as_ptr()) };
        if self.linkage().is_local() {
            unsafe { LLVMSetComdatSelectionKind(comdat, LLVMNoDuplicatesComdatSelectionKind) };
        }
        self.set_comdat(Some(Comdat(comdat)));
    }
}

impl Block {
    /// Ends this block's life if it is the only successor of its only predecessor.
    pub fn merge_into_predecessor(self) {
        unsafe { WhittleMergeIntoPredecessor(self.0) }
    }
}

impl Inst {
    /// The text of each of `insts`, which are of one function. The module is numbered once for them all.
    pub fn texts(insts: &[Inst]) -> Vec<String> {
        let Some(first) = insts.first() else { return Vec::new() };
        assert!(insts.iter().all(|inst| inst.function() == first.function()), "instructions of two functions");
        let raw: Vec<LLVMValueRef> = insts.iter().map(|inst| inst.raw()).collect();
        let text = collect_text(|sink| unsafe { WhittlePrintInstructions(raw.as_ptr(), raw.len(), sink) });
        text.split_terminator('\0').map(|line| line.trim().to_owned()).collect()
    }

    /// The size of a static alloca that is not scalable.
    pub fn alloca_bytes(self) -> Option<u64> {
        let bytes = self.is_static_alloca().then(|| unsafe { WhittleGetStaticAllocaBytes(self.raw()) })?;
        (bytes != u64::MAX).then_some(bytes)
    }

    /// Replaces an invoke with a call and a jump.
    pub fn change_invoke_to_call(self) {
        unsafe { WhittleChangeInvokeToCall(self.expect(&[Opcode::Invoke])) }
    }

    /// Gives it the line and the inlined frames of `original`, in its own function. False if that has no line.
    pub fn locate_like(self, original: Inst) -> bool {
        let _placed = self.block();
        unsafe { WhittleLocateLike(self.raw(), original.raw()) }
    }

    /// Gives it the function's first line if it has no location, as the verifier demands of a call.
    pub fn ensure_location(self) {
        let _placed = self.block();
        unsafe { WhittleEnsureLocation(self.raw()) }
    }

    /// The path and line that it came from; for inlined code, those of the outermost call.
    pub fn source_line(self) -> Option<(String, u32)> {
        let (line, path) = collect_bytes(|sink| unsafe { WhittleGetSourceLine(self.raw(), sink) });
        (line != 0).then(|| (String::from_utf8_lossy(&path).into_owned(), line))
    }

    /// Moves the debug records that stand before it to `place`, with their values made unknown.
    pub fn retire_debug_records(self, place: Inst) {
        assert!(self != place && place.as_phi().is_none(), "no place for debug records");
        unsafe { WhittleRetireDebugRecords(self.raw(), place.raw()) }
    }
}
