//! The options of the size passes, and the state that their rounds share.

use super::estimate::{Estimate, Frequencies, Ledger, Model};
use super::share::legality::{function_refusal, is_entry_attribute};
use super::share::publish::publish;
use super::share::stream::Stream;
use crate::llvm::{Function, Heat, Host, Module, Place, Remarks};
use crate::options::Options;
use crate::pass::{Change, Pass};
use anyhow::Result;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

/// Another file is about as likely as not to supply the copy of a comdat function that the linker keeps.
const COMDAT_SHARE: f32 = 0.5;

#[derive(Clone)]
pub struct Settings {
    /// Rewrite only where the cost model sees a gain.
    pub cost: bool,
    /// Charge for the time that shared code adds.
    speed: bool,
    /// Touch only `optsize`, `minsize` and cold code.
    size_only: bool,
    /// Other files are linked with this one, and may hold copies of its comdat functions.
    pub per_file: bool,
    /// The linker folds identical functions.
    pub icf: bool,
    /// Leave a module for link-time optimization to the linker's run.
    skip_lto_input: bool,
    skip: Vec<WildMatch>,
    limit: Option<usize>,
    /// Whether the limit counts from the start of the stage.
    has_own_limit: bool,
}

impl Settings {
    /// The settings of a pass that is named alone.
    pub const PLAIN: Self = Self {
        cost: true,
        speed: true,
        size_only: false,
        per_file: false,
        icf: false,
        skip_lto_input: false,
        skip: Vec::new(),
        limit: None,
        has_own_limit: false,
    };

    pub fn with_icf(self) -> Self {
        Self { icf: true, ..self }
    }

    /// These settings, changed by `options`.
    pub fn read(&self, options: &mut Options) -> Result<Self> {
        let cost = options.flag("cost", self.cost);
        let globs = options.values::<String>("skip", "GLOB")?;
        let limit = options.value("limit", "N")?;
        Ok(Self {
            cost,
            speed: options.flag("speed", self.speed),
            skip: self.skip.iter().cloned().chain(globs.iter().map(|glob| WildMatch::new(glob))).collect(),
            limit: limit.or(self.limit),
            has_own_limit: limit.is_some(),
            size_only: options.flag("size-only", self.size_only),
            per_file: options.flag("per-file", self.per_file),
            icf: options.flag("icf", self.icf),
            skip_lto_input: options.flag("skip-lto-input", self.skip_lto_input),
        })
    }
}

pub type Stage = (Settings, fn(&mut Session) -> Result<()>);

/// Builds a size pass that runs `stages` in order.
pub fn size_pass(stages: Vec<Stage>) -> Pass {
    Pass::Module(Box::new(move |module, host| {
        // clang sets this flag on all that it compiles for LTO.
        let is_skipped = |(settings, _): &&Stage| settings.skip_lto_input && module.has_flag("EnableSplitLTOUnit");
        let mut session: Option<Session> = None;
        for (settings, work) in stages.iter().filter(|stage| !is_skipped(stage)) {
            let session = session.get_or_insert_with(|| Session::new(module, host, settings));
            session.enter(settings);
            work(session)?;
        }
        Ok(session.map_or(Change::Nothing, Session::finish))
    }))
}

pub struct Session<'a> {
    pub module: Module,
    pub host: Host,
    pub settings: &'a Settings,
    pub model: Model,
    /// Functions that no stage may change, and those that the settings of this one rule out.
    left_alone: FxHashSet<Function>,
    unwanted: FxHashSet<Function>,
    judged: FxHashSet<Function>,
    created: IndexSet<Function>,
    ledger: Ledger,
    pub frequencies: Frequencies,
    rewrites: usize,
    counted_from: usize,
}

impl<'a> Session<'a> {
    fn new(module: Module, host: Host, settings: &'a Settings) -> Self {
        let (left_alone, unwanted, judged, created, ledger, frequencies) = Default::default();
        let model = Model::for_module(module);
        Self {
            module,
            host,
            settings,
            model,
            left_alone,
            unwanted,
            judged,
            created,
            ledger,
            frequencies,
            rewrites: 0,
            counted_from: 0,
        }
    }

    fn enter(&mut self, settings: &'a Settings) {
        self.settings = settings;
        self.counted_from = if settings.has_own_limit { self.rewrites } else { 0 };
        self.unwanted = self.module.definitions().filter(|&function| !self.is_wanted(function)).collect();
        let remarks = Remarks::new(c"whittle-share", self.module);
        for function in self.functions() {
            if let Some(reason) = self.judged.insert(function).then(|| function_refusal(function)).flatten() {
                let message = || format!("no code of {} is shared: {reason}", function.name());
                remarks.missed("Refused", function.entry().first_non_phi(), message);
                self.leave_alone(function);
            }
        }
    }

    fn is_wanted(&self, function: Function) -> bool {
        let attributes = function.attributes().at(Place::Function);
        let has = |name: &str| attributes.iter().any(|attribute| attribute.name() == name);
        let heat = self.host.profiled_heat(function);
        let is_for_size = has("optsize") || has("minsize") || has("cold") || heat == Heat::Cold;
        // A call makes an interrupt handler save every register.
        let is_costly = has("hot") || heat == Heat::Hot || attributes.iter().any(|a| is_entry_attribute(a.name()));
        let is_skipped = self.settings.skip.iter().any(|glob| glob.matches(&function.name()));
        !(is_skipped || self.settings.size_only && !is_for_size || self.settings.cost && is_costly)
    }

    /// The definitions that may change.
    pub fn functions(&self) -> Vec<Function> {
        self.module.definitions().filter(|&function| self.may_change(function)).collect()
    }

    pub fn may_change(&self, function: Function) -> bool {
        !self.left_alone.contains(&function) && !self.unwanted.contains(&function)
    }

    pub fn leave_alone(&mut self, function: Function) {
        self.left_alone.insert(function);
    }

    /// The share of a function's bytes that reaches the program.
    pub fn weight(&self, function: Function) -> f32 {
        use crate::llvm::Linkage::{LinkOnce, LinkOnceOdr, Weak, WeakOdr};
        let may_have_copies = matches!(function.linkage(), LinkOnce | LinkOnceOdr | Weak | WeakOdr);
        if self.settings.per_file && may_have_copies { COMDAT_SHARE } else { 1.0 }
    }

    /// What `Prices::with_penalties` takes.
    pub fn penalties(&mut self, stream: &Stream) -> Vec<f32> {
        if self.settings.cost && self.settings.speed {
            self.frequencies.penalties(stream, &self.model)
        } else {
            Vec::new()
        }
    }

    /// Which of these rewrites to make. Each of those is counted.
    pub fn admit(&mut self, offers: &[Estimate]) -> Vec<bool> {
        let mut verdicts = if self.settings.cost { self.ledger.admit(offers) } else { vec![true; offers.len()] };
        verdicts.iter_mut().for_each(|verdict| *verdict = *verdict && self.begin_rewrite());
        verdicts
    }

    /// Counts one rewrite, or refuses it past the limit.
    pub fn begin_rewrite(&mut self) -> bool {
        let allowed = self.settings.limit.is_none_or(|limit| self.rewrites - self.counted_from < limit);
        self.rewrites += usize::from(allowed);
        allowed
    }

    /// Cleans up a new function with LLVM's passes.
    pub fn tidy(&self, function: Function, pipeline: &str) -> Result<()> {
        crate::pass::working_on(function);
        self.host.run_passes(function, pipeline)
    }

    pub fn adopt(&mut self, function: Function) {
        self.created.insert(function);
    }

    pub fn is_new(&self, function: Function) -> bool {
        self.created.contains(&function)
    }

    /// Forgets a function that is about to be erased.
    pub fn forget(&mut self, function: Function) {
        self.host.forget(function);
        self.frequencies.forget(function);
        self.created.swap_remove(&function);
        self.left_alone.remove(&function);
        self.unwanted.remove(&function);
    }

    fn finish(self) -> Change {
        if self.settings.per_file {
            publish(&self.created.into_iter().collect::<Vec<_>>(), self.host);
        }
        if self.rewrites > 0 { Change::Anything } else { Change::Nothing }
    }
}

/// How a remark ends.
pub fn saving_clause(estimate: Option<Estimate>) -> String {
    estimate.map(|estimate| format!(", saving about {:.0} bytes in all", estimate.saving)).unwrap_or_default()
}
