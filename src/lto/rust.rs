//! Rust's standard library comes prebuilt for speed, whatever the level of the program that it is linked into.

use crate::analysis::opt_out;
use crate::llvm::{Function, Linkage, Module, Place};

/// Where the debug info says that the library and the crates that it uses were built: by the Rust project, and by Debian.
const LIBRARY_DIRECTORIES: [&[u8]; 3] = [b"/rustc/", b"/rust/deps", b"/usr/src/rustc-"];

/// A generic function of the library belongs to the crate that instantiated it, and has that crate's level.
fn is_prebuilt(function: &Function) -> bool {
    let directory = function.compilation_directory();
    directory.is_some_and(|directory| LIBRARY_DIRECTORIES.iter().any(|start| directory.starts_with(start)))
}

/// Gives the library the size level of most of the program's own code. False if the module does not hold both, or if
/// that code is built for speed.
pub fn extend_size_level_to_library(module: Module) -> bool {
    let emitted = module.definitions().filter(|function| function.linkage() != Linkage::AvailableExternally);
    let (library, program): (Vec<_>, Vec<_>) = emitted.partition(is_prebuilt);
    let has = |function: &Function, name| function.attributes().has(Place::Function, name);
    let most_have = |name| {
        let vote = |function| function_weight(function) * if has(function, name) { 1 } else { -1 };
        program.iter().map(vote).sum::<i64>() > 0
    };
    if library.is_empty() || !most_have("optsize") {
        return false;
    }
    let level: &[&str] = if most_have("minsize") { &["optsize", "minsize"] } else { &["optsize"] };
    let is_exempt = |function: &Function| has(function, "optnone") || opt_out::is_marked(*function);
    for function in library.iter().filter(|function| !is_exempt(function)) {
        level.iter().for_each(|name| function.attributes().add_keyword(Place::Function, name));
    }
    true
}

fn function_weight(function: &Function) -> i64 {
    function.insts().count() as i64
}
