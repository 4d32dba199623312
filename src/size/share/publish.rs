//! Names shared functions by their content, so that the linker keeps one copy for all files.

use super::legality::symbols_in;
use crate::llvm::{Function, Global, Host, Linkage, Visibility};
use indexmap::IndexSet;
use xxhash_rust::xxh3::xxh3_128;

fn globals_used_by(function: Function) -> IndexSet<Global> {
    let operands = function.insts().flat_map(|inst| inst.operands()).chain(function.personality().map(Into::into));
    let symbols = operands.filter(|operand| operand.as_constant().is_some()).flat_map(symbols_in);
    symbols.filter_map(|symbol| symbol.as_global()).filter(|global| *global != *function).collect()
}

/// Publishes those of `functions` that refer to nothing local, or only to others that it publishes.
pub fn publish(functions: &[Function], host: Host) {
    let mut waiting = functions.to_vec();
    loop {
        let before = waiting.len();
        waiting.retain(|&function| !try_publish(function, host));
        if waiting.len() == before {
            break;
        }
    }
}

fn try_publish(function: Function, host: Host) -> bool {
    let globals: Vec<Global> = globals_used_by(function).into_iter().collect();
    if function.section().is_some() || globals.iter().any(|global| global.linkage().is_local()) {
        return false;
    }
    let module = function.module();
    let kind = if function.name().starts_with("whittle.merged") { "merged" } else { "outlined" };
    let name = format!("whittle.{kind}.{:032x}", xxh3_128(&function.text_alone(&globals)));
    if let Some(twin) = module.function(&name) {
        function.replace_uses_with(twin);
        host.forget(function);
        function.erase();
        return true;
    }
    function.set_name(name);
    function.set_linkage(Linkage::LinkOnceOdr);
    function.set_visibility(Visibility::Hidden);
    // Mach-O and XCOFF fold weak definitions without comdats.
    if !["apple", "aix"].iter().any(|system| module.triple().contains(system)) {
        function.set_own_comdat();
    }
    true
}
