//! Which values may be `undef`, so that two reads of them need not agree.
//!
//! In `select (x < 10), x, 0` the compare may see 3 and the arm 200. Integer operations never make `undef`, so it can
//! only come from the leaves of a graph: loads, arguments, calls and constants.

use super::graph::{Graph, NodeId};
use super::op::Op;
use super::outside::Outside;
use crate::llvm::Opcode;
use rustc_hash::FxHashMap;
use std::cell::RefCell;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undef {
    Never,
    /// Never, once the leaves are frozen.
    UnlessFrozen,
    /// From a constant, or from a leaf that has no place for a freeze after it.
    Perhaps,
}

pub struct Undefs<'a> {
    graph: &'a Graph,
    outside: &'a Outside,
    known: RefCell<FxHashMap<NodeId, Undef>>,
}

pub fn is_leaf(op: Op) -> bool {
    matches!(op, Op::Constant | Op::Opaque | Op::Freeze)
}

impl<'a> Undefs<'a> {
    pub fn new(graph: &'a Graph, outside: &'a Outside) -> Self {
        Self { graph, outside, known: RefCell::default() }
    }

    /// Each node is visited by one query only.
    pub fn of(&self, node: NodeId) -> Undef {
        let (graph, mut known) = (self.graph, self.known.borrow_mut());
        let (mut pending, mut unsettled) = (vec![node], Vec::new());
        while let Some(node) = pending.pop() {
            known.entry(node).or_insert_with(|| {
                if is_leaf(graph.nodes[node].op) {
                    return self.of_leaf(node);
                }
                pending.extend(graph.operands(node));
                unsettled.extend(graph.nodes[node].operands.clone());
                Undef::Never
            });
        }
        while let Some(at) = unsettled.pop() {
            let (user, passed) = (graph.uses[at].user, known[&graph.uses[at].value]);
            if let Some(own) = known.get_mut(&user).filter(|own| **own < passed && !is_leaf(graph.nodes[user].op)) {
                *own = passed;
                unsettled.extend(graph.uses_of(user));
            }
        }
        known[&node]
    }

    fn of_leaf(&self, node: NodeId) -> Undef {
        let info = &self.graph.nodes[node];
        if info.value.is_never_undef() || self.outside.table_range(info.value).is_some() {
            Undef::Never
        } else if info.op == Op::Constant || info.opcode().is_some_and(Opcode::is_terminator) {
            Undef::Perhaps
        } else {
            Undef::UnlessFrozen
        }
    }
}
