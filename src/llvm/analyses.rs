//! Known bits, loops and profiles, from the analyses that the host keeps.

use super::prelude::*;

/// The analyses of one definition. Each is computed on first use, and the host keeps it.
#[derive(Clone, Copy)]
pub struct Analyses {
    pub(super) host: *mut WhittleHost,
    pub function: Function,
}

/// What holds for each lane of an integer that is not poison.
#[derive(Clone, Copy, Debug)]
pub struct Bounds {
    /// Signed, and saturated for types wider than 128 bits.
    pub least: i128,
    pub greatest: i128,
    pub unsigned_bits: u32,
    pub signed_bits: u32,
}

/// A natural loop.
#[derive(Clone, Copy)]
pub struct Loop {
    pub(super) host: *mut WhittleHost,
    header: Block,
}

impl Host {
    pub fn analyses(self, function: Function) -> Analyses {
        assert!(!function.is_declaration(), "a declaration has no code");
        Analyses { host: self.0, function }
    }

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

impl Analyses {
    /// With a `place`, the assumptions that hold there count too.
    pub fn bounds(self, value: Value, place: Option<Inst>) -> Bounds {
        assert!(value.ty().scalar().int_width().is_some(), "not an integer");
        let place = place.map_or(std::ptr::null_mut(), |place| place.raw());
        let raw = unsafe { WhittleGetBounds(self.host, self.function.raw(), value.raw(), place) };
        let join = |[low, high]: [u64; 2]| (u128::from(high) << 64 | u128::from(low)) as i128;
        Bounds {
            least: join(raw.Least),
            greatest: join(raw.Greatest),
            unsigned_bits: raw.UnsignedBits,
            signed_bits: raw.SignedBits,
        }
    }

    /// `None` for the entry and for unreachable blocks.
    pub fn immediate_dominator(self, block: Block) -> Option<Block> {
        non_null(unsafe { WhittleGetImmediateDominator(self.host, block.0) }).map(Block)
    }

    pub fn innermost_loop(self, block: Block) -> Option<Loop> {
        Loop::at(self.host, unsafe { WhittleGetLoopHeader(self.host, block.0) })
    }

    /// Forgets all but dominators and loops, after an edit that left the blocks and edges alone.
    pub fn instructions_changed(self) {
        unsafe { WhittleKeepOnlyCfgAnalyses(self.host, self.function.raw()) }
    }
}

impl Loop {
    fn at(host: *mut WhittleHost, header: LLVMBasicBlockRef) -> Option<Self> {
        non_null(header).map(|header| Self { host, header: Block(header) })
    }

    pub fn header(self) -> Block {
        self.header
    }

    pub fn outer(self) -> Option<Self> {
        Self::at(self.host, unsafe { WhittleGetOuterLoopHeader(self.host, self.header.0) })
    }

    /// The most times that one entry into the loop goes back to the header.
    pub fn max_repeats(self) -> Option<u64> {
        Some(unsafe { WhittleGetMaxBackedgeCount(self.host, self.header.0) }).filter(|&count| count != u64::MAX)
    }

    /// Whether the trip count is known on entry, perhaps after a run-time check.
    pub fn is_counted(self) -> bool {
        unsafe { WhittleIsCountedLoop(self.host, self.header.0) }
    }

    fn step(self, value: Value) -> Option<i64> {
        let mut step = 0;
        let is_affine = matches!(value.ty().kind(), TypeKind::Integer | TypeKind::Pointer)
            && unsafe { WhittleIsAffine(self.host, self.header.0, value.raw(), &mut step) };
        is_affine.then_some(step)
    }

    /// Whether `value` moves by the same amount in each iteration.
    pub fn has_fixed_step(self, value: Value) -> bool {
        self.step(value).is_some()
    }

    /// That amount, if it is a constant. A pointer's is in bytes.
    pub fn constant_step(self, value: Value) -> Option<i64> {
        self.step(value).filter(|&step| step != i64::MIN)
    }

    /// Whether the loads and stores of several iterations may run together, perhaps after a run-time check.
    pub fn has_vectorizable_memory(self) -> bool {
        unsafe { WhittleHasVectorizableMemory(self.host, self.header.0) }
    }

    /// By a pragma, or because it is vectorized already.
    pub fn is_vectorization_disabled(self) -> bool {
        unsafe { WhittleIsVectorizationDisabled(self.host, self.header.0) }
    }
}

impl Call {
    /// An intrinsic that has a vector form, or that is only a hint.
    pub fn is_vectorizable(self) -> bool {
        unsafe { WhittleIsVectorizableCall(self.raw()) }
    }
}

/// What a profile says of a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heat {
    Unknown,
    Cold,
    Hot,
}
