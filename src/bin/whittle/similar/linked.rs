//! `--linked`: the functions that a binary holds, and whether it was built from the modules at all.

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexMap;
use itertools::Itertools;
use std::path::Path;
use whittle::llvm::{Call, Function, Linkage, Module};
use whittle::similarity::binary::Binary;
use whittle::similarity::weights::Weights;
use whittle::size::share::stream::Stream;

/// The cost model is rarely out by more than this factor on a function of at least so many bytes.
const MODEL_ERROR: f64 = 1.6;
const TELLING_BYTES: f64 = 48.0;

pub struct Linked {
    pub name: String,
    pub binary: Binary,
    pub functions: IndexMap<Function, u64>,
}

impl Linked {
    pub fn read(path: &Path, modules: &[Module]) -> Result<Self> {
        let name = path.display().to_string();
        let binary = std::fs::read(path).map_err(Into::into).and_then(|bytes| Binary::read_linked(&bytes));
        let binary = binary.with_context(|| name.clone())?;
        for &module in modules {
            if let Some(other) = binary.other_architecture(module) {
                bail!("{name} does not match the modules: it is for {other:?}, and they are for {}", module.triple());
            }
        }
        let functions = binary.linked_functions(modules);
        let is_telling = |function: &Function| function.name() != "main";
        let has_only_main = !modules.iter().flat_map(|module| module.definitions()).any(|it| is_telling(&it));
        ensure!(
            functions.keys().any(is_telling) || has_only_main && !functions.is_empty(),
            "{name} does not match the modules: it holds none of their functions{}",
            if functions.is_empty() { "" } else { " but main" }
        );
        Ok(Self { name, binary, functions })
    }

    /// Why the binary seems to come from other sources or flags, if it does. `stream` holds its functions.
    pub fn doubt(&self, stream: &Stream) -> Option<String> {
        let estimates = Weights::estimated(stream);
        let sizes =
            stream.functions.iter().map(|info| (estimates.of(&info.nodes), self.functions[&info.function] as f64));
        let telling = sizes.filter(|(estimate, real)| estimate.max(*real) >= TELLING_BYTES).collect_vec();
        let far =
            telling.iter().filter(|(estimate, real)| estimate.max(*real) > MODEL_ERROR * estimate.min(*real)).count();

        let calls = self.functions.keys().flat_map(|function| function.insts()).filter_map(|inst| inst.as_call());
        let is_emitted = |callee: &Function| {
            !callee.is_declaration() && !matches!(callee.linkage(), Linkage::AvailableExternally | Linkage::Private)
        };
        let callees = calls.filter_map(Call::target).filter(is_emitted).unique().collect_vec();
        let missing = callees.iter().filter(|callee| self.binary.bytes_of(&callee.name_bytes()).is_none()).count();

        let evidence = if 2 * far > telling.len() {
            format!("{far} of {} functions are far from the size that their IR suggests", telling.len())
        } else if 2 * missing > callees.len() {
            format!("it lacks {missing} of the {} functions that its code calls", callees.len())
        } else {
            return None;
        };
        Some(format!(
            "{} does not seem to match the modules: {evidence}. Use the same sources and flags, and under LTO the \
             module that -Wl,--save-temps leaves in *.precodegen.bc",
            self.name
        ))
    }
}
