//! A module's objects without and with the plugin, and which code of one stands for which of the other.
//!
//! Only symbols tell: a function is new if the plain object has none of its names.

use crate::facts::Facts;
use crate::object::{Object, Piece, PieceId, Use};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Pair<'a> {
    pub plain: &'a Object,
    pub shrunk: &'a Object,
    pub facts: &'a Facts,
    pub survivors: Vec<Survivor<'a>>,
    /// For each new function, the indices of the survivors that lead to it through new functions.
    origins: FxHashMap<PieceId, Vec<usize>>,
}

/// A function that both objects have.
pub struct Survivor<'a> {
    pub name: &'a str,
    pub plain: PieceId,
    pub shrunk: PieceId,
    /// The least that its code was: itself, and the callees that are gone.
    pub least_before: Vec<PieceId>,
    /// The most that it was: also the callees that changed, since their calls may now go to shared code.
    pub most_before: Vec<PieceId>,
    /// The least that its code is: itself, and the new functions that it leads to.
    pub least_after: Vec<PieceId>,
    /// The old functions that it calls and did not, each in the place of an equal one.
    pub twins: Vec<PieceId>,
    /// Its twins with all that they call. If a callee has dropped out, also the others: one of them may be its twin.
    pub stand_ins: Vec<PieceId>,
}

impl Object {
    /// The piece of `other` that has one of this piece's names.
    pub fn counterpart(&self, id: PieceId, other: &Object) -> Option<PieceId> {
        self[id].symbols.iter().find_map(|symbol| other.find(&symbol.name))
    }
}

impl<'a> Pair<'a> {
    pub fn new(plain: &'a Object, shrunk: &'a Object, facts: &'a Facts) -> Self {
        let mut pair = Self { plain, shrunk, facts, survivors: Vec::new(), origins: FxHashMap::default() };
        let changed: FxHashSet<_> = plain.functions().filter(|&id| pair.has_changed(id)).collect();
        for (before, symbol) in plain.symbols().filter(|&(id, _)| plain.is_function(id)) {
            let Some(after) = shrunk.find(&symbol.name) else { continue };
            let survivor = pair.survivor(&symbol.name, [before, after], &changed);
            for &new in &survivor.least_after[1..] {
                pair.origins.entry(new).or_default().push(pair.survivors.len());
            }
            pair.survivors.push(survivor);
        }
        pair
    }

    fn survivor(&self, name: &'a str, [before, after]: [PieceId; 2], changed: &FxHashSet<PieceId>) -> Survivor<'a> {
        let (plain, shrunk) = (self.plain, self.shrunk);
        let callees = |object: &Object, functions: &[PieceId]| -> FxHashSet<PieceId> {
            functions.iter().flat_map(|&id| object.callees(id, |_| true)).collect()
        };
        let least_before = plain.through(before, |id| plain.counterpart(id, shrunk).is_none());
        let mut most_before = plain.through(before, |id| changed.contains(&id));
        let least_after = shrunk.through(after, |id| self.is_new(id));
        let (old_callees, new_callees) = (callees(plain, &most_before), callees(shrunk, &least_after));

        let is_twin = |&id: &PieceId| {
            let mut former = shrunk[id].symbols.iter().filter_map(|symbol| plain.find(&symbol.name));
            !self.is_new(id) && !former.any(|id| id == before || old_callees.contains(&id))
        };
        let twins = Vec::from_iter(shrunk.callees(after, |kind| kind != Use::Address).filter(is_twin));
        let has_dropped_out = |&id: &PieceId| plain.counterpart(id, shrunk).is_none_or(|it| !new_callees.contains(&it));
        let dropped = Vec::from_iter(plain.callees(before, |_| true).filter(has_dropped_out));
        let mut stand_ins = Vec::from_iter(twins.iter().flat_map(|&twin| shrunk.through(twin, |_| true)));
        stand_ins.extend(new_callees.into_iter().filter(|_| !dropped.is_empty()));
        most_before.extend(dropped);
        Survivor { name, plain: before, shrunk: after, least_before, most_before, least_after, twins, stand_ins }
    }

    /// Of a piece of the shrunk object.
    pub fn is_new(&self, id: PieceId) -> bool {
        self.shrunk.is_function(id) && self.shrunk.counterpart(id, self.plain).is_none()
    }

    /// Of a function of the plain object.
    pub fn has_changed(&self, id: PieceId) -> bool {
        self.plain.counterpart(id, self.shrunk).is_none_or(|after| !self.plain.has_same_code(id, self.shrunk, after))
    }

    pub fn new_functions(&self) -> impl Iterator<Item = PieceId> {
        self.shrunk.functions().filter(|&id| self.is_new(id))
    }

    pub fn origins(&self, new: PieceId) -> impl Iterator<Item = &Survivor<'a>> {
        self.origins.get(&new).into_iter().flatten().map(|&index| &self.survivors[index])
    }

    /// The most that a survivor's code is: also its stand-ins, and the new functions that they lead to.
    pub fn most_after(&self, function: &Survivor) -> Vec<PieceId> {
        let others = function.stand_ins.iter().flat_map(|&other| self.shrunk.through(other, |id| self.is_new(id)));
        function.least_after.iter().copied().chain(others).collect()
    }

    /// Says where code has a property that it lacked, or enters shared code that has it.
    ///
    /// A new function answers to all its origins together, since a guard may keep a call for one of them.
    pub fn gains(&self, what: &str, has: impl Fn(&Piece) -> bool) -> Vec<String> {
        let had = |function: &Survivor| function.most_before.iter().any(|&id| has(&self.plain[id]));
        let gain = |user: PieceId, twins: &[PieceId]| {
            let shared = self.shrunk.callees(user, |_| true).filter(|&id| self.is_new(id));
            let holder =
                [user].into_iter().chain(shared).chain(twins.iter().copied()).find(|&id| has(&self.shrunk[id]));
            holder.map(|holder| format!("{} gains {what}, in {}", self.shrunk[user].name(), self.shrunk[holder].name()))
        };
        let of_old = self.survivors.iter().filter(|it| !had(it)).filter_map(|it| gain(it.shrunk, &it.twins));
        let of_new = self.new_functions().filter(|&id| self.origins(id).next().is_some() && !self.origins(id).any(had));
        of_old.chain(of_new.filter_map(|id| gain(id, &[]))).collect()
    }
}
