//! Opcodes and compare predicates.

use llvm_sys::LLVMOpcode;

/// Before LLVM 23, `br` is this one opcode and not two, and holds its true target last. Use `Inst::successors`.
const ANY_BRANCH: usize = 2;

macro_rules! opcodes {
    ($($variant:ident $c:ident $text:literal),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Opcode { $($variant,)+ Unknown }

        impl Opcode {
            pub(super) fn from_raw(raw: u32) -> Self {
                const BY_NUMBER: [Opcode; 128] = {
                    let mut table = [Opcode::Unknown; 128];
                    $(table[LLVMOpcode::$c as usize] = Opcode::$variant;)+
                    table[LLVMOpcode::LLVMUncondBr as usize] = Opcode::Br;
                    table[ANY_BRANCH] = Opcode::Br;
                    table
                };
                BY_NUMBER.get(raw as usize).copied().unwrap_or(Self::Unknown)
            }

            pub(super) fn raw(self) -> LLVMOpcode {
                match self {
                    $(Self::$variant => LLVMOpcode::$c,)+
                    Self::Unknown => panic!("an unknown opcode cannot be built"),
                }
            }

            /// As the IR spells it.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)+ Self::Unknown => "unknown" }
            }
        }
    };
}

// The `is_` tests below rely on this order.
opcodes! {
    Ret LLVMRet "ret", Br LLVMCondBr "br", Switch LLVMSwitch "switch", IndirectBr LLVMIndirectBr "indirectbr",
    Invoke LLVMInvoke "invoke", CallBr LLVMCallBr "callbr", Unreachable LLVMUnreachable "unreachable",
    Resume LLVMResume "resume", CleanupRet LLVMCleanupRet "cleanupret", CatchRet LLVMCatchRet "catchret",
    CatchSwitch LLVMCatchSwitch "catchswitch", CatchPad LLVMCatchPad "catchpad",
    CleanupPad LLVMCleanupPad "cleanuppad", LandingPad LLVMLandingPad "landingpad",

    Add LLVMAdd "add", Sub LLVMSub "sub", Mul LLVMMul "mul", UDiv LLVMUDiv "udiv", SDiv LLVMSDiv "sdiv",
    URem LLVMURem "urem", SRem LLVMSRem "srem", Shl LLVMShl "shl", LShr LLVMLShr "lshr", AShr LLVMAShr "ashr",
    And LLVMAnd "and", Or LLVMOr "or", Xor LLVMXor "xor", FAdd LLVMFAdd "fadd", FSub LLVMFSub "fsub",
    FMul LLVMFMul "fmul", FDiv LLVMFDiv "fdiv", FRem LLVMFRem "frem",

    Trunc LLVMTrunc "trunc", ZExt LLVMZExt "zext", SExt LLVMSExt "sext", FpToUi LLVMFPToUI "fptoui",
    FpToSi LLVMFPToSI "fptosi", UiToFp LLVMUIToFP "uitofp", SiToFp LLVMSIToFP "sitofp", FpTrunc LLVMFPTrunc "fptrunc",
    FpExt LLVMFPExt "fpext", PtrToInt LLVMPtrToInt "ptrtoint", PtrToAddr LLVMPtrToAddr "ptrtoaddr",
    IntToPtr LLVMIntToPtr "inttoptr", BitCast LLVMBitCast "bitcast", AddrSpaceCast LLVMAddrSpaceCast "addrspacecast",

    Alloca LLVMAlloca "alloca", Load LLVMLoad "load", Store LLVMStore "store", Fence LLVMFence "fence",
    CmpXchg LLVMAtomicCmpXchg "cmpxchg", AtomicRmw LLVMAtomicRMW "atomicrmw",
    Gep LLVMGetElementPtr "getelementptr", FNeg LLVMFNeg "fneg", ICmp LLVMICmp "icmp", FCmp LLVMFCmp "fcmp",
    Phi LLVMPHI "phi", Call LLVMCall "call", Select LLVMSelect "select", VaArg LLVMVAArg "va_arg",
    ExtractElement LLVMExtractElement "extractelement", InsertElement LLVMInsertElement "insertelement",
    ShuffleVector LLVMShuffleVector "shufflevector", ExtractValue LLVMExtractValue "extractvalue",
    InsertValue LLVMInsertValue "insertvalue", Freeze LLVMFreeze "freeze",
}

impl Opcode {
    pub fn is_terminator(self) -> bool {
        self <= Self::CatchSwitch
    }

    pub fn is_pad(self) -> bool {
        (Self::CatchSwitch..=Self::LandingPad).contains(&self)
    }

    pub fn is_binary(self) -> bool {
        (Self::Add..=Self::FRem).contains(&self)
    }

    /// Of integers, or their remainder.
    pub fn is_division(self) -> bool {
        matches!(self, Self::UDiv | Self::SDiv | Self::URem | Self::SRem)
    }

    pub fn is_cast(self) -> bool {
        (Self::Trunc..=Self::AddrSpaceCast).contains(&self)
    }
}

/// The relation of an `icmp` or `fcmp`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Predicate {
    Eq,
    Ne,
    Ugt,
    Uge,
    Ult,
    Ule,
    Sgt,
    Sge,
    Slt,
    Sle,
    /// The outcomes that give true, as bits: 1 equal, 2 greater, 4 less, 8 unordered.
    Float(u8),
}

impl Predicate {
    /// In the order of LLVM's numbers, which start at 32.
    pub(super) const INTEGER: [Self; 10] =
        [Self::Eq, Self::Ne, Self::Ugt, Self::Uge, Self::Ult, Self::Ule, Self::Sgt, Self::Sge, Self::Slt, Self::Sle];

    /// LLVM's number for it.
    pub fn number(self) -> u32 {
        match self {
            Self::Float(outcomes) => outcomes.into(),
            _ => 32 + Self::INTEGER.iter().take_while(|other| **other != self).count() as u32,
        }
    }

    /// The predicate that gives the same result on swapped operands.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Eq | Self::Ne => self,
            Self::Ugt => Self::Ult,
            Self::Uge => Self::Ule,
            Self::Ult => Self::Ugt,
            Self::Ule => Self::Uge,
            Self::Sgt => Self::Slt,
            Self::Sge => Self::Sle,
            Self::Slt => Self::Sgt,
            Self::Sle => Self::Sge,
            Self::Float(bits) => Self::Float(bits & 9 | (bits & 2) << 1 | (bits & 4) >> 1),
        }
    }

    pub fn is_signed(self) -> bool {
        (Self::Sgt..=Self::Sle).contains(&self)
    }
}
