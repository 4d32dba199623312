//! Decides which of a round's edits stay.
//!
//! Each changed function may keep its new body or get its old one back. Keeping it gains the bytes that it lost, and
//! needs the new functions that it calls, which cost theirs. A merged function is erased only if all its old callers stay
//! changed too, and otherwise costs a thunk. The best choice is a maximum-weight closure, which is a minimum cut.

use super::admission::linked_share;
use super::audit::Gain;
use super::budget::{Budget, Growth};
use super::editor::Editor;
use super::estimate::{Estimate, Model};
use super::measure::promises::Chains;
use super::measure::{Batch, Measurements};
use super::settings::Settings;
use super::share::callees::{Callees, called_by_address};
use super::share::identity::is_discardable;
use super::transaction::{Forward, Transaction};
use super::triage;
use crate::analysis::references::{Node, Roots, named_by, union};
use crate::analysis::target::Target;
use crate::graph::cut::{self, CHOSEN, Charge, FIRST_FREE, FORBIDDEN, REJECTED};
use crate::llvm::Function;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// What a trial cannot see of a new function: padding, and branches that grow with the distance.
const MARGIN: f32 = 2.0;
/// What bytes are worth that a linker would fold anyway. Not all linkers do, and callers become more alike.
const UNFOLDED_SHARE: f32 = 0.15;
/// How often the entry points that grow give up only their worst helper, before they give up all.
const GENTLE_TRIES: usize = 12;

#[derive(Default)]
pub struct Verdict {
    /// The changed functions that stay so, and the new ones that they need.
    pub kept: FxHashSet<Function>,
    /// Thunks that nothing uses, unless a caller gets its old body back.
    pub unused: IndexSet<Function>,
    /// Why a function gets its old body back, unless it only saved too little.
    pub reasons: FxHashMap<Function, String>,
    /// What the stack of a changed function may still grow by.
    pub spare_stack: FxHashMap<Function, u64>,
    /// Before and after.
    pub bytes: FxHashMap<Function, (i64, i64)>,
    /// What is known of the functions as they will be.
    pub measurements: Option<Measurements>,
    /// Of the bonds that stay.
    pub data_saving: f32,
    /// Of the functions that stay changed.
    pub gain: Gain,
    pub back_end_failed: bool,
}

/// A changed or new function.
#[derive(Default)]
struct Item {
    is_new: bool,
    /// The bytes that the program loses if it is kept, and the same less the penalty on time.
    saving: f32,
    worth: f32,
    /// The new functions that it calls.
    calls: Vec<usize>,
    /// The merged functions whose bodies it calls in their place. Their promises are judged with them.
    bypassed: Vec<usize>,
    /// If it may be erased: its old callers, and what it costs if one of them still needs its thunk.
    callers: Vec<usize>,
    thunk_price: i64,
    is_forbidden: bool,
}

struct Judge<'a> {
    transaction: &'a Transaction,
    items: IndexMap<Function, Item>,
    verdict: Verdict,
}

pub fn judge(
    editor: &mut Editor,
    expected: Estimate,
    budget: Option<&mut Budget>,
    settings: &Settings,
    model: &Model,
) -> Verdict {
    let before = editor.transaction.before.take();
    let mut judge = Judge::new(&editor.transaction);
    judge.check_canaries();
    judge.check_declarations();
    judge.check_addresses(settings.callees().within(editor.module, Target::of(editor.module)));
    let Some((mut known, mut old_bodies)) = before else {
        if settings.cost {
            judge.check_slots();
        }
        return judge.finish(None);
    };
    let mut unmeasured = triage::unmeasured(editor.module, &editor.transaction, expected, model, budget.as_deref());
    let Some((old, new)) = judge.measure(editor, &mut unmeasured).and_then(|new| {
        unmeasured.iter().for_each(|&function| old_bodies.remove(function));
        Some((old_bodies.measure(editor.host)?, new))
    }) else {
        return Verdict { back_end_failed: true, ..Verdict::default() };
    };
    known.extend(old);
    judge.weigh(&known, &new, settings, model.spared_bytes);
    judge.check_promises(&known, &new);
    if let Some(budget) = budget {
        judge.keep_within(budget);
    }
    judge.finish(Some((known, new)))
}

/// The minimum cut counts in sixteenths of a byte.
fn price(bytes: f32) -> i64 {
    (16.0 * bytes) as i64
}

impl<'a> Judge<'a> {
    fn new(transaction: &'a Transaction) -> Self {
        let Transaction { changed, created, .. } = transaction;
        let functions = changed.keys().map(|&it| (it, false)).chain(created.iter().map(|&it| (it, true)));
        let mut items: IndexMap<_, _> =
            functions.map(|(it, is_new)| (it, Item { is_new, ..Item::default() })).collect();
        let is_unused = |function: &Function| {
            changed[function].forward.is_some() && is_discardable(*function) && !function.is_used()
        };
        let unused: IndexSet<Function> = changed.keys().copied().filter(is_unused).collect();
        for at in 0..items.len() {
            let (&function, _) = items.get_index(at).expect("it is in range");
            let named = named_by(*function).into_iter().filter_map(|global| global.as_function());
            items[at].calls = named.filter_map(|it| Some(changed.len() + created.get_index_of(&it)?)).collect();
            for callee in changed.get(&function).iter().flat_map(|it| &it.named).filter(|it| unused.contains(*it)) {
                items[callee].callers.push(at);
            }
        }
        let body_of = |at: usize| match changed.get_index(at)?.1.forward? {
            Forward::Body(body) => Some(changed.len() + created.get_index_of(&body)?),
            Forward::Twin | Forward::Callers => None,
        };
        for (at, original) in changed.values().enumerate() {
            let calls = &items[body_of(at).unwrap_or(at)].calls;
            let named = original.named.iter().filter_map(|callee| changed.get_index_of(callee));
            items[at].bypassed =
                named.filter(|&callee| body_of(callee).is_some_and(|body| calls.contains(&body))).collect();
        }
        Self { transaction, items, verdict: Verdict { unused, ..Verdict::default() } }
    }

    fn forbid(&mut self, function: Function, reason: String) {
        self.items[&function].is_forbidden = true;
        self.verdict.reasons.entry(function).or_insert(reason);
    }

    /// Whether a frame gets a canary depends on its slots, and on whether their addresses are taken.
    fn check_canaries(&mut self) {
        for (&function, original) in &self.transaction.changed {
            let has_canary = match original.forward {
                None => function.needs_canary(),
                Some(Forward::Body(body)) => body.needs_canary(),
                Some(Forward::Twin | Forward::Callers) => continue,
            };
            if has_canary != original.had_canary {
                self.forbid(function, format!("it would {} a stack canary", if has_canary { "gain" } else { "lose" }));
            }
        }
    }

    /// Slots with separate lives share their stack. Without a trial, nothing shows that they still do.
    fn check_slots(&mut self) {
        for (&function, original) in &self.transaction.changed {
            if original.forward != Some(Forward::Twin) && original.silhouette.may_share_large_slots() {
                self.forbid(function, "its stack might grow, and no trial can tell".into());
            }
        }
    }

    /// LLVM's passes may turn one library call into another, which the program may lack.
    fn check_declarations(&mut self) {
        let Transaction { changed, created, .. } = self.transaction;
        for (&function, original) in changed.iter().filter(|(_, it)| created.is_empty() && it.forward.is_none()) {
            let inlined = original.inlined.iter().flat_map(|callee| &changed[callee].named);
            let known: FxHashSet<&Function> = original.named.iter().chain(inlined).collect();
            let is_new = |it: &Function| !known.contains(it) && it.intrinsic().is_none() && it.has_library_name();
            if let Some(callee) = function.insts().filter_map(|inst| inst.as_call()?.target()).unique().find(is_new) {
                self.forbid(function, format!("it would call {}", callee.name()));
            }
        }
    }

    /// Blocks that an edit has joined may make the back end take the address of a symbol that was only called.
    fn check_addresses(&mut self, callees: Callees) {
        let taken = self.items.keys().map(|&function| called_by_address(function));
        let taken = taken.update(|taken| taken.retain(|&callee| !callees.may_pass(callee))).collect_vec();
        if taken.iter().all(Vec::is_empty) {
            return;
        }
        for (at, (&function, original)) in self.transaction.changed.iter().enumerate() {
            let (mut reached, mut next) = (IndexSet::from([at]), 0);
            while let Some(&user) = reached.get_index(next) {
                reached.extend(self.items[user].calls.iter().copied());
                next += 1;
            }
            if reached.iter().flat_map(|&it| &taken[it]).any(|callee| !original.called_by_address.contains(callee)) {
                self.forbid(function, "it would call through a register a symbol that it only called".into());
            }
        }
    }

    /// Compiles the new bodies. `unmeasured` loses those that call a new function which might break a promise.
    fn measure(&self, editor: &Editor, unmeasured: &mut IndexSet<Function>) -> Option<Measurements> {
        let mut new = Measurements::default();
        if !unmeasured.is_empty() {
            new = Batch::of(editor.module, self.transaction.created.iter().copied()).measure(editor.host)?;
            let chains = Chains::new(self.transaction, &new);
            let is_harmless = |&callee: &usize| chains.is_harmless(self.function(callee));
            unmeasured.retain(|function| self.items[function].calls.iter().all(is_harmless));
        }
        let rest = self.items.keys().copied().filter(|it| !new.contains_key(it) && !unmeasured.contains(it));
        let rest = Batch::of(editor.module, rest).measure(editor.host)?;
        new.extend(rest);
        Some(new)
    }

    fn function(&self, at: usize) -> Function {
        *self.items.get_index(at).expect("it is in range").0
    }

    fn weigh(&mut self, old: &Measurements, new: &Measurements, settings: &Settings, spared: f32) {
        for (function, item) in &mut self.items {
            let original = self.transaction.changed.get(function);
            if let Some(original) = original.filter(|_| !new.contains_key(function)) {
                (item.saving, item.worth) = (original.saving, original.saving - original.penalty);
                continue;
            }
            let before = old.get(function).filter(|_| !item.is_new);
            let after = new.get(function).filter(|_| !self.verdict.unused.contains(function));
            let [before, after] = [before, after].map(|code| {
                code.map_or((0.0, 0.0), |code| {
                    (code.bytes - spared, code.folded_bytes - spared * code.folded_bytes / code.bytes.max(1.0))
                })
            });
            self.verdict.bytes.insert(*function, (before.0.round() as i64, after.0.round() as i64));
            let (plain, folded) = (before.0 - after.0, before.1 - after.1);
            let linked = |saving: f32| saving.min(saving * linked_share(*function, settings));
            let least = if settings.icf { plain.min(folded) } else { plain };
            item.saving = linked(least) - if item.is_new { MARGIN } else { 0.0 };
            item.worth = item.saving + UNFOLDED_SHARE * linked(plain - least) - original.map_or(0.0, |it| it.penalty);
            item.thunk_price = price(new[function].bytes - spared);
        }
        for bond in &self.transaction.bonds {
            let first = &mut self.items[&bond.functions[0]];
            first.saving += bond.data_saving;
            first.worth += bond.data_saving;
        }
    }

    fn check_promises(&mut self, old: &Measurements, new: &Measurements) {
        let chains = Chains::new(self.transaction, new);
        for &function in self.transaction.changed.keys().filter(|function| new.contains_key(function)) {
            let check = |is_erased| chains.check(function, old, is_erased);
            let mut outcome = check(false);
            if outcome.is_err() && self.verdict.unused.contains(&function) {
                self.items[&function].thunk_price = FORBIDDEN;
                outcome = check(true);
            }
            match outcome {
                Ok(spare_stack) => _ = self.verdict.spare_stack.insert(function, spare_stack),
                Err(reason) => self.forbid(function, reason),
            }
        }
    }

    /// For each item, whether it stays.
    fn choose(&self) -> Vec<bool> {
        let mut charges = Vec::new();
        let mut charge = |chosen, rejected, amount| {
            charges.push(Charge { chosen: [chosen].into(), rejected: [rejected].into(), amount })
        };
        for (own, item) in (FIRST_FREE..).zip(self.items.values()) {
            // Ties go to the old code where it is measured, and to the new where it is not.
            match price(item.worth) - i64::from(!self.verdict.bytes.is_empty()) {
                _ if item.is_forbidden => charge(own, REJECTED, FORBIDDEN),
                gain @ 0.. => charge(CHOSEN, own, gain),
                loss => charge(own, REJECTED, -loss),
            }
            item.calls.iter().chain(&item.bypassed).for_each(|needed| charge(own, FIRST_FREE + needed, FORBIDDEN));
        }
        for (own, item) in (FIRST_FREE..).zip(self.items.values()).filter(|(_, item)| !item.callers.is_empty()) {
            let rejected = item.callers.iter().map(|caller| FIRST_FREE + caller).collect();
            charges.push(Charge { chosen: [own].into(), rejected, amount: item.thunk_price });
        }
        for bond in self.transaction.bonds.iter().filter(|bond| bond.functions.len() > 1) {
            let members = bond.functions.iter().filter_map(|it| Some(FIRST_FREE + self.items.get_index_of(it)?));
            let members: cut::Group = members.collect();
            charges.push(Charge { chosen: members.clone(), rejected: members, amount: FORBIDDEN });
        }
        let mut is_kept = cut::cheapest(FIRST_FREE + self.items.len(), &charges).split_off(FIRST_FREE);
        // A new function stays only if it is called.
        let mut pending = self.items.values().positions(|item| !item.is_new).filter(|&at| is_kept[at]).collect_vec();
        self.items.values().positions(|item| item.is_new).for_each(|at| is_kept[at] = false);
        while let Some(at) = pending.pop() {
            pending
                .extend(self.items[at].calls.iter().filter(|&&callee| !std::mem::replace(&mut is_kept[callee], true)));
        }
        is_kept
    }

    /// For each item that stays, how it changes the code that its roots reach.
    fn growth(&self, budget: &Budget, is_kept: &[bool]) -> Vec<Growth> {
        let own = |(at, (function, item)): (usize, (&Function, &Item))| match is_kept[at] && !item.is_new {
            true => budget.roots(*function),
            false => Roots::default(),
        };
        let mut roots = self.items.iter().enumerate().map(own).collect_vec();
        let mut pending = (0..roots.len()).filter(|&at| !roots[at].is_empty()).collect_vec();
        while let Some(at) = pending.pop() {
            for &callee in &self.items[at].calls {
                let joined = union([&roots[callee], &roots[at]]);
                if joined.len() > roots[callee].len() {
                    roots[callee] = joined;
                    pending.push(callee);
                }
            }
        }
        let growth = |(roots, item): (Roots, &Item)| {
            let has_thunk = item.callers.iter().any(|&caller| !is_kept[caller]);
            Growth {
                roots,
                bytes: if has_thunk { item.thunk_price as f32 / price(1.0) as f32 } else { 0.0 } - item.saving,
            }
        };
        roots.into_iter().zip(self.items.values()).map(growth).collect()
    }

    /// The changed functions under `root` that use the new function which costs it most, net of what they save.
    fn worst_users(&self, root: Node, growth: &[Growth]) -> Vec<usize> {
        let reached = |at: &usize| growth[*at].roots.binary_search(&root).is_ok();
        let changed = (0..self.transaction.changed.len()).filter(reached);
        let mut users: IndexMap<usize, Vec<usize>> = IndexMap::new();
        for at in changed {
            // One that calls nothing new stands for itself.
            let calls = &self.items[at].calls;
            calls
                .iter()
                .chain(calls.is_empty().then_some(&at))
                .for_each(|&callee| users.entry(callee).or_default().push(at));
        }
        let cost = |(callee, users): &(usize, Vec<usize>)| {
            let share = |&user: &usize| growth[user].bytes / self.items[user].calls.len().max(1) as f32;
            users.iter().map(share).sum::<f32>() + if self.items[*callee].is_new { growth[*callee].bytes } else { 0.0 }
        };
        users.into_iter().max_by(|a, b| cost(a).total_cmp(&cost(b))).map(|(_, users)| users).unwrap_or_default()
    }

    /// Forbids functions until no entry point grows.
    fn keep_within(&mut self, budget: &mut Budget) {
        budget.release();
        for tries in 0.. {
            let growth = self.growth(budget, &self.choose());
            let overdrawn = budget.overdrawn(&growth);
            if overdrawn.is_empty() {
                budget.reserve(&growth);
                break;
            }
            let is_reached = |at: &usize| growth[*at].roots.iter().any(|root| overdrawn.binary_search(root).is_ok());
            let culprits = match tries < GENTLE_TRIES {
                true => overdrawn.iter().flat_map(|&root| self.worst_users(root, &growth)).collect_vec(),
                false => (0..self.transaction.changed.len()).filter(is_reached).collect_vec(),
            };
            for at in culprits {
                self.forbid(self.function(at), "a program that uses only some of the file would grow".into());
            }
        }
    }

    fn finish(mut self, measured: Option<(Measurements, Measurements)>) -> Verdict {
        let is_kept = self.choose();
        self.verdict.kept = self.items.keys().zip(is_kept).filter(|(_, is_kept)| *is_kept).map(|(it, _)| *it).collect();
        let bonds = self.transaction.bonds.iter().filter(|bond| self.verdict.kept.contains(&bond.functions[0]));
        self.verdict.data_saving = bonds.map(|bond| bond.data_saving).sum();
        let kept = self.items.iter().filter(|(function, _)| self.verdict.kept.contains(*function));
        let changed_bytes = kept
            .clone()
            .filter_map(|(function, _)| self.verdict.bytes.get(function))
            .map(|(before, _)| before)
            .sum::<i64>();
        self.verdict.gain =
            Gain { saving: kept.map(|(_, item)| item.saving).sum(), changed_bytes: changed_bytes as f32 };
        self.verdict.measurements = measured.map(|(mut known, new)| {
            known.retain(|function, _| !self.verdict.kept.contains(function));
            known.extend(new.into_iter().filter(|(function, _)| self.verdict.kept.contains(function)));
            known.retain(|_, code| code.stands_alone);
            known
        });
        self.verdict
    }
}
