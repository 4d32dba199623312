//! Picks the parts of a repeat that are most worth a helper, by one quick scan from each likely start.
//!
//! The scan keeps running counts of inputs, results and exits. It only proposes; `Interface` decides what is legal.

use super::interface::{Regions, local};
use super::price::{call_bytes, constant_bytes, exit_bytes, result_bytes};
use crate::analysis::hash::mix;
use crate::llvm::Opcode;
use crate::similarity::tokens::Tokens;
use crate::size::estimate::{Prices, Term};
use crate::size::share::stream::{Mentions, Pos, Role, Source};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// How many members the scan looks at to judge them all.
const SAMPLE: usize = 5;
/// How many times over the scans may cover the repeat.
const EFFORT: u32 = 8;
/// In a shorter repeat, every start is tried.
const SHORT: u32 = 48;
const PROPOSALS: usize = 3;

/// An operand across the members. Ids below the repeat's length are its nodes; the rest are columns from outside.
struct Input {
    id: usize,
    role: Role,
    is_constant: bool,
    /// Paid once in the helper if it is a parameter.
    parameterizing: f32,
}

struct Step {
    bytes: f32,
    inputs: Range<usize>,
    /// The offsets of the first and last use of its value in any member, saturating; likewise the branches to it.
    uses: Option<(i64, i64)>,
    entries: Option<(i64, i64)>,
}

/// The anchor and the range of a member that the scan looks at.
type Sampled = (Pos, Range<Pos>);

struct Profile<'a> {
    prices: &'a Prices<'a>,
    first: Pos,
    steps: Vec<Step>,
    inputs: Vec<Input>,
    /// For each id, the mean bytes of passing it.
    passing: Vec<f32>,
    members: f32,
    /// For each id, the scan that last met it.
    met: Vec<u32>,
    /// For each offset, the results that end there in the current scan, and their extra bytes.
    ending: Vec<(u32, usize, f32)>,
}

pub struct Proposal {
    pub offsets: Range<u32>,
    pub gain: f32,
    /// What the members would gain besides, if they passed no constants.
    pub constants: f32,
}

/// The best ranges within `regions.offsets`, best first. Without `cost`, the longest.
pub fn propose(prices: &Prices, tokens: &Tokens, regions: &Regions, cost: bool) -> Vec<Proposal> {
    let mut profile = Profile::new(prices, tokens, regions);
    let (stream, length) = (prices.stream, regions.len());
    let mut best: Vec<Proposal> = Vec::new();
    let mut effort = EFFORT * length.max(SHORT);
    let mut reached = 0;
    for start in 0..length {
        let node = &stream[profile.first + start];
        let opens_block = node.is_label()
            || stream[profile.first + start - 1].is_label()
            || stream[profile.first + start - 1].opcode == Opcode::Phi;
        let is_header =
            node.inst.is_none() && profile.steps[start as usize].entries.is_some_and(|(_, last)| last > start.into());
        let is_likely = start < 10 || opens_block || length < SHORT || stream[profile.first + start - 1].is_call;
        if node.opcode == Opcode::Phi || node.is_label() && !is_header || start < reached && (!is_likely || effort == 0)
        {
            continue;
        }
        let end = profile.scan(start, cost, &mut best);
        effort = effort.saturating_sub(end - start);
        reached = reached.max(end);
    }
    for Proposal { offsets, .. } in &mut best {
        *offsets = regions.offsets.start + offsets.start..regions.offsets.start + offsets.end;
    }
    best
}

impl<'a> Profile<'a> {
    fn new(prices: &'a Prices<'a>, tokens: &Tokens, regions: &Regions) -> Self {
        let (stream, length) = (prices.stream, regions.len());
        let sample: Vec<Sampled> = (0..regions.anchors.len())
            .step_by(regions.anchors.len().div_ceil(SAMPLE))
            .map(|member| (regions.anchors[member], regions.range(member)))
            .collect();
        let mean = |of: &dyn Fn(&Sampled) -> f32| sample.iter().map(of).sum::<f32>() / sample.len() as f32;
        let mut passing: Vec<f32> = (0..length)
            .map(|offset| {
                let pos = sample[0].1.start + offset;
                prices.passing_bytes(Source::Node(pos), pos) + prices.unfolding_bytes(pos)
            })
            .collect();
        let mut columns: FxHashMap<u64, usize> = FxHashMap::default();
        let (mut steps, mut inputs) = (Vec::with_capacity(length as usize), Vec::new());
        for offset in 0..length {
            let (lead, first_input) = (sample[0].1.start + offset, inputs.len());
            for slot in 0..stream.operands(lead).len() {
                let source_of = |(anchor, range): &Sampled| tokens.operand(*anchor, range.start + offset, slot).source;
                let operand = tokens.operand(sample[0].0, lead, slot);
                let is_baked =
                    operand.source.is_constant() && sample.iter().all(|member| source_of(member) == operand.source);
                if is_baked || operand.role == Role::Edge {
                    continue;
                }
                let id = local(operand.source, &sample[0].1).map(|offset| offset as usize).unwrap_or_else(|| {
                    let key = sample.iter().fold(0, |hash, member| mix(hash, source_of(member).number()));
                    *columns.entry(key).or_insert_with(|| {
                        passing.push(mean(&|member| constant_bytes(prices, source_of(member), member.1.start)));
                        passing.len() - 1
                    })
                });
                let parameterizing =
                    if operand.source.is_constant() { prices.parameterizing_bytes(lead, operand.index) } else { 0.0 };
                inputs.push(Input {
                    id,
                    role: operand.role,
                    is_constant: operand.source.is_constant(),
                    parameterizing,
                });
            }
            let span = |of: &dyn Fn(Pos) -> Mentions| {
                let spans = sample.iter().map(|(_, range)| (of(range.start + offset), i64::from(range.start)));
                let spans = spans
                    .filter(|(span, _)| span.count > 0)
                    .map(|(span, base)| (i64::from(span.first) - base, i64::from(span.last) - base));
                spans.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            };
            steps.push(Step {
                bytes: mean(&|(_, range)| prices.bytes(range.start + offset..range.start + offset + 1)),
                inputs: first_input..inputs.len(),
                uses: span(&|pos| stream[pos].uses),
                entries: stream[lead].is_label().then(|| span(&|pos| stream.block_of(pos).entries)).flatten(),
            });
        }
        let (met, ending) = (vec![u32::MAX; passing.len()], vec![(u32::MAX, 0, 0.0); length as usize]);
        Self {
            prices,
            first: sample[0].1.start,
            steps,
            inputs,
            passing,
            members: regions.anchors.len() as f32,
            met,
            ending,
        }
    }

    /// Tries each end for one start, and returns how far it got.
    fn scan(&mut self, start: u32, cost: bool, best: &mut Vec<Proposal>) -> u32 {
        let (prices, model) = (self.prices, self.prices.model);
        let (stream, length) = (prices.stream, self.steps.len() as u32);
        let (mut body, mut helper, mut site) = (0.0, model[Term::Function] + model[Term::Return], 0.0);
        let (mut parameters, mut results, mut exits, mut calls) = (0, 0, 0, 0);
        let (mut returns, mut throws, mut pads) = (false, false, 0);
        let (mut has_pad, mut is_cleaning, mut needed_end) = (false, false, 0);
        let mut own_best: Option<Proposal> = None;
        let mut constants = 0.0;
        let mut end = start;
        while end < length {
            let (offset, pos) = (end, self.first + end);
            let (step, node) = (&self.steps[offset as usize], &stream[pos]);
            has_pad |= node.opcode == Opcode::LandingPad;
            is_cleaning = node.opcode == Opcode::LandingPad || is_cleaning && node.opcode != Opcode::Resume;
            if node.opcode == Opcode::Resume && !has_pad {
                break;
            }
            if let Some((first, last)) = step.entries {
                if offset > start && (first < start.into() || last >= length.into()) {
                    break;
                }
                needed_end = needed_end.max(last + 1);
                if offset > start && self.met[offset as usize] == start {
                    *(if node.opcode == Opcode::LandingPad { &mut pads } else { &mut exits }) -= 1;
                }
            }
            end += 1;
            body += step.bytes;
            for (slot, input) in self.inputs[step.inputs.clone()].iter().enumerate() {
                let is_inside = input.id >= start as usize && input.id < length as usize;
                let is_behind = input.role != Role::Target || input.id <= offset as usize;
                helper += input.parameterizing;
                if is_inside && is_behind || std::mem::replace(&mut self.met[input.id], start) == start {
                    continue;
                }
                if input.role != Role::Target {
                    parameters += 1;
                    site += self.passing[input.id];
                    constants += if input.is_constant { self.members * self.passing[input.id] } else { 0.0 };
                    helper += if calls > 0 { model[Term::Saved] + model[Term::LiveAcrossCall] } else { 0.0 };
                } else if node.opcode == Opcode::Invoke
                    && self.inputs[step.inputs.start..][..slot].iter().any(|i| i.role == Role::Target)
                {
                    pads += 1;
                } else {
                    exits += 1;
                }
            }
            if let (stamp, count, extra) = self.ending[offset as usize]
                && stamp == start
            {
                results -= count;
                site -= extra;
            }
            if let Some((first, last)) = step.uses.filter(|&(first, last)| first < start.into() || last > offset.into())
            {
                let extra = prices.unfolding_bytes(pos);
                results += 1;
                site += extra;
                if let Some(ending) = self.ending.get_mut(last as usize).filter(|_| first >= start.into()) {
                    *ending =
                        if ending.0 == start { (start, ending.1 + 1, ending.2 + extra) } else { (start, 1, extra) };
                }
            }
            returns |= node.opcode == Opcode::Ret;
            throws |= node.may_throw && node.opcode != Opcode::Invoke;
            calls += usize::from(node.is_call);
            let goes_on = !node.opcode.is_terminator();
            let is_split = node.is_floating || goes_on && stream[pos + 1].opcode == Opcode::Phi;
            if is_split || is_cleaning || i64::from(end) < needed_end || pads > usize::from(!throws) {
                continue;
            }
            let ways_out = exits + usize::from(returns) + usize::from(goes_on);
            let needs_frame =
                calls > usize::from(node.is_call || node.opcode == Opcode::Ret && stream[pos - 1].is_call);
            let clobbered =
                if calls == 0 { prices.live_before(self.first + start).1.saturating_sub(parameters) } else { 0 };
            let each_site = site
                + call_bytes(model, parameters, clobbered)
                + exit_bytes(model, ways_out)
                + result_bytes(model, results + usize::from(ways_out > 1))
                + pads as f32 * model[Term::Invoke];
            let once = body + helper + if needs_frame { model[Term::Frame] } else { 0.0 } + exit_bytes(model, ways_out);
            let gain = if cost {
                self.members * (body * model.outliner_discount - each_site) - once
            } else {
                (end - start) as f32
            };
            if own_best.as_ref().is_none_or(|known| gain > known.gain) {
                own_best = Some(Proposal { offsets: start..end, gain, constants });
            }
        }
        if let Some(own) = own_best {
            best.insert(best.partition_point(|other| other.gain >= own.gain), own);
            best.truncate(PROPOSALS);
        }
        end
    }
}
