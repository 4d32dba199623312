//! Reductions of functions, variables and aliases as wholes, and of their properties.

use crate::llvm::surgery::{ModuleText, Part};
use crate::llvm::{Function, Global, Linkage, Module, Opcode, Place, UnnamedAddress, Value, Visibility};
use crate::reduce::edit::legality::{self, Anchors, globals_in, is_reserved};
use crate::reduce::sites::Sites;
use itertools::Itertools;
use rustc_hash::FxHashSet;
use std::cmp::Reverse;

/// The search keeps late sites where it has a choice, so the smallest function that shows a failure survives.
fn largest_first(functions: impl Iterator<Item = Function>) -> impl Iterator<Item = Global> {
    functions.sorted_by_cached_key(|function| Reverse(function.insts().count())).map(|function| *function)
}

fn erase(module: Module, sites: &mut Sites, globals: impl Iterator<Item = Global>) {
    let anchors = Anchors::new(module);
    let chosen = sites.offer(globals.filter(|&global| anchors.can_erase(global)));
    module.remove_from_used_lists(&chosen);
    // A body goes first, and takes the addresses of its blocks with it.
    chosen.iter().for_each(|global| global.remove_part(Part::Definition));
    chosen.into_iter().for_each(|global| global.replace_and_erase(global.ty().zero().value()));
}

pub fn functions(module: Module, sites: &mut Sites) {
    erase(module, sites, largest_first(module.functions()));
}

pub fn variables(module: Module, sites: &mut Sites) {
    erase(module, sites, module.variables());
}

pub fn ifuncs(module: Module, sites: &mut Sites) {
    erase(module, sites, module.ifuncs());
}

pub fn unused(module: Module, sites: &mut Sites) {
    let is_root = |global: &Global| match global.as_function() {
        Some(function) => !function.is_declaration(),
        None => !global.is_variable() || is_reserved(*global),
    };
    let mut seen = FxHashSet::default();
    let mut pending = globals_in(module.globals().filter(is_root).map(Value::from), &mut seen);
    while let Some(global) = pending.pop() {
        let code = global.as_function().into_iter().flat_map(Function::insts).flat_map(|inst| inst.operands());
        pending.extend(globals_in(global.operands().chain(code), &mut seen));
    }
    erase(module, sites, module.globals().filter(|global| !seen.contains(global)));
}

pub fn special(module: Module, sites: &mut Sites) {
    for list in sites.offer(module.variables().filter(|&list| is_reserved(list))) {
        list.replace_and_erase(list.ty().zero().value());
    }
}

pub fn aliases(module: Module, sites: &mut Sites) {
    dissolve(module, sites.offer(module.aliases().filter(|&alias| !legality::has_picky_use(alias))));
}

fn dissolve(module: Module, chosen: Vec<Global>) {
    module.remove_from_used_lists(&chosen);
    chosen.into_iter().for_each(|alias| alias.replace_and_erase(alias.operand(0)));
}

fn make_declaration(global: Global) {
    global.remove_part(Part::Definition);
    global.set_linkage(Linkage::External);
    global.set_comdat(None);
}

/// The aliases that are just another name for a function, and that nothing else aliases.
fn plain_aliases(function: Global, anchors: &Anchors) -> impl Iterator<Item = Global> {
    let is_plain = |alias: &Global| alias.is_alias() && !anchors.is_aliased(*alias) && !legality::has_picky_use(*alias);
    function.users().filter_map(Value::as_global).filter(is_plain)
}

pub fn bodies(module: Module, sites: &mut Sites) {
    // C++ aliases most constructors. An alias needs a body, so it goes with it.
    let all = Anchors::new(module);
    let plain: FxHashSet<_> = module.definitions().flat_map(|function| plain_aliases(*function, &all)).collect();
    let anchors = Anchors::without(module, &plain);
    let chosen =
        sites.offer(largest_first(module.definitions()).filter(|&function| !anchors.needs_definition(function)));
    dissolve(module, chosen.iter().flat_map(|&function| plain_aliases(function, &all)).collect());
    chosen.into_iter().for_each(make_declaration);
}

pub fn initializers(module: Module, sites: &mut Sites) {
    let anchors = Anchors::new(module);
    let defined = module.variables().filter(|&variable| !variable.is_declaration() && !is_reserved(variable));
    let can_be_zeroed = |variable: &Global| {
        variable.value_type().has_zero() && variable.initializer().is_some_and(|value| !value.is_zero())
    };
    let (defined, again) = defined.tee();
    let removed = sites.offer(defined.filter(|&variable| !anchors.needs_definition(variable)));
    for variable in sites.offer(again.filter(can_be_zeroed)) {
        variable.set_initializer(variable.value_type().zero());
    }
    removed.into_iter().for_each(make_declaration);
}

/// Something about a global that can be put back to its default.
enum Property {
    Part(Part),
    Linkage,
    Visibility,
    UnnamedAddress,
    Section,
    Comdat,
    Convention,
}

impl Property {
    fn can_reset(&self, global: Global) -> bool {
        let function = global.as_function();
        match self {
            Self::Part(part) if !global.has_part(*part) => false,
            Self::Part(Part::ThreadLocal) => !legality::has_picky_use(global),
            Self::Part(Part::Personality) => function.is_some_and(|function| {
                !function.insts().any(|inst| inst.opcode().is_pad() || inst.opcode() == Opcode::Resume)
            }),
            Self::Part(Part::Collector) => function
                .is_some_and(|function| !legality::contains_call(function, &["llvm.gc", "llvm.experimental.gc."])),
            Self::Part(_) => true,
            Self::Linkage => match global.linkage() {
                Linkage::External | Linkage::Appending => false,
                // An alias and its target have this linkage together.
                Linkage::AvailableExternally => {
                    !global.is_alias() && !global.users().filter_map(Value::as_global).any(Global::is_alias)
                }
                _ => true,
            },
            Self::Visibility => global.visibility() != Visibility::Default,
            Self::UnnamedAddress => {
                global.unnamed_address() != UnnamedAddress::No
                    && !function.is_some_and(|function| function.attributes().has(Place::Function, "jumptable"))
            }
            Self::Section => global.is_object() && global.section().is_some(),
            Self::Comdat => global.comdat().is_some(),
            Self::Convention => {
                function.is_some_and(|function| function.convention() != 0 && legality::can_change_convention(function))
            }
        }
    }

    fn reset(&self, global: Global) {
        let stated_dso_local = global.has_part(Part::DsoLocal);
        match self {
            Self::Part(part) => global.remove_part(*part),
            Self::Linkage => global.set_linkage(Linkage::External),
            Self::Visibility => global.set_visibility(Visibility::Default),
            Self::UnnamedAddress => global.set_unnamed_address(UnnamedAddress::No),
            Self::Section => global.set_section(None),
            Self::Comdat => global.set_comdat(None),
            Self::Convention => {
                let function = global.as_function().expect("only a function has a convention");
                function.set_convention(0);
                legality::direct_calls(function).into_iter().for_each(|call| call.set_convention(0));
            }
        }
        // What the old linkage or visibility implied would now be spelled out.
        if !stated_dso_local {
            global.remove_part(Part::DsoLocal);
        }
    }
}

fn reset(module: Module, sites: &mut Sites, properties: &[Property]) {
    let all = module.globals().filter(|&global| !is_reserved(global)).cartesian_product(properties);
    for (global, property) in sites.offer(all.filter(|(global, property)| property.can_reset(*global))) {
        property.reset(global);
    }
}

pub fn value_properties(module: Module, sites: &mut Sites) {
    let [local, storage, thread, partition] =
        [Part::DsoLocal, Part::DllStorage, Part::ThreadLocal, Part::Partition].map(Property::Part);
    let properties =
        [Property::Linkage, Property::Visibility, Property::UnnamedAddress, local, storage, thread, partition];
    reset(module, sites, &properties);
}

pub fn object_properties(module: Module, sites: &mut Sites) {
    reset(module, sites, &[Property::Section, Property::Comdat, Property::Part(Part::Alignment)]);
}

pub fn function_properties(module: Module, sites: &mut Sites) {
    let [personality, prefix, prologue, collector] =
        [Part::Personality, Part::PrefixData, Part::PrologueData, Part::Collector].map(Property::Part);
    reset(module, sites, &[personality, prefix, prologue, collector, Property::Convention]);
}

pub fn clear_texts(module: Module, sites: &mut Sites, texts: &[ModuleText]) {
    sites
        .offer(texts.iter().filter(|text| module.has_text(**text)))
        .into_iter()
        .for_each(|text| module.clear_text(*text));
}
