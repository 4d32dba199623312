//! Takes the lifetime markers and alias scope declarations out of a region. They belong to the caller's frame.
//!
//! A slot's life may always grow. Its start may move up to the call if the slot is dead there, since nothing that it
//! holds is lost then; otherwise the slot loses all its markers.

use crate::llvm::{Call, Inst, Value};
use crate::size::share::legality::{Hint, hint};
use crate::size::share::stream::{Marker, Pos, Stream};
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::ops::Range;

/// How many blocks and markers are searched for a way from a slot's start to the region.
const SEARCH: usize = 500;

/// Whether no path from the only start of the slot, which is `start`, reaches `entry` without passing an end.
fn is_dead_at(stream: &Stream, start: &Marker, entry: Pos) -> bool {
    let slot = stream[start.slot.expect("a lifetime marker has a slot")].instruction();
    let starts = slot.users().take(SEARCH).filter(|user| user.as_inst().and_then(hint) == Some(Hint::LifetimeStart));
    if starts.count() != 1 || slot.users().nth(SEARCH).is_some() {
        return false;
    }
    if !stream.block_of(start.before).may_repeat {
        return true;
    }
    let (mut pending, mut seen, mut budget) = (vec![start.before], FxHashSet::default(), SEARCH);
    while let Some(from) = pending.pop() {
        let block_end = stream.block_of(from).nodes.end;
        let markers = stream.markers_in(from + 1..block_end);
        let end =
            markers.iter().take(budget).find(|marker| marker.hint == Hint::LifetimeEnd && marker.slot == start.slot);
        budget = budget
            .saturating_sub(1 + markers.partition_point(|marker| end.is_none_or(|end| marker.before < end.before)));
        if budget == 0 || (from..end.map_or(block_end, |end| end.before)).contains(&entry) {
            return false;
        }
        if end.is_none() {
            pending.extend(stream.targets(block_end - 1).filter(|&label| seen.insert(label)));
        }
    }
    true
}

/// Moves the markers inside `range` around `call`, or adds them to `dead`.
/// `is_always_passed` tells whether every way out of the call leads through a node.
pub fn lift(
    stream: &Stream,
    range: &Range<Pos>,
    call: Call,
    is_always_passed: impl Fn(Pos) -> bool,
    dead: &mut IndexSet<Inst>,
) {
    let markers = stream.markers_in(range.start + 1..range.end);
    let mut restarted = FxHashSet::default();
    // In reverse, so that an end knows whether a start follows it.
    let mut hoisted = Vec::new();
    for marker in markers.iter().rev().filter(|marker| !dead.contains(&marker.inst)).collect_vec() {
        match marker.hint {
            Hint::LifetimeEnd if is_always_passed(marker.before) && !restarted.contains(&marker.slot) => {
                marker.inst.move_before(call.next().expect("a call is followed by its block's terminator"));
            }
            Hint::LifetimeStart if !is_dead_at(stream, marker, range.start) => {
                let is_marker = |user: &Inst| matches!(hint(*user), Some(Hint::LifetimeStart | Hint::LifetimeEnd));
                dead.extend(
                    marker
                        .slot
                        .iter()
                        .flat_map(|&slot| stream[slot].instruction().users())
                        .filter_map(Value::as_inst)
                        .filter(is_marker),
                );
                dead.insert(marker.inst);
            }
            Hint::LifetimeStart => {
                restarted.insert(marker.slot);
                hoisted.push(marker.inst);
            }
            Hint::AliasScope => hoisted.push(marker.inst),
            _ => drop(dead.insert(marker.inst)),
        }
    }
    hoisted.into_iter().rev().for_each(|marker| marker.move_before(*call));
}
