//! Functions lined up in columns, each of which becomes one instruction of their shared body.

use super::member::Member;
use crate::size::share::stream::Pos;
use smallvec::SmallVec;

/// A set of a family's members, one bit for each.
pub type Mask = u32;

pub const MAX_MEMBERS: usize = Mask::BITS as usize;

#[derive(Clone)]
pub struct Column {
    pub members: Mask,
    /// That of its first node; see `Member::details`.
    pub detail: u32,
    /// One for each of `members`, in their order.
    pub nodes: SmallVec<Pos, 12>,
}

impl Column {
    /// Each member's index and node.
    pub fn entries(&self) -> impl Iterator<Item = (usize, Pos)> + Clone {
        members_of(self.members).zip(self.nodes.iter().copied())
    }
}

pub fn members_of(mask: Mask) -> impl Iterator<Item = usize> + Clone {
    let rests = std::iter::successors(Some(mask), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|&rest| rest != 0).map(|rest| rest.trailing_zeros() as usize)
}

/// Each member's nodes stand in the columns in their own order.
#[derive(Clone)]
pub struct Family<'a> {
    pub members: Vec<&'a Member<'a>>,
    pub columns: Vec<Column>,
}

impl<'a> Family<'a> {
    pub fn of(member: &'a Member<'a>) -> Self {
        let column = |(&pos, &detail)| Column { members: 1, detail, nodes: [pos].into_iter().collect() };
        Self { members: vec![member], columns: member.nodes.iter().zip(&member.details).map(column).collect() }
    }

    /// The family of only some members, lined up as before.
    pub fn part(&self, indices: &[usize]) -> Self {
        let narrowed = |column: &Column| {
            let entries = column.entries().filter_map(|(old, pos)| Some((indices.binary_search(&old).ok()?, pos)));
            let members = entries.clone().fold(0, |mask, (new, _)| mask | 1 << new);
            (members != 0).then(|| Column {
                members,
                detail: column.detail,
                nodes: entries.map(|(_, pos)| pos).collect(),
            })
        };
        let members = indices.iter().map(|&index| self.members[index]).collect();
        Self { members, columns: self.columns.iter().filter_map(narrowed).collect() }
    }

    /// Whether `newcomer`, which has a node in each column, differs from the first member only where the last one does.
    pub fn expects(&self, newcomer: &Member) -> bool {
        let [first, .., last] = self.members[..] else { return false };
        let mut details = itertools::izip!(&first.details, &last.details, &newcomer.details);
        [first, last].iter().all(|member| member.nodes.len() == self.columns.len())
            && details.all(|(first, last, own)| own == first || last != first)
    }

    pub fn everyone(&self) -> Mask {
        Mask::MAX >> (MAX_MEMBERS - self.members.len())
    }
}
