//! The bytes that one helper and its calls take, against those of the regions that they replace.

use super::interface::{Arrival, Binding, Exit, Interface, Regions};
use crate::size::estimate::{Frame, Model, Prices, Term};
use crate::size::share::stream::{Pos, Role, Source};
use itertools::Itertools;
use std::ops::Range;

/// These scale weights that were fitted to whole functions, to what measures best at the border of a helper.
const CLOBBER: f32 = 1.5;
const RESULT_MOVE: f32 = 0.7;
const ARGUMENT_MOVE: f32 = 0.5;
const HELPER_FRAME: f32 = 0.75;
/// The error of a price in square bytes: of the helper, of each value or exit at a call, and of each spill around it.
const HELPER_VARIANCE: f32 = 100.0;
const CROSSING_VARIANCE: f32 = 15.0;
const SPILL_VARIANCE: f32 = 1.5;
/// The same for each byte of a function that gains a call.
const HOST_VARIANCE: f32 = 0.4;

/// The time of a call and its return, in instructions.
const CALL_STEPS: f32 = 4.0;

/// A call with that many arguments, across which `clobbered` values must newly stay alive.
pub fn call_bytes(model: &Model, arguments: usize, clobbered: usize) -> f32 {
    let on_stack = arguments.saturating_sub(model.argument_registers) as f32;
    model[Term::Call]
        + model.margin
        + on_stack * model[Term::StackArgument]
        + clobbered as f32 * model[Term::LiveAcrossCall] * CLOBBER
}

/// Telling the exits apart.
pub fn exit_bytes(model: &Model, exits: usize) -> f32 {
    exits.saturating_sub(1) as f32 * (model[Term::Compare] + model[Term::Branch])
}

pub fn result_bytes(model: &Model, results: usize) -> f32 {
    let in_memory = if results > model.result_registers {
        model[Term::Slot] + results as f32 * (model[Term::Load] + model[Term::SlotAccess])
    } else {
        0.0
    };
    results as f32 * model[Term::Move] * RESULT_MOVE + in_memory
}

/// Passing a source that is a constant or lies outside.
pub fn constant_bytes(prices: &Prices, source: Source, at: Pos) -> f32 {
    let is_unfolded = |pos: &Pos| prices.stream[*pos].uses.first >= at;
    prices.passing_bytes(source, at).max(prices.model[Term::Move] * ARGUMENT_MOVE)
        + source.node().filter(is_unfolded).map_or(0.0, |pos| prices.unfolding_bytes(pos))
}

/// What the regions are worth at best, if each call passes one value and the helper has half a frame.
pub fn upper_bound(prices: &Prices, regions: &Regions) -> f32 {
    let (model, last) = (prices.model, regions.anchors.len() - 1);
    let bytes = prices.bytes(regions.range(0)).max(prices.bytes(regions.range(last)));
    let each = bytes * model.outliner_discount - call_bytes(model, 1, 0) - model[Term::Move];
    let worth = |range: Range<Pos>| (each - (CALL_STEPS + 1.0) * call_penalty(prices, range.start)).max(0.0);
    regions.ranges().map(worth).sum::<f32>() - bytes - model[Term::Function] - model[Term::Frame] / 2.0
}

/// A region that starts with a loop is called from the block before it.
fn call_penalty(prices: &Prices, start: Pos) -> f32 {
    let stream = prices.stream;
    prices.penalty(if stream[start].is_label() { stream.block_of(start).entries.first.min(start) } else { start })
}

pub struct Price {
    pub helper: f32,
    /// What each member saves, before the helper is paid for.
    pub savings: Vec<f32>,
    /// What each member pays for the time that it loses.
    pub penalties: Vec<f32>,
}

impl Interface {
    pub fn result_count(&self) -> usize {
        self.fields.len() + usize::from(self.exits.len() > 1)
    }

    /// Whether the helper can end by jumping to the callee at `offset`.
    fn ends_in_call(&self, prices: &Prices, offset: u32) -> bool {
        let (range, stream) = (self.regions.range(0), prices.stream);
        let next = offset + 1;
        let leaves = |edge: &super::interface::Edge| {
            edge.from == offset || edge.from == next && stream.operands(range.start + next).len() <= 1
        };
        let Some(edge) = self.edges.iter().position(leaves) else { return false };
        self.exits.len() == 1
            && stream.operands(range.start + offset).len() <= prices.model.argument_registers + 1
            && self.fields.len() <= 1
            && self.fields.iter().all(|field| field.values[edge].is_none_or(|value| value == Binding::Local(offset)))
    }

    /// The offset and index of each operand that was a constant, and is now a parameter.
    fn parameterized(&self) -> impl Iterator<Item = (u32, u32)> {
        let was_constant = |parameter: usize| self.parameters[parameter].1[0].is_some_and(Source::is_constant);
        self.operands.iter().filter_map(move |&(offset, index, role, binding)| {
            (role == Role::Value && matches!(binding, Binding::Parameter(at) if was_constant(at)))
                .then_some((offset, index))
        })
    }

    fn helper_bytes(&self, prices: &Prices) -> (f32, Frame) {
        let (stream, model, range) = (prices.stream, prices.model, self.regions.range(0));
        let length = self.regions.len() as usize;
        let mut bytes = self.regions.ranges().take(8).map(|range| prices.bytes(range)).sum::<f32>()
            / self.regions.anchors.len().min(8) as f32;

        // The last use of each node and parameter inside the helper.
        let mut last_use = vec![0; length + self.parameters.len()];
        let mut note = |binding: Binding, at: u32| match binding {
            Binding::Local(offset) => last_use[offset as usize] = last_use[offset as usize].max(at),
            Binding::Parameter(index) => last_use[length + index] = last_use[length + index].max(at),
            _ => {}
        };
        for &(offset, _, _, binding) in
            self.operands.iter().filter(|(_, _, role, _)| matches!(role, Role::Value | Role::Callee))
        {
            note(binding, offset);
        }
        bytes += self
            .parameterized()
            .map(|(offset, index)| prices.parameterizing_bytes(range.start + offset, index))
            .sum::<f32>();
        for field in &self.fields {
            for (edge, value) in self.edges.iter().zip(&field.values) {
                value.iter().for_each(|&value| note(value, edge.from + 1));
            }
        }
        let mut change = vec![0; length + 2];
        for (index, &last) in last_use.iter().enumerate() {
            let first = if index < length { index as u32 + 1 } else { 0 };
            if last > first {
                change[first as usize] += 1;
                change[last as usize] -= 1;
                let crosses = prices.calls_in(range.start + first..range.start + last) > 0;
                bytes += if crosses && index >= length { model[Term::LiveAcrossCall] } else { 0.0 };
            }
        }
        let (mut frame, mut live) = (Frame::default(), 0i32);
        for offset in 0..length {
            live += change[offset];
            frame.across_calls = frame.across_calls.max((live as usize).saturating_sub(model.scratch_registers));
            if stream[range.start + offset as u32].is_call && !self.ends_in_call(prices, offset as u32) {
                frame.is_needed = true;
                frame.across_calls = frame.across_calls.max(live as usize);
            }
        }
        let on_stack = self.parameters.len().saturating_sub(model.argument_registers) as f32;
        let signals = if self.exits.len() > 1 { self.edges.len() as f32 * model[Term::Small] } else { 0.0 };
        let stored = if self.result_count() > model.result_registers {
            model[Term::Store] + model[Term::Offset]
        } else {
            model[Term::Move]
        };
        let unfolded: f32 = self.outputs.iter().map(|(offset, _)| prices.unfolding_bytes(range.start + offset)).sum();
        let bytes = bytes
            + frame.bytes(model) * HELPER_FRAME
            + model[Term::Return]
            + signals
            + unfolded
            + on_stack * (model[Term::Load] + model[Term::SlotAccess])
            + self.fields.len() as f32 * stored;
        (bytes, frame)
    }

    /// The bytes of a member's call, and the penalty on what the call and the helper's frame add to its time.
    fn site(&self, prices: &Prices, frames: &[Frame], helper: Frame, member: usize) -> (f32, f32) {
        let (stream, model, range) = (prices.stream, prices.model, self.regions.range(member));
        let sources = self.parameters.iter().filter_map(|(_, sources)| sources[member]);
        let mut bytes: f32 = sources.clone().map(|source| constant_bytes(prices, source, range.start)).sum();
        let (mut clobbered, mut penalty) = (0, 0.0);
        if prices.calls_in(range.clone()) == 0 && self.exits != [Exit::Return] {
            let ends_inside = |source: &Source| {
                !prices.crosses_call(*source) && prices.life(*source).is_some_and(|life| life.end < range.end)
            };
            let (across_calls, between_calls) = prices.live_before(range.start);
            clobbered = between_calls.saturating_sub(sources.filter(ends_inside).count());
            let old = frames[stream.block_of(range.start).function as usize];
            let new = Frame { is_needed: true, across_calls: old.across_calls.max(across_calls + clobbered), ..old };
            bytes += new.bytes(model) - old.bytes(model);
            penalty +=
                (new.steps(model) - old.steps(model)) * prices.penalty(stream.function_of(range.start).nodes.start);
        }
        if self.unwind.is_some() {
            bytes += model[Term::Invoke];
        }
        if self.exits.contains(&Exit::Return) && (self.exits.len() > 1 || stream.function_of(range.start).owns_memory) {
            bytes += model[Term::Return];
        }
        let tail_calls = range.clone().filter(|&pos| stream[pos].is_tail_call).count();
        if tail_calls > 0 && self.exits.len() > 1 {
            bytes += model[Term::Frame];
        }
        let leaves_by_jump = |exit: &Exit| matches!(exit, Exit::Label(labels) if labels[member] != range.end);
        if !self.exits.is_empty() && self.exits.iter().all(leaves_by_jump) {
            bytes += model[Term::Jump];
        }
        bytes += call_bytes(model, self.parameters.len(), clobbered)
            + exit_bytes(model, self.exits.len())
            + result_bytes(model, self.result_count());
        let (parameters, results) = (self.parameters.len(), self.result_count());
        let in_memory = parameters.saturating_sub(model.argument_registers)
            + if results > model.result_registers { results } else { 0 };
        let moves = parameters + results + clobbered + 2 * (in_memory + self.exits.len().saturating_sub(1));
        (bytes, penalty + call_penalty(prices, range.start) * (CALL_STEPS + moves as f32 + helper.steps(model)))
    }

    pub fn price(&self, prices: &Prices, frames: &[Frame]) -> Price {
        let model = prices.model;
        let (mut helper, frame) = self.helper_bytes(prices);
        let parameterized: Vec<_> = self.parameterized().collect();
        let price = |(member, range): (usize, Range<Pos>)| {
            let (bytes, penalty) = self.site(prices, frames, frame, member);
            let parameterizing = |&(offset, index): &(u32, u32)| {
                prices.penalty(range.start + offset) * prices.parameterizing_steps(range.start + offset, index)
            };
            (
                prices.bytes(range.clone()) * model.outliner_discount - bytes,
                penalty + parameterized.iter().map(parameterizing).sum::<f32>(),
            )
        };
        let (mut savings, penalties): (Vec<f32>, Vec<f32>) = self.regions.ranges().enumerate().map(price).unzip();
        // A phi that had several entries from the region now has one.
        for live_out in self
            .live_outs
            .iter()
            .filter(|live_out| live_out.phi.is_some() && matches!(live_out.arrival, Arrival::Field(_)))
        {
            let spared = (self.edges.iter().filter(|edge| Some(edge.exit) == live_out.exit).count() - 1) as f32
                * model[Term::Phi];
            savings[live_out.member] += spared;
            helper += spared / savings.len() as f32;
        }
        Price { helper, savings, penalties }
    }

    /// Of the saving. A new call upsets the register allocation of its function, the more so in a long, full one.
    pub fn variance(&self, prices: &Prices, frames: &[Frame]) -> f32 {
        let crossing = (self.parameters.len() + self.result_count() + self.exits.len()) as f32;
        let site = |range: Range<Pos>| {
            let frame = frames[prices.stream.block_of(range.start).function as usize];
            CROSSING_VARIANCE * crossing + SPILL_VARIANCE * frame.spills
        };
        let repeated = self.regions.ranges().skip(1).map(|range| prices.bytes(range)).sum();
        let hosts = self.regions.ranges().map(|range| &prices.stream.function_of(range.start).nodes).dedup();
        let upset = HOST_VARIANCE * hosts.map(|nodes| prices.bytes(nodes.clone())).sum::<f32>();
        self.regions.ranges().map(site).sum::<f32>()
            + upset
            + HELPER_VARIANCE
            + prices.model.outliner_variance(repeated)
    }
}
