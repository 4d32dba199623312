//! What merging needs to know of one function.

use crate::analysis::hash::mix;
use crate::analysis::references::globals_in;
use crate::analysis::target::Target;
use crate::llvm::{Function, Global, Opcode, Place};
use crate::size::estimate::{Frame, Prices};
use crate::size::share::identity::{callers, is_discardable};
use crate::size::share::legality::{Mobility, is_forwardable};
use crate::size::share::properties::guards_slots;
use crate::size::share::stream::{FunctionInfo, Pos, Role, Source, Stream, is_tail_call};
use crate::size::stages::Round;
use itertools::Itertools;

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
    /// Whether its stack slots must keep their types.
    pub guards_slots: bool,
    /// The symbols that a shared body must name for it, since they cannot become parameters.
    pub fixed_symbols: Vec<Global>,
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

fn fixed_symbols(stream: &Stream, info: &FunctionInfo) -> Vec<Global> {
    let mut symbols = Vec::new();
    for pos in info
        .nodes
        .clone()
        .filter(|&pos| matches!(stream[pos].opcode, Opcode::Call | Opcode::Invoke | Opcode::LandingPad))
    {
        let is_fixed = |index: &usize| stream.operands(pos).iter().all(|operand| operand.index as usize != *index);
        let inst = stream[pos].instruction();
        (0..inst.operand_count())
            .filter(is_fixed)
            .for_each(|index| globals_in(inst.operand(index), |it| symbols.push(it)));
    }
    symbols.into_iter().unique().collect()
}

impl<'a> Member<'a> {
    /// `None` if its code cannot move as a whole.
    pub fn new(prices: &Prices, info: &'a FunctionInfo, round: &mut Round) -> Option<Self> {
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
        // What only a dropped pad names need not be defined, but in a shared body another member's code may name it.
        if Target::of(function.module()).drops_landing_pads()
            && info.nodes.clone().any(|pos| stream[pos].opcode == Opcode::LandingPad)
        {
            round.admission.explain(function, || format!("{} is not merged: it has landing pads", function.name()));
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
        let (calls, has_other_uses) = callers(function, round.eligibility);
        // A function with no division may not come to hold one, even behind a guard.
        let divides = info.nodes.clone().any(|pos| stream[pos].opcode.is_division());
        let kind = [
            function.value_type().return_type().id(),
            function.needs_canary().into(),
            (divides && round.settings.cost).into(),
        ];
        Some(Self {
            info,
            details: nodes.iter().map(detail).collect(),
            nodes,
            bytes: prices.bytes(info.nodes.clone()),
            frame: prices.frame(info),
            weight: round.admission.linked_share(function),
            guards_slots: guards_slots(function),
            fixed_symbols: fixed_symbols(stream, info),
            call_sites: calls.len(),
            is_tail_called: has_other_uses || calls.iter().any(|call| is_tail_call(**call)),
            needs_thunk: has_other_uses || !is_discardable(function),
            kind: kind.into_iter().fold(info.environment.into(), mix),
        })
    }

    pub fn function(&self) -> Function {
        self.info.function
    }
}
