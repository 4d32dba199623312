//! Reads a function into a graph.

use super::digest::{self, mix, unordered};
use super::graph::{Graph, Id, Kind, Motion, Node, Operand, Source, Symmetry, Table};
use super::motion::Rules;
use crate::graph::{Layout, numbered};
use crate::llvm::{Block, Function, Inst, Opcode, Predicate, Value};
use itertools::Itertools;
use rustc_hash::FxHashMap;

pub fn graph(function: Function) -> Graph {
    let rules = Rules::of(function);
    let (mut nodes, mut blocks) = (Vec::new(), Vec::new());
    let node = |value: Value, kind, block: usize, label| Node {
        value,
        ty: value.ty(),
        kind,
        symmetry: Symmetry::None,
        has_result: !value.ty().is_void(),
        label,
        block: Id(block as u32),
        deadline: 0,
        operands: 0..0,
    };
    for (index, argument) in function.arguments().enumerate() {
        nodes.push(node(*argument, Kind::Argument, index, index as u64));
    }
    for block in laid_out(function) {
        let at = nodes.len();
        blocks.push(Id(at as u32));
        nodes.push(node(block.value(), Kind::Argument, at, digest::of_bytes("block")));
        for inst in block.insts() {
            let opcode = inst.opcode();
            let kind = Kind::Inst(opcode, rules.motion(inst, opcode));
            nodes.push(Node { symmetry: symmetry(inst), ..node(*inst, kind, at, digest::of_operation(inst, opcode)) });
        }
        nodes[at].kind = Kind::Block { terminator: Id(nodes.len() as u32 - 1) };
    }

    let mut reader = OperandReader { sources: FxHashMap::default(), operands: Vec::with_capacity(nodes.len() * 2) };
    reader.sources.reserve(nodes.len() * 3 / 2);
    reader.sources.extend(nodes.iter().zip(0..).map(|(node, id)| (node.value, Source::Node(Id(id)))));
    nodes.iter_mut().for_each(|node| reader.read(node));
    let mut graph = Graph::new(Table(nodes), blocks, reader.operands);
    set_deadlines(&mut graph);
    graph
}

/// The indices of a switch's cases, by ascending value.
pub fn case_order(switch: Inst) -> Vec<u32> {
    let keys = switch.cases().map(|(value, _)| value.as_signed().ok_or_else(|| digest::of_operand(*value)));
    keys.zip(0..).sorted_unstable().map(|(_, index)| index).collect()
}

/// Each target of a terminator in reading order, with its role.
fn for_each_target(terminator: Inst, mut visit: impl FnMut(Block, u32)) {
    if terminator.opcode() != Opcode::Switch {
        return terminator.successors().zip(1..).for_each(|(target, role)| visit(target, role));
    }
    let cases = terminator.cases().collect_vec();
    for (value, target) in case_order(terminator).into_iter().map(|index| cases[index as usize]) {
        visit(target, digest::of_operand(*value) as u32);
    }
    terminator.successors().take(1).for_each(|default| visit(default, 1));
}

fn laid_out(function: Function) -> Vec<Block> {
    let blocks = function.blocks().collect_vec();
    if blocks.len() == 1 {
        return blocks;
    }
    let (numbers, successors) =
        numbered(blocks.iter().copied(), |block, add| for_each_target(block.terminator(), |target, _| add(target)));
    let mut layout = Layout::new(blocks.len(), &successors);
    layout.place_from(0);
    if layout.order.len() < blocks.len() {
        let hashes = content_hashes(&blocks, &numbers, &layout.order);
        let unreachable = (0..blocks.len() as u32).filter(|&block| !layout.is_placed(block));
        for root in unreachable.sorted_by_cached_key(|&block| (layout.has_predecessors(block), hashes[block as usize]))
        {
            layout.place_from(root);
        }
    }
    layout.order.iter().map(|&number| blocks[number as usize]).collect()
}

/// No edge orders unreachable blocks, so they go by what they hold, what they give to phis, and where they lead.
fn content_hashes(blocks: &[Block], numbers: &FxHashMap<Block, u32>, reachable: &[u32]) -> Vec<u64> {
    let arguments: FxHashMap<Value, u64> = blocks[0].function().arguments().map(Value::from).zip(1..).collect();
    let places: FxHashMap<Block, u64> = reachable.iter().map(|&number| blocks[number as usize]).zip(1..).collect();
    let of_leaf = |value: Value| match value.as_inst() {
        Some(inst) => mix(digest::of_operation(inst, inst.opcode()), places.get(&inst.block()).copied().unwrap_or(0)),
        None if value.as_block().is_some() => 0,
        None => arguments.get(&value).map_or_else(|| digest::of_operand(value), |&number| mix(number, 0)),
    };
    let with_operands = |inst: Inst, of_operand: &dyn Fn(Value) -> u64| {
        let is_ordered = symmetry(inst) == Symmetry::None && !matches!(inst.opcode(), Opcode::Phi | Opcode::Switch);
        let operands = inst.operands().zip(0..).map(|(value, at)| mix(of_operand(value), at * u64::from(is_ordered)));
        mix(of_leaf(*inst) ^ u64::from(inst.flags().bits()), unordered(operands))
    };
    let insts = blocks.iter().flat_map(|block| block.insts());
    let near: FxHashMap<Value, u64> = insts.map(|inst| (*inst, with_operands(inst, &of_leaf))).collect();
    let of_value = |value: Value| near.get(&value).copied().unwrap_or_else(|| of_leaf(value));
    let of_block = |block: &Block| unordered(block.insts().map(|inst| with_operands(inst, &of_value)));
    let mut hashes = blocks.iter().map(of_block).collect_vec();
    for phi in blocks.iter().flat_map(|block| block.phis()) {
        for (value, source) in phi.incoming() {
            let hash = &mut hashes[numbers[&source] as usize];
            *hash = hash.wrapping_add(mix(of_value(value), near[&phi.value()]));
        }
    }
    reachable.iter().zip(0..).for_each(|(&block, place)| hashes[block as usize] = place);
    for _ in 0..3 {
        let with_targets = |(block, &own): (&Block, &u64)| {
            let mut hash = own;
            for_each_target(block.terminator(), |target, role| {
                hash = mix(hash ^ u64::from(role), hashes[numbers[&target] as usize])
            });
            hash
        };
        hashes = blocks.iter().zip(&hashes).map(with_targets).collect();
    }
    hashes
}

fn symmetry(inst: Inst) -> Symmetry {
    use Predicate::*;
    match inst.predicate() {
        Some(test) if test == test.mirrored() => Symmetry::Commutative,
        Some(Ult | Ule | Slt | Sle) => Symmetry::Less,
        Some(test @ Float(_)) if test > test.mirrored() => Symmetry::Less,
        Some(_) => Symmetry::Greater,
        None if inst.is_commutative() => Symmetry::Commutative,
        None => Symmetry::None,
    }
}

struct OperandReader {
    sources: FxHashMap<Value, Source>,
    operands: Vec<Operand>,
}

impl OperandReader {
    fn source(&mut self, value: Value) -> Source {
        *self.sources.entry(value).or_insert_with(|| {
            let hash = digest::of_operand(value);
            if value.as_global().is_some() { Source::Global(hash) } else { Source::Constant(hash) }
        })
    }

    fn push(&mut self, value: Value, role: u32) {
        let source = self.source(value);
        self.operands.push(Operand { source, role });
    }

    /// Reads the operands of a node, and adds the constant ones to its label.
    fn read(&mut self, node: &mut Node) {
        let Some(opcode) = node.opcode() else { return };
        let (inst, first) = (node.inst(), self.operands.len());
        if opcode == Opcode::Phi {
            for (value, block) in inst.as_phi().into_iter().flat_map(|phi| phi.incoming()) {
                let Source::Node(block) = self.source(block.value()) else { panic!("a phi names a foreign block") };
                self.push(value, block.0);
            }
            self.operands[first..].sort_by_key(|entry| entry.role);
        } else if opcode.is_terminator() {
            let count = if opcode == Opcode::Switch { 1 } else { usize::MAX };
            let inputs = inst.operands().take(count).filter(|value| value.as_block().is_none());
            inputs.zip(0..).for_each(|(value, role)| self.push(value, role));
            for_each_target(inst, |target, role| self.push(target.value(), role));
        } else {
            for (value, at) in inst.operands().zip(0..) {
                let role = match (node.symmetry, at) {
                    (Symmetry::Commutative, 1) => 0,
                    (Symmetry::Greater, _) => 1 - at,
                    _ => at,
                };
                self.push(value, role);
            }
        }
        node.operands = first as u32..self.operands.len() as u32;
        let role = |operand: &Operand| if opcode == Opcode::Phi { 0 } else { operand.role.into() };
        let constants = self.operands[first..].iter().filter(|operand| operand.node().is_none());
        node.label = mix(node.label, unordered(constants.map(|operand| mix(role(operand), operand.hash(|_| 0)))));
    }
}

/// Numbers the steps, and gives every other instruction the first step that it may not cross.
fn set_deadlines(graph: &mut Graph) {
    let mut steps = 0;
    for at in 0..graph.blocks.len() {
        let insts = graph.insts(graph.blocks[at]);
        // Unreachable code can use a value before its definition. No order suits such a block, so it keeps its own.
        let is_knotted = insts.clone().filter(|&id| !graph[id].is_phi()).any(|id| {
            let mut sources = graph.operands(id).iter().filter_map(Operand::node);
            sources.any(|source| source >= id && graph[source].block == graph[id].block)
        });
        for id in insts.clone() {
            if let Kind::Inst(_, motion) = &mut graph.nodes[id].kind {
                if is_knotted && !motion.opens_block() {
                    *motion = Motion::Fence;
                }
                steps += u32::from(motion.is_step());
            }
        }
        let (mut step, mut barrier, mut fence) = (steps, steps, steps);
        for id in insts.rev() {
            let node = &mut graph.nodes[id];
            step -= u32::from(node.is_step());
            match node.motion() {
                Some(Motion::Fence) => (barrier, fence) = (step, step),
                Some(Motion::Barrier) => barrier = step,
                _ => {}
            }
            node.deadline = match node.motion() {
                Some(motion) if motion.opens_block() => steps - 1,
                Some(Motion::Free) => fence,
                Some(Motion::Trapping) => barrier,
                _ => step,
            };
        }
    }
}
