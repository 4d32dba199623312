//! Gives each value of each member a variable of the shared body.
//!
//! A column, a parameter and a stack slot each start as one variable. Two variables that no member has both of may
//! become one, and do so where an operand would otherwise have to choose between them.

use super::family::{Family, MAX_MEMBERS, Mask};
use crate::llvm::Type;
use crate::size::share::stream::{Pos, Source, Stream};

pub type Variable = u32;

pub struct Variables<'a> {
    stream: &'a Stream,
    family: &'a Family<'a>,
    /// The variable of each node, member by member, and for each member what to add to a position to index that.
    of_nodes: Vec<Variable>,
    shifts: [u32; MAX_MEMBERS],
    /// For each member, the variable of each argument.
    of_arguments: Vec<Vec<Variable>>,
    parents: Vec<Variable>,
    owners: Vec<Mask>,
    /// The types of the variables that follow the columns.
    pub parameters: Vec<Type>,
    /// The allocas of the variables that follow the parameters.
    pub slots: Vec<Pos>,
}

impl<'a> Variables<'a> {
    pub fn new(stream: &'a Stream, family: &'a Family<'a>) -> Self {
        let columns = family.columns.len();
        let mut owners: Vec<Mask> = family.columns.iter().map(|column| column.members).collect();
        let (mut of_nodes, mut shifts) = (Vec::new(), [0; MAX_MEMBERS]);
        for (shift, member) in shifts.iter_mut().zip(&family.members) {
            *shift = (of_nodes.len() as u32).wrapping_sub(member.info.nodes.start);
            of_nodes.resize(of_nodes.len() + member.info.nodes.len(), Variable::MAX);
        }
        for (variable, column) in family.columns.iter().enumerate() {
            for (member, pos) in column.entries() {
                of_nodes[pos.wrapping_add(shifts[member]) as usize] = variable as Variable;
            }
        }
        let (mut parameters, mut of_arguments) = (Vec::new(), Vec::new());
        for (index, member) in family.members.iter().enumerate() {
            let place = |(position, leaf)| {
                let ty = stream.type_of(Source::Argument(leaf));
                let is_free = |at: &usize| parameters.get(*at) == Some(&ty) && owners[columns + at] >> index & 1 == 0;
                let at = (position..parameters.len()).chain(0..position).find(is_free).unwrap_or_else(|| {
                    parameters.push(ty);
                    owners.push(0);
                    parameters.len() - 1
                });
                owners[columns + at] |= 1 << index;
                (columns + at) as Variable
            };
            of_arguments.push(member.info.arguments.clone().enumerate().map(place).collect());
        }
        let mut slots = Vec::new();
        for (index, member) in family.members.iter().enumerate() {
            for (variable, pos) in of_nodes[member.info.nodes.start.wrapping_add(shifts[index]) as usize..]
                .iter_mut()
                .zip(member.info.nodes.clone())
                .filter(|(variable, _)| **variable == Variable::MAX)
            {
                *variable = owners.len() as Variable;
                owners.push(1 << index);
                slots.push(pos);
            }
        }
        let parents = (0..owners.len() as Variable).collect();
        Self { stream, family, of_nodes, shifts, of_arguments, parents, owners, parameters, slots }
    }

    pub fn count(&self) -> usize {
        self.parents.len()
    }

    pub fn first_parameter(&self) -> Variable {
        self.family.columns.len() as Variable
    }

    pub fn first_slot(&self) -> Variable {
        self.first_parameter() + self.parameters.len() as Variable
    }

    /// The column of a node that is no static alloca.
    pub fn column(&self, member: usize, pos: Pos) -> usize {
        self.of_nodes[pos.wrapping_add(self.shifts[member]) as usize] as usize
    }

    /// The parameter of each argument of a member.
    pub fn parameters_of(&self, member: usize) -> impl Iterator<Item = usize> {
        self.of_arguments[member].iter().map(|variable| (variable - self.first_parameter()) as usize)
    }

    /// A class has at most one variable for each member, so chains are short.
    pub fn root(&self, mut variable: Variable) -> Variable {
        while self.parents[variable as usize] != variable {
            variable = self.parents[variable as usize];
        }
        variable
    }

    pub fn owners(&self, root: Variable) -> Mask {
        self.owners[root as usize]
    }

    /// `None` for a constant.
    pub fn of(&self, member: usize, source: Source) -> Option<Variable> {
        Some(self.root(match source {
            Source::Node(pos) => self.column(member, pos) as Variable,
            Source::Argument(leaf) => {
                self.of_arguments[member][(leaf - self.family.members[member].info.arguments.start) as usize]
            }
            Source::Constant(_) => return None,
        }))
    }

    /// Makes one variable of two roots of one type, if they may be.
    pub fn try_join(&mut self, a: Variable, b: Variable) -> bool {
        let (kept, joined) = (a.max(b), a.min(b));
        let may_share_slot = || {
            let [a, b] = [a, b].map(|slot| self.stream[self.slots[(slot - self.first_slot()) as usize]].instruction());
            let is_same = a.source_type() == b.source_type() && a.alloca_bytes() == b.alloca_bytes();
            a.alloca_bytes().and(b.alloca_bytes()).is_some() && (is_same || !self.family.members[0].guards_slots)
        };
        // A parameter is set for all members at once, so two of them would overwrite each other.
        let is_possible = self.owners(a) & self.owners(b) == 0
            && if kept >= self.first_slot() {
                joined >= self.first_slot() && may_share_slot()
            } else {
                joined < self.first_parameter()
            };
        if is_possible {
            self.parents[joined as usize] = kept;
            self.owners[kept as usize] |= self.owners[joined as usize];
        }
        is_possible
    }
}
