//! The marks by which a function asks to be left alone.

use crate::llvm::{Function, Global, Place, Value};

/// The function attribute, and the text of `__attribute__((annotate(...)))`.
const MARK: &str = "whittle-skip";
/// Part of a section's name, for languages that have no annotations.
const SECTION_MARK: &str = "whittle_skip";

pub fn is_marked(function: Function) -> bool {
    // An entry of `llvm.global.annotations` holds the function, then its text.
    let annotates = |entry: Value| {
        let is_entry = entry.as_constant().is_some() && entry.operand_count() >= 4;
        let text = is_entry.then(|| entry.operand(1).as_global().and_then(Global::initializer)).flatten();
        text.is_some_and(|text| text.data(MARK.len() + 1).strip_suffix(b"\0") == Some(MARK.as_bytes()))
    };
    // Where code has an address space of its own, the entry holds a cast of the function.
    let holds = |user: Value| annotates(user) || user.as_constant().is_some() && user.users().any(annotates);
    function.attributes().has(Place::Function, MARK)
        || function.section().is_some_and(|name| name.to_string_lossy().contains(SECTION_MARK))
        || function.users().any(holds)
}

pub fn mark(function: Function) {
    function.set_string_attribute(MARK, b"");
}
