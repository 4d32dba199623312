//! Simplifies the control-flow graph without changing what runs.
//!
//! LLVM's own simplification is not used: it may be the code that crashes.

use crate::llvm::{Block, Function, Inst, Module, Opcode};
use crate::reduce::edit::by_function;
use crate::reduce::edit::cfg::{self, Blocks};
use crate::reduce::sites::Sites;
use itertools::Itertools;
use rustc_hash::FxHashMap;

/// The number of the only edge that a conditional branch or a switch can take.
fn certain_edge(branch: Inst) -> Option<usize> {
    let tested = branch.condition()?;
    if branch.successors().all_equal() {
        return Some(0);
    }
    let value = tested.as_unsigned()?;
    Some(match branch.opcode() {
        Opcode::Br => usize::from(value == 0),
        _ => branch.cases().position(|(case, _)| case.value() == tested).map_or(0, |case| case + 1),
    })
}

fn jump_target(inst: Inst) -> Option<Block> {
    (inst.opcode() == Opcode::Br).then(|| inst.successors().exactly_one().ok())?
}

/// Where a block that does nothing else jumps.
fn forwards_to(block: Block) -> Option<Block> {
    let target = jump_target(block.insts().next()?)?;
    (target != block && block.value().is_used() && !block.has_address_taken()).then_some(target)
}

/// Whether the only edge into the block is a jump.
fn can_join_predecessor(block: Block) -> bool {
    let jumps_here = |source: Block| source != block && jump_target(source.terminator()).is_some();
    let must_lead = |inst: Inst| inst.intrinsic() == Some("llvm.experimental.convergence.loop");
    block.predecessors().exactly_one().is_ok_and(jumps_here)
        && !block.has_address_taken()
        && !block.insts().any(must_lead)
}

pub fn simplify(module: Module, sites: &mut Sites) {
    let is_site = |&block: &Block| {
        certain_edge(block.terminator()).is_some() || can_join_predecessor(block) || forwards_to(block).is_some()
    };
    let chosen = sites.offer(module.definitions().flat_map(Function::blocks).filter(is_site));
    for (function, chosen) in by_function(chosen, |block| block.function()) {
        let chosen = Blocks::from_iter(chosen);
        // Each step erases blocks, and none makes any.
        let remaining = || function.blocks().filter(|block| chosen.contains(block));
        cfg::rewire(function, |_| {
            for branch in remaining().map(Block::terminator) {
                certain_edge(branch).inspect(|&certain| cfg::prune(branch, |edge, _| edge == certain));
            }
            Blocks::default()
        });
        join(function, remaining().filter(|&block| can_join_predecessor(block)).collect());
        bypass(function, remaining().filter(|&block| forwards_to(block).is_some()).collect());
    }
}

fn join(function: Function, mut joining: Blocks) {
    cfg::rewire(function, |origins| {
        let mut joined = Blocks::default();
        for head in function.blocks().filter(|block| !joining.contains(block)).collect_vec() {
            let mut tail = head;
            while let Some(next) = jump_target(head.terminator()).filter(|next| joining.remove(next)) {
                for phi in next.phis() {
                    phi.replace_uses_with(phi.operand(0));
                    phi.erase_with_poison();
                }
                head.absorb(next);
                joined.insert(next);
                tail = next;
            }
            origins.extend(head.successors().map(|target| ((head, target), tail)));
        }
        joined
    });
}

fn bypass(function: Function, mut empty: Vec<Block>) {
    // For each bypassed block, the last bypassed one on its way.
    let mut last_hop: FxHashMap<Block, Block> = FxHashMap::default();
    let mut unresolved = Blocks::from_iter(empty.iter().copied());
    let next = |block: Block| block.successors().next().expect("the block jumps");
    while let Some(first) = empty.pop() {
        let mut way = Vec::new();
        let mut end = first;
        while unresolved.remove(&end) {
            way.push(end);
            end = next(end);
        }
        // An empty loop keeps one of its blocks.
        way.retain(|&block| block != end);
        let last = last_hop.get(&end).copied().or_else(|| way.iter().copied().find(|&block| next(block) == end));
        last_hop.extend(way.into_iter().filter_map(|block| Some((block, last?))));
    }
    cfg::rewire(function, |origins| {
        for source in function.blocks().filter(|block| !last_hop.contains_key(block)) {
            for (edge, target) in source.successors().enumerate() {
                if let Some(&last) = last_hop.get(&target) {
                    source.terminator().set_successor(edge, next(last));
                    origins.insert((source, next(last)), last);
                }
            }
        }
        last_hop.keys().copied().collect()
    });
}
