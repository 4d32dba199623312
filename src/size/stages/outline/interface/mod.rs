//! What passes between a set of similar regions and the code around them, and whether one helper can serve them.
//!
//! This reads the stream alone, and checks the match again by another method than the search used.

mod calling;
mod exceptions;
mod live_outs;

use crate::analysis::references::symbols_in;
use crate::llvm::{Opcode, Type};
use crate::similarity::tokens::Tokens;
use crate::size::share::legality::Mobility;
use crate::size::share::stream::{Pos, Role, Source, Stream};
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::ops::Range;

/// The nodes at `offsets` from each of `anchors`. The anchors fix the order of commutative operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Regions {
    pub anchors: Vec<Pos>,
    pub offsets: Range<u32>,
}

impl Regions {
    pub fn len(&self) -> u32 {
        self.offsets.len() as u32
    }

    pub fn range(&self, member: usize) -> Range<Pos> {
        self.anchors[member] + self.offsets.start..self.anchors[member] + self.offsets.end
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<Pos>> + Clone {
        (0..self.anchors.len()).map(|member| self.range(member))
    }
}

/// What an operand is inside the helper.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binding {
    /// The node at this offset from the start of the region.
    Local(u32),
    Parameter(usize),
    Constant(Source),
    /// For a target, an index into `Interface::edges`.
    Edge(usize),
    /// For a phi's edge, the entry of the helper.
    Entry,
    /// For an invoke's unwind target, the caller's pad.
    Unwind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Exit {
    /// To the node after the region.
    Onward,
    Return,
    /// To this label of each member.
    Label(Vec<Pos>),
}

/// One way out of the region.
pub struct Edge {
    /// The offset of the last node that runs.
    pub from: u32,
    pub exit: usize,
}

/// One field of the helper's return value: what it holds on each edge, if anything.
pub struct Field {
    pub ty: Type,
    pub values: Vec<Option<Binding>>,
}

/// What a phi outside the region, or the caller's `ret`, receives.
#[derive(Clone, Copy)]
pub enum Arrival {
    Field(usize),
    Outside(Source),
}

pub struct LiveOut {
    pub member: usize,
    /// `None` for the caller's return value.
    pub phi: Option<Pos>,
    /// `None` for the unwind edge.
    pub exit: Option<usize>,
    pub arrival: Arrival,
}

pub struct Interface {
    pub regions: Regions,
    /// For each parameter, what each member passes; `None` where it does not matter.
    pub parameters: Vec<(Type, Vec<Option<Source>>)>,
    /// The operands of the first member, as offset, index in the instruction, and binding.
    pub operands: Vec<(u32, u32, Role, Binding)>,
    pub exits: Vec<Exit>,
    pub edges: Vec<Edge>,
    /// The pad of each member that its invokes unwind to, if that is outside.
    pub unwind: Option<Vec<Pos>>,
    pub fields: Vec<Field>,
    /// The offset of each value that some member uses outside, and its field.
    pub outputs: Vec<(u32, usize)>,
    pub live_outs: Vec<LiveOut>,
}

/// Why the regions cannot share a helper.
pub type Refusal = &'static str;

struct Builder<'a> {
    stream: &'a Stream,
    tokens: &'a Tokens<'a>,
    ranges: Vec<Range<Pos>>,
    columns: IndexMap<Vec<Option<Source>>, Type, FxBuildHasher>,
    exits: FxHashMap<Exit, usize>,
    unwinding: Vec<u32>,
    interface: Interface,
}

/// More edges than this make the fields, which have a value for each edge, too slow to pack.
const MAX_EDGES: usize = 256;
const MAX_FIELDS: usize = 64;

impl Interface {
    pub fn of(stream: &Stream, tokens: &Tokens, regions: Regions) -> Result<Self, Refusal> {
        let ranges = regions.ranges().collect();
        let interface = Interface {
            regions,
            parameters: Vec::new(),
            operands: Vec::new(),
            exits: Vec::new(),
            edges: Vec::new(),
            unwind: None,
            fields: Vec::new(),
            outputs: Vec::new(),
            live_outs: Vec::new(),
        };
        let (columns, exits) = Default::default();
        let mut builder = Builder { stream, tokens, ranges, columns, exits, unwinding: Vec::new(), interface };
        builder.check_borders()?;
        for offset in 0..builder.interface.regions.len() {
            builder.bind_node(offset)?;
        }
        builder.find_outputs()?;
        builder.route_live_outs()?;
        builder.check_unwinding()?;
        builder.check_cleanups()?;
        builder.interface.parameters = builder.columns.into_iter().map(|(sources, ty)| (ty, sources)).collect();
        let passing = stream.function_of(builder.ranges[0].start).passing;
        let may_cross = builder.interface.crossing_types().all(|ty| passing.allows(ty));
        require(may_cross, "the target cannot pass its values unchanged")?;
        Ok(builder.interface)
    }
}

fn require(holds: bool, refusal: Refusal) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(refusal) }
}

const MISMATCH: Refusal = "the copies differ";

impl Builder<'_> {
    fn leader(&self, offset: u32) -> Pos {
        self.ranges[0].start + offset
    }

    fn check_borders(&self) -> Result<(), Refusal> {
        let stream = self.stream;
        for range in &self.ranges {
            let (first, last) = (&stream[range.start], &stream[range.end - 1]);
            let splits_phis = !last.opcode.is_terminator() && stream[range.end].opcode == Opcode::Phi;
            require(!splits_phis && first.opcode != Opcode::Phi, "a border lies among phis")?;
            require(first.opcode != Opcode::LandingPad && !last.is_floating, "a border splits an operation")?;
            let is_entered = |label: Pos| !stream.block_of(label).entries.lie_in(range);
            require(
                !(range.start + 1..range.end).any(|pos| stream[pos].is_label() && is_entered(pos)),
                "it has a second entry",
            )?;
            if first.is_label() {
                require(
                    range.contains(&stream.block_of(range.start).nodes.end.saturating_sub(1)),
                    "it starts at a bare label",
                )?;
                let enters = |phi| {
                    stream
                        .operands(phi)
                        .iter()
                        .filter(|o| o.role == Role::Edge && local(o.source, range).is_none())
                        .count()
                };
                require(stream.phis(range.start).all(|phi| enters(phi) == 1), "its phis have predecessors outside")?;
            }
        }
        Ok(())
    }

    /// The binding of values that come from outside, one for each member.
    fn input(&mut self, ty: Type, sources: Vec<Option<Source>>) -> Binding {
        let mut given = sources.iter().flatten();
        // A symbol in the helper would be kept alive by the members that do not name it.
        let may_keep = |constant| !sources.contains(&None) || symbols_in(self.stream.value(constant)).is_empty();
        match given.next() {
            Some(&first) if first.is_constant() && given.all(|other| *other == first) && may_keep(first) => {
                Binding::Constant(first)
            }
            _ => Binding::Parameter(self.columns.insert_full(sources, ty).0),
        }
    }

    fn edge(&mut self, from: u32, exit: Exit) -> Result<usize, Refusal> {
        let Interface { exits, edges, .. } = &mut self.interface;
        let exit = *self.exits.entry(exit).or_insert_with_key(|exit| {
            exits.push(exit.clone());
            exits.len() - 1
        });
        let same_node = edges.iter().enumerate().rev().take_while(|(_, edge)| edge.from == from);
        if let Some(known) = same_node.filter(|(_, edge)| edge.exit == exit).map(|(index, _)| index).next() {
            return Ok(known);
        }
        edges.push(Edge { from, exit });
        require(edges.len() <= MAX_EDGES, "it has too many exits").map(|()| edges.len() - 1)
    }

    fn bind_node(&mut self, offset: u32) -> Result<(), Refusal> {
        let (stream, lead) = (self.stream, self.leader(offset));
        let (node, count) = (&stream[lead], stream.operands(lead).len());
        for pos in self.ranges.iter().map(|range| range.start + offset) {
            require(stream[pos].symbol == node.symbol && stream.operands(pos).len() == count, MISMATCH)?;
            require(stream[pos].mobility == Mobility::Free, "it holds code that is tied to its frame")?;
        }
        if node.opcode == Opcode::Ret {
            return self.edge(offset, Exit::Return).map(drop);
        }
        for slot in 0..count {
            let operand = self.tokens.operand(self.interface.regions.anchors[0], lead, slot);
            let anchors = self.interface.regions.anchors.iter().zip(&self.ranges);
            let sources =
                anchors.map(|(&anchor, range)| self.tokens.operand(anchor, range.start + offset, slot).source);
            let inside = local(operand.source, &self.ranges[0]);
            require(sources.clone().zip(&self.ranges).all(|(source, range)| local(source, range) == inside), MISMATCH)?;
            let binding = match (inside, operand.role) {
                (Some(offset), _) => Binding::Local(offset),
                (None, Role::Edge) => Binding::Entry,
                (None, Role::Target) => {
                    let labels: Vec<Pos> = sources.filter_map(Source::node).collect();
                    if node.opcode == Opcode::Invoke && stream[labels[0]].opcode == Opcode::LandingPad {
                        require(
                            *self.interface.unwind.get_or_insert_with(|| labels.clone()) == labels,
                            "it unwinds to two pads",
                        )?;
                        self.unwinding.push(offset);
                        Binding::Unwind
                    } else {
                        Binding::Edge(self.edge(offset, Exit::Label(labels))?)
                    }
                }
                (None, _) => self.input(stream.type_of(operand.source), sources.map(Some).collect()),
            };
            self.interface.operands.push((offset, operand.index, operand.role, binding));
        }
        if offset + 1 == self.interface.regions.len() && !node.opcode.is_terminator() {
            self.edge(offset, Exit::Onward)?;
        }
        Ok(())
    }

    /// Finds a field that is free, or holds the same, on every edge where `values` has something.
    fn field(&mut self, ty: Type, values: Vec<Option<Binding>>) -> Result<usize, Refusal> {
        let fields = &mut self.interface.fields;
        let agrees =
            |field: &Field| field.values.iter().zip(&values).all(|(a, b)| a.is_none() || b.is_none() || a == b);
        let Some(index) = fields.iter().position(|field| field.ty == ty && agrees(field)) else {
            fields.push(Field { ty, values });
            return require(fields.len() <= MAX_FIELDS, "it has too many results").map(|()| fields.len() - 1);
        };
        fields[index].values.iter_mut().zip(values).for_each(|(held, new)| *held = held.or(new));
        Ok(index)
    }

    /// Whether the value at `offset` exists on an edge.
    fn reaches(&self, offset: u32, edge: &Edge) -> bool {
        let (stream, value, last) = (self.stream, self.leader(offset), self.leader(edge.from));
        if stream[value].opcode != Opcode::Invoke || value == last {
            return stream.dominates(value, last);
        }
        // An invoke's result exists only past its normal edge.
        let normal = stream.targets(value).next().filter(|label| self.ranges[0].contains(label));
        let is_sole_way_in = |label: Pos| label > value && stream.block_of(label).forward_entries == 1;
        normal.is_some_and(|label| is_sole_way_in(label) && stream.dominates(label, last))
    }

    fn find_outputs(&mut self) -> Result<(), Refusal> {
        let stream = self.stream;
        for offset in 0..self.interface.regions.len() {
            let node = &stream[self.leader(offset)];
            let is_needed = |range: &Range<Pos>| !stream[range.start + offset].uses.lie_in(range);
            if self.ranges.iter().any(is_needed) {
                require(
                    self.ranges.iter().all(|range| !(stream[range.start + offset].is_floating && is_needed(range))),
                    MISMATCH,
                )?;
                let values = self
                    .interface
                    .edges
                    .iter()
                    .map(|edge| self.reaches(offset, edge).then_some(Binding::Local(offset)));
                let field = self.field(node.ty, values.collect())?;
                self.interface.outputs.push((offset, field));
            }
        }
        Ok(())
    }
}

pub fn local(source: Source, range: &Range<Pos>) -> Option<u32> {
    source.node().filter(|pos| range.contains(pos)).map(|pos| pos - range.start)
}
