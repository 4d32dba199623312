//! A function's integer values as plain data.

use super::flow::{BlockId, Flow, LoopId};
use super::op::Op;
use crate::graph::Groups;
use crate::llvm::{Flags, Inst, Opcode, Type, Value};
use rustc_hash::FxHashMap;

/// Instructions come first, each after those that dominate it. Arguments and constants follow.
pub type NodeId = usize;
pub type UseId = usize;

pub struct Node {
    pub value: Value,
    pub op: Op,
    /// Of each lane of the result; zero if that is no integer.
    pub width: u32,
    /// Of the data operands; zero for scalars.
    pub lanes: u32,
    pub flags: Flags,
    pub block: BlockId,
    /// The integer operands. Unless the node is opaque or a phi, these are in their slots.
    pub operands: std::ops::Range<UseId>,
}

#[derive(Clone, Copy)]
pub struct Use {
    pub value: NodeId,
    pub user: NodeId,
    pub slot: u32,
    /// Where the value is read: for a phi, at the end of the block that it comes from.
    pub block: BlockId,
}

/// The reachable instructions that have an integer operand or result.
pub struct Graph {
    pub flow: Flow,
    pub nodes: Vec<Node>,
    pub uses: Vec<Use>,
    ids: FxHashMap<Value, NodeId>,
    /// The first node of each block, and then the first that is no instruction.
    block_starts: Vec<NodeId>,
    by_value: Groups<UseId>,
}

impl Node {
    pub fn inst(&self) -> Inst {
        self.value.as_inst().expect("the node is an instruction")
    }

    pub fn opcode(&self) -> Option<Opcode> {
        self.value.as_inst().map(Inst::opcode)
    }
}

/// The width and lanes of a type, as in a `Node`. Asking LLVM each time would dominate the reading.
#[derive(Default)]
struct Shapes(FxHashMap<Type, (u32, u32)>);

impl Shapes {
    fn of(&mut self, value: Value) -> (u32, u32) {
        let ty = value.ty();
        *self.0.entry(ty).or_insert_with(|| (ty.scalar().int_width().unwrap_or(0), ty.lanes().unwrap_or(0)))
    }
}

impl Graph {
    pub fn read(flow: Flow) -> Self {
        let mut shapes = Shapes::default();
        let (mut nodes, mut uses, mut used, mut block_starts) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (block, info) in flow.blocks.iter().enumerate() {
            block_starts.push(nodes.len());
            for inst in info.handle.insts() {
                let (width, mut lanes) = shapes.of(*inst);
                let (user, first) = (nodes.len(), uses.len());
                let mut add = |slot: usize, value, block| {
                    uses.push(Use { value: 0, user, slot: slot as u32, block });
                    used.push(value);
                };
                match inst.as_phi() {
                    Some(_) if width == 0 => {}
                    Some(phi) => {
                        for (slot, (value, source)) in phi.incoming().enumerate() {
                            flow.id(source).into_iter().for_each(|source| add(slot, value, source));
                        }
                    }
                    None => {
                        let count = if inst.opcode() == Opcode::Switch { 1 } else { usize::MAX };
                        for (slot, value) in inst.operands().take(count).enumerate() {
                            if shapes.of(value).0 > 0 {
                                add(slot, value, block);
                            }
                        }
                    }
                }
                let operands = first..uses.len();
                if width > 0 || !operands.is_empty() {
                    let op = if operands.is_empty() { Op::Opaque } else { Op::of(inst, width > 0) };
                    if op.is_data(0) {
                        lanes = lanes.max(shapes.of(used[first]).1);
                    }
                    let flags = if op == Op::Opaque { Flags::empty() } else { inst.flags() };
                    nodes.push(Node { value: *inst, op, width, lanes, flags, block, operands });
                }
            }
        }
        block_starts.push(nodes.len());

        let mut ids: FxHashMap<_, _> = nodes.iter().enumerate().map(|(id, node)| (node.value, id)).collect();
        for (operand, value) in uses.iter_mut().zip(used) {
            operand.value = *ids.entry(value).or_insert_with(|| {
                let op = if value.as_constant().is_some() { Op::Constant } else { Op::Opaque };
                let (width, lanes) = shapes.of(value);
                nodes.push(Node { value, op, width, lanes, flags: Flags::empty(), block: 0, operands: 0..0 });
                nodes.len() - 1
            });
        }
        let by_value = Groups::new(nodes.len(), uses.iter().map(|operand| operand.value).zip(0..));
        Self { flow, nodes, uses, ids, block_starts, by_value }
    }

    pub fn id(&self, value: Value) -> Option<NodeId> {
        self.ids.get(&value).copied()
    }

    pub fn instructions(&self) -> std::ops::Range<NodeId> {
        0..self.block_starts[self.flow.blocks.len()]
    }

    pub fn in_block(&self, block: BlockId) -> std::ops::Range<NodeId> {
        self.block_starts[block]..self.block_starts[block + 1]
    }

    /// In order, and without those of inner loops.
    pub fn in_loop(&self, id: LoopId) -> impl Iterator<Item = NodeId> {
        self.flow.loops[id].blocks.iter().flat_map(|&block| self.in_block(block))
    }

    /// Edits the IR, and leaves the graph as it was read.
    pub fn set_use(&self, at: UseId, new: Value) {
        self.nodes[self.uses[at].user].inst().set_operand(self.uses[at].slot as usize, new);
    }

    pub fn uses_of(&self, node: NodeId) -> &[UseId] {
        self.by_value.get(node)
    }

    pub fn users(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.uses_of(node).iter().map(|&at| self.uses[at].user)
    }

    pub fn operand_use(&self, node: NodeId, slot: usize) -> UseId {
        self.nodes[node].operands.start + slot
    }

    pub fn operand(&self, node: NodeId, slot: usize) -> NodeId {
        self.uses[self.operand_use(node, slot)].value
    }

    pub fn operands(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        self.nodes[node].operands.clone().map(|at| self.uses[at].value)
    }

    pub fn is_data(&self, at: UseId) -> bool {
        self.nodes[self.uses[at].user].op.is_data(self.uses[at].slot)
    }

    pub fn data_uses(&self, node: NodeId) -> impl Iterator<Item = UseId> {
        self.nodes[node].operands.clone().filter(|&at| self.is_data(at))
    }

    /// The width that narrowing would lower: a cast's source, and else the width that the node computes in.
    pub fn working_width(&self, node: NodeId) -> u32 {
        match self.nodes[node].op {
            Op::Constant | Op::Opaque | Op::Assume => 0,
            op if op.is_root() || op.is_cast() => self.nodes[self.operand(node, 0)].width,
            _ => self.nodes[node].width,
        }
    }

    /// The value of a scalar or splat constant of at most 128 bits, sign-extended.
    pub fn constant(&self, node: NodeId) -> Option<i128> {
        let Node { value, op: Op::Constant, lanes, .. } = self.nodes[node] else { return None };
        if lanes == 0 { value.as_signed() } else { value.as_constant()?.splat_value()?.as_signed() }
    }

    /// Marks `seeds` and all that they are computed from, without passing a node that `enter` refuses.
    pub fn mark_sources(&self, marks: &mut [bool], mut seeds: Vec<NodeId>, enter: impl Fn(NodeId) -> bool) {
        while let Some(node) = seeds.pop() {
            if enter(node) && !std::mem::replace(&mut marks[node], true) && self.nodes[node].op != Op::Opaque {
                seeds.extend(self.operands(node));
            }
        }
    }
}
