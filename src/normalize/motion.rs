//! How far each instruction may move within its block. This file alone decides what is legal.
//!
//! Every limit holds in both directions. Sinking a division below a call that may exit would be legal, but then
//! hoisting it, which is a miscompile, would not show in a diff.

use crate::llvm::text::CallTraits;
use crate::llvm::{Call, Effects, Function, Inst, Opcode, Place, TailKind, TypeKind};

/// The first four open a block, in this order. The last three are the steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Motion {
    Phi,
    Pad,
    ConvergenceToken,
    StaticAlloca,
    /// Crosses any step but a fence.
    Free,
    /// May trap, so it crosses writes only.
    Trapping,
    /// Crosses no step.
    Read,
    /// A step after which the next instruction always runs.
    Write,
    /// A step that may not continue, or that the outside world sees.
    Barrier,
    /// A step that nothing crosses.
    Fence,
}

impl Motion {
    pub fn opens_block(self) -> bool {
        self < Self::Free
    }

    pub fn floats(self) -> bool {
        !self.opens_block() && !self.is_step()
    }

    pub fn is_step(self) -> bool {
        self >= Self::Write
    }
}

pub struct Rules {
    /// A call may change what a pure instruction gives: the rounding mode, the thread, or where an object lives.
    calls_change_context: bool,
}

impl Rules {
    pub fn of(function: Function) -> Self {
        let has = |name| function.attributes().has(Place::Function, name);
        Self { calls_change_context: has("strictfp") || has("presplitcoroutine") || function.has_collector() }
    }

    pub fn motion(&self, inst: Inst, opcode: Opcode) -> Motion {
        use Opcode::*;
        match opcode {
            _ if opcode.is_terminator() => Motion::Fence,
            _ if opcode.is_pad() => Motion::Pad,
            Phi => Motion::Phi,
            Alloca if inst.is_static_alloca() => Motion::StaticAlloca,
            Alloca | VaArg => Motion::Write,
            Load | Store if inst.is_volatile() || inst.atomic_mode() != 0 => Motion::Barrier,
            Load => Motion::Read,
            Store => Motion::Write,
            Fence | CmpXchg | AtomicRmw => Motion::Barrier,
            UDiv | SDiv | URem | SRem if !inst.is_speculatable() => Motion::Trapping,
            _ if opcode.is_binary() || opcode.is_cast() => Motion::Free,
            Gep | FNeg | ICmp | FCmp | Select | Freeze => Motion::Free,
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue => Motion::Free,
            _ => inst.as_call().map_or(Motion::Fence, |call| self.motion_of_call(call)),
        }
    }

    fn motion_of_call(&self, call: Call) -> Motion {
        let (traits, effects) = (call.traits(), call.effects());
        match call.intrinsic() {
            Some("llvm.experimental.convergence.entry" | "llvm.experimental.convergence.loop") => {
                return Motion::ConvergenceToken;
            }
            Some("llvm.experimental.deoptimize") => return Motion::Fence,
            _ => {}
        }
        if call.tail_kind() == TailKind::MustTail || traits.contains(CallTraits::RETURNS_TWICE) {
            return Motion::Fence;
        }
        let is_tied = !traits.is_empty() || call.ty().kind() == TypeKind::Token || has_asm_side_effects(call);
        if !is_tied && effects.is_empty() && call.is_speculatable() {
            Motion::Free
        } else if self.calls_change_context {
            Motion::Fence
        } else if is_tied || effects.intersects(Effects::THROWS | Effects::MAY_NOT_RETURN) {
            Motion::Barrier
        } else if effects.contains(Effects::WRITES) {
            Motion::Write
        } else if effects.contains(Effects::READS) {
            Motion::Read
        } else {
            Motion::Trapping
        }
    }
}

fn has_asm_side_effects(call: Call) -> bool {
    call.callee().as_inline_asm().is_some_and(|asm| asm.has_side_effects())
}
