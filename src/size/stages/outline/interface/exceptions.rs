//! The ways in which an exception may cross a region's border.

use super::{Arrival, Builder, LiveOut, Refusal, local, require};
use crate::llvm::Opcode;
use crate::size::share::stream::{Pos, Role, Stream};
use rustc_hash::FxHashSet;
use std::ops::Range;

/// How many nodes are searched for uses of the region's values after an exception.
const UNWIND_SEARCH: usize = 400;

impl Builder<'_> {
    /// The caller invokes the helper in place of the region's invokes, so no other exception may leave it, and the
    /// pad gets none of its values.
    pub(super) fn check_unwinding(&mut self) -> Result<(), Refusal> {
        let stream = self.stream;
        let Some(pads) = &self.interface.unwind else { return Ok(()) };
        for (member, (range, &pad)) in self.ranges.iter().zip(pads).enumerate() {
            let throws_past = |pos: Pos| stream[pos].may_throw && stream[pos].opcode != Opcode::Invoke;
            require(!range.clone().any(throws_past), "only some of its exceptions go to the caller's pad")?;
            for phi in stream.phis(pad) {
                let source = stream.incoming(phi, range.start + self.unwinding[0]);
                let is_same = self.unwinding.iter().all(|from| stream.incoming(phi, range.start + from) == source);
                require(is_same && local(source, range).is_none(), "its pad needs a value from it")?;
                self.interface.live_outs.push(LiveOut {
                    member,
                    phi: Some(phi),
                    exit: None,
                    arrival: Arrival::Outside(source),
                });
            }
            let is_at_risk = |(offset, _): &(u32, usize)| stream.dominates(range.start + offset, pad);
            require(
                !self.interface.outputs.iter().any(is_at_risk) || !may_use_after(stream, pad, range),
                "its pad needs a value from it",
            )?;
        }
        Ok(())
    }

    /// A pad and its `resume` stay in one function: the back end deletes a `resume` that no pad of its own leads to.
    pub(super) fn check_cleanups(&self) -> Result<(), Refusal> {
        let (stream, range) = (self.stream, &self.ranges[0]);
        let having = |opcode| range.clone().filter(move |&pos| stream[pos].opcode == opcode);
        if having(Opcode::LandingPad).chain(having(Opcode::Resume)).next().is_none() {
            return Ok(());
        }
        let entered = blocks_reached(stream, range, vec![range.start]);
        let cleaning = blocks_reached(stream, range, having(Opcode::LandingPad).collect());
        let resumes_outside_pad = having(Opcode::Resume).any(|pos| entered.contains(&stream[pos].block));
        let leaves = self.interface.edges.iter().any(|edge| cleaning.contains(&stream[range.start + edge.from].block));
        require(!resumes_outside_pad && !leaves, "a border lies between a pad and its resume")
    }
}

/// The blocks of `range` that run after the nodes in `pending`, with no further exception.
fn blocks_reached(stream: &Stream, range: &Range<Pos>, mut pending: Vec<Pos>) -> FxHashSet<u32> {
    let mut reached = FxHashSet::default();
    while let Some(pos) = pending.pop() {
        let terminator = stream.block_of(pos).nodes.end - 1;
        if reached.insert(stream[pos].block) && range.contains(&terminator) {
            let is_normal = |label: &Pos| range.contains(label) && stream[*label].opcode != Opcode::LandingPad;
            pending.extend(stream.targets(terminator).filter(is_normal));
        }
    }
    reached
}

/// Whether code that `pad` leads to may use a value of `range` without running the region again.
fn may_use_after(stream: &Stream, pad: Pos, range: &Range<Pos>) -> bool {
    let (mut pending, mut seen, mut budget) = (vec![pad], FxHashSet::default(), UNWIND_SEARCH);
    while let Some(label) = pending.pop() {
        let nodes = stream.block_of(label).nodes.clone();
        let Some(left) = budget.checked_sub(nodes.len()) else { return true };
        budget = left;
        let last = nodes.end - 1;
        let values = nodes.filter(|&pos| stream[pos].opcode != Opcode::Phi).flat_map(|pos| stream.operands(pos));
        let direct = values.filter(|operand| operand.role != Role::Target).map(|operand| operand.source);
        let carried = stream.targets(last).flat_map(|target| stream.phis(target)).map(|phi| stream.incoming(phi, last));
        if direct.chain(carried).any(|source| local(source, range).is_some()) {
            return true;
        }
        pending.extend(stream.targets(last).filter(|&target| seen.insert(target)));
    }
    false
}
