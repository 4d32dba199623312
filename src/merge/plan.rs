//! Works out the shared body of a family as plain data: where each operand comes from, and where control goes.

use super::family::{Column, Family, MAX_MEMBERS, Mask};
use super::identity::{is_settled, may_rebuild};
use super::variables::{Variable, Variables};
use crate::llvm::{Opcode, Type};
use crate::share::cost::Prices;
use crate::share::stream::{Pos, Role, Source};
use itertools::Itertools;
use smallvec::SmallVec;

/// What differs by member: one arm for each distinct thing, with the members that have it.
pub type Arms<T> = SmallVec<[(Mask, T); 1]>;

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
    /// The operand's index in the first member's instruction.
    pub index: u32,
    pub arms: Arms<Origin>,
}

impl Need {
    /// Whether an instruction now gets a register where it had a constant.
    pub fn lifts_constant(&self) -> bool {
        let is_chosen =
            self.arms.len() > 1 && self.arms.iter().any(|(_, origin)| matches!(origin, Origin::Constant(_)));
        (is_chosen || matches!(self.arms[0].1, Origin::Extra(_))) && self.index != u32::MAX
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

/// A member, one of its phis, and the terminator that leads there.
type Arrival = (usize, Pos, Pos);
type Sources = SmallVec<[(usize, Source); 4]>;

impl<'a> Plan<'a> {
    pub fn new(prices: &Prices<'a>, family: &'a Family<'a>) -> Self {
        let stream = prices.stream;
        let mut variables = Variables::new(stream, family);
        let mut operands: Vec<(usize, u32, Role, Sources)> = Vec::with_capacity(2 * family.columns.len());
        let mut edges: Vec<(Edge, Vec<Arrival>)> = Vec::new();
        for (at, column) in
            family.columns.iter().enumerate().filter(|(_, column)| stream[column.nodes[0]].opcode != Opcode::Phi)
        {
            let first_operand = operands.len();
            for (slot, operand) in stream.operands(column.nodes[0]).iter().enumerate() {
                let sources = column.entries().map(|(member, pos)| (member, stream.operands(pos)[slot].source));
                if operand.role != Role::Target {
                    // Mostly all members agree, and then the first stands for them.
                    let names = sources.clone().map(|(member, source)| variables.of(member, source).ok_or(source));
                    let count =
                        if !stream[column.nodes[0]].is_commutative && { names }.all_equal() { 1 } else { MAX_MEMBERS };
                    operands.push((at, operand.index, operand.role, sources.take(count).collect()));
                    continue;
                }
                let (mut targets, mut arrivals) = (Arms::new(), Vec::new());
                for ((member, label), &terminator) in sources.zip(&column.nodes) {
                    let label = label.node().expect("a target is a label");
                    add_arm(&mut targets, member, variables.column(member, label));
                    arrivals.extend(stream.phis(label).map(|phi| (member, phi, terminator)));
                }
                edges.push((Edge { column: at, index: operand.index, targets, phis: Vec::new() }, arrivals));
            }
            if let [left, right, ..] = &mut operands[first_operand..]
                && stream[column.nodes[0]].is_commutative
            {
                commute(&variables, &mut left.3, &mut right.3);
            }
            operands[first_operand..].iter().for_each(|(.., sources)| join(&mut variables, sources));
        }

        // Joining the values that phis receive can join further phis, whose values are then seen too late. That only
        // costs a select.
        let by_phi = |variables: &Variables, arrivals: &[Arrival]| {
            let mut received: Vec<(Variable, usize, Source)> = arrivals
                .iter()
                .map(|&(member, phi, terminator)| {
                    (
                        variables.root(variables.column(member, phi) as Variable),
                        member,
                        stream.incoming(phi, terminator),
                    )
                })
                .collect();
            received.sort_by_key(|&(phi, member, _)| (phi, member));
            let sources = |same: &[(Variable, usize, Source)]| {
                (same[0].0, same.iter().map(|&(_, member, source)| (member, source)).collect())
            };
            received.chunk_by(|a, b| a.0 == b.0).map(sources).collect::<Vec<(Variable, Sources)>>()
        };
        for (_, arrivals) in edges.iter().rev() {
            by_phi(&variables, arrivals).iter().for_each(|(_, sources)| join(&mut variables, sources));
        }

        let arms_of = |sources: &Sources| {
            let mut arms = Arms::new();
            for &(member, source) in sources {
                add_arm(
                    &mut arms,
                    member,
                    variables.of(member, source).map_or(Origin::Constant(source), Origin::Variable),
                );
            }
            arms
        };
        let is_recursion = |column: usize, sources: &Sources| {
            let calls_itself = |(&(member, source), &pos): (&(usize, Source), &Pos)| {
                let function = family.members[member].function();
                source.is_constant()
                    && stream.value(source) == function.value()
                    && is_settled(function)
                    && stream[pos]
                        .instruction()
                        .as_call()
                        .is_some_and(|call| may_rebuild(call) && call.convention() == function.convention())
                    && variables.parameters_of(member).eq(variables.parameters_of(sources[0].0))
            };
            sources.iter().zip(&family.columns[column].nodes).all(calls_itself)
        };
        let mut needs: Vec<Need> = operands
            .iter()
            .map(|(column, index, role, sources)| {
                let Column { members, nodes, .. } = &family.columns[*column];
                let mut arms = arms_of(sources);
                if sources.len() < nodes.len() {
                    arms[0].0 = *members;
                } else if *role == Role::Callee && is_recursion(*column, sources) {
                    arms = [(*members, Origin::Recursion)].into();
                }
                Need { column: *column, index: *index, arms }
            })
            .collect();
        for (edge, arrivals) in &mut edges {
            for (phi, sources) in by_phi(&variables, arrivals) {
                edge.phis.push((phi, needs.len()));
                needs.push(Need { column: edge.column, index: u32::MAX, arms: arms_of(&sources) });
            }
        }

        let mut onward = vec![Arms::new(); family.columns.len()];
        for (index, member) in family.members.iter().enumerate() {
            for pair in member.nodes.windows(2).filter(|pair| !stream[pair[0]].opcode.is_terminator()) {
                add_arm(&mut onward[variables.column(index, pair[0])], index, variables.column(index, pair[1]));
            }
        }
        let edges = edges.into_iter().map(|(edge, _)| edge).collect();
        let operand_count = operands.len();
        let mut plan = Self { variables, needs, operand_count, edges, onward, extras: Vec::new(), has_selector: true };
        plan.settle_selector();
        plan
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
