//! Keeps debug records true while a block is reordered.
//!
//! A record stays between the same two steps, below the values that it names, and in order with the other records of
//! its variable. If its value has sunk past a step, the variable is unknown until the value exists.

use super::graph::{Graph, Id, Motion};
use crate::llvm::Value;
use crate::llvm::text::{Record, RecordKind, RecordSubject};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

/// The records of one block, each with the instruction that it stood before.
pub struct Records(Vec<(Id, Record)>);

#[derive(Default)]
struct Variable {
    /// The place of its last record.
    place: usize,
    /// A record that waits for its value, and the place where that exists.
    waiting: Option<(usize, Record)>,
}

impl Records {
    pub fn take(graph: &Graph, block: Id) -> Self {
        Self(
            graph.insts(block).flat_map(|id| graph[id].inst().take_records().map(move |record| (id, record))).collect(),
        )
    }

    /// Place `i` is just before `order[i]`.
    pub fn put_back(self, graph: &Graph, order: &[Id]) {
        if self.0.is_empty() {
            return;
        }
        let places: FxHashMap<Value, usize> = order.iter().map(|&id| graph[id].value).zip(0..).collect();
        let steps: Vec<(Id, usize)> = order.iter().copied().zip(0..).filter(|&(id, _)| graph[id].is_step()).collect();
        let top = order.iter().take_while(|&&id| graph[id].motion().is_some_and(Motion::opens_block)).count();
        let insert =
            |place: usize, record: Record| record.insert_before(graph[order[place.min(order.len() - 1)]].inst());
        let mut variables: IndexMap<RecordSubject, Variable> = IndexMap::new();
        for (before, record) in self.0 {
            let next_step = steps.partition_point(|&(step, _)| step < before);
            let variable = variables.entry(record.subject()).or_default();
            let earliest = steps[..next_step].last().map_or(top, |&(_, place)| place + 1).max(variable.place);
            let latest = steps[next_step].1;
            let ready = record.locations().filter_map(|value| places.get(&value)).max().map_or(0, |place| place + 1);
            let is_late = ready > latest && record.kind() != RecordKind::Other;
            let place = if is_late { earliest } else { earliest.max(ready) };
            if let Some((waited_until, waiting)) = variable.waiting.take().filter(|(until, _)| *until <= place) {
                insert(waited_until, waiting);
            }
            variable.place = place.min(latest);
            if !is_late {
                insert(place, record);
                continue;
            }
            insert(place, record.without_location());
            // A second record for the same store would confuse assignment tracking.
            variable.waiting = (record.kind() == RecordKind::Value).then_some((ready, record));
        }
        variables
            .into_values()
            .filter_map(|variable| variable.waiting)
            .for_each(|(place, record)| insert(place, record));
    }
}
