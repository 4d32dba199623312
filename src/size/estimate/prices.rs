//! The bytes of each node of a stream, and how its values live across calls.

use super::terms::materializing;
use super::{Model, Term};
use crate::llvm::Opcode;
use crate::size::share::stream::{FunctionInfo, Pos, Role, Source, Stream};
use std::ops::Range;

pub struct Prices<'a> {
    pub stream: &'a Stream,
    pub model: &'a Model,
    /// For each leaf, what puts it in a register.
    pub(super) constants: Vec<Option<Term>>,
    /// For each leaf that is an argument, from the entry to its last use.
    argument_lives: Vec<Range<Pos>>,
    /// Running sums, by position.
    calls_before: Vec<u32>,
    bytes_before: Vec<f64>,
    /// For each node, whether something other than an access takes its value as an address.
    escapes: Vec<bool>,
    /// For each node, whether its value lives across a call.
    is_live_across_call: Vec<bool>,
    /// How many values are live just before each node: those that cross a call, and those that cross none.
    live: Vec<(i32, i32)>,
    /// For each block, or empty where time does not count.
    penalties: Vec<f32>,
}

/// What a function needs beyond its instructions.
#[derive(Clone, Copy, Default)]
pub struct Frame {
    pub is_needed: bool,
    /// The most values that live across one call.
    pub across_calls: usize,
    pub spills: f32,
}

impl Frame {
    pub fn terms(self, model: &Model, add: &mut impl FnMut(Term, f32)) {
        add(Term::Function, 1.0);
        add(Term::Frame, f32::from(u8::from(self.is_needed)));
        add(Term::Saved, self.across_calls.min(model.saved_registers) as f32);
        add(Term::Spill, self.spills);
    }

    /// The instructions that set it up and take it down.
    pub fn steps(self, model: &Model) -> f32 {
        2.0 * (self.across_calls.min(model.saved_registers) + usize::from(self.is_needed)) as f32
    }

    pub fn bytes(self, model: &Model) -> f32 {
        let mut bytes = 0.0;
        self.terms(model, &mut |term, count| bytes += count * model[term]);
        bytes
    }
}

impl<'a> Prices<'a> {
    pub fn new(stream: &'a Stream, model: &'a Model) -> Self {
        let count = stream.nodes.len();
        let mut prices = Self {
            stream,
            model,
            constants: stream.leaves.iter().map(|&leaf| materializing(leaf)).collect(),
            argument_lives: vec![0..0; stream.leaves.len()],
            calls_before: vec![0; count + 1],
            bytes_before: vec![0.0; count + 1],
            escapes: vec![false; count],
            is_live_across_call: vec![false; count],
            live: vec![(0, 0); count + 1],
            penalties: Vec::new(),
        };
        for pos in 0..count {
            prices.calls_before[pos + 1] = prices.calls_before[pos] + u32::from(stream.nodes[pos].is_call);
            prices.note_uses(pos as Pos);
        }
        prices.count_live_values();
        for pos in 0..count {
            let mut bytes = 0.0;
            prices.terms(pos as Pos, &mut |term, count| bytes += count * model[term]);
            prices.bytes_before[pos + 1] = prices.bytes_before[pos] + f64::from(bytes);
        }
        prices
    }

    pub fn with_penalties(self, penalties: Vec<f32>) -> Self {
        Self { penalties, ..self }
    }

    /// The bytes that it is worth to keep one more instruction from running beside the node at `pos`.
    pub fn penalty(&self, pos: Pos) -> f32 {
        self.penalties.get(self.stream[pos].block as usize).copied().unwrap_or(0.0)
    }

    fn note_uses(&mut self, pos: Pos) {
        let stream = self.stream;
        for operand in stream.operands(pos).iter().filter(|operand| operand.role != Role::Edge) {
            let is_address =
                matches!((stream[pos].opcode, operand.index), (Opcode::Load | Opcode::Gep, 0) | (Opcode::Store, 1));
            match operand.source {
                Source::Node(source) => self.escapes[source as usize] |= !is_address,
                Source::Argument(leaf) => {
                    self.argument_lives[leaf as usize] = stream.function_of(pos).nodes.start + 1..pos
                }
                Source::Constant(_) => {}
            }
        }
    }

    fn count_live_values(&mut self) {
        let nodes = (0..self.stream.nodes.len() as Pos).map(Source::Node);
        for source in nodes.chain((0..self.stream.leaves.len() as u32).map(Source::Argument)) {
            let Some(life) = self.life(source) else { continue };
            let is_live_across_call = self.calls_in(life.clone()) > 0;
            source.node().into_iter().for_each(|pos| self.is_live_across_call[pos as usize] = is_live_across_call);
            let change = if is_live_across_call { (1, 0) } else { (0, 1) };
            for (pos, sign) in [(life.start, 1), (life.end + 1, -1)] {
                let live = &mut self.live[pos as usize];
                *live = (live.0 + sign * change.0, live.1 + sign * change.1);
            }
        }
        for pos in 1..self.live.len() {
            self.live[pos] = (self.live[pos].0 + self.live[pos - 1].0, self.live[pos].1 + self.live[pos - 1].1);
        }
    }

    /// From just after the definition to the last use, for a value that takes a register.
    pub fn life(&self, source: Source) -> Option<Range<Pos>> {
        match source {
            Source::Node(pos) => {
                let node = &self.stream[pos];
                let takes_register = node.opcode != Opcode::Alloca && node.uses.last > pos;
                takes_register.then(|| pos + 1..node.uses.last.min(self.stream.function_of(pos).nodes.end - 1))
            }
            Source::Argument(leaf) => Some(self.argument_lives[leaf as usize].clone()).filter(|life| life.start > 0),
            Source::Constant(_) => None,
        }
    }

    pub fn calls_in(&self, range: Range<Pos>) -> u32 {
        self.calls_before[range.end as usize].saturating_sub(self.calls_before[range.start as usize])
    }

    pub fn crosses_call(&self, source: Source) -> bool {
        match source {
            Source::Node(pos) => self.is_live_across_call[pos as usize],
            _ => self.life(source).is_some_and(|life| self.calls_in(life) > 0),
        }
    }

    /// How many values are live before `pos` that cross a call, and how many that cross none.
    pub fn live_before(&self, pos: Pos) -> (usize, usize) {
        let (across_calls, between_calls) = self.live[pos as usize];
        (across_calls as usize, between_calls as usize)
    }

    /// Whether a GEP becomes part of the accesses that use it.
    pub fn is_folded(&self, pos: Pos) -> bool {
        self.stream[pos].opcode == Opcode::Gep && !self.escapes[pos as usize]
    }

    pub fn bytes(&self, range: Range<Pos>) -> f32 {
        (self.bytes_before[range.end as usize] - self.bytes_before[range.start as usize]) as f32
    }

    /// What it takes to hand `source` to a call at `at`.
    pub fn passing_bytes(&self, source: Source, at: Pos) -> f32 {
        self.passing(source, at).map_or(0.0, |term| self.model[term])
    }

    /// The extra of a value that machine code would not have put in a register, once a border makes it do so.
    pub fn unfolding_bytes(&self, pos: Pos) -> f32 {
        match self.stream[pos].opcode {
            Opcode::Gep if self.is_folded(pos) => self.model[Term::Address],
            Opcode::ICmp | Opcode::FCmp => self.model[Term::Flag] + self.model[Term::Compare],
            _ => 0.0,
        }
    }

    /// The extra that the node at `pos` takes once its constant operand `index` arrives in a register.
    pub fn parameterizing_bytes(&self, pos: Pos, index: u32) -> f32 {
        let (node, model) = (&self.stream[pos], self.model);
        match node.opcode {
            opcode if opcode.is_division() && index == 1 => model[Term::Divide],
            Opcode::Shl | Opcode::LShr | Opcode::AShr if index == 1 => model[Term::Move],
            Opcode::Gep if index > 0 => model[Term::Index],
            Opcode::Call if !node.is_call => 2.0 * model[Term::Call] + model[Term::Frame] + 2.0 * model[Term::Saved],
            _ => 0.0,
        }
    }

    /// The same in instructions that run, or in the time that so many take.
    pub fn parameterizing_steps(&self, pos: Pos, index: u32) -> f32 {
        match self.stream[pos].opcode {
            opcode if opcode.is_division() && index == 1 => 15.0,
            Opcode::Call if !self.stream[pos].is_call => 20.0,
            _ => 0.5 + f32::from(u8::from(self.parameterizing_bytes(pos, index) > 0.0)),
        }
    }

    pub fn frame(&self, function: &FunctionInfo) -> Frame {
        let mut frame = Frame::default();
        for pos in function.nodes.clone() {
            let node = &self.stream[pos];
            let (across_calls, between_calls) = self.live_before(pos);
            frame.is_needed |= node.opcode == Opcode::Alloca || node.is_call && !node.is_tail_call;
            if node.is_call {
                frame.across_calls = frame
                    .across_calls
                    .max(self.live_before(pos + 1).0.saturating_sub(usize::from(self.crosses_call(Source::Node(pos)))));
            }
            frame.across_calls =
                frame.across_calls.max((across_calls + between_calls).saturating_sub(self.model.scratch_registers));
            let room = self.model.saved_registers + self.model.scratch_registers.min(3);
            let unlucky =
                across_calls.saturating_sub(room).max((across_calls + between_calls).saturating_sub(room + 5));
            if unlucky > 0 && !node.is_label() && !node.is_floating {
                frame.spills += unlucky as f32 / (across_calls + between_calls) as f32;
            }
        }
        frame
    }
}
