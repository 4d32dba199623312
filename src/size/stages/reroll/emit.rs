//! Builds a planned loop in place of its statements.

use super::plan::{Feed, Loop, Step};
use super::statements::Operation;
use crate::llvm::{Block, Builder, Inst, Opcode, Phi, Predicate, TailKind, Value};
use crate::size::share::operation::Operations;
use itertools::Itertools;
use rustc_hash::FxHashSet;

pub fn emit(plan: &Loop, operations: &Operations) {
    let (head, body, rest) = make_room(plan);
    let module = head.function().module();
    let number = |number: usize| *module.int_type(8 * module.pointer_bytes()).unsigned(number as u128);
    let builder = Builder::before(body.terminator()).located_like(plan.first_root());
    let counter = builder.phi(body, number(0).ty());
    let phis = |history: &super::plan::History| history.initial.iter().map(|_| builder.phi(body, history.ty)).collect();
    let mut emitter = Emitter {
        plan,
        operations,
        end: body.terminator(),
        histories: plan.histories.iter().map(phis).collect(),
        columns: plan.columns.iter().map(|column| column.read(&builder, counter.value())).collect(),
        results: Vec::new(),
        steps: plan.steps.iter(),
    };
    while emitter.steps.len() > 0 {
        let root = plan.roots[emitter.results.len()];
        let result = emitter.tree(root);
        emitter.results.push(result);
    }
    for (history, phis) in plan.histories.iter().zip(&emitter.histories) {
        let poison = *history.ty.poison();
        let shifted = [history.source.map_or(poison, |source| emitter.results[source])].into_iter();
        let shifted = shifted.chain(phis.iter().map(|phi| phi.value()));
        for ((phi, initial), next) in phis.iter().zip(&history.initial).zip(shifted) {
            phi.set_incoming([(initial.unwrap_or(poison), head), (next, body)]);
        }
    }
    let next = builder.binary(Opcode::Add, counter.value(), number(1));
    counter.set_incoming([(number(0), head), (next, body)]);
    builder.branch(builder.icmp(Predicate::Eq, next, number(plan.turns)), rest, body);
    emitter.end.erase();

    plan.live_outs.iter().for_each(|&(root, feed)| root.replace_uses_with(emitter.value_of(feed)));
    // What still uses them is GEPs that nothing uses any more.
    plan.owned.iter().for_each(|inst| inst.erase_with_poison());
}

/// Splits the block after the last statement, with an empty block between the parts. What later statements compute among
/// those of the loop goes after it.
fn make_room(plan: &Loop) -> (Block, Block, Block) {
    let (first, last) = (plan.first_root(), plan.roots[plan.roots.len() - 1]);
    let (head, after) = (last.block(), last.next().expect("a statement is no terminator"));
    let rest = after.split_before();
    let body = head.terminator().split_before();
    let owned: FxHashSet<Inst> = plan.owned.iter().copied().collect();
    let entry = head.terminator();
    for inst in std::iter::successors(Some(first), |inst| inst.next()).take_while(|&inst| inst != entry).collect_vec() {
        inst.retire_debug_records(entry);
        if !owned.contains(&inst) {
            inst.move_before(after);
        }
    }
    (head, body, rest)
}

struct Emitter<'a> {
    plan: &'a Loop,
    operations: &'a Operations,
    /// All goes before this.
    end: Inst,
    histories: Vec<Vec<Phi>>,
    columns: Vec<Value>,
    /// Of this turn's statements so far.
    results: Vec<Value>,
    steps: std::slice::Iter<'a, Step>,
}

impl Emitter<'_> {
    fn value_of(&self, feed: Feed) -> Value {
        match feed {
            Feed::Invariant(value) => value,
            Feed::Column { column, .. } => self.columns[column],
            Feed::History { history, turns_ago: 0 } => {
                self.results[self.plan.histories[history].source.expect("a queue has no result of its own")]
            }
            Feed::History { history, turns_ago } => self.histories[history][turns_ago - 1].value(),
        }
    }

    /// Builds the tree that the next steps list. `user` lends its source line to addresses.
    fn tree(&mut self, user: Inst) -> Value {
        let (operation, children, copies) = match self.steps.next().expect("a tree is whole") {
            Step::Leaf(feed) => return self.value_of(*feed),
            Step::Operation { operation, children, copies } => (operation, *children, copies),
        };
        match operation {
            Operation::Inst(model, indices) => {
                let (operands, inst) = ((0..children).map(|_| self.tree(*model)).collect_vec(), model.duplicate());
                inst.move_before(self.end);
                indices.iter().zip(operands).for_each(|(&index, operand)| inst.set_operand(index, operand));
                self.operations.detach(inst);
                copies.iter().for_each(|&copy| self.operations.weaken(inst, copy));
                inst.as_call()
                    .filter(|it| it.tail_kind() == TailKind::Tail)
                    .inspect(|it| it.set_tail_kind(TailKind::None));
                *inst
            }
            Operation::Chain(model) => {
                let operands = (0..children).map(|_| self.tree(*model)).collect_vec();
                let builder = Builder::before(self.end).located_like(*model);
                let operands = operands.into_iter().sorted_by_key(|operand| operand.as_constant().is_some());
                operands.reduce(|left, right| builder.binary(model.opcode(), left, right)).expect("it has operands")
            }
            Operation::Address(strides) => self.address(strides, user),
            Operation::Leaf(_) | Operation::Offset(_) => unreachable!("a leaf has a feed"),
        }
    }

    fn address(&mut self, strides: &[i64], user: Inst) -> Value {
        let (base, indices) = (self.tree(user), strides.iter().map(|_| self.tree(user)).collect_vec());
        let builder = Builder::before(self.end).located_like(user);
        let index = |address, (&index, &stride): (&Value, &i64)| builder.element_address(address, index, stride as u64);
        let indexed = indices.iter().zip(strides).fold(base, index);
        let Some(Step::Leaf(feed)) = self.steps.next() else { unreachable!("an address ends in its offset") };
        let bias = if let Feed::Column { bias, .. } = feed { *bias } else { None };
        let offsets = [self.value_of(*feed)].into_iter().chain(bias).filter(|offset| offset.as_signed() != Some(0));
        offsets.fold(indexed, |address, offset| builder.byte_offset(address, offset))
    }
}
