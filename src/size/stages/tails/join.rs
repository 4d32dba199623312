//! Makes one block of the tails, and has the arms jump to it.

use super::find::Tails;
use crate::llvm::{Block, Builder, Inst, Opcode, Value};
use crate::size::estimate::PriceList;
use crate::size::share::operation::Operations;
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub fn join_all(found: &[Tails], operations: &Operations, prices: &mut PriceList) {
    let joined = found.iter().map(|tails| join(tails, operations, prices)).collect_vec();
    // Only now, since this changes terminators that other tails hold.
    joined.iter().for_each(|(heads, shared)| skip_empty(heads, *shared, prices));
}

/// Returns what is left of the arms, and the shared block.
fn join(tails: &Tails, operations: &Operations, prices: &mut PriceList) -> (Vec<Block>, Block) {
    let (arms, kept) = (&tails.arms, &tails.arms[0]);
    let heads = arms.iter().map(|arm| arm[0].block()).collect_vec();
    let shared = tails.first_inst().split_before();
    prices.split(heads[0], shared);

    let mut phis: FxHashMap<Vec<Value>, Value> = FxHashMap::default();
    let mut choose = |values: Vec<Value>| {
        if values.iter().all_equal() || values[0].as_inst().is_some_and(|inst| kept.contains(&inst)) {
            return values[0];
        }
        *phis.entry(values).or_insert_with_key(|values| {
            let phi = Builder::at_end(shared).phi(shared, values[0].ty());
            phi.set_incoming(values.iter().copied().zip(heads.iter().copied()));
            phi.value()
        })
    };
    let others: FxHashSet<Block> = heads[1..].iter().copied().collect();
    for phi in shared.successors().unique().flat_map(Block::phis) {
        let entries: FxHashMap<Block, Value> = phi.incoming().map(|(value, from)| (from, value)).collect();
        let chosen = choose([&shared].into_iter().chain(&heads[1..]).map(|from| entries[from]).collect());
        let remaining = phi.incoming().filter(|(_, from)| !others.contains(from));
        phi.set_incoming(
            remaining.map(|(value, from)| (if from == shared { chosen } else { value }, from)).collect_vec(),
        );
    }
    for (depth, &inst) in kept.iter().enumerate() {
        for index in (0..inst.operand_count()).filter(|&index| inst.operand(index).as_block().is_none()) {
            inst.set_operand(index, choose(arms.iter().map(|arm| arm[depth].operand(index)).collect()));
        }
        arms[1..].iter().for_each(|arm| operations.weaken(inst, arm[depth]));
    }

    // What a debug record says of one arm does not hold for the others, so it goes to its own arm's jump.
    let retire = |arm: &[Inst], jump: Inst| arm.iter().rev().for_each(|inst| inst.retire_debug_records(jump));
    retire(kept, heads[0].terminator());
    for arm in &arms[1..] {
        retire(arm, Builder::before(arm[arm.len() - 1]).jump(shared));
        for &inst in arm {
            prices.forget(inst);
            inst.erase();
        }
    }
    (heads, shared)
}

/// Has branches to the arms that are now empty go straight to `shared`, so that they may match in the next sweep.
fn skip_empty(heads: &[Block], shared: Block, prices: &mut PriceList) {
    let mut sources: FxHashSet<Block> = heads.iter().copied().collect();
    let mut skipped: FxHashMap<Block, Block> = FxHashMap::default();
    for &head in heads.iter().filter(|head| head.insts().count() == 1 && !head.has_address_taken()) {
        let Ok(source) = head.predecessors().exactly_one() else { continue };
        let branch = source.terminator();
        if matches!(branch.opcode(), Opcode::Br | Opcode::Invoke) && sources.insert(source) {
            branch.set_successor(branch.successors().position(|it| it == head).expect("it goes there"), shared);
            skipped.insert(head, source);
        }
    }
    for phi in shared.phis() {
        phi.set_incoming(
            phi.incoming().map(|(value, from)| (value, *skipped.get(&from).unwrap_or(&from))).collect_vec(),
        );
    }
    for head in heads.iter().filter(|head| skipped.contains_key(head)) {
        head.terminator().retire_debug_records(shared.first_non_phi());
        prices.forget(head.terminator());
        head.erase();
    }
}
