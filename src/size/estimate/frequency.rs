//! Guesses how often each block runs, and so what it is worth in bytes to keep an instruction out of it.
//!
//! A block's *runs* are the chance of reaching it, times a factor for the loops around it, times the entries of its
//! function, which follow from the runs of the calls to it. Its *penalty* is the price of one more instruction there.

use super::{Model, Term};
use crate::llvm::{Function, Opcode, Place, Type, Value};
use crate::size::share::properties::wants_speed;
use crate::size::share::stream::{BlockInfo, FunctionInfo, Pos, Stream};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// The penalty of a block that runs once, in instructions' bytes: at -Oz, and at -Os.
const RATE: f32 = 0.24;
const SPEED_RATE: f32 = 1.92;
/// The turns of a loop, and how many loops around a block count.
const TURNS: f32 = 8.0;
const DEEPEST: u32 = 3;
/// The entries that callers out of sight are taken to make, and the bounds on those of any function.
const UNSEEN_ENTRIES: f32 = 3.0;
const LEAST_ENTRIES: f32 = 0.03;
const MOST_ENTRIES: f32 = 1000.0;
/// How many calls up a loop is still felt.
const CALL_DEPTH: usize = 4;
/// The share of an edge to a block that only fails.
const UNLIKELY: f32 = 0.001;
/// Real counts grow with about this power of the guess.
const TRUST: f32 = 0.36;
/// Code that is mostly calls runs less: by this many halvings, once it has a call for every so many nodes.
const GLUE_HALVINGS: f32 = 2.5;
const GLUE_NODES: f32 = 6.0;

/// The entries of each function, kept so that a later round need not see all its callers again.
#[derive(Default)]
pub struct Frequencies {
    entries: FxHashMap<Function, f32>,
}

impl Frequencies {
    /// Notes that `body` runs in place of all `members`.
    pub fn join(&mut self, body: Function, members: &[Function]) {
        let entries: f32 = members.iter().filter_map(|member| self.entries.get(member)).sum();
        self.entries.insert(body, entries.min(MOST_ENTRIES));
    }

    pub fn forget(&mut self, function: Function) {
        self.entries.remove(&function);
    }

    /// For each block of the stream.
    pub fn penalties(&mut self, stream: &Stream, model: &Model, is_cold: impl Fn(Function) -> bool) -> Vec<f32> {
        let mut runs = runs_per_entry(stream);
        let entries = self.count_entries(stream, &runs, is_cold);
        for (info, entries) in stream.functions.iter().zip(entries) {
            let rate = if wants_speed(info.function) { SPEED_RATE } else { RATE };
            let is_usual_call = |pos: &Pos| stream[*pos].is_call && runs[stream[*pos].block as usize] > 10.0 * UNLIKELY;
            let calls = info.nodes.clone().filter(is_usual_call).count();
            let glue = (GLUE_NODES * calls as f32 / info.nodes.len() as f32).min(1.0);
            let scale = rate * model[Term::Store] * 0.5f32.powf(GLUE_HALVINGS * glue);
            let blocks = stream[info.nodes.start].block as usize..=stream[info.nodes.end - 1].block as usize;
            runs[blocks].iter_mut().for_each(|runs| *runs = scale * (entries * *runs).powf(TRUST));
        }
        runs
    }

    fn count_entries(&mut self, stream: &Stream, runs: &[f32], is_cold: impl Fn(Function) -> bool) -> Vec<f32> {
        let calls = Calls::of(stream, runs);
        let settled = |info: &FunctionInfo| {
            if is_cold(info.function) { Some(0.0) } else { self.entries.get(&info.function).copied() }
        };
        let settled = stream.functions.iter().map(settled).collect_vec();
        let mut entries = settled.iter().map(|known| known.unwrap_or(1.0)).collect_vec();
        for _ in 0..CALL_DEPTH {
            let bounded = calls.made(&entries).into_iter().map(|sum| sum.clamp(LEAST_ENTRIES, MOST_ENTRIES));
            entries = settled.iter().zip(bounded).map(|(known, guess)| known.unwrap_or(guess)).collect();
        }
        self.entries.extend(stream.functions.iter().map(|info| info.function).zip(entries.iter().copied()));
        entries
    }
}

/// The call graph of a stream's functions, by their indices. Each call has its runs for one entry of its caller.
struct Calls {
    direct: Vec<(usize, usize, f32)>,
    by_type: IndexMap<Type, PointerCalls>,
    unseen_entries: Vec<f32>,
}

/// Calls through pointers are shared evenly among the functions of their type whose addresses are taken.
#[derive(Default)]
struct PointerCalls {
    callers: Vec<(usize, f32)>,
    callees: Vec<usize>,
}

impl Calls {
    fn of(stream: &Stream, runs: &[f32]) -> Self {
        let indices: FxHashMap<Function, usize> = stream.functions.iter().map(|info| info.function).zip(0..).collect();
        let mut calls = Self { direct: Vec::new(), by_type: IndexMap::new(), unseen_entries: Vec::new() };
        let mut seen = vec![0; indices.len()];
        for node in stream.nodes.iter().filter(|node| node.is_call) {
            let Some(call) = node.instruction().as_call() else { continue };
            let (caller, runs) = (stream.blocks[node.block as usize].function as usize, runs[node.block as usize]);
            match call.target().map(|callee| indices.get(&callee)) {
                Some(Some(&callee)) => {
                    seen[callee] += 1;
                    calls.direct.extend((caller != callee).then_some((caller, callee, runs)));
                }
                Some(None) => {}
                None => calls.by_type.entry(call.function_type()).or_default().callers.push((caller, runs)),
            }
        }
        for (index, FunctionInfo { function, .. }) in stream.functions.iter().enumerate() {
            let is_closed = function.linkage().is_local() && function.uses().nth(seen[index]).is_none();
            calls.unseen_entries.push(if is_closed { 0.0 } else { UNSEEN_ENTRIES });
            let is_call = |user: Value| user.as_call().is_some_and(|it| it.target() == Some(*function));
            if let Some(of_type) = calls.by_type.get_mut(&function.value_type()) {
                of_type.callees.extend((!function.users().all(is_call)).then_some(index));
            }
        }
        calls
    }

    /// How often each function is called, if each is entered that often.
    fn made(&self, entries: &[f32]) -> Vec<f32> {
        let mut sums = self.unseen_entries.clone();
        self.direct.iter().for_each(|&(caller, callee, runs)| sums[callee] += entries[caller] * runs);
        for PointerCalls { callers, callees } in self.by_type.values() {
            let all: f32 = callers.iter().map(|&(caller, runs)| entries[caller] * runs).sum();
            callees.iter().for_each(|&callee| sums[callee] += all / callees.len() as f32);
        }
        sums
    }
}

/// For each block, whether it is on the way to an exception, a trap or a cold call.
fn failing_blocks(stream: &Stream) -> Vec<bool> {
    let mut fails = vec![false; stream.blocks.len()];
    let mut is_cold = FxHashMap::default();
    for (index, BlockInfo { nodes, .. }) in stream.blocks.iter().enumerate().rev() {
        let calls = nodes.clone().filter(|&pos| stream[pos].is_call);
        let mut callees = calls.filter_map(|pos| stream[pos].instruction().as_call()?.target());
        fails[index] = stream[nodes.start].opcode == Opcode::LandingPad
            || stream[nodes.end - 1].opcode != Opcode::Ret
                && stream.targets(nodes.end - 1).all(|label| fails[stream[label].block as usize])
            || callees.any(|callee| {
                *is_cold.entry(callee).or_insert_with(|| callee.attributes().has(Place::Function, "cold"))
            });
    }
    fails
}

/// How often each block runs for one entry of its function.
fn runs_per_entry(stream: &Stream) -> Vec<f32> {
    let fails = failing_blocks(stream);
    let mut chances = vec![0.0f32; stream.blocks.len()];
    stream.functions.iter().for_each(|info| chances[stream[info.nodes.start].block as usize] = 1.0);
    for (index, block) in stream.blocks.iter().enumerate() {
        let (last, chance) = (block.nodes.end - 1, chances[index].min(1.0));
        chances[index] = chance * TURNS.powi(block.nesting.depth.min(DEEPEST) as i32);
        let mut weights = stream[last].instruction().branch_weights();
        if stream.targets(last).next().map(|label| stream.block_of(label).block) != block.block.successors().next() {
            // Before LLVM 23, a branch holds its targets in reverse.
            weights.reverse();
        }
        // Each turn of a loop starts afresh, so its exits take nothing from the edges that stay.
        let mut edges: SmallVec<(usize, f32, bool), 2> = SmallVec::new();
        for (at, label) in stream.targets(last).enumerate().filter(|&(_, label)| label > last) {
            let target = stream[label].block as usize;
            let guess = if fails[target] && !fails[index] { UNLIKELY } else { 1.0 };
            let leaves = stream.blocks[target].nesting.depth < block.nesting.depth;
            edges.push((target, weights.get(at).map_or(guess, |&weight| weight.max(1) as f32), leaves));
        }
        let sum = |with_exits: bool| edges.iter().filter(|edge| with_exits || !edge.2).map(|edge| edge.1).sum::<f32>();
        let (all, staying) = (sum(true), sum(false));
        for &(target, weight, leaves) in &edges {
            chances[target] += chance * weight / if leaves { all } else { staying }.max(1.0);
        }
    }
    chances
}
