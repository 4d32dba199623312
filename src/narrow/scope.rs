//! Finds the part of a function where narrowing could make an operation cheaper. Most code has none.

use super::Job;
use super::cost::Costs;
use super::graph::{Graph, NodeId};
use super::loops::{VectorLoops, Vectorizer};
use super::op::Op;
use crate::llvm::{Block, Inst, Opcode, OperandKind, Type, TypeKind};
use rustc_hash::FxHashMap;

fn is_true_division(inst: Inst) -> bool {
    inst.opcode().is_division() && inst.operand(1).as_constant().is_none()
}

fn extends_vector(inst: Inst) -> bool {
    let has_wide_lanes = || inst.ty().is_vector() && inst.ty().scalar().int_width() > Some(8);
    matches!(inst.opcode(), Opcode::ZExt | Opcode::SExt) && has_wide_lanes()
}

/// Whether half the width would be cheaper for a scalar.
fn is_dear(costs: &Costs, width: u32) -> bool {
    let cost = |width| costs.operation(Op::Binary(Opcode::Add), OperandKind::Variable, width, 0);
    width > 8 && cost(width.next_power_of_two() / 2) < cost(width)
}

/// A test on the IR itself, which spares most functions the reading.
pub fn is_promising(job: &Job) -> bool {
    let (analyses, costs) = (job.analyses, &job.costs);
    if job.only_vectors {
        return analyses.function.insts().any(extends_vector);
    }
    let mut verdicts = FxHashMap::default();
    let mut has_dear_type = |ty: Type| {
        *verdicts.entry(ty).or_insert_with(|| {
            ty.scalar().int_width().is_some_and(|width| ty.kind() != TypeKind::Integer || is_dear(costs, width))
        })
    };
    let may_start_vector_loop = |block: Block| {
        let heads_loop =
            || analyses.innermost_loop(block).is_some_and(|it| it.header() == block && job.vectorizer.looks_at(it));
        block.phis().next().is_some() && heads_loop() && block.insts().all(super::loops::has_vector_form)
    };
    analyses.function.blocks().any(|block| {
        block.insts().any(|inst| has_dear_type(inst.ty()) || is_true_division(inst))
            || job.vectorizer != Vectorizer::Absent && may_start_vector_loop(block)
    })
}

/// The operations that could be cheaper, and all that their data connects them to.
pub fn select(graph: &Graph, job: &Job, vector: &VectorLoops) -> Vec<NodeId> {
    if job.settings.neutral && !job.only_vectors {
        return graph.instructions().collect();
    }
    let is_seed = |&node: &NodeId| {
        let (info, width) = (&graph.nodes[node], graph.working_width(node));
        let divides = || info.op.is_division() && is_true_division(info.inst());
        let is_vector = vector.is_vector[node] || info.lanes > 0;
        width > 8 && !info.op.is_cast() && (is_vector || !job.only_vectors && (divides() || is_dear(&job.costs, width)))
    };
    let mut pending: Vec<_> = graph.instructions().filter(is_seed).collect();
    let mut marks = vec![false; graph.nodes.len()];
    while let Some(node) = pending.pop() {
        if graph.working_width(node) > 8 && !std::mem::replace(&mut marks[node], true) {
            pending.extend(graph.data_uses(node).map(|at| graph.uses[at].value));
            pending.extend(graph.users(node));
        }
    }
    graph.instructions().filter(|&node| marks[node]).collect()
}
