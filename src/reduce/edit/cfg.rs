//! Editing the control-flow graph: change terminators freely, then bring the phis in line and drop what is cut off.

use super::{detach, replace_call, return_instead, stand_in};
use crate::llvm::{Block, Builder, Call, Function, Inst, Opcode, Phi, TypeKind, Value};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

pub type Blocks = FxHashSet<Block>;

/// For a new edge, the old predecessor whose phi values it brings.
pub type Origins = FxHashMap<(Block, Block), Block>;

/// Adds what `root` reaches to `seen`, and returns the new blocks in post-order.
pub fn flood(root: Block, seen: &mut Blocks) -> Vec<Block> {
    let mut order = Vec::new();
    let mut path = Vec::from_iter(seen.insert(root).then(|| (root, root.successors())));
    while let Some((block, successors)) = path.last_mut() {
        match successors.find(|&next| seen.insert(next)) {
            Some(next) => path.push((next, next.successors())),
            None => {
                order.push(*block);
                path.pop();
            }
        }
    }
    order
}

pub fn unreachable_blocks(function: Function) -> Vec<Block> {
    let mut reached = Blocks::default();
    flood(function.entry(), &mut reached);
    function.blocks().filter(|block| !reached.contains(block)).collect()
}

pub fn is_pad(block: Block) -> bool {
    block.first_non_phi().opcode().is_pad()
}

/// Whether `prune` can remove any of the terminator's edges.
pub fn is_branch(terminator: Inst) -> bool {
    matches!(terminator.opcode(), Opcode::Br | Opcode::Switch | Opcode::IndirectBr)
}

fn replace_branch(old: Inst, build: impl FnOnce(Builder) -> Inst) {
    let new = build(Builder::before(old));
    let loop_kind = old.function().module().metadata_kind("llvm.loop");
    new.set_metadata(loop_kind, old.metadata().into_iter().find(|(kind, _)| *kind == loop_kind).map(|(_, node)| node));
    old.erase();
}

/// Removes the edges of a branch that fail `keep`, which gets their number and target. With none left, it returns.
pub fn prune(branch: Inst, keep: impl Fn(usize, Block) -> bool) {
    let kept = branch.successors().enumerate().filter(|&(index, target)| keep(index, target)).collect_vec();
    match kept[..] {
        _ if kept.len() == branch.successors().len() => {}
        [] => return_instead(branch, None),
        _ if branch.opcode() == Opcode::IndirectBr => {
            let targets = kept.iter().map(|&(_, target)| target).collect_vec();
            replace_branch(branch, |builder| builder.indirect_branch(branch.operand(0), &targets));
        }
        [(_, target)] => replace_branch(branch, |builder| builder.jump(target)),
        [(_, default), ref rest @ ..] => {
            let cases = branch.cases().collect_vec();
            let cases = rest.iter().map(|(index, _)| cases[index - 1]);
            replace_branch(branch, |builder| builder.switch(branch.operand(0), default, cases));
        }
    }
}

pub fn invoke_to_call(invoke: Call) {
    let call = invoke.copy_as_call();
    // Weights are for two targets.
    call.set_metadata(invoke.function().module().metadata_kind("prof"), None);
    Builder::before(*invoke).jump(invoke.successors().next().expect("an invoke has a normal target"));
    replace_call(invoke, call);
}

/// Removes every edge from the other blocks into `doomed`. A block whose edge cannot go is spared.
pub fn cut_off(function: Function, doomed: &mut Blocks) {
    let mut pending = function.blocks().filter(|block| !doomed.contains(block)).collect_vec();
    while let Some(block) = pending.pop() {
        let last = block.terminator();
        if last.opcode() == Opcode::Invoke && last.successors().next_back().is_some_and(|pad| doomed.contains(&pad)) {
            continue;
        }
        if !is_branch(last) {
            pending.extend(last.successors().filter(|target| doomed.remove(target)));
        }
    }
    for block in function.blocks().filter(|block| !doomed.contains(block)) {
        if block.terminator().opcode() == Opcode::Invoke && block.successors().any(|target| doomed.contains(&target)) {
            invoke_to_call(block.terminator().as_call().expect("an invoke is a call"));
        }
        if is_branch(block.terminator()) {
            prune(block.terminator(), |_, target| !doomed.contains(&target));
        }
    }
}

/// Gives the phis of `live` one entry for each edge from `live`. `invent` supplies a value that no old entry has.
pub fn repair_phis(live: &[Block], origins: &Origins, invent: impl Fn(Phi) -> Value) {
    let mut sources: FxHashMap<Block, Vec<Block>> = FxHashMap::default();
    for &block in live {
        block.successors().for_each(|target| sources.entry(target).or_default().push(block));
    }
    for &block in live {
        let sources = sources.remove(&block).unwrap_or_default();
        for phi in block.phis() {
            let old: FxHashMap<Block, Value> = phi.incoming().map(|(value, source)| (source, value)).collect();
            let value_from = |source| {
                let known = old.get(&source).or_else(|| old.get(origins.get(&(source, block))?));
                (known.copied().unwrap_or_else(|| invent(phi)), source)
            };
            // The entries that stay keep their order.
            let mut missing = sources.iter().copied().counts();
            let mut is_missing =
                |source: &Block| missing.get_mut(source).filter(|n| **n > 0).map(|n| *n -= 1).is_some();
            let order = phi.incoming().map(|(_, source)| source).chain(sources.iter().copied());
            phi.set_incoming(order.filter(&mut is_missing).map(value_from));
        }
    }
}

/// Erases the blocks that are not in `live`, after `repair_phis`.
pub fn erase_others(function: Function, live: &Blocks) {
    let dead = function.blocks().filter(|block| !live.contains(block)).collect_vec();
    for block in &dead {
        // Detaching can erase later instructions.
        let mut next = block.insts().next();
        while let Some(inst) = next {
            if inst.users().filter_map(Value::as_inst).any(|user| live.contains(&user.block())) {
                detach(inst.value());
            }
            next = inst.next();
        }
    }
    Block::erase_together(&dead);
}

/// Runs `edit`, which changes terminators and says which blocks must go, and then drops what it made unreachable.
///
/// Blocks that were unreachable before stay, since many bugs need one.
pub fn rewire(function: Function, edit: impl FnOnce(&mut Origins) -> Blocks) {
    // No stand-in can replace a token that such a block uses.
    let uses_token = |block: &Block| block.insts().flat_map(|inst| inst.operands()).any(is_made_token);
    let mut strays = unreachable_blocks(function);
    if !strays.is_empty() && function.blocks().any(|block| uses_token(&block)) {
        strays.clear();
    }
    let mut origins = Origins::default();
    let doomed = edit(&mut origins);
    let mut live = Blocks::default();
    for root in strays.into_iter().filter(|block| !doomed.contains(block)).chain([function.entry()]) {
        flood(root, &mut live);
    }
    let ordered = function.blocks().filter(|block| live.contains(block)).collect_vec();
    repair_phis(&ordered, &origins, |phi| stand_in(phi.ty()));
    erase_others(function, &live);
}

fn is_made_token(value: Value) -> bool {
    value.as_inst().is_some() && matches!(value.ty().kind(), TypeKind::Token | TypeKind::Other)
}
