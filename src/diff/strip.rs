//! Removes from a module what is not to be compared.
//!
//! `--ignore` leaves out promises, hints and tuning. What decides how a correct program behaves always stays.

use super::settings::Settings;
use crate::llvm::{Attribute, Attributes, Flags, Module, Place, Value};
use crate::normalize::{self, NormalForm};

/// They say how values are passed, or what an operation means.
const BINDING_ATTRIBUTES: &[&str] = &[
    "alignstack",
    "byref",
    "byval",
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "elementtype",
    "inalloca",
    "inreg",
    "interrupt",
    "naked",
    "nest",
    "null_pointer_is_valid",
    "preallocated",
    "presplitcoroutine",
    "returns_twice",
    "signal",
    "signext",
    "sret",
    "strictfp",
    "swiftasync",
    "swifterror",
    "swiftself",
    "use-soft-float",
    "zeroext",
];

/// They go into the object, or decide which indirect calls are allowed. The first two are debug info, which has its own
/// option.
const BINDING_METADATA: [&str; 9] = [
    "dbg",
    "DIAssignID",
    "absolute_symbol",
    "associated",
    "exclude",
    "func_sanitize",
    "kcfi_type",
    "pcsections",
    "type",
];
const BINDING_LISTS: [&str; 2] = ["!llvm.linker.options", "!llvm.dependent-libraries"];
const BINDING_FLAGS: [&str; 3] = ["target-abi", "NumRegisterParameters", "override-stack-alignment"];

/// The module flags that come with `-g`.
const DEBUG_FLAGS: [&str; 6] =
    ["Debug Info Version", "Dwarf Version", "DWARF64", "CodeView", "CodeViewGHash", "debug-info-assignment-tracking"];

pub fn debug_info(module: Module, settings: &Settings) {
    if !settings.debug_info {
        module.strip_debug_info();
    }
}

pub fn ignored(module: Module, settings: &Settings) {
    let insts = || module.definitions().flat_map(|function| function.insts());
    if settings.ignore_flags {
        insts().for_each(|inst| inst.set_flags(Flags::empty()));
    }
    if settings.ignore_metadata {
        let binding = BINDING_METADATA.map(|name| module.metadata_kind(name));
        for holder in module.globals().map(Value::from).chain(insts().map(Value::from)) {
            let attached = holder.metadata().into_iter().filter(|(kind, _)| !binding.contains(kind));
            attached.for_each(|(kind, _)| holder.set_metadata(kind, None));
        }
    }
    if settings.ignore_attributes {
        // Attributes say which calls may move, so the calls take their places first.
        for function in module.definitions() {
            NormalForm::of(function, normalize::Settings::default()).apply();
        }
        module.functions().for_each(|function| keep_binding(function.attributes(), function.arguments().len()));
        let calls = insts().filter_map(|inst| inst.as_call());
        calls.for_each(|call| keep_binding(call.attributes(), call.arguments().len()));
    }
}

fn keep_binding(attributes: Attributes, arguments: usize) {
    for place in Place::all(arguments) {
        let is_binding = |attribute: &Attribute| match attribute.name() {
            // It places the copy on the stack.
            "align" => attributes.has(place, "byval"),
            name => BINDING_ATTRIBUTES.contains(&name),
        };
        attributes.at(place).into_iter().filter(|it| !is_binding(it)).for_each(|it| attributes.remove(place, it));
    }
}

/// Whether a member of a list of named metadata, with this text, is compared.
pub fn keeps_listed_node(list: &str, node: &str, settings: &Settings) -> bool {
    let is_flag_in =
        |keys: &[&str]| list == "!llvm.module.flags" && node.split('"').nth(1).is_some_and(|key| keys.contains(&key));
    if list == "!llvm.dbg.cu" || is_flag_in(&DEBUG_FLAGS) {
        return settings.debug_info;
    }
    !settings.ignore_metadata || BINDING_LISTS.contains(&list) || is_flag_in(&BINDING_FLAGS)
}
