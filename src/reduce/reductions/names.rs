//! Shortens the names of globals, and drops those of values and types.

use crate::llvm::{Function, Global, Module, Value};
use crate::reduce::edit::legality::{has_picky_use, is_reserved};
use crate::reduce::sites::Sites;
use rustc_hash::FxHashSet;

fn locals(function: Function) -> impl Iterator<Item = Value> {
    let blocks = function.blocks().flat_map(|block| [block.value()].into_iter().chain(block.insts().map(Value::from)));
    function.arguments().map(Value::from).chain(blocks)
}

fn is_short(name: &[u8]) -> bool {
    matches!(name, [] | [_]) || matches!(name, [b'f' | b'g', number @ ..] if number.iter().all(u8::is_ascii_digit))
}

/// An Objective-C bundle knows its function by name.
fn is_runtime(global: Global) -> bool {
    global.name_bytes().starts_with(b"objc_") && has_picky_use(global)
}

pub fn shorten(module: Module, sites: &mut Sites) {
    let is_site = |global: &Global| !is_short(&global.name_bytes()) && !is_reserved(*global) && !is_runtime(*global);
    let globals = sites.offer(module.globals().filter(is_site));
    let structs = sites.offer(module.named_structs());
    let values = sites.offer(module.definitions().flat_map(locals).filter(|value| value.has_name()));

    // Globals keep a name: many tools and checks need one.
    let taken: FxHashSet<String> = module.globals().map(|global| global.name()).collect();
    let taken = &taken;
    let free = |letter: char| {
        let numbered = (1..).map(move |number: usize| format!("{letter}{number}"));
        [letter.to_string()].into_iter().chain(numbered).filter(move |name| !taken.contains(name))
    };
    let (functions, others): (Vec<_>, Vec<_>) = globals.into_iter().partition(|global| global.as_function().is_some());
    for (global, name) in functions.into_iter().zip(free('f')).chain(others.into_iter().zip(free('g'))) {
        global.set_name(name);
    }
    structs.into_iter().for_each(|ty| ty.clear_struct_name());
    values.into_iter().for_each(|value| value.set_name(""));
}
