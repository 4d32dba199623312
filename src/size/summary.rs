//! One remark for each module or link: its bytes before and after, and what each stage saved.

use super::measure;
use crate::llvm::{Host, Module, Remarks};
use indexmap::IndexMap;
use itertools::Itertools;

pub struct Summary {
    module: Module,
    host: Host,
    remarks: Remarks,
    /// False if nobody listens, since this compiles all the module.
    is_due: bool,
    /// The module's code at the start and now.
    bytes: Option<(i64, i64)>,
    /// What tables have lost, which counts as code.
    data_saving: i64,
    savings: IndexMap<&'static str, i64>,
}

impl Summary {
    pub fn new(module: Module, host: Host, can_measure: bool) -> Self {
        let remarks = Remarks::new(c"whittle-summary", module);
        Self {
            module,
            host,
            remarks,
            is_due: can_measure && remarks.wanted(),
            bytes: None,
            data_saving: 0,
            savings: IndexMap::new(),
        }
    }

    /// Comes before each stage that has something to look at.
    pub fn start(&mut self) {
        if std::mem::take(&mut self.is_due) {
            self.bytes = measure::module_bytes(self.module, self.host).map(|bytes| (bytes, bytes));
        }
    }

    /// Credits a stage with the change since the last call.
    pub fn note(&mut self, stage: &'static str, data_saving: i64) {
        self.data_saving += data_saving;
        self.bytes = self.bytes.and_then(|(start, before)| {
            let now = measure::module_bytes(self.module, self.host)? - self.data_saving;
            *self.savings.entry(stage).or_default() += before - now;
            Some((start, now))
        });
    }

    pub fn report(&self) {
        let Some(((start, end), function)) = self.bytes.zip(self.module.definitions().next()) else { return };
        self.remarks.applied("Summary", function, || {
            let stages = self.savings.iter().map(|(stage, bytes)| format!("; {stage} saves {bytes}")).join("");
            format!("the module's code goes from {start} to {end} bytes, saving {}{stages}", start - end)
        });
    }
}
