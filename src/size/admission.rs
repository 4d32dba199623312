//! Decides which of a stage's proposals are worth building and measuring.
//!
//! Valid IR is not enough. A proposal may not make a program need a symbol or carry code that the linker would have
//! dropped, nor on bare metal close a cycle in the call graph.

use super::budget::{Balances, Budget, Growth};
use super::estimate::Estimate;
use super::settings::Settings;
use super::share::callees::is_resolved;
use crate::analysis::call_graph::{CallGraph, Callee};
use crate::analysis::hash::mix;
use crate::analysis::references::{References, Roots, union};
use crate::analysis::target::Target;
use crate::llvm::{Function, Global, Host, Linkage, Module, Remarks, Site};
use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// Another file is about as likely as not to supply the copy of a comdat function that the linker keeps.
const COMDAT_SHARE: f32 = 0.5;
/// Measuring takes time in proportion to the functions that change. A saving must be this share of their bytes.
const LEAST_YIELD: f32 = 0.004;

/// A function that is to run shared code.
pub struct User {
    pub function: Function,
    /// The estimated bytes of the function, and how many of those it loses.
    pub bytes: f32,
    pub saving: f32,
}

#[derive(Default)]
pub struct Proposal {
    pub users: Vec<User>,
    pub estimate: Estimate,
    /// The bytes of the new function.
    pub shared_bytes: f32,
    /// What the shared code names, and what it may call, where not all users did.
    pub symbols: Vec<Global>,
    pub callees: Vec<Callee>,
    /// The symbols replace others of the same size, so only a broken link matters.
    pub is_replacement: bool,
}

pub enum Refusal {
    /// Past the limit, or too small a saving.
    NotWanted,
    /// For each user, whether it stands in the way. The others may do without it.
    Unfit(Vec<bool>, &'static str),
}

/// What lasts from round to round.
#[derive(Default)]
pub struct History {
    rewrites: usize,
    counted_from: usize,
    balances: Balances,
}

impl History {
    pub fn start_pass(&mut self, settings: &Settings) {
        self.counted_from = if settings.has_own_limit { self.rewrites } else { 0 };
    }

    pub fn has_rewritten(&self) -> bool {
        self.rewrites > 0
    }
}

/// The share of a function's bytes that reaches the program.
pub fn linked_share(function: Function, settings: &Settings) -> f32 {
    use Linkage::{LinkOnce, LinkOnceOdr, Weak, WeakOdr};
    let may_have_copies = matches!(function.linkage(), LinkOnce | LinkOnceOdr | Weak | WeakOdr);
    if settings.per_file && may_have_copies { COMDAT_SHARE } else { 1.0 }
}

/// What a linker and a stack analysis see. It is worked out at the first question, which comes before the first edit.
struct View<'a> {
    references: References,
    budget: Option<Budget<'a>>,
    calls: Option<CallGraph>,
    answers: FxHashMap<(Function, Global), bool>,
}

pub struct Admission<'a> {
    module: Module,
    host: Host,
    settings: &'a Settings,
    is_measured: bool,
    remarks: Remarks,
    rewrites: &'a mut usize,
    most_rewrites: Option<usize>,
    /// Goes to the view.
    balances: Option<&'a mut Balances>,
    view: Option<View<'a>>,
    /// The users so far, which are measured anyway.
    changed: FxHashSet<Function>,
    /// What the admitted proposals save together.
    expected: Estimate,
}

impl<'a> Admission<'a> {
    pub fn new(
        module: Module,
        host: Host,
        settings: &'a Settings,
        is_measured: bool,
        history: &'a mut History,
        remarks: Remarks,
    ) -> Self {
        let History { rewrites, counted_from, balances } = history;
        let most_rewrites = settings.limit.map(|limit| limit.saturating_add(*counted_from));
        let (balances, (view, changed, expected)) = (Some(balances), Default::default());
        Self {
            module,
            host,
            settings,
            is_measured,
            remarks,
            rewrites,
            most_rewrites,
            balances,
            view,
            changed,
            expected,
        }
    }

    fn view(&mut self) -> &mut View<'a> {
        let (module, settings) = (self.module, self.settings);
        self.view.get_or_insert_with(|| {
            let target = Target::of(module);
            let sections = settings.sections(self.host, target.links_by_section());
            let references = References::of(module, sections, |global| settings.lto && is_resolved(global));
            // Under LTO what is left is used, and so is all of a file whose functions share a section.
            let balances = self.balances.take().filter(|_| settings.cost && settings.per_file && sections.functions);
            let budget = balances.map(|balances| Budget::new(module, &references, balances));
            let calls = target.is_bare_metal().then(|| CallGraph::of(module, !settings.per_file));
            View { references, budget, calls, answers: FxHashMap::default() }
        })
    }

    /// Ends the round: what it is expected to save, and the entry points' accounts.
    pub fn close(self) -> (Estimate, Option<Budget<'a>>) {
        (self.expected, self.view.and_then(|view| view.budget))
    }

    pub fn linked_share(&self, function: Function) -> f32 {
        linked_share(function, self.settings)
    }

    /// Whether each public function must be as small as it was, even where it is all that the program uses.
    pub fn guards_entry_points(&mut self) -> bool {
        self.view().budget.is_some()
    }

    /// The bytes that `function` may gain before some entry point has gained too many.
    pub fn least_slack(&mut self, function: Function) -> f32 {
        self.view().budget.as_ref().map_or(f32::INFINITY, |budget| budget.least_slack(function))
    }

    /// Whether code that `user` runs may name `symbol`, at no cost to a program that would not have linked it.
    pub fn may_name(&mut self, user: Function, symbol: Global) -> bool {
        let view = self.view();
        *view
            .answers
            .entry((user, symbol))
            .or_insert_with(|| is_free(&view.references, view.budget.as_ref(), user, symbol))
    }

    /// Equal for functions that the same entry points reach, so that sharing among them costs no entry point anything.
    pub fn audience(&mut self, function: Function) -> u64 {
        let Some(budget) = &self.view().budget else { return 0 };
        let roots = budget.roots(function);
        roots.iter().filter(|root| budget.has_account(**root)).fold(0, |hash, root| mix(hash, root.index() as u64))
    }

    /// Splits the users of a refused proposal, by their indices: those that stood in nobody's way, and the others in
    /// groups that the same entry points use. Each part is smaller than the whole.
    pub fn fit_parts(&mut self, users: &[Function], is_unfit: &[bool]) -> Vec<Vec<usize>> {
        let mut parts: IndexMap<Option<u64>, Vec<usize>, FxBuildHasher> = IndexMap::default();
        for (index, (&user, &is_unfit)) in users.iter().zip(is_unfit).enumerate() {
            parts.entry(is_unfit.then(|| self.audience(user))).or_default().push(index);
        }
        parts.into_values().filter(|part| (2..users.len()).contains(&part.len())).collect()
    }

    /// Says why code stays as it is.
    pub fn explain(&self, at: impl Into<Site>, message: impl FnOnce() -> String) {
        self.remarks.missed("Refused", at, message);
    }

    /// Counts the proposal as made, unless it is refused.
    pub fn offer(&mut self, proposal: &Proposal) -> Result<(), Refusal> {
        if self.most_rewrites.is_some_and(|most| *self.rewrites >= most) || !self.is_promising(proposal) {
            return Err(Refusal::NotWanted);
        }
        self.view().admit(proposal)?;
        *self.rewrites += 1;
        self.expected.saving += proposal.estimate.saving;
        self.expected.variance += proposal.estimate.variance;
        self.changed.extend(proposal.users.iter().map(|user| user.function));
        Ok(())
    }

    fn is_promising(&self, Proposal { users, estimate, is_replacement, .. }: &Proposal) -> bool {
        let newly_changed =
            users.iter().filter(|user| !self.changed.contains(&user.function)).unique_by(|it| it.function);
        let pays = match self.is_measured {
            true => estimate.saving > LEAST_YIELD * newly_changed.map(|user| user.bytes).sum::<f32>(),
            false => estimate.is_sure(),
        };
        !self.settings.cost || *is_replacement || pays
    }
}

fn is_free(references: &References, budget: Option<&Budget>, user: Function, symbol: Global) -> bool {
    let revival = references.revival(*user, symbol);
    !revival.may_break_link && budget.is_none_or(|budget| !revival.roots.iter().any(|&root| budget.has_account(root)))
}

impl View<'_> {
    fn admit(&mut self, proposal: &Proposal) -> Result<(), Refusal> {
        let Proposal { users, symbols, callees, .. } = proposal;
        let require = |is_unfit: &dyn Fn(&User) -> bool, reason| {
            let is_unfit = users.iter().map(is_unfit).collect_vec();
            if is_unfit.contains(&true) { Err(Refusal::Unfit(is_unfit, reason)) } else { Ok(()) }
        };
        let budget = self.budget.as_ref().filter(|_| !proposal.is_replacement);
        require(
            &|user| !symbols.iter().all(|&symbol| is_free(&self.references, budget, user.function, symbol)),
            "it would keep alive a symbol that the linker could drop",
        )?;
        require(
            &|user| self.calls.as_ref().is_some_and(|calls| calls.closes_cycle(user.function, callees)),
            "it would close a cycle in the call graph",
        )?;
        if let Some(budget) = self.budget.as_mut().filter(|_| !proposal.is_replacement) {
            let mut changes = users
                .iter()
                .map(|user| Growth { roots: budget.roots(user.function), bytes: -user.saving })
                .collect_vec();
            let all: Roots = union(changes.iter().map(|change| &change.roots));
            changes.push(Growth { roots: all, bytes: proposal.shared_bytes });
            let overdrawn = budget.overdrawn(&changes);
            require(
                &|user| budget.roots(user.function).iter().any(|root| overdrawn.binary_search(root).is_ok()),
                "a program that uses only some of the copies would grow",
            )?;
            budget.reserve(&changes);
        }
        for user in users {
            symbols.iter().for_each(|&symbol| self.references.add(*user.function, symbol));
            if let Some(calls) = &mut self.calls {
                callees.iter().for_each(|&callee| calls.add(Callee::Function(user.function), callee));
            }
        }
        Ok(())
    }
}
