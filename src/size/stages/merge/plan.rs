//! Works out the shared body of a family as plain data: where each operand comes from, and where control goes.

use super::family::{Column, Family, MAX_MEMBERS, Mask};
use super::variables::{Variable, Variables};
use crate::llvm::{Call, Opcode, Type};
use crate::size::share::identity::{is_settled, may_rebuild};
use crate::size::share::stream::{Pos, Role, Source, Stream};
use itertools::Itertools;
use smallvec::SmallVec;

/// What differs by member: one arm for each distinct thing, with the members that have it.
pub type Arms<T> = SmallVec<(Mask, T), 1>;

pub fn members_of_arms<T>(arms: &Arms<T>) -> Mask {
    arms.iter().fold(0, |all, (members, _)| all | members)
}

fn add_arm<T: PartialEq>(arms: &mut Arms<T>, member: usize, thing: T) {
    match arms.iter_mut().find(|(_, known)| *known == thing) {
        Some((mask, _)) => *mask |= 1 << member,
        None => arms.push((1 << member, thing)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    Variable(Variable),
    Constant(Source),
    /// An index into `Plan::extras`.
    Extra(usize),
    /// As a callee, the member itself.
    Recursion,
}

/// A value that an instruction or a phi needs.
pub struct Need {
    pub column: usize,
    /// The operand's index in the first member's instruction. `None` for what a phi receives on an edge of the column.
    pub index: Option<u32>,
    pub arms: Arms<Origin>,
}

impl Need {
    /// The operand's index, if an instruction now gets a register where it had a constant.
    pub fn parameterized_operand(&self) -> Option<u32> {
        let is_chosen =
            self.arms.len() > 1 && self.arms.iter().any(|(_, origin)| matches!(origin, Origin::Constant(_)));
        self.index.filter(|_| is_chosen || matches!(self.arms[0].1, Origin::Extra(_)))
    }
}

/// One target of a terminator.
pub struct Edge {
    pub column: usize,
    pub index: u32,
    /// The columns of the labels.
    pub targets: Arms<usize>,
    /// The variable of each phi there, and an index into `Plan::needs`.
    pub phis: Vec<(Variable, usize)>,
}

/// A parameter for constants that differ.
pub struct Extra {
    pub ty: Type,
    /// For each member; `None` where it does not matter.
    pub constants: Vec<Option<Source>>,
}

pub struct Plan<'a> {
    pub variables: Variables<'a>,
    /// The operands of the columns in order, then what the phis receive.
    pub needs: Vec<Need>,
    pub operand_count: usize,
    pub edges: Vec<Edge>,
    /// For each column that is no terminator, the columns that its members go on with.
    pub onward: Vec<Arms<usize>>,
    pub extras: Vec<Extra>,
    /// Whether the body must know which member it runs for.
    pub has_selector: bool,
}

/// What each member has at one place, by the member's index.
type Sources = SmallVec<(usize, Source), 4>;

/// An operand of a column that is no branch target.
struct ColumnOperand {
    column: usize,
    index: u32,
    role: Role,
    /// Only the first member's, where all members agree.
    sources: Sources,
}

/// A phi of one member, reached from one of its terminators.
#[derive(Clone, Copy)]
struct Arrival {
    member: usize,
    phi: Pos,
    terminator: Pos,
}

/// Works out a plan in phases. The first two join variables, and the rest read the result.
struct Planner<'a> {
    stream: &'a Stream,
    family: &'a Family<'a>,
    variables: Variables<'a>,
    operands: Vec<ColumnOperand>,
    edges: Vec<(Edge, Vec<Arrival>)>,
}

impl Planner<'_> {
    /// Lists a column's operands and edges, and joins the variables that its members have at each operand.
    fn read_column(&mut self, at: usize, column: &Column) {
        let (stream, lead, first_operand) = (self.stream, column.nodes[0], self.operands.len());
        for (slot, operand) in stream.operands(lead).iter().enumerate() {
            let sources = column.entries().map(|(member, pos)| (member, stream.operands(pos)[slot].source));
            if operand.role == Role::Target {
                self.read_edge(at, operand.index, sources.zip(column.nodes.iter().copied()));
                continue;
            }
            let mut names = sources.clone().map(|(member, source)| self.variables.of(member, source).ok_or(source));
            let count = if !stream[lead].is_commutative && names.all_equal() { 1 } else { MAX_MEMBERS };
            let sources = sources.take(count).collect();
            self.operands.push(ColumnOperand { column: at, index: operand.index, role: operand.role, sources });
        }
        if let [left, right, ..] = &mut self.operands[first_operand..]
            && stream[lead].is_commutative
        {
            commute(&self.variables, &mut left.sources, &mut right.sources);
        }
        self.operands[first_operand..].iter().for_each(|operand| join(&mut self.variables, &operand.sources));
    }

    /// `labels` has each member's target, with the terminator that goes there.
    fn read_edge(&mut self, column: usize, index: u32, labels: impl Iterator<Item = ((usize, Source), Pos)>) {
        let (mut targets, mut arrivals) = (Arms::new(), Vec::new());
        for ((member, label), terminator) in labels {
            let label = label.node().expect("a target is a label");
            add_arm(&mut targets, member, self.variables.column(member, label));
            arrivals.extend(self.stream.phis(label).map(|phi| Arrival { member, phi, terminator }));
        }
        self.edges.push((Edge { column, index, targets, phis: Vec::new() }, arrivals));
    }

    /// What each phi variable receives on one edge.
    fn received_by_phis(&self, arrivals: &[Arrival]) -> Vec<(Variable, Sources)> {
        let variable = |it: &Arrival| self.variables.root(self.variables.column(it.member, it.phi) as Variable);
        let mut sorted = arrivals.iter().map(|arrival| (variable(arrival), *arrival)).collect_vec();
        sorted.sort_by_key(|(phi, arrival)| (*phi, arrival.member));
        let source = |(_, it): &(Variable, Arrival)| (it.member, self.stream.incoming(it.phi, it.terminator));
        sorted.chunk_by(|a, b| a.0 == b.0).map(|same| (same[0].0, same.iter().map(source).collect())).collect()
    }

    /// Joining the values that phis receive can join further phis, whose values are then seen too late. That only
    /// costs a select.
    fn join_phi_inputs(&mut self) {
        for at in (0..self.edges.len()).rev() {
            for (_, sources) in self.received_by_phis(&self.edges[at].1) {
                join(&mut self.variables, &sources);
            }
        }
    }

    fn arms_of(&self, sources: &Sources) -> Arms<Origin> {
        let mut arms = Arms::new();
        for &(member, source) in sources {
            let origin = self.variables.of(member, source).map_or(Origin::Constant(source), Origin::Variable);
            add_arm(&mut arms, member, origin);
        }
        arms
    }

    /// Whether each member calls itself here, so that the body can call itself with the same extra arguments.
    fn is_recursion(&self, callee: &ColumnOperand) -> bool {
        let (stream, variables) = (self.stream, &self.variables);
        let calls_itself = |(&(member, source), &pos): (&(usize, Source), &Pos)| {
            let function = self.family.members[member].function();
            let is_plain = |call: Call| may_rebuild(call) && call.convention() == function.convention();
            source.is_constant()
                && stream.value(source) == function.value()
                && is_settled(function)
                && stream[pos].instruction().as_call().is_some_and(is_plain)
                && variables.parameters_of(member).eq(variables.parameters_of(callee.sources[0].0))
        };
        callee.sources.iter().zip(&self.family.columns[callee.column].nodes).all(calls_itself)
    }

    fn need_of(&self, operand: &ColumnOperand) -> Need {
        let Column { members, nodes, .. } = &self.family.columns[operand.column];
        let mut arms = self.arms_of(&operand.sources);
        if operand.sources.len() < nodes.len() {
            arms[0].0 = *members;
        } else if operand.role == Role::Callee && self.is_recursion(operand) {
            arms = [(*members, Origin::Recursion)].into();
        }
        Need { column: operand.column, index: Some(operand.index), arms }
    }

    /// Adds what the phis of each edge receive to `needs`.
    fn finish_edges(&mut self, needs: &mut Vec<Need>) -> Vec<Edge> {
        let mut edges = Vec::with_capacity(self.edges.len());
        for (mut edge, arrivals) in std::mem::take(&mut self.edges) {
            for (phi, sources) in self.received_by_phis(&arrivals) {
                edge.phis.push((phi, needs.len()));
                needs.push(Need { column: edge.column, index: None, arms: self.arms_of(&sources) });
            }
            edges.push(edge);
        }
        edges
    }

    /// For each column, the columns that its members fall through to.
    fn onward(&self) -> Vec<Arms<usize>> {
        let mut onward = vec![Arms::new(); self.family.columns.len()];
        for (index, member) in self.family.members.iter().enumerate() {
            let column = |pos| self.variables.column(index, pos);
            for pair in member.nodes.windows(2).filter(|pair| !self.stream[pair[0]].opcode.is_terminator()) {
                add_arm(&mut onward[column(pair[0])], index, column(pair[1]));
            }
        }
        onward
    }
}

impl<'a> Plan<'a> {
    pub fn new(stream: &'a Stream, family: &'a Family<'a>) -> Self {
        let (variables, operands) = (Variables::new(stream, family), Vec::with_capacity(2 * family.columns.len()));
        let mut planner = Planner { stream, family, variables, operands, edges: Vec::new() };
        for (at, column) in family.columns.iter().enumerate() {
            if stream[column.nodes[0]].opcode != Opcode::Phi {
                planner.read_column(at, column);
            }
        }
        planner.join_phi_inputs();
        let mut needs = planner.operands.iter().map(|operand| planner.need_of(operand)).collect_vec();
        let operand_count = needs.len();
        let (edges, onward) = (planner.finish_edges(&mut needs), planner.onward());
        let variables = planner.variables;
        let mut plan = Self { variables, needs, operand_count, edges, onward, extras: Vec::new(), has_selector: true };
        plan.settle_selector();
        plan
    }

    pub fn extra_constants(&self) -> impl Iterator<Item = Source> {
        self.extras.iter().flat_map(|extra| extra.constants.iter().flatten().copied())
    }

    pub fn parameter_count(&self) -> usize {
        self.variables.parameters.len() + self.extras.len() + usize::from(self.has_selector)
    }

    /// Brings `has_selector` up to date.
    pub fn settle_selector(&mut self) {
        self.has_selector = self.needs.iter().any(|need| need.arms.len() > 1)
            || self.edges.iter().any(|edge| edge.targets.len() > 1)
            || self.onward.iter().any(|arms| arms.len() > 1)
    }
}

/// Swaps a member's two operands where that makes them agree better with the first member's.
fn commute(variables: &Variables, left: &mut Sources, right: &mut Sources) {
    let name = |(member, source): (usize, Source)| variables.of(member, source).ok_or(source);
    let (first, second) = (name(left[0]), name(right[0]));
    for (a, b) in left.iter_mut().zip(right.iter_mut()) {
        let agreeing = |x, y| u8::from(name(x) == first) + u8::from(name(y) == second);
        if agreeing(*b, *a) > agreeing(*a, *b) {
            std::mem::swap(a, b);
        }
    }
}

fn join(variables: &mut Variables, sources: &Sources) {
    for later in 1..sources.len() {
        for earlier in 0..later {
            let [a, b] = [earlier, later].map(|at| variables.of(sources[at].0, sources[at].1));
            if b.is_none() || a == b || a.zip(b).is_some_and(|(a, b)| variables.try_join(a, b)) {
                break;
            }
        }
    }
}
