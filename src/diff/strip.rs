//! Removes from a module what is not to be compared.

use super::Settings;
use crate::llvm::{Flags, Module, Value};
use crate::normalize::{self, NormalForm};

pub fn ignored(module: Module, settings: &Settings) {
    if !settings.debug_info {
        module.strip_debug_info();
    }
    let insts = || module.definitions().flat_map(|function| function.insts());
    if settings.ignore_flags {
        insts().for_each(|inst| inst.set_flags(Flags::empty()));
    }
    if settings.ignore_metadata {
        let debug = ["dbg", "DIAssignID"].map(|name| module.metadata_kind(name));
        for holder in module.globals().map(Value::from).chain(insts().map(Value::from)) {
            let attached = holder.metadata().into_iter().filter(|(kind, _)| !debug.contains(kind));
            attached.for_each(|(kind, _)| holder.set_metadata(kind, None));
        }
    }
    if settings.ignore_attributes {
        // Attributes say which calls may move, so the calls take their places first.
        for function in module.definitions() {
            NormalForm::of(function, normalize::Settings::default()).apply();
        }
        module.functions().for_each(|function| function.clear_attributes());
        insts().filter_map(|inst| inst.as_call()).for_each(|call| call.clear_attributes());
    }
}
