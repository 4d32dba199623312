//! Chooses a set of variables so that the sum of the charges is least: a minimum cut, by push-relabel.
//!
//! Flow is pushed toward the sink in waves, each of linear cost. The number of waves is capped, which library
//! solvers do not offer; a choice cut short still pays no forbidden charge, and is merely not the best.

use super::Groups;
use smallvec::SmallVec;

pub type Variable = usize;
pub type Group = SmallVec<Variable, 2>;

/// The variables whose side is fixed. Free ones follow.
pub const CHOSEN: Variable = 0;
pub const REJECTED: Variable = 1;
pub const FIRST_FREE: Variable = 2;
pub const FORBIDDEN: i64 = i64::MAX / 4;

const MOST_WAVES: usize = 48;
const UNREACHED: u32 = u32::MAX;

/// Is paid when one of `chosen` is chosen and one of `rejected` is not. A forbidden one never has `CHOSEN`.
#[derive(Clone, Debug)]
pub struct Charge {
    pub chosen: Group,
    pub rejected: Group,
    pub amount: i64,
}

impl Charge {
    pub fn paid(&self, is_chosen: impl Fn(Variable) -> bool) -> i64 {
        let applies = self.chosen.iter().any(|&it| is_chosen(it)) && self.rejected.iter().any(|&it| !is_chosen(it));
        if applies { self.amount } else { 0 }
    }
}

/// Arc `n ^ 1` is the reverse of arc `n`.
#[derive(Default)]
struct Network {
    heads: Vec<Variable>,
    room: Vec<i64>,
    excess: Vec<i64>,
}

impl Network {
    fn connect(&mut self, from: Variable, to: Variable, room: i64) {
        if from == CHOSEN {
            self.excess[to] += room;
        } else if from != REJECTED && to != CHOSEN {
            self.heads.extend([to, from]);
            self.room.extend([room, 0]);
        }
    }

    /// One vertex that stands for a group, with `fixed` deciding the matter if it is a member.
    fn gather(&mut self, group: &[Variable], fixed: Variable) -> Variable {
        if group.contains(&fixed) {
            return fixed;
        }
        if let [only] = group {
            return *only;
        }
        self.excess.push(0);
        let hub = self.excess.len() - 1;
        for &member in group {
            let (from, to) = if fixed == CHOSEN { (member, hub) } else { (hub, member) };
            self.connect(from, to, FORBIDDEN);
        }
        hub
    }
}

/// Whether to choose each of `count` variables. Among equal choices it takes the most.
pub fn cheapest(count: usize, charges: &[Charge]) -> Vec<bool> {
    let mut network = Network { excess: vec![0; count], ..Network::default() };
    for charge in charges.iter().filter(|charge| charge.amount > 0) {
        let (from, to) = (network.gather(&charge.chosen, CHOSEN), network.gather(&charge.rejected, REJECTED));
        network.connect(from, to, charge.amount);
    }
    let Network { heads, mut room, mut excess } = network;
    let arcs = Groups::new(excess.len(), (0..heads.len()).map(|arc| (heads[arc ^ 1], arc)));

    let (mut distance, mut nearest_first) = (vec![UNREACHED; excess.len()], Vec::new());
    for wave in 0..=MOST_WAVES {
        distance.fill(UNREACHED);
        distance[REJECTED] = 0;
        nearest_first.splice(.., [REJECTED]);
        let mut next = 0;
        while let Some(&vertex) = nearest_first.get(next) {
            for &arc in arcs.get(vertex) {
                if room[arc ^ 1] > 0 && distance[heads[arc]] == UNREACHED {
                    distance[heads[arc]] = distance[vertex] + 1;
                    nearest_first.push(heads[arc]);
                }
            }
            next += 1;
        }
        if wave == MOST_WAVES || nearest_first[1..].iter().all(|&vertex| excess[vertex] == 0) {
            break;
        }
        for &vertex in nearest_first[1..].iter().rev() {
            for &arc in arcs.get(vertex).iter().filter(|&&arc| distance[heads[arc]] < distance[vertex]) {
                let moved = excess[vertex].min(room[arc]);
                (room[arc], room[arc ^ 1]) = (room[arc] - moved, room[arc ^ 1] + moved);
                excess[vertex] -= moved;
                excess[heads[arc]] += moved;
            }
        }
    }
    distance[..count].iter().map(|&distance| distance == UNREACHED).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_choice_is_cheaper() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let count = random.usize(3..10);
            let mut charge = || {
                let [chosen, rejected]: [Group; 2] =
                    [(); 2].map(|()| (0..random.u8(1..3)).map(|_| random.usize(..count)).collect());
                let is_forbidden = !chosen.contains(&CHOSEN) && random.u8(..6) == 0;
                Charge { chosen, rejected, amount: if is_forbidden { FORBIDDEN } else { random.i64(0..9) } }
            };
            let charges: Vec<_> = (0..14).map(|_| charge()).collect();
            let total = |is_chosen: &dyn Fn(Variable) -> bool| {
                charges.iter().fold(0i64, |sum, charge| sum.saturating_add(charge.paid(is_chosen)))
            };
            let choices = (0..1u32 << count).filter(|bits| bits & 3 == 1 << CHOSEN);
            let least = choices.map(|bits| total(&|variable| bits >> variable & 1 == 1)).min();
            let chosen = cheapest(count, &charges);
            assert_eq!(Some(total(&|variable| chosen[variable])), least, "{charges:?}");
        }
    }
}
