//! Removes blocks so that the others still run, still loop, and still compute with unknown values.
//!
//! An edge into a removed block goes on to the nearest block that stays. A block that nothing leads to any more is
//! started from a new entry. A value whose definition is gone, or no longer dominates its use, becomes a parameter.
//! So a failure needs only the blocks that it lives in, and not the paths between them or the code that feeds them.

use crate::llvm::{Block, Builder, Function, Inst, Module, Value};
use crate::reduce::edit::cfg::{self, Blocks, Origins};
use crate::reduce::edit::prototype::{Retyper, retyping};
use crate::reduce::edit::{by_function, legality, return_instead};
use crate::reduce::sites::Sites;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

/// An entry block that only chooses where to start.
fn is_dispatcher(block: Block) -> bool {
    block == block.function().entry() && block.insts().next().is_some_and(cfg::is_branch)
}

pub fn blocks(module: Module, sites: &mut Sites) {
    let functions = module.definitions().filter(|f| f.blocks().nth(1).is_some() && legality::can_cut_anywhere(*f));
    let chosen = sites.offer(functions.flat_map(Function::blocks).filter(|&block| !is_dispatcher(block)));
    retyping(|retyper| {
        for (function, doomed) in by_function(chosen, |block| block.function()) {
            isolate(function, doomed.into_iter().collect(), retyper);
        }
    });
}

/// For each doomed block, the nearest block that stays and that it leads to.
fn ways_out(function: Function, doomed: &Blocks) -> FxHashMap<Block, Block> {
    let mut sources: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    for block in function.blocks().filter(|block| doomed.contains(block)) {
        block.successors().for_each(|target| sources.entry(target).or_default().push(block));
    }
    let mut ways = FxHashMap::default();
    let ends = function.blocks().filter(|&block| !doomed.contains(&block) && !cfg::is_pad(block));
    let mut pending: VecDeque<_> = ends.map(|end| (end, end)).collect();
    while let Some((block, end)) = pending.pop_front() {
        for source in sources.remove(&block).unwrap_or_default() {
            ways.entry(source).or_insert_with(|| {
                pending.push_back((source, end));
                end
            });
        }
    }
    ways
}

/// Leads edges around the doomed blocks. Returns the blocks whose edges changed.
fn bypass(function: Function, doomed: &Blocks) -> Blocks {
    let (ways, mut changed) = (ways_out(function, doomed), Blocks::default());
    for last in function.blocks().filter(|block| !doomed.contains(block)).map(Block::terminator) {
        for (edge, target) in last.successors().enumerate() {
            if let Some(&end) = ways.get(&target).filter(|_| cfg::is_branch(last) || !cfg::is_pad(target)) {
                last.set_successor(edge, end);
                changed.insert(last.block());
            }
        }
    }
    changed
}

fn isolate(function: Function, mut doomed: Blocks, retyper: &mut Retyper) {
    let order = cfg::flood(function.entry(), &mut Blocks::default());
    let strays = cfg::unreachable_blocks(function);
    let dispatcher = Some(function.entry()).filter(|&entry| is_dispatcher(entry));
    let redirected = bypass(function, &doomed);
    cfg::cut_off(function, &mut doomed);
    if doomed.is_empty() && redirected.is_empty() {
        return;
    }
    doomed.extend(dispatcher);

    let mut live = Blocks::default();
    let can_start = |block: &Block| !doomed.contains(block) && !cfg::is_pad(*block);
    let mut starts = order.into_iter().rev().filter(can_start).collect_vec();
    starts.retain(|&start| !cfg::flood(start, &mut live).is_empty());
    for stray in strays.into_iter().filter(|block| !doomed.contains(block)) {
        cfg::flood(stray, &mut live);
    }
    let selector = (starts != [function.entry()]).then(|| dispatch(function, &starts)).flatten();
    live.insert(function.entry());

    let ordered = function.blocks().filter(|block| live.contains(block)).collect_vec();
    // On a new edge a phi keeps its own value; where that does not dominate the edge, it becomes a parameter below.
    cfg::repair_phis(&ordered, &Origins::default(), Value::from);
    let dominance: FxHashMap<_, _> = function.blocks().zip(function.dominance()).collect();
    // Every block dominates an unreachable one.
    let dominates = |above, below| {
        dominance[&below].is_none_or(|below| dominance[&above].is_some_and(|above| above.dominates(below)))
    };
    let is_cut = |&(user, index): &(Inst, usize)| {
        let place = user.as_phi().map_or(user.block(), |phi| phi.incoming_block(index));
        user.operand(index).as_inst().is_some_and(|source| {
            // The result of an invoke exists on one edge only, which may now be shared.
            let is_stranded = source.opcode().is_terminator() && redirected.contains(&source.block());
            is_stranded || !live.contains(&source.block()) || !dominates(source.block(), place)
        })
    };
    let users = ordered.iter().flat_map(|block| block.insts());
    let operands = users.flat_map(|user| (0..user.operand_count()).map(move |index| (user, index)));
    let cut = operands.filter(is_cut).chain(selector.map(|switch| (switch, 0))).collect_vec();
    cfg::erase_others(retyper.lift(function, &cut), &live);
}

/// Adds an entry block that leads to all of `starts`. Returns its switch, if it needs one.
fn dispatch(function: Function, starts: &[Block]) -> Option<Inst> {
    let builder = Builder::at_end(function.prepend_block());
    match *starts {
        [] => return_instead(builder.unreachable(), None),
        [only] => _ = builder.jump(only),
        [default, ref others @ ..] => {
            let ty = function.module().int_type(32);
            let cases = others.iter().zip(0..).map(|(&start, number)| (ty.unsigned(number), start));
            return Some(builder.switch(ty.zero().value(), default, cases));
        }
    }
    None
}
