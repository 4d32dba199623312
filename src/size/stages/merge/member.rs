//! What merging needs to know of one function.

use crate::analysis::hash::mix;
use crate::llvm::{Function, Opcode, Place};
use crate::size::estimate::{Frame, Prices};
use crate::size::share::identity::{callers, is_discardable};
use crate::size::share::legality::{Mobility, is_forwardable};
use crate::size::share::stream::{FunctionInfo, Pos, Role, Source, is_tail_call};

pub struct Member<'a> {
    pub info: &'a FunctionInfo,
    /// The nodes that are aligned: all but the static allocas.
    pub nodes: Vec<Pos>,
    /// For each of `nodes`, its symbol mixed with its constants and the kinds of its other operands.
    pub details: Vec<u32>,
    pub bytes: f32,
    pub frame: Frame,
    /// The share of its bytes that reaches the program.
    pub weight: f32,
    /// How many calls could go straight to a shared body.
    pub call_sites: usize,
    pub needs_thunk: bool,
    /// Whether it may be a link in a chain of tail calls.
    pub is_tail_called: bool,
    /// Two functions can share a body only if theirs are equal.
    pub kind: u64,
}

/// What an operand looks like from its user.
pub fn appearance(prices: &Prices, info: &FunctionInfo, source: Source) -> u64 {
    match source {
        Source::Node(_) if prices.is_slot(source) => 0,
        Source::Node(pos) => u64::from(prices.stream[pos].symbol) << 2 | 1,
        Source::Argument(leaf) => u64::from(leaf - info.arguments.start) << 2 | 2,
        Source::Constant(leaf) => u64::from(leaf) << 2 | 3,
    }
}

impl<'a> Member<'a> {
    /// `None` if its code cannot move as a whole.
    pub fn new(prices: &Prices, info: &'a FunctionInfo, weight: f32) -> Option<Self> {
        let (stream, function) = (prices.stream, info.function);
        let has = |name| function.attributes().has(Place::Function, name);
        if !is_forwardable(function)
            || has("convergent")
            || has("noduplicate")
            || has("nomerge")
            || has("alwaysinline")
            || info.nodes.clone().any(|pos| stream[pos].mobility == Mobility::Pinned)
        {
            return None;
        }
        let is_aligned =
            |&pos: &Pos| stream[pos].opcode != Opcode::Alloca || !stream[pos].instruction().is_static_alloca();
        let nodes: Vec<Pos> = info.nodes.clone().filter(is_aligned).collect();
        let detail = |&pos: &Pos| {
            let values =
                stream.operands(pos).iter().filter(|operand| matches!(operand.role, Role::Value | Role::Callee));
            let values = values.filter(|_| stream[pos].opcode != Opcode::Phi);
            values.fold(stream[pos].symbol, |sum, operand| {
                sum.wrapping_add(mix(appearance(prices, info, operand.source), 0) as u32)
            })
        };
        let (calls, has_other_uses) = callers(function);
        Some(Self {
            info,
            details: nodes.iter().map(detail).collect(),
            nodes,
            bytes: prices.bytes(info.nodes.clone()),
            frame: prices.frame(info),
            weight,
            call_sites: calls.len(),
            is_tail_called: has_other_uses || calls.iter().any(|call| is_tail_call(**call)),
            needs_thunk: has_other_uses || !is_discardable(function),
            kind: mix(info.environment.into(), function.value_type().return_type().id()),
        })
    }

    pub fn function(&self) -> Function {
        self.info.function
    }
}
