//! What the compiler was told and an object no longer shows: the pipeline's options, and the symbols' kinds.

use rustc_hash::FxHashSet;
use whittle::llvm::{Module, Visibility};
use wildmatch::WildMatch;

pub struct Facts {
    pub has_costs: bool,
    pub is_per_file: bool,
    pub forbids_indirect_calls: bool,
    pub skipped: Vec<WildMatch>,
    pub is_bare_metal: bool,
    /// All that the module declares or defines.
    pub names: FxHashSet<String>,
    /// The functions whose address a linker or loader treats otherwise than a call.
    pub call_only: FxHashSet<String>,
    pub with_section: Vec<String>,
    pub personalities: FxHashSet<String>,
}

impl Facts {
    /// `module` is what the back end gets without the plugin.
    pub fn new(module: Module, pipeline: &str) -> Self {
        let words = Vec::from_iter(pipeline.split(['<', '>', ';', ',', '(', ')']));
        let is_call_only = |function: &whittle::llvm::Function| {
            let is_bound = function.is_dso_local() && !function.is_interposable() && !function.is_declaration();
            !function.linkage().is_local() && (!is_bound || function.visibility() == Visibility::Protected)
        };
        let triple = module.triple();
        Self {
            has_costs: !words.contains(&"no-cost"),
            is_per_file: words.contains(&"per-file") || words.contains(&"default"),
            forbids_indirect_calls: words.contains(&"no-indirect-calls"),
            skipped: words.iter().filter_map(|word| word.strip_prefix("skip=")).map(WildMatch::new).collect(),
            is_bare_metal: triple.split('-').any(|part| part == "none") || triple.ends_with("unknown-elf"),
            names: module.globals().map(|global| global.name()).collect(),
            call_only: module.functions().filter(is_call_only).map(|function| function.name()).collect(),
            with_section: module.definitions().filter(|it| it.section().is_some()).map(|it| it.name()).collect(),
            personalities: module.definitions().filter_map(|it| Some(it.personality()?.name())).collect(),
        }
    }

    /// Whether an undefined symbol comes with unwind tables, or with the target's way to address memory.
    pub fn is_ambient(&self, symbol: &str) -> bool {
        const LINKER_MADE: [&str; 6] = [
            "_GLOBAL_OFFSET_TABLE_",
            "_fltused",
            "__stack_pointer",
            "__indirect_function_table",
            "__memory_base",
            "__table_base",
        ];
        self.personalities.contains(symbol)
            || symbol.starts_with("__aeabi_unwind_cpp_pr")
            || LINKER_MADE.contains(&symbol)
    }
}
