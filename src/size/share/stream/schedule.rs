//! Orders the instructions of a block by their data flow, so that independent ones match in any written order.
//!
//! Only instructions without effects move, and only later. A read crosses no write or marker, and nothing crosses a
//! call, where it would keep its operands alive.

use super::calls::is_call;
use crate::llvm::{Effects, Inst, Opcode, Value};
use crate::size::share::legality::{Mobility, hint, is_portable_intrinsic, mobility};
use rustc_hash::FxHashSet;

/// Assembly, or an intrinsic of one target.
fn is_target_call(inst: Inst) -> bool {
    inst.opcode() == Opcode::Call && hint(inst).is_none() && !inst.intrinsic().is_some_and(is_portable_intrinsic)
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freedom {
    Pure,
    Reads,
    /// Keeps its place among the others that do, and reads do not cross it.
    Ordered,
    /// Nothing crosses it.
    Barrier,
}

impl Freedom {
    pub fn of(inst: Inst) -> Self {
        let is_bound_call = || hint(inst).is_none() && (is_call(inst) || mobility(inst) != Mobility::Free);
        match inst.opcode() {
            opcode if opcode.is_terminator() || opcode == Opcode::Call && is_bound_call() => Freedom::Barrier,
            Opcode::Alloca | Opcode::Phi | Opcode::LandingPad => Freedom::Ordered,
            opcode => match inst.effects() {
                effects if effects.is_empty() => Freedom::Pure,
                Effects::READS if opcode == Opcode::Load => Freedom::Reads,
                // A division that traps must not pass what may never return, nor arithmetic a change of rounding mode.
                effects if effects.contains(Effects::MAY_NOT_RETURN) || is_target_call(inst) => Freedom::Barrier,
                _ => Freedom::Ordered,
            },
        }
    }
}

/// Whether the stream may hold an instruction later than it is written.
pub fn may_sink(inst: Inst) -> bool {
    matches!(Freedom::of(inst), Freedom::Pure | Freedom::Reads)
}

#[derive(Default)]
pub struct Scheduler {
    pub order: Vec<Inst>,
    waiting: FxHashSet<Inst>,
    pure: Vec<Inst>,
    reads: Vec<Inst>,
    stack: Vec<(Inst, bool)>,
}

impl Scheduler {
    /// Takes the next instruction in written order. `through` maps a floating GEP to its base.
    pub fn add(&mut self, inst: Inst, freedom: Freedom, through: &impl Fn(Value) -> Value) {
        if matches!(freedom, Freedom::Pure | Freedom::Reads) {
            self.waiting.insert(inst);
            return if freedom == Freedom::Pure { self.pure.push(inst) } else { self.reads.push(inst) };
        }
        // What `inst` needs goes right before it; other work that may not cross it goes before that.
        let start = self.order.len();
        self.place_with_operands(inst, through);
        let needed = self.order.len() - start;
        let mut others = std::mem::take(&mut self.reads);
        if freedom == Freedom::Barrier {
            others.append(&mut self.pure);
        }
        others.retain(|other| self.waiting.contains(other));
        if others.is_empty() {
            return;
        }
        self.waiting.extend(self.order.drain(start..).take(needed - 1));
        let used: FxHashSet<Value> = others.iter().flat_map(|other| other.operands()).map(through).collect();
        let (roots, inner): (Vec<Inst>, Vec<Inst>) = others.iter().partition(|other| !used.contains(&other.value()));
        for other in roots.into_iter().chain(inner) {
            if self.waiting.remove(&other) {
                self.place_with_operands(other, through);
            }
        }
        self.place_with_operands(inst, through);
    }

    fn place_with_operands(&mut self, root: Inst, through: &impl Fn(Value) -> Value) {
        self.push_with_operands(root, through);
        while let Some((inst, is_expanded)) = self.stack.pop() {
            if is_expanded {
                self.order.push(inst);
            } else if self.waiting.remove(&inst) {
                self.push_with_operands(inst, through);
            }
        }
    }

    fn push_with_operands(&mut self, inst: Inst, through: &impl Fn(Value) -> Value) {
        self.stack.push((inst, true));
        if self.waiting.is_empty() {
            return;
        }
        let first = self.stack.len();
        let operands = inst.operands().map(through).filter_map(Value::as_inst);
        self.stack.extend(operands.filter(|operand| self.waiting.contains(operand)).map(|operand| (operand, false)));
        let operands = &mut self.stack[first..];
        let is_mirrored = inst.predicate().is_some_and(crate::size::share::operation::is_mirrored);
        if !is_mirrored {
            operands.reverse();
        }
        if operands.len() == 2 && inst.is_commutative() {
            // A lone load goes next to its user, and so does not split the longer chain from what comes before.
            let is_chain = |operand: &Inst| {
                operand.operands().map(through).filter_map(Value::as_inst).any(|it| self.waiting.contains(&it))
            };
            operands.sort_by_key(|(operand, _)| (is_chain(operand), operand.opcode()));
        }
    }
}
