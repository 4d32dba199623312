//! Edits the IR to match the decisions.

use super::graph::{Graph, Id, Table};
use super::records::Records;
use super::{Schedule, read};
use crate::llvm::{Block, Inst, Opcode, Phi};
use itertools::Itertools;
use rustc_hash::FxHashMap;

fn blocks(graph: &Graph) -> Vec<Block> {
    graph.blocks.iter().filter_map(|&id| graph[id].value.as_block()).collect()
}

/// Orders what is inside each instruction: phi entries, cases and operands.
pub fn order_operands(graph: &Graph, schedule: &Schedule, swap_operands: bool) {
    let places: FxHashMap<Block, usize> = blocks(graph).into_iter().zip(0..).collect();
    for id in graph.ids() {
        match graph[id].opcode() {
            Some(Opcode::Phi) => graph[id].value.as_phi().into_iter().for_each(|phi| sort_entries(phi, &places)),
            Some(Opcode::Switch) => graph[id].inst().permute_cases(&read::case_order(graph[id].inst())),
            _ if swap_operands && schedule.swapped[id] => graph[id].inst().swap_operands(),
            _ => {}
        }
    }
}

pub fn order_blocks_and_instructions(graph: &Graph, schedule: &Schedule) {
    let blocks = blocks(graph);
    blocks.iter().tuple_windows().for_each(|(&first, &second)| second.move_after(first));
    for &block in &graph.blocks {
        reorder_block(graph, block, &schedule.order[block.index() + 1..=graph.terminator(block).index()]);
    }
    blocks.iter().rev().for_each(|block| renew_edges(block.terminator()));
}

fn sort_entries(phi: Phi, places: &FxHashMap<Block, usize>) {
    if !phi.incoming().is_sorted_by_key(|(_, block)| places[&block]) {
        phi.set_incoming(phi.incoming().sorted_by_cached_key(|(_, block)| places[block]));
    }
}

/// The `preds` comment of a block lists its newest use first, so setting every edge again sorts the comments.
fn renew_edges(terminator: Inst) {
    terminator.successors().enumerate().for_each(|(index, target)| terminator.set_successor(index, target));
}

fn reorder_block(graph: &Graph, block: Id, order: &[Id]) {
    if order.is_sorted() {
        return;
    }
    let records = Records::take(graph, block);
    // Everything that is placed stands before the first instruction that is not.
    let mut is_placed = vec![false; order.len()];
    let mut first_unplaced = 0;
    for &id in order {
        while is_placed[first_unplaced] {
            first_unplaced += 1;
        }
        let offset = id.index() - block.index() - 1;
        if offset != first_unplaced {
            graph[id].inst().move_before(graph[Id(block.0 + 1 + first_unplaced as u32)].inst());
        }
        is_placed[offset] = true;
    }
    records.put_back(graph, order);
}

pub fn rename(graph: &Graph, names: &Table<Vec<u8>>) {
    // All old names go first, or LLVM would number a new name that an old one still holds.
    let mut stale = Vec::with_capacity(names.0.len());
    for id in graph.ids().filter(|&id| graph[id].has_result) {
        let old = graph[id].value.name_bytes();
        if old != names[id] {
            stale.push(id);
            if !old.is_empty() {
                graph[id].value.set_name("");
            }
        }
    }
    stale.into_iter().for_each(|id| graph[id].value.set_name(&names[id]));
}
