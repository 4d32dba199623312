//! Which orders outside functions a program can see.
//!
//! It can walk a named section from end to end, and the loader does so with `.init_array`. It cannot see the order of
//! other globals, of `llvm.used`, or of constructors whose priorities differ.

use super::report::{self, Change, Kind};
use crate::llvm::text::tokens::symbol_token;
use crate::llvm::{Constant, Global, Module};
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::collections::BTreeMap;

/// The back end writes the lists of constructors and destructors into these sections, by the target's format.
const LOADER_SECTIONS: [(&str, &[&str]); 2] = [
    ("llvm.global_ctors", &[".init_array", ".ctors", ".CRT", "__DATA,__mod_init_func"]),
    ("llvm.global_dtors", &[".fini_array", ".dtors", "__DATA,__mod_term_func"]),
];

/// If `global` is one of LLVM's lists, sorts away the part of its order that means nothing.
pub fn sort_list(global: Global) {
    let Some(list) = global.initializer() else { return };
    let entries = (0..).map_while(|index| list.element(index));
    let sorted = match &global.name()[..] {
        "llvm.used" | "llvm.compiler.used" => entries.sorted_by_cached_key(|&entry| symbol_in(entry)),
        "llvm.global_ctors" | "llvm.global_dtors" => entries.sorted_by_key(|entry| entry.element(0)?.as_unsigned()),
        _ => return,
    };
    global.set_initializer(list.ty().array_of(sorted.as_slice()));
}

fn symbol_in(entry: Constant) -> Vec<u8> {
    if entry.is_expression() { entry.operand(0) } else { *entry }.name_bytes()
}

/// Linkers join `.table.a` with `.table.b`, and `.CRT$XCU` with `.CRT$XCV`, so those count as one section.
fn output_section(section: &str) -> String {
    let segment_and_section = section.split(',').take(2).map(str::trim).join(",");
    let end = segment_and_section.match_indices(['.', '$']).map(|(at, _)| at).find(|&at| at > 0);
    let name = &segment_and_section[..end.unwrap_or(segment_and_section.len())];
    LOADER_SECTIONS.iter().find(|(_, names)| names.contains(&name)).map_or(name, |(_, names)| names[0]).to_owned()
}

/// The named sections that a definition is in. With `#pragma clang section`, it is one of those given.
pub fn sections_of(global: Global) -> Vec<String> {
    if global.is_declaration() || !global.is_object() {
        return Vec::new();
    }
    let name = global.name_bytes();
    let of_list = LOADER_SECTIONS.iter().find(|(list, _)| list.as_bytes() == name).map(|(_, names)| names[0].into());
    let named = global.section().map(|section| section.into_bytes()).into_iter().chain(global.implicit_sections());
    let emitted = named.chain(of_list).filter(|section| section != b"llvm.metadata");
    emitted.map(|section| output_section(&String::from_utf8_lossy(&section))).unique().collect()
}

/// For each named section, its members in order.
#[derive(Default)]
pub struct Sections(BTreeMap<String, Vec<String>>);

impl Sections {
    /// `name` is `None` for a global that is not compared.
    pub fn of(module: Module, mut name: impl FnMut(Global) -> Option<Vec<u8>>) -> Self {
        let mut sections = Self::default();
        for global in module.globals() {
            for section in sections_of(global) {
                sections.0.entry(section).or_default().extend(name(global).map(|it| symbol_token(&it)));
            }
        }
        sections
    }

    /// A member that only one side has is a change of its own, so it is left out.
    pub fn changes_to(&self, new: &Self, context: usize) -> Vec<Change> {
        let shared = |own: &[String], other: &[String]| {
            let other: FxHashSet<_> = other.iter().collect();
            own.iter().filter(|name| other.contains(name)).cloned().collect_vec()
        };
        let change = |(section, before): (&String, &Vec<String>)| {
            let after = new.0.get(section)?;
            let lines = [shared(before, after), shared(after, before)];
            report::change(Kind::Section, section.as_bytes(), [Some(&lines[0][..]), Some(&lines[1])], context)
        };
        self.0.iter().filter_map(change).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_that_a_linker_joins_are_one() {
        let names = ["set", ".table.a", ".ctors.65000", ".CRT$XCU", "__DATA, __set,regular", ".fini_array"];
        let joined = ["set", ".table", ".init_array", ".init_array", "__DATA,__set", ".fini_array"];
        assert_eq!(names.map(output_section), joined);
    }
}
