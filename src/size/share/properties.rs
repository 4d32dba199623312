//! Which function properties must agree for code to be shared, and which ones the shared function gets.

use super::legality::is_entry_attribute;
use crate::llvm::{Attribute, Function, Place};
use std::ffi::CString;

enum Rule {
    /// Code is shared only where it is the same, and the shared function has it.
    Equal,
    /// The shared function has it if all sources do.
    All,
    /// The shared function has the strongest that any source has.
    Strongest,
    /// Says something of the source's own interface or effects.
    Never,
}

#[rustfmt::skip]
const OWN_ATTRIBUTES: &[&str] = &[
    "alloc-family", "alloc-variant-zeroed", "allockind", "allocsize", "alwaysinline", "convergent", "dontcall-error",
    "dontcall-warn", "hot", "inlinehint", "jumptable", "memory", "modular-format", "mustprogress", "nobuiltin",
    "nocallback", "nocreateundeforpoison", "nodivergencesource", "noduplicate", "nofree", "noinline", "nomerge",
    "norecurse", "noreturn", "nosync", "optsize", "speculatable", "vector-function-abi-variant", "wasm-export-name",
    "willreturn", "flatten",
];

fn rule(name: &str) -> Rule {
    match name {
        "nounwind" | "cold" | "minsize" => Rule::All,
        "uwtable" | "frame-pointer" | "null_pointer_is_valid" | "nonlazybind" | "min-legal-vector-width" => {
            Rule::Strongest
        }
        _ if OWN_ATTRIBUTES.contains(&name) || is_entry_attribute(name) => Rule::Never,
        _ => Rule::Equal,
    }
}

/// The family of a `Strongest` attribute, and its rank there.
fn strength(attribute: &Attribute) -> (&str, u64) {
    let rank_in =
        |order: &[&[u8]], value: &[u8]| order.iter().position(|known| *known == value).unwrap_or(order.len()) as u64;
    let text = attribute.text().unwrap_or_default();
    match attribute.name() {
        name @ "frame-pointer" => (name, rank_in(&[b"none", b"reserved", b"non-leaf-no-reserve", b"non-leaf"], text)),
        name @ "min-legal-vector-width" => (name, String::from_utf8_lossy(text).parse().unwrap_or(u64::MAX)),
        name => (name, attribute.number()),
    }
}

/// Functions may share code only if their environments are equal.
#[derive(PartialEq, Eq, Hash)]
pub struct Environment {
    attributes: Vec<Attribute>,
    section: Option<CString>,
    /// Decides how 512-bit vectors are passed.
    wide_vectors: bool,
}

impl Environment {
    pub fn of(function: Function) -> Self {
        let mut attributes = function.attributes().at(Place::Function);
        attributes.retain(|attribute| matches!(rule(attribute.name()), Rule::Equal));
        Self { attributes, section: function.section(), wide_vectors: has_wide_vectors(function) }
    }
}

fn has_wide_vectors(function: Function) -> bool {
    function.attributes().get(Place::Function, "min-legal-vector-width").is_none_or(|width| strength(&width).1 > 256)
}

/// Whether two functions put arguments of any type in the same registers.
pub fn pass_alike(a: Function, b: Function) -> bool {
    let attribute = |function: Function, name| function.attributes().get(Place::Function, name);
    let names = ["target-cpu", "target-features", "use-soft-float", "noimplicitfloat"];
    names.into_iter().all(|name| attribute(a, name) == attribute(b, name)) && has_wide_vectors(a) == has_wide_vectors(b)
}

/// Whether a sanitizer instruments it, which in a compiler happens after the size passes.
pub fn is_sanitized(function: Function) -> bool {
    function.attributes().at(Place::Function).iter().any(|attribute| attribute.name().starts_with("sanitize_"))
}

/// Whether the type of a stack slot decides how it is guarded.
pub fn guards_slots(function: Function) -> bool {
    let has = |name| function.attributes().has(Place::Function, name);
    ["ssp", "sspstrong", "sspreq", "safestack"].into_iter().any(has) || is_sanitized(function)
}

/// Gives `shared` the properties that let it run code of all `sources`, which have one environment.
pub fn inherit(shared: Function, sources: &[Function]) {
    let lists: Vec<_> = sources.iter().map(|source| source.attributes().at(Place::Function)).collect();
    let mut chosen: Vec<Attribute> = Vec::new();
    for attribute in lists.iter().flatten() {
        match rule(attribute.name()) {
            _ if chosen.contains(attribute) => {}
            Rule::Equal | Rule::All => chosen.push(*attribute),
            Rule::Strongest => match chosen.iter_mut().find(|other| strength(other).0 == strength(attribute).0) {
                Some(other) if strength(other).1 < strength(attribute).1 => *other = *attribute,
                Some(_) => {}
                None => chosen.push(*attribute),
            },
            Rule::Never => {}
        }
    }
    let is_due = |attribute: &Attribute| {
        !matches!(rule(attribute.name()), Rule::All) || lists.iter().all(|list| list.contains(attribute))
    };
    for attribute in chosen.into_iter().filter(is_due) {
        shared.attributes().add(Place::Function, attribute);
    }
    for keyword in ["noinline", "optsize"] {
        shared.attributes().add_keyword(Place::Function, keyword);
    }
    shared.set_section(sources[0].section().as_deref());
}

/// Whether a function is optimized for size, but not at any cost in speed.
pub fn wants_speed(function: Function) -> bool {
    let has = |name| function.attributes().has(Place::Function, name);
    has("optsize") && !has("minsize") && !has("cold")
}
