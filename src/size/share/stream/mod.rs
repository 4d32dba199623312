//! Functions as plain data: one array of nodes, in an order that follows from structure alone.
//!
//! A *node* is an instruction or the label that opens a block; a landingpad serves as its block's label. Blocks come
//! in a topological order that keeps loops whole, and an instruction without effects comes just before its first user.
//! A constant-offset GEP *floats*: it folds into its users in machine code, so each user gets its own copy of it.
//! Hints (see `legality::Hint`) are no nodes.

mod calls;
mod layout;
mod read;
mod schedule;
mod symbols;

use super::callees::Callees;
use super::legality::{Hint, Mobility, Passing};
use crate::graph::Nesting;
use crate::llvm::{Block, Dominance, Function, Inst, Opcode, Type, Value};
use std::ops::Range;

pub use calls::{is_call, is_tail_call};
use read::Reader;
pub use schedule::{Freedom, may_sink};

/// The index of a node.
pub type Pos = u32;

/// Stands for a use that is in no node, such as one in unreachable code.
pub const NOWHERE: Pos = Pos::MAX;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Node(Pos),
    /// An index into `Stream::leaves`.
    Argument(u32),
    /// An index into `Stream::leaves`.
    Constant(u32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    Callee,
    /// The label that a terminator goes to.
    Target,
    /// The terminator that the phi value before it arrives from.
    Edge,
}

/// An operand that may differ between copies. Fixed ones are part of the node's symbol.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub source: Source,
    pub role: Role,
    /// Its index in the instruction.
    pub index: u32,
}

/// The span of the nodes that name something.
#[derive(Clone, Copy, Debug)]
pub struct Mentions {
    pub first: Pos,
    pub last: Pos,
    pub count: u32,
}

impl Mentions {
    const NONE: Self = Self { first: NOWHERE, last: 0, count: 0 };

    fn add(&mut self, pos: Pos) {
        *self = Self { first: self.first.min(pos), last: self.last.max(pos), count: self.count + 1 };
    }

    pub fn lie_in(self, range: &Range<Pos>) -> bool {
        self.count == 0 || range.start <= self.first && self.last < range.end
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    /// `None` for a plain label.
    pub inst: Option<Inst>,
    /// `Unknown` for a plain label.
    pub opcode: Opcode,
    pub ty: Type,
    /// Equal for nodes that one instruction can stand for.
    pub symbol: u32,
    pub block: u32,
    /// Of its value. A phi uses a value at the terminator of the edge.
    pub uses: Mentions,
    operands: Range<u32>,
    pub mobility: Mobility,
    pub is_floating: bool,
    pub is_commutative: bool,
    pub may_throw: bool,
    /// A call in machine code too, unlike most intrinsics.
    pub is_call: bool,
    /// A call that the back end turns into a jump.
    pub is_tail_call: bool,
}

impl Node {
    pub fn is_label(&self) -> bool {
        self.inst.is_none() || self.opcode == Opcode::LandingPad
    }

    pub fn instruction(&self) -> Inst {
        self.inst.expect("a plain label has no instruction")
    }
}

pub struct BlockInfo {
    pub block: Block,
    pub nodes: Range<Pos>,
    dominance: Dominance,
    pub nesting: Nesting,
    pub function: u32,
    /// The terminators that go to it, and how many of those edges come from earlier blocks.
    pub entries: Mentions,
    pub forward_entries: u32,
    /// False only if no path leads from the block back to it.
    pub may_repeat: bool,
}

/// A hint that stands just before the node at `before`.
#[derive(Clone, Copy)]
pub struct Marker {
    pub inst: Inst,
    pub hint: Hint,
    /// The alloca of a lifetime marker.
    pub slot: Option<Pos>,
    pub before: Pos,
}

pub struct FunctionInfo {
    pub function: Function,
    pub nodes: Range<Pos>,
    /// Indices into `Stream::leaves`.
    pub arguments: Range<u32>,
    /// Equal for functions that may share code.
    pub environment: u32,
    pub owns_memory: bool,
    pub passing: Passing,
    /// Hints that may be dropped and the instructions that feed only them, users first.
    pub disposable: Vec<Inst>,
}

#[derive(Default)]
pub struct Stream {
    pub nodes: Vec<Node>,
    operands: Vec<Operand>,
    /// Arguments and constants, in order of first appearance.
    pub leaves: Vec<Value>,
    pub blocks: Vec<BlockInfo>,
    pub functions: Vec<FunctionInfo>,
    /// In order of position.
    pub markers: Vec<Marker>,
}

impl std::ops::Index<Pos> for Stream {
    type Output = Node;
    fn index(&self, pos: Pos) -> &Node {
        &self.nodes[pos as usize]
    }
}

impl Stream {
    /// The stream of `functions`, with hints looked through.
    pub fn of(functions: &[Function]) -> Self {
        Self::with_callees(functions, Callees::Any)
    }

    /// The same, where only some callees may differ between copies.
    pub fn with_callees(functions: &[Function], callees: Callees) -> Self {
        Reader::default().read_all(functions, callees)
    }

    /// A compare's come in the canonical direction, and a phi's as value and edge, in order of the edges.
    pub fn operands(&self, pos: Pos) -> &[Operand] {
        &self.operands[self.operand_range(pos)]
    }

    /// Where a node's operands lie among those of the whole stream.
    pub fn operand_range(&self, pos: Pos) -> Range<usize> {
        self[pos].operands.start as usize..self[pos].operands.end as usize
    }

    pub fn block_of(&self, pos: Pos) -> &BlockInfo {
        &self.blocks[self[pos].block as usize]
    }

    pub fn function_of(&self, pos: Pos) -> &FunctionInfo {
        &self.functions[self.block_of(pos).function as usize]
    }

    pub fn value(&self, source: Source) -> Value {
        match source {
            Source::Node(pos) => self[pos].instruction().into(),
            Source::Argument(leaf) | Source::Constant(leaf) => self.leaves[leaf as usize],
        }
    }

    pub fn type_of(&self, source: Source) -> Type {
        match source {
            Source::Node(pos) => self[pos].ty,
            _ => self.value(source).ty(),
        }
    }

    /// How many nodes of `range` are instructions other than labels.
    pub fn instructions_in(&self, range: Range<Pos>) -> u32 {
        let first_block = self[range.start].block + u32::from(!self[range.start].is_label());
        range.len() as u32 - (self[range.end - 1].block + 1 - first_block)
    }

    /// The phis of the block that `label` opens.
    pub fn phis(&self, label: Pos) -> impl Iterator<Item = Pos> {
        (label + 1..).take_while(|&pos| self[pos].opcode == Opcode::Phi)
    }

    /// The value that a phi takes from the block that `terminator` ends.
    pub fn incoming(&self, phi: Pos, terminator: Pos) -> Source {
        let (entries, _) = self.operands(phi).as_chunks::<2>();
        let at = entries.binary_search_by_key(&Some(terminator), |[_, edge]| edge.source.node());
        entries[at.expect("a phi has an entry for each edge")][0].source
    }

    /// The labels that a terminator goes to, in operand order.
    pub fn targets(&self, pos: Pos) -> impl Iterator<Item = Pos> {
        self.operands(pos)
            .iter()
            .filter(|operand| operand.role == Role::Target)
            .filter_map(|target| target.source.node())
    }

    /// Whether the node at `earlier` has run whenever the one at `later` is reached.
    pub fn dominates(&self, earlier: Pos, later: Pos) -> bool {
        earlier <= later && self.block_of(earlier).dominance.dominates(self.block_of(later).dominance)
    }

    /// The markers that stand before a node of `range`.
    pub fn markers_in(&self, range: Range<Pos>) -> &[Marker] {
        let index = |pos| self.markers.partition_point(|marker| marker.before < pos);
        &self.markers[index(range.start)..index(range.end)]
    }
}

impl Source {
    pub fn node(self) -> Option<Pos> {
        match self {
            Source::Node(pos) => Some(pos),
            _ => None,
        }
    }

    /// Differs for each source of one stream.
    pub fn number(self) -> u64 {
        match self {
            Source::Node(pos) => u64::from(pos) << 1,
            Source::Argument(leaf) | Source::Constant(leaf) => u64::from(leaf) << 1 | 1,
        }
    }

    pub fn is_constant(self) -> bool {
        matches!(self, Source::Constant(_))
    }
}
