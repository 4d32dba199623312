//! The conditions that are known to hold where a value is read: from branches, assumptions and selects.

use super::flow::BlockId;
use super::graph::{Graph, NodeId, UseId};
use super::op::Op;
use crate::graph::Groups;
use crate::llvm::{Opcode, Predicate};
use smallvec::SmallVec;

/// `subject + offset` stands in `predicate` to `other`.
#[derive(Clone, Copy)]
pub struct Guard {
    subject: NodeId,
    pub offset: i128,
    pub predicate: Predicate,
    pub other: NodeId,
    /// A branch on `undef` is undefined, but a select may read the subject anew, and get another value.
    pub is_of_select: bool,
    /// The next guard of the same subject, further up.
    outer: Option<u32>,
}

pub struct Guards {
    all: Vec<Guard>,
    innermost: Vec<Option<u32>>,
}

/// Bounds the guards read for one use, and the parts of one condition.
const LIMIT: usize = 8;

type Implied = SmallVec<Guard, 4>;

fn inverse(predicate: Predicate) -> Predicate {
    use Predicate::*;
    let pairs = [(Eq, Ne), (Ult, Uge), (Ugt, Ule), (Slt, Sge), (Sgt, Sle)];
    let mut both_ways = pairs.into_iter().flat_map(|(one, other)| [(one, other), (other, one)]);
    both_ways.find(|pair| pair.0 == predicate).expect("an integer predicate").1
}

/// What follows when `condition` has the value `truth`.
fn implied(graph: &Graph, condition: NodeId, truth: bool) -> Implied {
    let mut guards = Implied::new();
    let mut parts: SmallVec<NodeId, 4> = [condition].into();
    for _ in 0..LIMIT {
        let Some(part) = parts.pop() else { break };
        let operand = |slot| graph.operand(part, slot);
        match (graph.nodes[part].op, truth) {
            (Op::Binary(Opcode::And), true) | (Op::Binary(Opcode::Or), false) => parts.extend([operand(0), operand(1)]),
            (Op::Select, true) if graph.constant(operand(2)) == Some(0) => parts.extend([operand(0), operand(1)]),
            (Op::Select, false) if graph.constant(operand(1)) == Some(-1) => parts.extend([operand(0), operand(2)]),
            (Op::Compare(predicate), _) => {
                let holds = if truth { predicate } else { inverse(predicate) };
                for (subject, predicate, other) in [(0, holds, 1), (1, holds.mirrored(), 0)] {
                    let subject = operand(subject);
                    let guard = Guard {
                        subject,
                        offset: 0,
                        predicate,
                        other: operand(other),
                        is_of_select: false,
                        outer: None,
                    };
                    match graph.nodes[subject].op {
                        Op::Constant => continue,
                        Op::Binary(Opcode::Add) => {
                            guards.extend(graph.constant(graph.operand(subject, 1)).map(|offset| Guard {
                                subject: graph.operand(subject, 0),
                                offset,
                                ..guard
                            }))
                        }
                        _ => {}
                    }
                    guards.push(guard);
                }
            }
            _ => {}
        }
    }
    guards
}

fn implied_by_edge(graph: &Graph, from: BlockId, to: BlockId) -> Implied {
    let branch = graph.flow.blocks[from].handle.terminator();
    let Some(condition) = branch.condition().filter(|_| branch.opcode() == Opcode::Br) else { return Implied::new() };
    let mut taken = branch.successors().map(|target| target == graph.flow.blocks[to].handle);
    match (taken.next(), taken.next(), graph.id(condition)) {
        (Some(yes), Some(no), Some(condition)) if yes != no => implied(graph, condition, yes),
        _ => Implied::new(),
    }
}

impl Guards {
    pub fn find(graph: &Graph) -> Self {
        let blocks = &graph.flow.blocks;
        let mut guards = Self { all: Vec::new(), innermost: vec![None; graph.uses.len()] };
        let read_in_block = Groups::new(blocks.len(), graph.uses.iter().map(|operand| operand.block).zip(0..));
        let mut current = vec![None; graph.nodes.len()];
        // The guards in force, each with the block at which it stops holding.
        let mut open: Vec<(BlockId, u32)> = Vec::new();
        for (block, info) in blocks.iter().enumerate() {
            while let Some((_, ended)) = open.pop_if(|(end, _)| *end <= block) {
                let guard = guards.all[ended as usize];
                current[guard.subject] = guard.outer;
            }
            let mut assume = |guards: &mut Self, current: &mut [Option<u32>], holding: Implied| {
                for guard in holding {
                    let id = guards.add(guard, current[guard.subject]);
                    current[guard.subject] = Some(id);
                    open.push((info.subtree_end, id));
                }
            };
            if info.incoming_edges == 1 {
                assume(&mut guards, &mut current, implied_by_edge(graph, info.dominator, block));
            }
            for id in graph.in_block(block).filter(|&id| graph.nodes[id].op != Op::Phi) {
                let node = &graph.nodes[id];
                node.operands.clone().for_each(|at| guards.innermost[at] = current[graph.uses[at].value]);
                if node.op == Op::Assume {
                    assume(&mut guards, &mut current, implied(graph, graph.operand(id, 0), true));
                } else if node.op == Op::Select && node.width > 1 {
                    for (slot, truth) in [(1, true), (2, false)] {
                        guards.restrict(
                            graph,
                            graph.operand_use(id, slot),
                            implied(graph, graph.operand(id, 0), truth),
                        );
                    }
                }
            }
            for &at in read_in_block.get(block) {
                let (value, user) = (graph.uses[at].value, &graph.nodes[graph.uses[at].user]);
                if user.op == Op::Phi && graph.nodes[value].op != Op::Constant {
                    guards.innermost[at] = current[value];
                    guards.restrict(graph, at, implied_by_edge(graph, block, user.block));
                }
            }
        }
        guards
    }

    fn add(&mut self, guard: Guard, outer: Option<u32>) -> u32 {
        self.all.push(Guard { outer, ..guard });
        self.all.len() as u32 - 1
    }

    /// Adds guards that hold for this use alone.
    fn restrict(&mut self, graph: &Graph, at: UseId, holding: Implied) {
        for guard in holding.into_iter().filter(|guard| guard.subject == graph.uses[at].value) {
            let is_of_select = graph.nodes[graph.uses[at].user].op == Op::Select;
            self.innermost[at] = Some(self.add(Guard { is_of_select, ..guard }, self.innermost[at]));
        }
    }

    pub fn of(&self, at: UseId) -> impl Iterator<Item = &Guard> {
        let guard = |id: Option<u32>| id.map(|id| &self.all[id as usize]);
        std::iter::successors(guard(self.innermost[at]), move |inner| guard(inner.outer)).take(LIMIT)
    }
}
