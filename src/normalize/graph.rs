//! A function as plain data.

pub use super::motion::Motion;
use crate::graph::Groups;
use crate::llvm::{Inst, Opcode, Type, Value};
use std::ops::{Index, IndexMut, Range};

/// Arguments come first. Then, in the normal layout, comes each block and its instructions in the input's order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One `T` for each node.
#[derive(Clone, Debug, Default)]
pub struct Table<T>(pub Vec<T>);

impl<T> Index<Id> for Table<T> {
    type Output = T;
    #[inline]
    fn index(&self, id: Id) -> &T {
        &self.0[id.index()]
    }
}

impl<T> IndexMut<Id> for Table<T> {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut T {
        &mut self.0[id.index()]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Argument,
    Block { terminator: Id },
    Inst(Opcode, Motion),
}

/// How the first two operands may trade places.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symmetry {
    None,
    Commutative,
    /// A compare that reads "less than".
    Less,
    Greater,
}

pub struct Node {
    pub value: Value,
    pub ty: Type,
    pub kind: Kind,
    pub symmetry: Symmetry,
    pub has_result: bool,
    /// The operation and its constant operands.
    pub label: u64,
    /// The block of an instruction; otherwise the node itself.
    pub block: Id,
    /// The number of the step that an instruction is, or must stay above. Steps count through the whole function.
    pub deadline: u32,
    pub(super) operands: Range<u32>,
}

impl Node {
    pub fn inst(&self) -> Inst {
        self.value.as_inst().expect("the node is an instruction")
    }

    pub fn opcode(&self) -> Option<Opcode> {
        if let Kind::Inst(opcode, _) = self.kind { Some(opcode) } else { None }
    }

    pub fn motion(&self) -> Option<Motion> {
        if let Kind::Inst(_, motion) = self.kind { Some(motion) } else { None }
    }

    pub fn is_block(&self) -> bool {
        matches!(self.kind, Kind::Block { .. })
    }

    pub fn is_phi(&self) -> bool {
        self.opcode() == Some(Opcode::Phi)
    }

    pub fn is_step(&self) -> bool {
        self.motion().is_some_and(Motion::is_step)
    }
}

/// In the order in which commutative operands stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Node(Id),
    Global(u64),
    Constant(u64),
}

#[derive(Clone, Copy, Debug)]
pub struct Operand {
    pub source: Source,
    /// What the operand is to its user, whatever the order: commutative operands share a role, a switch's target has
    /// a hash of its case, and a phi's entry has the id of its block.
    pub role: u32,
}

impl Operand {
    #[inline]
    pub fn node(&self) -> Option<Id> {
        if let Source::Node(id) = self.source { Some(id) } else { None }
    }

    /// The hash of a constant, or what `of_node` says.
    pub fn hash(&self, of_node: impl FnOnce(Id) -> u64) -> u64 {
        match self.source {
            Source::Node(id) => of_node(id),
            Source::Global(hash) | Source::Constant(hash) => hash,
        }
    }
}

pub struct Graph {
    pub nodes: Table<Node>,
    /// In the normal layout.
    pub blocks: Vec<Id>,
    operands: Vec<Operand>,
    uses: Groups<(Id, u32)>,
}

impl Graph {
    pub(super) fn new(nodes: Table<Node>, blocks: Vec<Id>, operands: Vec<Operand>) -> Self {
        let mut graph = Self { nodes, blocks, operands, uses: Groups::default() };
        let edges = graph.ids().flat_map(|user| {
            graph.operands(user).iter().filter_map(move |operand| Some((operand.node()?.index(), (user, operand.role))))
        });
        graph.uses = Groups::new(graph.nodes.0.len(), edges);
        graph
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + Clone + use<> {
        (0..self.nodes.0.len() as u32).map(Id)
    }

    pub fn table<T>(&self, entry: impl FnMut(&Node) -> T) -> Table<T> {
        Table(self.nodes.0.iter().map(entry).collect())
    }

    /// In the input's order, except that phi entries and switch cases are sorted. Branch targets come last.
    pub fn operands(&self, id: Id) -> &[Operand] {
        let range = &self.nodes[id].operands;
        &self.operands[range.start as usize..range.end as usize]
    }

    /// Each user, and the role that the node has there.
    pub fn uses(&self, id: Id) -> &[(Id, u32)] {
        self.uses.get(id.index())
    }

    pub fn insts(&self, block: Id) -> impl DoubleEndedIterator<Item = Id> + Clone + use<> {
        (block.0 + 1..=self.terminator(block).0).map(Id)
    }

    pub fn terminator(&self, block: Id) -> Id {
        let Kind::Block { terminator } = self.nodes[block].kind else { panic!("the node is not a block") };
        terminator
    }
}

impl Index<Id> for Graph {
    type Output = Node;
    #[inline]
    fn index(&self, id: Id) -> &Node {
        &self.nodes[id]
    }
}
