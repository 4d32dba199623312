//! Predicts which loops the vectorizer will take, and which of their values will then be vectors.

use super::flow::LoopId;
use super::graph::{Graph, NodeId};
use super::op::Op;
use crate::llvm::facts::Analyses;
use crate::llvm::{Flags, Inst, Opcode, Phi, TypeKind, Value};
use rustc_hash::FxHashSet;

/// Larger loops are taken to stay scalar, which bounds the work on each.
const MOST_INSTRUCTIONS: usize = 2000;
const MOST_PHIS: usize = 32;
const MOST_ACCESSES: usize = 128;

pub struct VectorLoop {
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
}

impl VectorLoops {
    pub fn predict(graph: &Graph, analyses: Analyses, vectorizes: bool) -> Self {
        let none = vec![false; graph.nodes.len()];
        let mut this = Self { loops: Vec::new(), is_vector: none.clone(), is_in_reduction: none };
        for id in 0..graph.flow.loops.len() {
            let mut body = Body { graph, analyses, id, data: Vec::new(), counters: Vec::new() };
            let predicted = vectorizes.then(|| body.predict()).flatten();
            if let Some(predicted) = &predicted {
                predicted.reductions.iter().flatten().for_each(|&node| this.is_in_reduction[node] = true);
                let is_data = |node| body.contains(node) && !body.counters.contains(&node);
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
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl Body<'_> {
    fn contains(&self, node: NodeId) -> bool {
        self.graph.flow.blocks[self.graph.nodes[node].block].innermost_loop == Some(self.id)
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
                    addresses.push((address, inst.opcode() == Opcode::Load));
                    self.data.extend(graph.id(accessed));
                } else if inst.ty().kind() == TypeKind::Float || inst.opcode() == Opcode::Br && block != latch {
                    self.data.extend(graph.id(*inst).into_iter().flat_map(|node| graph.operands(node)));
                    self.data.extend(graph.id(*inst));
                }
            }
        }
        require(!evolution.is_vectorization_disabled() && evolution.is_counted())?;
        for (address, is_load) in addresses {
            // The fields of a small record are loaded as one lane, and masked out of it.
            if let (bytes @ (2 | 4 | 8), true) = (evolution.constant_step(address)?.unsigned_abs(), is_load) {
                widest_access = widest_access.max(bytes as u32 * 8);
            }
        }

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
        Some(VectorLoop { widest_access, reductions, most_iterations })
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
        UDiv | SDiv | URem | SRem => inst.operand(1).as_constant().is_some(),
        Phi | Select | ICmp | FCmp | FNeg | Gep | Freeze | Br => true,
        opcode => opcode.is_binary() || opcode.is_cast(),
    }
}

/// Whether a floating-point phi merely delays a load, or accumulates with leave to reorder.
fn may_reorder(phi: Phi, next: Value) -> bool {
    next != phi.value()
        && next.as_inst().is_some_and(|next| next.opcode() == Opcode::Load || next.flags().contains(Flags::FAST_MATH))
}
