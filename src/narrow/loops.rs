//! Predicts which loops the vectorizer will take, and which of their values will then be vectors.

use super::flow::LoopId;
use super::graph::{Graph, NodeId};
use super::op::Op;
use crate::llvm::{Analyses, Flags, Inst, Loop, Opcode, Phi, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// Larger loops are taken to stay scalar, which bounds the work on each.
const MOST_INSTRUCTIONS: usize = 2000;
const MOST_PHIS: usize = 32;
const MOST_ACCESSES: usize = 128;
/// The fields of a longer record are loaded one lane at a time, which is seldom worth it.
const MOST_FIELDS: u64 = 6;

/// Which loops the vectorizer will look at.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Vectorizer {
    Absent,
    /// Those with a pragma, as under `-fno-vectorize`.
    OnRequest,
    Everywhere,
}

pub struct VectorLoop {
    /// The loads and stores of one iteration, and all their bits.
    pub accesses: usize,
    pub moved_bits: u32,
    pub has_store: bool,
    /// The widest load, store or floating-point reduction.
    pub widest_access: u32,
    /// Each starts with its phi, and has the nodes that carry it through an iteration.
    pub reductions: Vec<Vec<NodeId>>,
    pub most_iterations: u64,
}

pub struct VectorLoops {
    pub loops: Vec<Option<VectorLoop>>,
    /// Counters and addresses stay scalar.
    pub is_vector: Vec<bool>,
    pub is_in_reduction: Vec<bool>,
    /// Loads from a fixed address, and what follows from them alone. These will leave the loop.
    pub is_invariant: Vec<bool>,
}

impl Vectorizer {
    pub fn looks_at(self, candidate: Loop) -> bool {
        self == Self::Everywhere || self == Self::OnRequest && candidate.is_vectorization_forced()
    }
}

impl VectorLoops {
    pub fn predict(graph: &Graph, analyses: Analyses, vectorizer: Vectorizer) -> Self {
        let none = vec![false; graph.nodes.len()];
        let mut this =
            Self { loops: Vec::new(), is_vector: none.clone(), is_in_reduction: none.clone(), is_invariant: none };
        for id in 0..graph.flow.loops.len() {
            let mut body =
                Body { graph, analyses, id, data: Vec::new(), counters: Vec::new(), fixed_loads: Vec::new() };
            let predicted =
                graph.flow.loops[id].handle.filter(|&it| vectorizer.looks_at(it)).and_then(|_| body.predict());
            if let Some(predicted) = &predicted {
                predicted.reductions.iter().flatten().for_each(|&node| this.is_in_reduction[node] = true);
                body.mark_invariants(&mut this.is_invariant);
                let is_data = |node| body.contains(node) && !body.counters.contains(&node) && !this.is_invariant[node];
                graph.mark_sources(&mut this.is_vector, body.data.clone(), is_data);
            }
            this.loops.push(predicted);
        }
        this
    }
}

struct Body<'a> {
    graph: &'a Graph,
    analyses: Analyses,
    id: LoopId,
    /// Values that must be vectors.
    data: Vec<NodeId>,
    counters: Vec<NodeId>,
    fixed_loads: Vec<NodeId>,
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Body<'_> {
    fn contains(&self, node: NodeId) -> bool {
        self.graph.flow.blocks[self.graph.nodes[node].block].innermost_loop == Some(self.id)
    }

    fn mark_invariants(&self, marks: &mut [bool]) {
        self.fixed_loads.iter().for_each(|&load| marks[load] = true);
        for node in self.graph.in_loop(self.id).filter(|_| !self.fixed_loads.is_empty()) {
            let is_pure = !matches!(self.graph.nodes[node].op, Op::Opaque | Op::Phi | Op::Assume);
            marks[node] |= is_pure && self.graph.operands(node).all(|it| marks[it] || !self.contains(it));
        }
    }

    /// The cheap tests come first, since most loops fail one of them.
    fn predict(&mut self) -> Option<VectorLoop> {
        let (graph, flow, module) = (self.graph, &self.graph.flow, self.analyses.function.module());
        let (this, evolution) = (&flow.loops[self.id], flow.loops[self.id].handle?);
        let (header, latch) = (&flow.blocks[this.header], *this.blocks.last()?);
        require(!this.has_inner_loop && header.incoming_edges == 2 && header.handle.phis().count() <= MOST_PHIS)?;
        require(flow.blocks[latch].handle.successors().any(|next| next == header.handle))?;

        let (mut addresses, mut widest_access, mut size) = (Vec::new(), 8, 0);
        for &block in &this.blocks {
            let handle = flow.blocks[block].handle;
            let stays = |next| flow.id(next).is_some_and(|next| flow.blocks[next].innermost_loop == Some(self.id));
            require(handle.terminator().opcode() == Opcode::Br && (block == latch || handle.successors().all(stays)))?;
            for inst in handle.insts() {
                size += 1;
                require(size <= MOST_INSTRUCTIONS && addresses.len() <= MOST_ACCESSES && has_vector_form(inst))?;
                if let Some((accessed, address)) = access(inst) {
                    require(flow.dominates(block, latch) && is_lane(accessed))?;
                    widest_access = widest_access.max(module.scalar_bits(accessed.ty()));
                    addresses.push((address, module.scalar_bits(accessed.ty()), inst.opcode() == Opcode::Load));
                    self.data.extend(graph.id(accessed));
                    let is_fixed = address.as_inst().is_none_or(|address| !stays(address.block()));
                    if is_fixed && inst.opcode() == Opcode::Load && accessed.ty().int_width().is_some() {
                        self.fixed_loads.extend(graph.id(accessed));
                    }
                } else if inst.ty().kind() == TypeKind::Float || inst.opcode() == Opcode::Br && block != latch {
                    self.data.extend(graph.id(*inst).into_iter().flat_map(|node| graph.operands(node)));
                    self.data.extend(graph.id(*inst));
                }
            }
        }
        require(!evolution.is_vectorization_disabled() && evolution.is_counted())?;
        let mut stored = FxHashMap::<u64, u64>::default();
        for &(address, bits, is_load) in &addresses {
            let step = 8 * evolution.constant_step(address)?.unsigned_abs().min(u32::MAX.into());
            require(!is_load || step <= MOST_FIELDS * u64::from(bits))?;
            *stored.entry(step).or_default() += if is_load { 0 } else { bits.into() };
        }
        // Stores that leave gaps are made one lane at a time, which hides any gain.
        require(stored.iter().all(|(&step, &bits)| step == 0 || bits % step == 0))?;
        let moved_bits = addresses.iter().map(|&(_, bits, _)| bits).sum();
        let (accesses, has_store) = (addresses.len(), addresses.iter().any(|&(_, _, is_load)| !is_load));

        let mut reductions = Vec::new();
        for phi in header.handle.phis() {
            let next = phi.incoming().find(|&(_, source)| source == flow.blocks[latch].handle)?.0;
            if evolution.has_fixed_step(phi.value()) {
                self.counters.extend([phi.value(), next].into_iter().filter_map(|value| graph.id(value)));
            } else if phi.ty().kind() == TypeKind::Float {
                require(may_reorder(phi, next))?;
                widest_access = widest_access.max(module.scalar_bits(phi.ty()));
            } else {
                let (phi, next) = (graph.id(phi.value())?, graph.id(next)?);
                let chain = self.dependents(phi);
                if chain.contains(&next) {
                    require(self.is_reduction(&chain))?;
                    reductions.push(chain);
                }
                self.data.push(phi);
            }
        }
        require(evolution.has_vectorizable_memory())?;
        let most_iterations = evolution.max_repeats().map_or(u64::MAX, |repeats| repeats + 1);
        Some(VectorLoop { accesses, has_store, moved_bits, widest_access, reductions, most_iterations })
    }

    /// `phi`, and what one iteration computes from it.
    fn dependents(&self, phi: NodeId) -> Vec<NodeId> {
        let header = self.graph.nodes[phi].block;
        let (mut found, mut seen, mut next) = (vec![phi], FxHashSet::default(), 0);
        while let Some(&node) = found.get(next) {
            let is_carried =
                |user: NodeId| self.graph.nodes[user].op == Op::Phi && self.graph.nodes[user].block == header;
            found.extend(
                self.graph.users(node).filter(|&user| self.contains(user) && !is_carried(user) && seen.insert(user)),
            );
            next += 1;
        }
        found
    }

    /// Whether one associative operation, perhaps under conditions, is all that touches the chain.
    fn is_reduction(&self, chain: &[NodeId]) -> bool {
        use Opcode::{Add, And, Mul, Or, Sub, Xor};
        let ops = chain.iter().map(|&node| self.graph.nodes[node].op).filter(|op| !matches!(op, Op::Phi | Op::Select));
        let mut ops = ops.map(|op| if op == Op::Binary(Sub) { Op::Binary(Add) } else { op });
        ops.next().is_some_and(|first| {
            matches!(first, Op::Binary(Add | Mul | And | Or | Xor) | Op::Min(_) | Op::Max(_))
                && ops.all(|op| op == first)
        })
    }
}

/// The value that a load or store moves, and its address.
fn access(inst: Inst) -> Option<(Value, Value)> {
    match inst.opcode() {
        Opcode::Load => Some((*inst, inst.operand(0))),
        Opcode::Store => Some((inst.operand(0), inst.operand(1))),
        _ => None,
    }
}

fn is_lane(value: Value) -> bool {
    matches!(value.ty().kind(), TypeKind::Integer | TypeKind::Float | TypeKind::Pointer)
}

pub fn has_vector_form(inst: Inst) -> bool {
    use Opcode::*;
    match inst.opcode() {
        _ if !is_lane(*inst) && !inst.ty().is_void() => false,
        Call => inst.as_call().is_some_and(|call| call.is_vectorizable()),
        Load | Store => !inst.is_volatile() && inst.atomic_mode() == 0,
        opcode if opcode.is_division() => inst.operand(1).as_constant().is_some(),
        Phi | Select | ICmp | FCmp | FNeg | Gep | Freeze | Br => true,
        opcode => opcode.is_binary() || opcode.is_cast(),
    }
}

/// Whether a floating-point phi merely delays a load, or accumulates with leave to reorder.
fn may_reorder(phi: Phi, next: Value) -> bool {
    next != phi.value()
        && next.as_inst().is_some_and(|next| next.opcode() == Opcode::Load || next.flags().contains(Flags::FAST_MATH))
}
