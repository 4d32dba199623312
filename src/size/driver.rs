//! Runs the stages in rounds, and has each round's edits judged.

use super::admission::{Admission, History};
use super::budget::Budget;
use super::editor::Editor;
use super::eligibility::{Eligibility, opts_out};
use super::estimate::{Frequencies, Model};
use super::measure::{self, Measurements};
use super::settings::Settings;
use super::share::publish::publish;
use super::stages::{Round, STAGES, Stage};
use super::summary::Summary;
use super::verdict;
use crate::analysis::opt_out;
use crate::analysis::target::{Target, unwind_bytes_spared};
use crate::llvm::{Function, Host, Module, Remarks};
use crate::pass::{Change, Pass};
use anyhow::Result;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::time::Instant;

/// A size pass that runs the stages of each of `parts`, which are names of passes, with their settings.
pub fn pass(parts: Vec<(&'static str, Settings)>) -> Pass {
    Pass::Module(Box::new(move |module, host| {
        let Some((_, first)) = parts.first() else { return Ok(Change::Nothing) };
        // clang sets this flag on all that it compiles for LTO.
        if first.lto_input || first.skip_lto_input && module.has_flag("EnableSplitLTOUnit") {
            return Ok(note_opt_outs(module, host, &parts));
        }
        let has_pruned = first.prune && prune(module, host)?;
        let mut driver = Driver::new(module, host);
        for (pass, settings) in &parts {
            driver.run_pass(pass, settings)?;
        }
        let change = driver.finish(first);
        Ok(if has_pruned { Change::Anything } else { change })
    }))
}

/// Drops what only `available_externally` bodies used. Returns whether anything went.
fn prune(module: Module, host: Host) -> Result<bool> {
    if !module.definitions().any(Function::is_for_size) {
        return Ok(false);
    }
    let before = module.globals().count();
    // A new function may get the address of one that goes.
    module.definitions().for_each(|function| host.forget(function));
    host.run_pipeline(module, "globaldce")?;
    Ok(module.globals().count() < before)
}

/// The linker's run sees neither this compiler's flags nor its options.
fn note_opt_outs(module: Module, host: Host, parts: &[(&str, Settings)]) -> Change {
    let opts_out = |function: &Function| parts.iter().all(|(_, settings)| opts_out(*function, settings, host));
    match module.definitions().filter(opts_out).map(opt_out::mark).count() {
        0 => Change::Nothing,
        _ => Change::Instructions,
    }
}

struct Driver {
    module: Module,
    host: Host,
    eligibility: Eligibility,
    frequencies: Frequencies,
    history: History,
    editor: Editor,
    /// Why the back end cannot be asked, if so.
    obstacle: Option<&'static str>,
    measurements: Measurements,
    summary: Summary,
}

impl Driver {
    fn new(module: Module, host: Host) -> Self {
        let obstacle = measure::obstacle(module, module.definitions());
        let (eligibility, frequencies, history, measurements) = Default::default();
        let (editor, summary) = (Editor::new(module, host), Summary::new(module, host, obstacle.is_none()));
        Self { module, host, eligibility, frequencies, history, editor, obstacle, measurements, summary }
    }

    fn run_pass(&mut self, pass: &str, settings: &Settings) -> Result<()> {
        self.eligibility.update(self.module, self.host, settings);
        self.history.start_pass(settings);
        let mut fresh: FxHashSet<Function> = self.module.definitions().collect();
        let stages = STAGES.iter().filter(|stage| stage.pass.to_bytes() == pass.as_bytes()).collect_vec();
        for round in 1..=stages.iter().map(|stage| stage.rounds).max().unwrap_or(0) {
            let mut next = FxHashSet::default();
            for stage in stages.iter().filter(|stage| round <= stage.rounds) {
                let is_due = |function: &Function| fresh.contains(function) && self.eligibility.may_change(*function);
                let functions = self.module.definitions().filter(is_due).collect_vec();
                if !functions.is_empty() {
                    next = self.run_stage(stage, settings, functions, round)?;
                    fresh.extend(&next);
                }
            }
            fresh = next;
        }
        Ok(())
    }

    /// Returns the functions that deserve another look.
    fn run_stage(
        &mut self,
        stage: &Stage,
        settings: &Settings,
        functions: Vec<Function>,
        number: usize,
    ) -> Result<FxHashSet<Function>> {
        let (remarks, is_measured) = (Remarks::new(stage.pass, self.module), settings.cost && self.obstacle.is_none());
        let spared = if settings.lto { unwind_bytes_spared(self.module) } else { 0.0 };
        let model = Model::for_module(self.module, self.obstacle.is_none()).sparing(spared);
        self.summary.start();
        let started = Instant::now();
        self.editor.begin(is_measured.then(|| std::mem::take(&mut self.measurements)), remarks);
        let mut round = Round {
            functions,
            number,
            stage,
            settings,
            model: &model,
            eligibility: &mut self.eligibility,
            frequencies: &mut self.frequencies,
            admission: Admission::new(self.module, self.host, settings, is_measured, &mut self.history, remarks),
            editor: &mut self.editor,
        };
        (stage.run)(&mut round)?;
        let (expected, mut budget) = round.admission.close();
        let verdict = verdict::judge(round.editor, expected, budget.as_mut(), settings, &model);
        if verdict.back_end_failed {
            self.obstacle = Some("the back end reported an error");
        }
        let outcome = round.editor.end(verdict);
        budget.filter(|_| !outcome.is_undone).into_iter().for_each(Budget::close);
        self.measurements = outcome.measurements.unwrap_or_default();
        outcome.thunks.into_iter().for_each(|thunk| self.eligibility.leave_alone(thunk));
        for function in outcome.erased {
            self.eligibility.forget(function);
            self.frequencies.forget(function);
        }
        let result = if outcome.has_changed { "changes the module" } else { "changes nothing" };
        log::debug!("round {number} of {} {result}, in {:.3} s", stage.name, started.elapsed().as_secs_f32());
        if outcome.has_changed {
            self.summary.note(stage.name, outcome.data_saving as i64);
        }
        Ok(outcome.fresh)
    }

    fn finish(self, settings: &Settings) -> Change {
        let target = Target::of(self.module);
        if settings.per_file && target.links_by_section() && self.history.has_rewritten() {
            publish(self.module, self.editor.new_functions(), !settings.sections(self.host, true).functions);
        }
        let remarks = Remarks::new(c"whittle-share", self.module);
        self.editor.report_origins(remarks);
        if let Some((obstacle, function)) =
            self.obstacle.filter(|_| settings.cost).zip(self.module.definitions().next())
        {
            remarks.missed("Unmeasured", function, || {
                format!("only the surest rewrites are made, by estimate: {obstacle}")
            });
        }
        self.summary.report();
        if self.history.has_rewritten() { Change::Anything } else { Change::Nothing }
    }
}
