//! Which names of globals a program can tell apart.
//!
//! The IR refers to a global itself and not to its name, so the name matters only where something else spells it: the
//! linker, assembly, a string attribute, or a call that the back end adds.

use crate::llvm::{Global, Linkage, Module, Place};
use itertools::Itertools;
use std::cell::OnceCell;

/// Reserved names that only front ends give out: mangled names, and those of static constructors.
const FRONT_END_PREFIXES: [&str; 4] = ["_Z", "_R", "_GLOBAL__", "__cxx_"];

pub struct SymbolUse {
    module: Module,
    /// All text of the module in which a symbol can stand. Most comparisons never need it.
    free_text: OnceCell<String>,
}

impl SymbolUse {
    pub fn of(module: Module) -> Self {
        Self { module, free_text: OnceCell::new() }
    }

    pub fn name_matters(&self, global: Global) -> bool {
        let name = global.name();
        !global.linkage().is_local()
            || global.names_its_comdat()
            || name.starts_with("llvm.")
            || global.linkage() == Linkage::Internal && may_be_called_by_back_end(global, &name)
            || self.is_spelled_out(name.trim_start_matches('\u{1}'))
    }

    /// Anything may stand before the name, since targets add prefixes such as `.L` and `_`.
    fn is_spelled_out(&self, name: &str) -> bool {
        let text = self.free_text.get_or_init(|| free_text(self.module));
        let goes_on = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        text.match_indices(name).any(|(at, _)| !text[at + name.len()..].starts_with(goes_on))
    }
}

/// A local `memcpy` or `__udivti3` takes the calls that code generation makes.
fn may_be_called_by_back_end(global: Global, name: &str) -> bool {
    let is_reserved = name.starts_with('_') && !FRONT_END_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    is_reserved && !name.contains('.') || global.has_library_name()
}

fn free_text(module: Module) -> String {
    let calls = module.definitions().flat_map(|function| function.insts()).filter_map(|inst| inst.as_call());
    let calls = calls.collect_vec();
    let inline = calls.iter().filter_map(|call| call.callee().as_inline_asm()).map(|asm| asm.template());
    let lists = module.functions().map(|it| it.attributes()).chain(calls.iter().map(|call| call.attributes()));
    let attributes = lists.unique_by(|list| list.id()).flat_map(|list| list.at(Place::Function));
    let values = attributes.filter_map(|attribute| attribute.text().map(Vec::from));
    let texts = inline.chain(values).chain([module.assembly()]).unique();
    texts.map(|text| String::from_utf8_lossy(&text).into_owned()).join("\n")
}
