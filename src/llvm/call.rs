//! Calls, invokes and callbrs.

use super::prelude::*;
use llvm_sys::LLVMTailCallKind::*;

value_kind!(Call: Inst, as_call, is_call);
value_kind!(InlineAsm: Value, as_inline_asm, LLVMIsAInlineAsm);

unsafe fn is_call(raw: LLVMValueRef) -> LLVMValueRef {
    let inst = unsafe { Value::from_raw(raw) }.as_inst();
    let calls = inst.is_some_and(|inst| matches!(inst.opcode(), Opcode::Call | Opcode::Invoke | Opcode::CallBr));
    if calls { raw } else { std::ptr::null_mut() }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TailKind {
    None,
    Tail,
    MustTail,
    NoTail,
}

/// An operand bundle. Its inputs are also operands of the call, after the arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bundle {
    pub tag: Vec<u8>,
    pub inputs: Vec<Value>,
}

impl Call {
    /// The last operand.
    pub fn callee(self) -> Value {
        unsafe { Value::from_raw(LLVMGetCalledValue(self.raw())) }
    }

    pub fn function_type(self) -> Type {
        Type(unsafe { LLVMGetCalledFunctionType(self.raw()) })
    }

    /// The callee, if it is a function of the type that is called.
    pub fn target(self) -> Option<Function> {
        self.callee().as_function().filter(|function| function.value_type() == self.function_type())
    }

    /// The first operands.
    pub fn arguments(self) -> impl DoubleEndedIterator<Item = Value> + ExactSizeIterator + Clone {
        self.operands().take(unsafe { LLVMGetNumArgOperands(self.raw()) } as usize)
    }

    pub fn convention(self) -> u32 {
        unsafe { LLVMGetInstructionCallConv(self.raw()) }
    }

    pub fn set_convention(self, convention: u32) {
        unsafe { LLVMSetInstructionCallConv(self.raw(), convention) }
    }

    pub fn tail_kind(self) -> TailKind {
        match (self.opcode() == Opcode::Call).then(|| unsafe { numbered::LLVMGetTailCallKind(self.raw()) }) {
            Some(1) => TailKind::Tail,
            Some(2) => TailKind::MustTail,
            Some(3) => TailKind::NoTail,
            _ => TailKind::None,
        }
    }

    pub fn set_tail_kind(self, kind: TailKind) {
        let kind = match kind {
            TailKind::None => LLVMTailCallKindNone,
            TailKind::Tail => LLVMTailCallKindTail,
            TailKind::MustTail => LLVMTailCallKindMustTail,
            TailKind::NoTail => LLVMTailCallKindNoTail,
        };
        unsafe { LLVMSetTailCallKind(self.expect(&[Opcode::Call]), kind) }
    }

    pub fn bundles(self) -> Vec<Bundle> {
        let read = |index| unsafe {
            let raw = LLVMGetOperandBundleAtIndex(self.raw(), index);
            let input = |at| Value::from_raw(LLVMGetOperandBundleArgAtIndex(raw, at));
            let tag = sized_bytes(|size| LLVMGetOperandBundleTag(raw, size)).to_vec();
            let bundle = Bundle { tag, inputs: (0..LLVMGetNumOperandBundleArgs(raw)).map(input).collect() };
            LLVMDisposeOperandBundle(raw);
            bundle
        };
        (0..unsafe { LLVMGetNumOperandBundles(self.raw()) }).map(read).collect()
    }

    /// Whether the call site or its target has the enum attribute.
    pub fn has_attribute(self, place: Place, name: &str) -> bool {
        self.attributes().has(place, name) || self.target().is_some_and(|target| target.attributes().has(place, name))
    }

    pub fn traits(self) -> CallTraits {
        CallTraits::from_bits_retain(unsafe { WhittleGetCallTraits(self.raw()) })
    }
}

impl Inst {
    /// The base name of the intrinsic that this calls.
    pub fn intrinsic(self) -> Option<&'static str> {
        self.as_call()?.target()?.intrinsic()
    }
}

impl InlineAsm {
    pub fn template(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetInlineAsmAsmString(self.raw(), size)) }.to_vec()
    }

    pub fn constraints(self) -> Vec<u8> {
        unsafe { sized_bytes(|size| LLVMGetInlineAsmConstraintString(self.raw(), size)) }.to_vec()
    }

    pub fn has_side_effects(self) -> bool {
        unsafe { LLVMGetInlineAsmHasSideEffects(self.raw()) != 0 }
    }
}

bitflags::bitflags! {
    /// What ties a call to its place, apart from its effects.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct CallTraits: u32 {
        const RETURNS_TWICE = WhittleCallReturnsTwice;
        const CONVERGENT = WhittleCallConvergent;
        const HAS_BUNDLES = WhittleCallHasBundles;
    }
}
