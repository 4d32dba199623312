//! The options of the size passes, and the state that their rounds share.

use super::cost::Model;
use super::legality::{function_refusal, is_entry_attribute};
use super::publish::publish;
use crate::llvm::{Function, Heat, Host, Module, Place, Remarks};
use crate::options::Options;
use crate::pass::{Change, Pass};
use anyhow::Result;
use indexmap::IndexSet;
use rustc_hash::FxHashSet;
use wildmatch::WildMatch;

pub struct Settings {
    /// Rewrite only where the cost model sees a gain.
    pub cost: bool,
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
}

impl Settings {
    fn read(options: &mut Options, icf: bool) -> Result<Self> {
        Ok(Self {
            cost: options.flag("cost", true),
            skip: options.values::<String>("skip", "GLOB")?.iter().map(|glob| WildMatch::new(glob)).collect(),
            limit: options.value("limit", "N")?,
            size_only: options.flag("size-only", false),
            per_file: options.flag("per-file", false),
            icf: options.flag("icf", icf),
            skip_lto_input: options.flag("skip-lto-input", false),
        })
    }
}

/// Builds a size pass. `icf` is the default of that option.
pub fn size_pass(options: &mut Options, icf: bool, work: fn(&mut Session) -> Result<()>) -> Result<Pass> {
    let settings = Settings::read(options, icf)?;
    Ok(Pass::Module(Box::new(move |module, host| {
        // clang sets this flag on all that it compiles for LTO.
        if settings.skip_lto_input && module.has_flag("EnableSplitLTOUnit") {
            return Ok(Change::Nothing);
        }
        let mut session = Session::new(module, host, &settings);
        work(&mut session)?;
        Ok(session.finish())
    })))
}

pub struct Session<'a> {
    pub module: Module,
    pub host: Host,
    pub settings: &'a Settings,
    pub model: Model,
    /// Functions that must not change, though they are legal to change.
    left_alone: FxHashSet<Function>,
    created: IndexSet<Function>,
    rewrites: usize,
}

impl<'a> Session<'a> {
    fn new(module: Module, host: Host, settings: &'a Settings) -> Self {
        let model = Model::for_module(module);
        let mut session = Self {
            module,
            host,
            settings,
            model,
            left_alone: Default::default(),
            created: Default::default(),
            rewrites: 0,
        };
        let remarks = Remarks::new(c"whittle-share", module);
        for function in module.definitions() {
            if !session.is_wanted(function) {
                session.leave_alone(function);
            } else if let Some(reason) = function_refusal(function) {
                let message = || format!("no code of {} is shared: {reason}", function.name());
                remarks.missed("Refused", function.entry().first_non_phi(), message);
                session.leave_alone(function);
            }
        }
        session
    }

    fn is_wanted(&self, function: Function) -> bool {
        let attributes = function.attributes().at(Place::Function);
        let has = |name: &str| attributes.iter().any(|attribute| attribute.name() == name);
        let heat = self.host.profiled_heat(function);
        let is_for_size = has("optsize") || has("minsize") || has("cold") || heat == Heat::Cold;
        // A call makes an interrupt handler save every register.
        let is_costly = has("hot") || heat == Heat::Hot || attributes.iter().any(|a| is_entry_attribute(a.name()));
        (is_for_size || !self.settings.size_only)
            && !(is_costly && self.settings.cost)
            && !self.settings.skip.iter().any(|glob| glob.matches(&function.name()))
    }

    /// The definitions that may change.
    pub fn functions(&self) -> Vec<Function> {
        self.module.definitions().filter(|&function| self.may_change(function)).collect()
    }

    pub fn may_change(&self, function: Function) -> bool {
        !self.left_alone.contains(&function)
    }

    pub fn leave_alone(&mut self, function: Function) {
        self.left_alone.insert(function);
    }

    /// The share of a function's bytes that reaches the program.
    pub fn weight(&self, function: Function) -> f32 {
        use crate::llvm::Linkage::{LinkOnce, LinkOnceOdr, Weak, WeakOdr};
        let may_have_copies = matches!(function.linkage(), LinkOnce | LinkOnceOdr | Weak | WeakOdr);
        if self.settings.per_file && may_have_copies { super::cost::knob("comdat", 0.5) } else { 1.0 }
    }

    /// Counts one rewrite, or refuses it past the limit.
    pub fn begin_rewrite(&mut self) -> bool {
        let allowed = self.settings.limit.is_none_or(|limit| self.rewrites < limit);
        self.rewrites += usize::from(allowed);
        allowed
    }

    pub fn rewrites(&self) -> usize {
        self.rewrites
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
        self.created.swap_remove(&function);
        self.left_alone.remove(&function);
    }

    fn finish(self) -> Change {
        if self.settings.per_file {
            publish(&self.created.into_iter().collect::<Vec<_>>(), self.host);
        }
        if self.rewrites > 0 { Change::Anything } else { Change::Nothing }
    }
}
