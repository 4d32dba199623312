//! Reads a block as statements: its effects, and its values that are used more than once, each with the tree that feeds it.
//!
//! Optimization leaves the turns of an unrolled loop unlike each other. It regroups sums, and shares or drops GEPs. So a
//! chain of one associative operation is one node here, and each use of a pointer has a node for its address. A word that
//! several turns read may be loaded only once, so each use can have a load of its own too.

use crate::analysis::address::Address;
use crate::analysis::target::Target;
use crate::llvm::{Block, Function, Inst, Module, Opcode, TypeKind, Value};
use crate::size::estimate::PriceList;
use crate::size::share::legality::{Passing, is_freestanding, may_join, operand_may_vary};
use crate::size::share::operation::Operations;
use crate::size::share::stream::{Freedom, is_tail_call, may_sink};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// These bound the recursion on a tree, and the work of aligning two.
const MOST_NODES: usize = 96;
const MOST_CHILDREN: usize = 16;
/// The last use of a value that leaves its block.
const BEYOND: usize = usize::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    /// Each instruction is a statement.
    None,
    Trees,
    /// A load that nothing can have changed before its last use is repeated at each.
    TreesAndLoads,
}

#[derive(Clone)]
pub enum Operation {
    /// The children are these operands of the instruction.
    Inst(Inst, SmallVec<usize, 4>),
    /// An associative and commutative operation on all the children.
    Chain(Inst),
    /// The children are a base, an index for each of these strides, and an `Offset`.
    Address(SmallVec<i64, 2>),
    Leaf(Value),
    Offset(Value),
}

pub struct Tree {
    pub operation: Operation,
    pub children: Vec<Tree>,
    /// Equal for trees that differ only in their leaves.
    pub shape: u32,
    pub nodes: usize,
    /// Its children may come in any order.
    pub is_unordered: bool,
}

impl Tree {
    pub fn leaf(&self) -> Option<Value> {
        match self.operation {
            Operation::Leaf(value) | Operation::Offset(value) => Some(value),
            _ => None,
        }
    }

    pub fn push_preorder<'a>(&'a self, nodes: &mut Vec<&'a Tree>) {
        nodes.push(self);
        self.children.iter().for_each(|child| child.push_preorder(nodes));
    }
}

pub struct Statement {
    pub root: Inst,
    pub tree: Tree,
    /// The instructions of the tree.
    pub owned: Vec<Inst>,
    pub bytes: f32,
    /// The last statement that uses its value.
    pub last_use: usize,
    /// How many barriers come before it, and how many writes, if it reads. It may sink no further.
    barriers: usize,
    writes: Option<usize>,
}

enum Input {
    Value(Value),
    Address(Address),
    Load(Inst, Address),
}

impl Input {
    fn values(&self) -> SmallVec<Value, 3> {
        match self {
            Self::Value(value) => [*value].into_iter().collect(),
            Self::Address(address) | Self::Load(_, address) => {
                [address.base].into_iter().chain(address.terms.iter().map(|it| it.0)).collect()
            }
        }
    }
}

pub struct Reader<'a> {
    module: Module,
    operations: &'a Operations,
    caller_inspectors: &'a FxHashSet<Value>,
    prices: &'a PriceList,
    passing: Passing,
    is_freestanding: bool,
    shapes: FxHashMap<Vec<u64>, u32>,
    /// The order in which the values of the block are defined.
    positions: FxHashMap<Value, usize>,
    /// The statements so far that their only user may take in.
    foldable: FxHashMap<Value, usize>,
    repeated_loads: FxHashSet<Value>,
    statements: Vec<Option<Statement>>,
    barriers: usize,
    writes: usize,
}

impl<'a> Reader<'a> {
    pub fn new(
        function: Function,
        operations: &'a Operations,
        caller_inspectors: &'a FxHashSet<Value>,
        prices: &'a PriceList,
    ) -> Self {
        let (module, (shapes, positions, foldable, repeated_loads, statements, barriers, writes)) =
            (function.module(), Default::default());
        let (passing, is_freestanding) = (Passing::of(function, Target::of(module)), is_freestanding(function));
        Self {
            module,
            operations,
            caller_inspectors,
            prices,
            passing,
            is_freestanding,
            shapes,
            positions,
            foldable,
            repeated_loads,
            statements,
            barriers,
            writes,
        }
    }

    pub fn read(&mut self, block: Block, folding: Folding) -> Vec<Statement> {
        let is_inner =
            |inst: &Inst| inst.as_phi().is_none() && !inst.opcode().is_terminator() && !inst.opcode().is_pad();
        let insts = block.insts().filter(is_inner).collect_vec();
        (self.positions, self.foldable) =
            (insts.iter().map(|inst| inst.value()).zip(1..).collect(), FxHashMap::default());
        self.repeated_loads =
            if folding == Folding::TreesAndLoads { self.repeatable_loads(&insts) } else { Default::default() };
        let (live, mentions) = self.live(&insts);
        for (inst, inputs) in live.into_iter().rev() {
            let statement = self.statement(inst, inputs);
            let is_single = mentions.get(&inst.value()) == Some(&1) && inst.uses().count() == 1;
            if folding != Folding::None && is_single && self.is_rollable(inst) && may_sink(inst) {
                self.foldable.insert(inst.value(), self.statements.len());
            }
            self.statements.push(Some(statement));
        }
        let mut statements = self.statements.drain(..).flatten().collect_vec();
        note_last_uses(&mut statements, &insts);
        statements
    }

    fn is_rollable(&self, inst: Inst) -> bool {
        // A row of `nop`s is there for the time that it takes.
        let is_assembly = inst.as_call().is_some_and(|call| call.callee().as_inline_asm().is_some());
        may_join(inst, self.caller_inspectors) && !is_tail_call(inst) && !is_assembly
    }

    /// Those with several users, which all compute a number from them before the next write.
    fn repeatable_loads(&self, insts: &[Inst]) -> FxHashSet<Value> {
        let loads_in = |stretch: &[Inst]| {
            let end = self.positions[&stretch[stretch.len() - 1].value()];
            let is_early = |user: Value| self.positions.get(&user).is_some_and(|&position| position <= end);
            let is_repeatable = |load: &&Inst| {
                Freedom::of(**load) == Freedom::Reads
                    && load.ty().int_width().is_some()
                    && load.atomic_mode() == 0
                    && load.operand(0).ty().address_space() == 0
                    && self.is_rollable(**load)
                    && load.uses().count() > 1
                    && load
                        .users()
                        .all(|user| is_early(user) && user.as_inst().is_some_and(|it| it.opcode().is_binary()))
            };
            stretch.iter().filter(is_repeatable).map(|load| load.value()).collect_vec()
        };
        insts.split_inclusive(|&inst| !may_sink(inst)).flat_map(loads_in).collect()
    }

    /// The operands that may differ between turns, with their indices.
    fn inputs(&self, inst: Inst) -> Vec<(usize, Input)> {
        let input = |operand: Value| match operand.ty().kind() {
            TypeKind::Pointer if operand.ty().address_space() == 0 => Input::Address(Address::of(operand, self.module)),
            _ => match operand.as_inst().filter(|_| self.repeated_loads.contains(&operand)) {
                Some(load) => Input::Load(load, Address::of(load.operand(0), self.module)),
                None => Input::Value(operand),
            },
        };
        let may_vary = |&(index, _): &(usize, Value)| operand_may_vary(inst, index, self.passing, self.is_freestanding);
        inst.operands().enumerate().filter(may_vary).map(|(index, operand)| (index, input(operand))).collect()
    }

    /// Last first, the instructions that are more than part of an address. And how often they mention each value.
    #[allow(clippy::type_complexity)]
    fn live(&self, insts: &[Inst]) -> (Vec<(Inst, Vec<(usize, Input)>)>, FxHashMap<Value, usize>) {
        let (mut live, mut mentions) = (Vec::new(), FxHashMap::<Value, usize>::default());
        for &inst in insts.iter().rev() {
            let is_mentioned = mentions.contains_key(&inst.value());
            let leaves = inst.users().any(|user| !self.positions.contains_key(&user));
            let address = Address::of(inst.value(), self.module);
            if address.base != inst.value() && !is_mentioned {
                // It stays as it is for its users in other blocks, so its operands must too.
                let values = Input::Address(address).values();
                values.into_iter().filter(|_| leaves).for_each(|value| *mentions.entry(value).or_default() += 2);
            } else if is_mentioned || leaves || !may_sink(inst) {
                let inputs = self.inputs(inst);
                inputs
                    .iter()
                    .flat_map(|(_, it)| it.values())
                    .for_each(|value| *mentions.entry(value).or_default() += 1);
                let fixed = inst.operands().enumerate().filter(|(index, _)| inputs.iter().all(|it| it.0 != *index));
                fixed.for_each(|(_, value)| *mentions.entry(value).or_default() += 2);
                live.push((inst, inputs));
            }
        }
        (live, mentions)
    }

    fn statement(&mut self, root: Inst, inputs: Vec<(usize, Input)>) -> Statement {
        let freedom = Freedom::of(root);
        let mut statement = Statement {
            root,
            tree: self.node(Operation::Leaf(*root), vec![u64::MAX, root.id()], Vec::new(), false),
            owned: vec![root],
            bytes: self.prices.bytes(root),
            last_use: 0,
            barriers: self.barriers,
            writes: (freedom == Freedom::Reads).then_some(self.writes),
        };
        if self.is_rollable(root) {
            let mut room = MOST_NODES;
            let mut child = |(index, input): &(usize, Input)| match input {
                Input::Value(value) => self.operand(*value, &mut statement, &mut room),
                Input::Load(load, address) => {
                    statement.bytes += self.prices.bytes(*load);
                    statement.writes = Some(self.writes);
                    let address = self.address(address, &mut statement, &mut room);
                    self.operation(*load, [0].into(), vec![address])
                }
                Input::Address(address) => {
                    statement.bytes += root
                        .operand(*index)
                        .as_inst()
                        .filter(|it| it.opcode() == Opcode::Gep)
                        .map_or(0.0, |gep| self.prices.bytes(gep));
                    self.address(address, &mut statement, &mut room)
                }
            };
            let children = inputs.iter().map(&mut child).collect();
            statement.tree = self.operation(root, inputs.iter().map(|it| it.0).collect(), children);
        }
        self.writes += usize::from(!matches!(freedom, Freedom::Pure | Freedom::Reads));
        self.barriers += usize::from(freedom == Freedom::Barrier);
        statement
    }

    /// The tree of `value`, if `user` may take it in, and else a leaf.
    fn operand(&mut self, value: Value, user: &mut Statement, room: &mut usize) -> Tree {
        let may_fold = |it: &mut Statement| {
            it.barriers == self.barriers
                && it.writes.is_none_or(|writes| writes == self.writes)
                && it.tree.nodes < *room
        };
        let Some(inner) = self.foldable.get(&value).and_then(|&at| self.statements[at].take_if(may_fold)) else {
            return self.node(Operation::Leaf(value), vec![0, value.ty().id()], Vec::new(), false);
        };
        *room -= inner.tree.nodes;
        user.owned.extend(inner.owned);
        user.bytes += inner.bytes;
        user.writes = user.writes.or(inner.writes);
        inner.tree
    }

    fn address(&mut self, address: &Address, user: &mut Statement, room: &mut usize) -> Tree {
        let values = Input::Address(address.clone()).values();
        let mut children = values.into_iter().map(|value| self.operand(value, user, room)).collect_vec();
        let offset = self.module.int_type(8 * self.module.pointer_bytes()).signed(address.offset.into());
        children.push(self.node(Operation::Offset(*offset), vec![1], Vec::new(), false));
        let strides: SmallVec<i64, 2> = address.terms.iter().map(|&(_, stride)| stride).collect();
        let key = [2].into_iter().chain(strides.iter().map(|&stride| stride as u64)).collect();
        self.node(Operation::Address(strides), key, children, false)
    }

    fn operation(&mut self, inst: Inst, indices: SmallVec<usize, 4>, mut children: Vec<Tree>) -> Tree {
        let (opcode, mut key) = (inst.opcode(), vec![3]);
        self.operations.describe_with_operands(inst, |at| indices.contains(&at), &mut key);
        let is_unordered = indices[..] == [0, 1] && inst.is_commutative();
        let is_associative = matches!(opcode, Opcode::Add | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor);
        if !is_unordered || !is_associative || self.operations.has_binding_metadata(inst) {
            return self.node(Operation::Inst(inst, indices), key, children, is_unordered);
        }
        for child in std::mem::take(&mut children) {
            match child.operation {
                Operation::Chain(inner)
                    if inner.opcode() == opcode && children.len() + child.children.len() < MOST_CHILDREN =>
                {
                    children.extend(child.children)
                }
                _ => children.push(child),
            }
        }
        self.node(Operation::Chain(inst), key, children, true)
    }

    fn node(&mut self, operation: Operation, mut key: Vec<u64>, mut children: Vec<Tree>, is_unordered: bool) -> Tree {
        if is_unordered {
            children.sort_by_cached_key(|child| (child.shape, self.leaf_order(child)));
        }
        key.extend(children.iter().map(|child| u64::from(child.shape)));
        key.push(children.len() as u64);
        let next = self.shapes.len() as u32;
        let nodes = 1 + children.iter().map(|child| child.nodes).sum::<usize>();
        Tree { operation, children, shape: *self.shapes.entry(key).or_insert(next), nodes, is_unordered }
    }

    /// A first guess at an order of equal shapes that is the same in each turn: older values first, then constants.
    fn leaf_order(&self, tree: &Tree) -> Vec<(bool, i128)> {
        let mut nodes = Vec::new();
        tree.push_preorder(&mut nodes);
        let rank = |leaf: Value| match leaf.as_signed() {
            Some(number) => (true, number),
            None => (false, self.positions.get(&leaf).map_or(0, |&position| position as i128)),
        };
        nodes.into_iter().filter_map(Tree::leaf).map(rank).collect()
    }
}

/// A use by part of an address counts as one by the statements that use the address.
fn note_last_uses(statements: &mut [Statement], insts: &[Inst]) {
    let owners = statements.iter().enumerate().flat_map(|(at, it)| it.owned.iter().map(move |inst| (inst.value(), at)));
    let mut reach: FxHashMap<Value, usize> = owners.collect();
    for &inst in insts.iter().rev() {
        let last_use = inst.users().map(|user| reach.get(&user).copied().unwrap_or(BEYOND)).max().unwrap_or(0);
        match reach.get(&inst.value()) {
            Some(&owner) if statements[owner].root == inst => statements[owner].last_use = last_use,
            Some(_) => {}
            None => _ = reach.insert(inst.value(), last_use),
        }
    }
}
