//! What the back end made of the rewrites. Each check returns what is wrong, in words.

use crate::object::{Object, PieceId, Use, reachable};
use crate::pair::{Pair, Survivor};
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

/// The stack may grow by a quarter, and by this much more.
const SPARE_STACK_BYTES: u64 = 128;
/// Under an operating system it may also double, up to this much.
const AMPLE_STACK_BYTES: u64 = 208;

pub fn jumps(pair: &Pair) -> Vec<String> {
    pair.survivors.iter().flat_map(|function| lost_jumps(pair, function)).collect()
}

fn lost_jumps(pair: &Pair, function: &Survivor) -> Vec<String> {
    let (plain, shrunk, code) = (pair.plain, pair.shrunk, pair.most_after(function));
    let jumps_of = |id| shrunk.callees(id, |kind| kind == Use::Jump);
    let by_jumps = reachable(function.shrunk, |id| jumps_of(id).filter(|callee| code.contains(callee)));
    let has_indirect_jump =
        by_jumps.iter().any(|&id| shrunk[id].has_indirect_jump || shrunk[id].may_hide_indirect_jump);
    let refers = |functions: &[PieceId], kind: Use, name: &str| {
        let mut references = functions.iter().flat_map(|&id| &shrunk[id].references);
        references.any(|reference| reference.kind == kind && shrunk.name_of(reference) == Some(name))
    };
    // The jump may go to the code that its target became.
    let reaches_stand_in = |target: PieceId| {
        let Some(now) = plain.counterpart(target, shrunk) else { return by_jumps.len() > 1 || has_indirect_jump };
        let shared = shrunk.callees(now, |_| true).filter(|_| pair.has_changed(target));
        let twins = function.stand_ins.iter().copied().filter(|&id| !pair.is_new(id) && id != function.shrunk);
        [now].into_iter().chain(shared).chain(twins).any(|id| by_jumps.contains(&id))
            || by_jumps.iter().any(|&id| jumps_of(id).contains(&now))
    };
    let jumps = plain[function.plain].references.iter().filter(|reference| reference.kind == Use::Jump);
    let lost = jumps.filter_map(|jump| {
        let name = plain.name_of(jump)?;
        let is_kept = refers(&by_jumps, Use::Jump, name)
            || has_indirect_jump && refers(&code, Use::Address, name)
            || jump.target.is_some_and(reaches_stand_in);
        (!is_kept).then_some(name)
    });
    let through_pointer = (plain[function.plain].has_indirect_jump && !has_indirect_jump).then_some("a pointer");
    lost.chain(through_pointer)
        .unique()
        .map(|name| format!("{} no longer reaches {name} by jumps alone", function.name))
        .collect()
}

/// The deepest stack of `functions[0]`, with calls of the others. A cycle counts once.
fn stack_bytes(object: &Object, functions: &[PieceId]) -> u64 {
    let mut graph = DiGraphMap::<PieceId, ()>::new();
    functions.iter().for_each(|&id| _ = graph.add_node(id));
    for &id in functions {
        let callees = object.callees(id, |_| true).filter(|&callee| graph.contains_node(callee)).collect_vec();
        graph.extend(callees.into_iter().map(|callee| (id, callee)));
    }
    let mut needs = FxHashMap::<PieceId, u64>::default();
    for id in DfsPostOrder::new(&graph, functions[0]).iter(&graph) {
        let deepest = |is_jump: bool| {
            let callees = object.callees(id, |kind| (kind == Use::Jump) == is_jump);
            callees.filter_map(|callee| needs.get(&callee)).copied().max().unwrap_or(0)
        };
        needs.insert(id, deepest(true).max(object[id].frame_bytes + deepest(false)));
    }
    needs[&functions[0]]
}

pub fn frames(pair: &Pair) -> Vec<String> {
    let grown = pair.survivors.iter().filter_map(|function| {
        let after = stack_bytes(pair.shrunk, &function.least_after);
        let before = (after > SPARE_STACK_BYTES).then(|| stack_bytes(pair.plain, &function.most_before))?;
        let ample = if pair.facts.is_bare_metal { 0 } else { before.min(AMPLE_STACK_BYTES) };
        let limit = before + before / 4 + SPARE_STACK_BYTES + ample;
        (after > limit).then(|| format!("{} needs {after} bytes of stack, not {before}", function.name))
    });
    grown.collect()
}

pub fn library_calls(pair: &Pair) -> Vec<String> {
    crate::linker::new_needs(pair, |name| !pair.facts.names.contains(name))
}

pub fn divisions(pair: &Pair) -> Vec<String> {
    pair.gains("a division", |piece| piece.has_division)
}

pub fn growth(plain: &Object, shrunk: &Object) -> Option<String> {
    let (before, after) = (plain.loaded_bytes(), shrunk.loaded_bytes());
    (after > before).then(|| format!("the object has {after} bytes, not {before}"))
}
