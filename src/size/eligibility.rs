//! Which functions the size passes may change.

use super::settings::Settings;
use super::share::legality::{function_refusal, is_entry_attribute};
use crate::analysis::opt_out;
use crate::analysis::target::Target;
use crate::llvm::{Function, Heat, Host, Module, Place, Remarks};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Eligibility {
    /// Nothing in these may change, not even the target of a call.
    opted_out: FxHashSet<Function>,
    /// Their code stays in them: by the settings in force, and for good.
    unwanted: FxHashSet<Function>,
    left_alone: FxHashSet<Function>,
    judged: FxHashSet<Function>,
    cold: FxHashSet<Function>,
}

/// Whether the user has asked, by an option, a flag or a mark, that `function` stay as it is.
pub fn opts_out(function: Function, settings: &Settings, host: Host) -> bool {
    host.forbids_outlining()
        || settings.skip.iter().any(|glob| glob.matches(&function.name()))
        || opt_out::is_marked(function)
}

impl Eligibility {
    /// Judges each function under new settings.
    pub fn update(&mut self, module: Module, host: Host, settings: &Settings) {
        let (remarks, target) = (Remarks::new(c"whittle-share", module), Target::of(module));
        self.opted_out.clear();
        self.unwanted.clear();
        for function in module.definitions() {
            let has = |name: &str| function.attributes().has(Place::Function, name);
            let is_skipped = opts_out(function, settings, host);
            if is_skipped || ["optnone", "naked", "nooutline"].into_iter().any(has) {
                self.opted_out.insert(function);
            }
            let heat = host.profiled_heat(function);
            self.cold.extend((has("cold") || heat == Heat::Cold).then_some(function));
            let is_for_size = function.is_for_size() || self.is_cold(function);
            // A call makes an interrupt handler save every register.
            let is_handler =
                || function.attributes().at(Place::Function).iter().any(|it| is_entry_attribute(it.name()));
            let is_costly = has("hot") || heat == Heat::Hot || is_handler();
            if is_skipped || settings.size_only && !is_for_size || settings.cost && is_costly {
                self.unwanted.insert(function);
            } else if let Some(reason) =
                self.judged.insert(function).then(|| function_refusal(function, target)).flatten()
            {
                remarks.missed("Refused", function, || format!("no code of {} is shared: {reason}", function.name()));
                self.leave_alone(function);
            }
        }
    }

    pub fn may_change(&self, function: Function) -> bool {
        !self.left_alone.contains(&function) && !self.unwanted.contains(&function)
    }

    pub fn may_change_calls_in(&self, function: Function) -> bool {
        !self.opted_out.contains(&function)
    }

    /// By its attribute or by a profile.
    pub fn is_cold(&self, function: Function) -> bool {
        self.cold.contains(&function)
    }

    pub fn leave_alone(&mut self, function: Function) {
        self.left_alone.insert(function);
    }

    pub fn forget(&mut self, function: Function) {
        for set in [&mut self.opted_out, &mut self.unwanted, &mut self.left_alone, &mut self.judged, &mut self.cold] {
            set.remove(&function);
        }
    }
}
