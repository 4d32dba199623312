//! Splits a node into the terms that it costs.

use super::Prices;
use crate::llvm::{Opcode, TypeKind, Value};
use crate::size::share::stream::{Pos, Role, Source};

macro_rules! terms {
    ($($(#[$doc:meta])* $name:ident),+ $(,)?) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Term { $($(#[$doc])* $name),+ }

        impl Term {
            pub const ALL: &[Term] = &[$(Term::$name),+];
        }
    };
}

terms! {
    /// What every function takes: its unwind entry, and its share of padding.
    Function,
    /// Setting up a frame, for a call or a stack slot.
    Frame,
    /// Saving and restoring one register, with its unwind rows.
    Saved,
    /// One use of a value that finds no register.
    Spill,
    /// A value that lives across a call.
    LiveAcrossCall,
    Return,
    Jump,
    Branch,
    Switch,
    Case,
    /// One entry of a phi.
    Phi,
    Call,
    IndirectCall,
    /// A call's row in the exception table.
    Invoke,
    Pad,
    Arithmetic,
    Multiply,
    Divide,
    Compare,
    /// A compare whose result is needed as a number.
    Flag,
    Select,
    Extend,
    Truncate,
    Load,
    Store,
    /// The extra of an access to one or two bytes.
    NarrowAccess,
    /// The extra of an access to a stack slot.
    SlotAccess,
    /// Folded into an access.
    Offset,
    FarOffset,
    Index,
    /// A GEP that no access folds.
    Address,
    Float,
    Vector,
    Intrinsic,
    /// Two words of a memory copy or fill that is expanded in place.
    Copy,
    /// The extra of an operation on integers wider than a register.
    Wide,
    /// A constant inside an instruction.
    Immediate,
    LargeImmediate,
    /// The terms from here on put a value in a register.
    Zero,
    Small,
    Large,
    Huge,
    Global,
    Slot,
    Move,
    /// A value that can be computed right where it is needed.
    Fresh,
    /// The extra of an argument beyond the registers.
    StackArgument,
}

/// What it takes to put a constant in a register.
pub fn materializing(constant: Value) -> Option<Term> {
    let constant = constant.as_constant().filter(|constant| !constant.is_undefined())?;
    Some(match constant.as_signed() {
        _ if constant.is_zero() => Term::Zero,
        Some(-128..=127) => Term::Small,
        Some(-0x8000_0000..=0xffff_ffff) => Term::Large,
        Some(_) => Term::Huge,
        None => Term::Global,
    })
}

impl Prices<'_> {
    /// What it takes to hand `source` to the call at `at`.
    pub(super) fn passing(&self, source: Source, at: Pos) -> Option<Term> {
        match source {
            Source::Constant(leaf) => self.constants[leaf as usize],
            Source::Node(pos) if self.stream[pos].opcode == Opcode::Alloca => Some(Term::Slot),
            _ if self.crosses_call(source) => Some(Term::Move),
            Source::Node(pos) if self.stream[pos].block != self.stream[at].block => Some(Term::Move),
            _ => Some(Term::Fresh),
        }
    }

    /// What a constant adds to the instruction that holds it.
    fn holding(&self, source: Source) -> Option<Term> {
        match source {
            Source::Constant(leaf) => self.constants[leaf as usize].map(|term| match term {
                Term::Zero | Term::Small => Term::Immediate,
                Term::Large => Term::LargeImmediate,
                other => other,
            }),
            _ => self.is_slot(source).then_some(Term::Slot),
        }
    }

    pub fn is_slot(&self, source: Source) -> bool {
        source.node().is_some_and(|pos| self.stream[pos].opcode == Opcode::Alloca)
    }

    pub fn terms(&self, pos: Pos, add: &mut impl FnMut(Term, f32)) {
        use Opcode::*;
        let (stream, node) = (self.stream, &self.stream[pos]);
        let operands = stream.operands(pos);
        let values = || operands.iter().filter(|operand| operand.role == Role::Value).map(|operand| operand.source);
        let mut one = |term: Option<Term>| term.into_iter().for_each(|term| add(term, 1.0));
        if self.crosses_call(Source::Node(pos)) {
            one(Some(Term::LiveAcrossCall));
        }
        let data = match node.opcode {
            Store | ICmp | FCmp | Trunc | ExtractElement => {
                values().next().map_or(node.ty, |first| stream.type_of(first))
            }
            _ => node.ty,
        };
        let width = data.int_width().unwrap_or(self.model.register_bits);
        let own = match node.opcode {
            Unknown | Alloca | Unreachable | Freeze | BitCast | PtrToInt | IntToPtr | ExtractValue => return,
            Shl | Or if self.joins_bytes(pos) => return,
            Gep => return self.address_terms(pos, add),
            Call | Invoke => return self.call_terms(pos, add),
            Phi => {
                let put =
                    |source: Source| if source.is_constant() { self.passing(source, pos) } else { Some(Term::Phi) };
                return values().for_each(|source| one(put(source)));
            }
            Ret | InsertValue => {
                one((node.opcode == Ret && !stream[pos - 1].is_tail_call).then_some(Term::Return));
                return values().for_each(|source| one(self.passing(source, pos)));
            }
            Load | Store => {
                one(Some(if node.opcode == Load { Term::Load } else { Term::Store }));
                one((width < 32).then_some(Term::NarrowAccess));
                one((width > self.model.register_bits).then_some(Term::Wide));
                let Some(address) = values().next_back() else { return };
                one(if self.is_slot(address) { Some(Term::SlotAccess) } else { self.holding(address) });
                return one(values().rev().nth(1).and_then(|stored| self.holding(stored)));
            }
            Br if operands.len() == 1 => {
                return one((operands[0].source != Source::Node(pos + 1)).then_some(Term::Jump));
            }
            Br => Term::Branch,
            Switch => {
                one(Some(Term::Switch));
                return add(Term::Case, (operands.len() - 2) as f32);
            }
            LandingPad => Term::Pad,
            Resume => Term::Call,
            _ if data.is_vector() || node.ty.is_vector() => Term::Vector,
            FpToSi | FpToUi => Term::Float,
            _ if data.kind() == TypeKind::Float => Term::Float,
            Mul => Term::Multiply,
            UDiv | SDiv | URem | SRem => Term::Divide,
            ICmp => Term::Compare,
            Select => Term::Select,
            ZExt | SExt => match values().next().and_then(Source::node).map(|source| &stream[source]) {
                Some(source) if source.opcode == Load && source.uses.count == 1 => return,
                Some(source) if source.ty.int_width() == Some(1) => Term::Flag,
                // These leave the high bits clear already.
                Some(source) if node.opcode == ZExt && matches!(source.opcode, And | LShr) => return,
                _ => Term::Extend,
            },
            Trunc => Term::Truncate,
            Fence | CmpXchg | AtomicRmw | VaArg => Term::Intrinsic,
            _ => Term::Arithmetic,
        };
        one(Some(own));
        one((width > self.model.register_bits && node.opcode != Trunc).then_some(Term::Wide));
        for source in values() {
            one(if node.opcode == Select && source.is_constant() {
                self.passing(source, pos)
            } else {
                self.holding(source)
            });
        }
    }

    /// Whether a shift or `or` helps to put a word together from loaded parts, which back ends turn into one load.
    fn joins_bytes(&self, pos: Pos) -> bool {
        let stream = self.stream;
        let input =
            |pos: Pos, opcode| stream.operands(pos).first()?.source.node().filter(|&it| stream[it].opcode == opcode);
        let is_part = |shift: Pos| {
            let is_whole = || stream[shift].instruction().operand(1).as_unsigned().is_some_and(|bits| bits % 8 == 0);
            stream[shift].opcode == Opcode::Shl
                && input(shift, Opcode::ZExt).is_some_and(|wide| input(wide, Opcode::Load).is_some() && is_whole())
        };
        is_part(pos)
            || stream[pos].opcode == Opcode::Or
                && stream.operands(pos).iter().filter_map(|it| it.source.node()).any(is_part)
    }

    fn address_terms(&self, pos: Pos, add: &mut impl FnMut(Term, f32)) {
        let [base, indices @ ..] = self.stream.operands(pos) else { return };
        if !self.is_folded(pos) {
            add(Term::Address, 1.0);
        }
        match self.holding(base.source) {
            Some(Term::Slot) => add(Term::SlotAccess, 1.0),
            term => term.into_iter().for_each(|term| add(term, 1.0)),
        }
        for index in indices {
            match index.source {
                Source::Constant(leaf) => match self.constants[leaf as usize] {
                    None | Some(Term::Zero) => {}
                    Some(Term::Small) => add(Term::Offset, 1.0),
                    Some(_) => add(Term::FarOffset, 1.0),
                },
                _ => add(Term::Index, 1.0),
            }
        }
    }

    fn call_terms(&self, pos: Pos, add: &mut impl FnMut(Term, f32)) {
        let node = &self.stream[pos];
        let operands = self.stream.operands(pos);
        let arguments = operands.iter().filter(|operand| operand.role == Role::Value);
        if node.opcode == Opcode::Invoke {
            add(Term::Invoke, 1.0);
        }
        if !node.is_call {
            let inst = node.instruction();
            match inst.intrinsic().unwrap_or_default() {
                "llvm.lifetime.start" | "llvm.lifetime.end" => {}
                "llvm.memcpy" | "llvm.memmove" | "llvm.memset" => {
                    let bits = inst.operand(2).as_unsigned().unwrap_or(0) as f32 * 8.0;
                    let sides = if inst.intrinsic() == Some("llvm.memset") { 1.0 } else { 2.0 };
                    add(Term::Copy, sides * (bits / self.model.copy_bits as f32).ceil().min(4.0));
                }
                _ if node.ty.is_vector() => add(Term::Vector, 1.0),
                _ => add(Term::Intrinsic, 1.0),
            }
            return;
        }
        let is_indirect = operands.iter().any(|operand| operand.role == Role::Callee && !operand.source.is_constant());
        add(if is_indirect { Term::IndirectCall } else { Term::Call }, 1.0);
        for (number, argument) in arguments.enumerate() {
            self.passing(argument.source, pos).into_iter().for_each(|term| add(term, 1.0));
            if number >= self.model.argument_registers {
                add(Term::StackArgument, 1.0);
            }
        }
    }
}
