//! Reductions of metadata and debug info.

use crate::llvm::surgery::Part;
use crate::llvm::{Function, Inst, Metadata, Module, Value};
use crate::reduce::edit::all_insts;
use crate::reduce::sites::Sites;
use itertools::Itertools;

const UNITS: &[u8] = b"llvm.dbg.cu";

fn has_units(module: Module) -> bool {
    module.named_metadata().any(|list| list.name() == UNITS)
}

/// The module flag without which LLVM drops debug info as it reads it.
fn is_version_flag(node: Metadata) -> bool {
    node.fields().get(1).copied().flatten().is_some_and(|key| key.is_string("Debug Info Version"))
}

pub fn strip_debug_info(module: Module, sites: &mut Sites) {
    let has_debug_info = has_units(module)
        || module.functions().any(Function::has_subprogram)
        || all_insts(module).any(|inst| inst.has_part(Part::Location));
    if has_debug_info && sites.offer_one() {
        module.strip_debug_info();
    }
}

pub fn attachments(module: Module, sites: &mut Sites) {
    let debug = module.metadata_kind("dbg");
    let has_records = |function: Function| function.insts().any(|inst| inst.has_part(Part::DebugRecords));
    let holders = module.globals().map(Value::from).chain(all_insts(module).map(Value::from));
    let attached =
        holders.flat_map(|holder| holder.metadata().into_iter().map(move |(kind, _)| (holder, kind)).dedup());
    // Debug records need their function's subprogram.
    let is_needed = |&(holder, kind): &(Value, _)| kind == debug && holder.as_function().is_some_and(has_records);
    let attached = sites.offer(attached.filter(|site| !is_needed(site)));

    // A call that could be inlined needs a location if both functions have debug info.
    let needs_location = |inst: Inst| {
        let target = inst.as_call().and_then(|call| call.callee().as_function());
        target.is_some_and(|target| target.has_subprogram() && !target.is_declaration())
            && inst.function().has_subprogram()
    };
    let located = sites.offer(all_insts(module).filter(|&inst| inst.has_part(Part::Location) && !needs_location(inst)));
    attached.into_iter().for_each(|(holder, kind)| holder.set_metadata(kind, None));
    located.into_iter().for_each(|inst| inst.remove_part(Part::Location));
}

pub fn named(module: Module, sites: &mut Sites) {
    let has_units = has_units(module);
    for list in module.named_metadata().filter(|list| list.name() != UNITS) {
        let nodes = list.nodes();
        let removed =
            nodes.iter().map(|&node| !(has_units && is_version_flag(node)) && sites.offer_one()).collect_vec();
        if removed.contains(&true) || nodes.is_empty() && sites.offer_one() {
            list.retain(|index| !removed[index]);
        }
    }
}

/// The fields of a debug-info node that may be null, and those that hold a list whose elements may go.
fn optional_fields(node: Metadata) -> (&'static [usize], &'static [usize]) {
    match node.class() {
        // Producer, flags and split file name; enums, retained types, globals, imports and macros.
        "DICompileUnit" => (&[1, 2, 3, 4, 5, 6, 7, 8], &[4, 5, 6, 7, 8]),
        // Name, linkage name, retained nodes, containing type, template parameters, thrown types.
        "DISubprogram" => (&[2, 3, 7, 8, 9, 10], &[7, 9, 10]),
        // The types of the result and the parameters.
        "DISubroutineType" => (&[], &[3]),
        // Scope and name.
        "DIDerivedType" => (&[1, 2], &[]),
        // Scope, name, members and template parameters. LLVM hashes the members by whether there is an identifier.
        "DICompositeType" => (&[1, 2, 6], &[4, 6]),
        // Name and type.
        "DILocalVariable" => (&[1, 3], &[]),
        _ => (&[], &[]),
    }
}

/// What goes from a field of a debug-info node.
#[derive(Clone, Copy)]
enum Removal {
    Whole,
    Element(usize),
}

pub fn debug_nodes(module: Module, sites: &mut Sites) {
    let of_node = |node: Metadata| {
        let ((optional, lists), fields) = (optional_fields(node), node.fields());
        let whole = optional.iter().filter(|&&at| fields.get(at).is_some_and(Option::is_some));
        let length = |at: usize| fields.get(at).copied().flatten().map_or(0, |list| list.fields().len());
        let elements =
            lists.iter().flat_map(|&at| (0..length(at)).map(move |index| (node, at, Removal::Element(index))));
        whole.map(|&at| (node, at, Removal::Whole)).chain(elements).sorted_by_key(|site| site.1)
    };
    let chosen = sites.offer(module.metadata_nodes().into_iter().flat_map(of_node));
    for removals in chosen.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)) {
        let (node, at, first) = removals[0];
        let shortened = matches!(first, Removal::Element(_)).then(|| {
            let mut elements =
                node.fields()[at].map(Metadata::fields).unwrap_or_default().into_iter().map(Some).collect_vec();
            for &(.., removal) in removals {
                if let Removal::Element(index) = removal {
                    elements[index] = None;
                }
            }
            module.metadata_tuple(&elements.into_iter().flatten().collect_vec())
        });
        node.set_field(at, shortened);
    }
}
