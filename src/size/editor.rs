//! The only way for a stage to change, make or erase a function.
//!
//! A round is a transaction. The editor keeps the old body of each function that a stage changes, and erases nothing
//! before the end. So `verdict` can take the round back for any one function: old bodies never need a new function.

use super::audit::{Audit, Gain};
use super::measure::{Batch, Measurements};
use super::share::callees::called_by_address;
use super::transaction::{Backup, Bond, Forward, Original, Transaction};
use super::triage::Silhouette;
use super::verdict::Verdict;
use crate::analysis::call_graph::recursive_functions;
use crate::analysis::references::named_by;
use crate::analysis::target::Target;
use crate::llvm::{Function, Global, Host, Module, Remarks, Site, Value};
use anyhow::Result;
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

/// A remark that waits for the verdict.
struct Note {
    site: Site,
    name: &'static str,
    text: String,
    shared: Option<Function>,
}

/// What waits for the end of a round.
#[derive(Default)]
struct Pending {
    audit: Option<Audit>,
    doomed: Vec<Function>,
    local_names: IndexMap<Function, Global>,
    fresh: FxHashSet<Function>,
    notes: Vec<Note>,
    /// Variables that go if nothing uses them.
    tables: Vec<Global>,
    /// Whether an edit was made that cannot be taken back.
    has_settled: bool,
}

pub struct Outcome {
    pub has_changed: bool,
    /// The round saved too little for the object as a whole.
    pub is_undone: bool,
    pub data_saving: f32,
    /// The functions that changed, are new, or were put off.
    pub fresh: FxHashSet<Function>,
    pub thunks: Vec<Function>,
    /// Their handles are dead.
    pub erased: Vec<Function>,
    pub measurements: Option<Measurements>,
}

pub struct Editor {
    pub module: Module,
    pub host: Host,
    remarks: Remarks,
    pub transaction: Transaction,
    pending: Pending,
    /// The functions that all rounds have made, and the names of those whose code each holds, if remarks are wanted.
    new_functions: IndexSet<Function>,
    origins: FxHashMap<Function, IndexSet<String>>,
    /// Those whose changes in the last round broke a promise.
    refused: FxHashSet<Function>,
    /// As they were before the first change.
    recursive: Option<FxHashSet<Function>>,
    spare_stack: FxHashMap<Function, u64>,
    /// Of all rounds.
    gain: Gain,
}

impl Editor {
    pub fn new(module: Module, host: Host) -> Self {
        let (transaction, pending, new_functions, origins, refused, recursive, spare_stack, gain) = Default::default();
        Self {
            module,
            host,
            remarks: Remarks::new(c"whittle-share", module),
            transaction,
            pending,
            new_functions,
            origins,
            refused,
            recursive,
            spare_stack,
            gain,
        }
    }

    pub fn begin(&mut self, known: Option<Measurements>, remarks: Remarks) {
        self.remarks = remarks;
        self.transaction.before = known.map(|known| (known, Batch::new(self.module)));
    }

    pub fn is_new(&self, function: Function) -> bool {
        self.new_functions.contains(&function)
    }

    pub fn was_refused(&self, function: Function) -> bool {
        self.refused.contains(&function)
    }

    pub fn new_functions(&self) -> &IndexSet<Function> {
        &self.new_functions
    }

    /// Comes before the first change to a function.
    pub fn change(&mut self, function: Function) {
        let Transaction { changed, created, before, .. } = &mut self.transaction;
        if created.contains(&function) || changed.contains_key(&function) {
            return;
        }
        if before.is_some() && self.pending.audit.is_none() {
            self.pending.audit = Some(Audit::begin(self.module));
        }
        if let Some((_, batch)) = before.as_mut().filter(|(known, _)| !known.contains_key(&function)) {
            batch.add(function);
        }
        let named = named_by(*function).into_iter().filter_map(|global| global.as_function()).collect();
        let (backup, had_canary) = (Backup::of(function), function.needs_canary());
        let silhouette = Silhouette::of(function);
        let recursive = self.recursive.get_or_insert_with(|| recursive_functions(self.module));
        let has_ample_stack = !recursive.contains(&function) && !Target::of(self.module).is_bare_metal();
        let spare_stack = self.spare_stack.get(&function).copied();
        changed.insert(
            function,
            Original {
                backup,
                had_canary,
                called_by_address: called_by_address(function),
                has_ample_stack,
                spare_stack,
                silhouette,
                named,
                forward: None,
                inlined: Vec::new(),
                joins_jumps: false,
                saving: 0.0,
                penalty: 0.0,
            },
        );
    }

    /// Empties a function, which the stage then makes a thunk. If nothing uses it in the end, it goes.
    pub fn forward(&mut self, function: Function, forward: Forward) {
        self.change(function);
        self.transaction.changed[&function].forward = Some(forward);
        function.clear_body();
    }

    /// Comes before the calls of `callee` in `callers` are inlined. If nothing uses it in the end, it goes.
    pub fn inline(&mut self, callee: Function, callers: &[Function]) {
        self.change(callee);
        self.transaction.changed[&callee].forward = Some(Forward::Callers);
        for &caller in callers {
            self.change(caller);
            self.transaction.changed[&caller].inlined.push(callee);
        }
    }

    /// Notes that an edit moves no call out of tail position, so that fewer jumps can only mean that some were joined.
    pub fn allow_joined_jumps(&mut self, function: Function) {
        self.transaction.changed[&function].joins_jumps = true;
    }

    /// Takes back at once all that was done to a function, which then costs no trial.
    pub fn withdraw(&mut self, function: Function) {
        self.host.forget(function);
        self.transaction.changed.swap_remove(&function).into_iter().for_each(|original| original.backup.restore());
        self.transaction.before.iter_mut().for_each(|(_, batch)| batch.remove(function));
    }

    /// Stands in for `change` where an edit is sure to save and to break no promise. It is never taken back.
    pub fn settle(&mut self, function: Function) {
        self.pending.has_settled = true;
        self.transaction.before.iter_mut().for_each(|(known, _)| _ = known.remove(&function));
    }

    /// Has the edits of changed `functions` stay or go together. Of `tables`, those that nothing uses in the end go.
    pub fn bond(&mut self, functions: Vec<Function>, data_saving: f32, tables: impl IntoIterator<Item = Global>) {
        self.transaction.bonds.push(Bond { functions, data_saving });
        self.pending.tables.extend(tables);
    }

    /// Notes what one edit is expected to do to a changed function: the bytes that it saves, and the price of its time.
    pub fn expect(&mut self, function: Function, saving: f32, penalty: f32) {
        if let Some(original) = self.transaction.changed.get_mut(&function) {
            original.saving += saving;
            original.penalty += penalty;
        }
    }

    /// Cleans up a function that a stage has built, with LLVM's passes.
    pub fn tidy(&self, function: Function, pipeline: &str) -> Result<()> {
        crate::pass::working_on(function);
        self.host.run_passes(function, pipeline).map(|()| function.fill_locations())
    }

    /// Takes in a function that a stage has built from the code of `origins`.
    pub fn adopt(&mut self, function: Function, origins: impl IntoIterator<Item = Function>) {
        self.transaction.created.insert(function);
        self.new_functions.insert(function);
        if self.remarks.wanted() {
            let names = |origin: Function| self.origins.get(&origin).cloned().unwrap_or_else(|| [origin.name()].into());
            let names = origins.into_iter().flat_map(names).collect();
            self.origins.insert(function, names);
        }
    }

    /// Erases a function that nothing else uses.
    pub fn discard(&mut self, function: Function) {
        function.clear_body();
        function.set_name("");
        self.pending.doomed.push(function);
    }

    /// A name for `function` that `--wrap` and interposition do not affect.
    pub fn local_name(&mut self, function: Function) -> Global {
        match function.linkage().is_local() {
            true => *function,
            false => *self.pending.local_names.entry(function).or_insert_with(|| function.add_private_alias()),
        }
    }

    /// Erases `twin` for good, after `redirect` has given its uses to an equal function. Returns its users.
    pub fn replace(&mut self, twin: Function, redirect: impl FnOnce()) -> Vec<Function> {
        let users = twin.users().filter_map(Value::as_inst).map(|user| user.function()).collect_vec();
        redirect();
        self.discard(twin);
        self.pending.fresh.extend(&users);
        self.pending.has_settled = true;
        // What they call has a new name.
        self.transaction.before.iter_mut().for_each(|(known, _)| users.iter().for_each(|user| _ = known.remove(user)));
        users
    }

    /// Asks that the next round look at a function again.
    pub fn put_off(&mut self, function: Function) {
        self.pending.fresh.insert(function);
    }

    /// Describes a change at `site`, which now runs code in `shared`. The remark is made if the change stays.
    pub fn describe(
        &mut self,
        name: &'static str,
        site: Site,
        shared: Option<Function>,
        text: impl FnOnce() -> String,
    ) {
        if !self.remarks.wanted() {
            return;
        }
        let Transaction { changed, created, .. } = &self.transaction;
        match changed.contains_key(&site.function) || created.contains(&site.function) {
            true => self.pending.notes.push(Note { site: Site::lasting(site), name, text: text(), shared }),
            false => self.remarks.applied(name, site, text),
        }
    }

    /// Gives the functions that are not `kept` their old bodies back, and empties the new ones.
    fn take_back(&mut self, kept: &FxHashSet<Function>) {
        let Transaction { changed, created, .. } = &mut self.transaction;
        for (function, original) in std::mem::take(changed) {
            self.host.forget(function);
            if kept.contains(&function) {
                changed.insert(function, original);
            } else {
                original.backup.restore();
            }
        }
        created.iter().filter(|function| !kept.contains(function)).for_each(|function| function.clear_body());
    }

    /// Carries out the verdict on the round.
    pub fn end(&mut self, mut verdict: Verdict) -> Outcome {
        self.take_back(&verdict.kept);
        let Pending { audit, mut doomed, local_names, mut fresh, notes, tables, has_settled } =
            std::mem::take(&mut self.pending);
        let gain = self.gain.plus(verdict.gain);
        let passes = |audit: Audit| audit.passes(self.module, self.host, gain, verdict.data_saving);
        let is_undone = !verdict.kept.is_empty() && !audit.is_none_or(passes);
        if is_undone {
            (verdict.kept, verdict.measurements, verdict.data_saving) = Default::default();
            self.take_back(&verdict.kept);
        } else {
            self.gain = gain;
        }
        let Transaction { changed, created, .. } = std::mem::take(&mut self.transaction);
        let (mut thunks, has_changed) = (Vec::new(), has_settled || !verdict.kept.is_empty());
        for (function, original) in changed {
            thunks.extend(original.forward.filter(|forward| *forward != Forward::Callers).and(Some(function)));
            let holder = if let Some(Forward::Body(body)) = original.forward { body } else { function };
            if let Some(&spare) = verdict.spare_stack.get(&function) {
                self.spare_stack.entry(holder).and_modify(|least| *least = spare.min(*least)).or_insert(spare);
            }
        }
        self.report(&verdict, notes);
        fresh.extend(&verdict.kept);
        self.refused = verdict.reasons.keys().copied().collect();
        doomed.extend(created.iter().filter(|function| !verdict.kept.contains(function)));
        doomed.extend(verdict.unused.iter().filter(|function| verdict.kept.contains(function) && !function.is_used()));
        doomed.iter().for_each(|function| function.clear_body());
        let mut measurements = verdict.measurements;
        for &function in &doomed {
            self.host.forget(function);
            self.origins.remove(&function);
            self.spare_stack.remove(&function);
            self.recursive.iter_mut().for_each(|recursive| _ = recursive.remove(&function));
            fresh.remove(&function);
            measurements.iter_mut().for_each(|known| _ = known.remove(&function));
            function.erase();
        }
        let is_gone: FxHashSet<Function> = doomed.iter().copied().collect();
        self.new_functions.retain(|function| !is_gone.contains(function));
        thunks.retain(|function| !is_gone.contains(function));
        local_names.into_values().chain(tables).for_each(erase_if_unused);
        Outcome {
            has_changed,
            is_undone,
            data_saving: verdict.data_saving,
            fresh,
            thunks,
            erased: doomed,
            measurements,
        }
    }

    fn report(&self, verdict: &Verdict, notes: Vec<Note>) {
        for Note { site, name, text, shared } in notes {
            let function = site.function;
            if !verdict.kept.contains(&function) {
                let reason = verdict.reasons.get(&function).map_or("it saves too little, as measured", String::as_str);
                self.remarks.missed("TakenBack", site, || format!("{} stays as it was: {reason}", function.name()));
                continue;
            }
            let size = |function: Function| match *verdict.bytes.get(&function)? {
                (0, after) => Some(format!("; {} takes {after} bytes", function.name())),
                (before, after) => Some(format!("; {} goes from {before} to {after} bytes", function.name())),
            };
            self.remarks.applied(name, site, || {
                text + &[Some(function), shared].into_iter().flatten().filter_map(size).join("")
            });
        }
    }

    /// Says which functions each new one stands for, since its name and lines are those of one only.
    pub fn report_origins(&self, remarks: Remarks) {
        for (function, origins) in self.new_functions.iter().filter_map(|it| Some((*it, self.origins.get(it)?))) {
            remarks.applied("Shared", function, || {
                format!("{} holds code of {}", function.name(), origins.iter().join(", "))
            });
        }
    }
}

/// A table of offsets names itself, which is no use.
fn erase_if_unused(global: Global) {
    let mut users = global.users().collect_vec();
    while let Some(user) = users.pop() {
        if user.as_inst().is_some() || user.as_global().is_some_and(|user| user != global) {
            return;
        }
        users.extend(user.as_global().is_none().then(|| user.users()).into_iter().flatten());
    }
    let initializer = global.initializer().filter(|_| global.is_used());
    initializer.into_iter().for_each(|initializer| global.set_initializer(initializer.ty().poison()));
    global.drop_dead_users();
    global.replace_and_erase(*global.ty().poison());
}
