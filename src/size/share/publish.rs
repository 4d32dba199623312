//! Lets the linker drop a new function along with the comdat functions that use it.
//!
//! A new function is local, and so stays in its object file. But many files may hold the same inline functions, and make
//! the same helper for them. Such a helper becomes a comdat, named by a hash of its code and of its users' names. Where
//! two files agree on that name, the linker takes both the helper and its users from the earlier one, so no code of the
//! later file comes to call into another object.

use super::body::stem;
use crate::analysis::references::named_by;
use crate::llvm::{Function, Global, Linkage, Module, Value, Visibility};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use xxhash_rust::xxh3::Xxh3;

/// A published helper is named after its first user, then this, then a hash.
const INFIX: &str = ".shared.";
const HASH_DIGITS: usize = 32;

/// The functions that use `function`, looking through the other `new` ones.
fn users_of(function: Function, new: &IndexSet<Function>) -> IndexSet<Function> {
    let (mut users, mut next) = (IndexSet::from([function]), 0);
    while let Some(&user) = users.get_index(next) {
        next += 1;
        users.extend(
            new.contains(&user)
                .then(|| user.users())
                .into_iter()
                .flatten()
                .filter_map(Value::as_inst)
                .map(|it| it.function()),
        );
    }
    users.retain(|user| !new.contains(user));
    users
}

/// Makes the helpers of an earlier run local again, since their code or their users may have changed. Returns them.
fn withdraw_earlier(module: Module) -> IndexSet<Function> {
    let mut helpers = IndexSet::new();
    for function in module.definitions().filter(|function| function.linkage() == Linkage::LinkOnceOdr) {
        let name = function.name_bytes();
        let (rest, hash) = name.split_at(name.len().saturating_sub(HASH_DIGITS));
        if rest.ends_with(INFIX.as_bytes()) && hash.iter().all(u8::is_ascii_hexdigit) {
            function.set_comdat(None);
            function.set_linkage(Linkage::Internal);
            function.set_name(&rest[..rest.len() - 1]);
            helpers.insert(function);
        }
    }
    helpers
}

/// `shares_section` tells that plain functions do not get a section each.
pub fn publish(module: Module, new: &IndexSet<Function>, shares_section: bool) {
    let new = &(&withdraw_earlier(module) | new);
    let users: IndexMap<Function, _> = new.iter().map(|&function| (function, users_of(function, new))).collect();
    let is_inline = |user: &Function| user.comdat().is_some() && !user.linkage().is_local();
    let mut waiting = new.iter().copied().filter(|function| users[function].iter().all(is_inline)).collect_vec();
    // One that calls another is named after it.
    loop {
        let before = waiting.len();
        waiting.retain(|&function| !try_publish(function, &users[&function]));
        if waiting.len() == before {
            break;
        }
    }
    // A comdat function must not keep the file's other code alive through a helper, nor be kept alive by it.
    for (function, users) in users.iter().filter(|_| shares_section) {
        if function.comdat().is_none() && function.section().is_none() && users.iter().any(|it| it.comdat().is_some()) {
            function.set_own_comdat();
        }
    }
}

fn try_publish(function: Function, users: &IndexSet<Function>) -> bool {
    let module = function.module();
    let mut globals: Vec<Global> = named_by(*function).into_iter().filter(|global| *global != *function).collect();
    // A file's assembly may define a local symbol that the IR only declares, or a macro for inline assembly.
    let assembly = String::from_utf8_lossy(&module.assembly()).into_owned();
    let is_own =
        |global: &Global| global.linkage().is_local() || assembly.contains(global.name().trim_start_matches('\x01'));
    let has_assembly = || function.insts().any(|inst| inst.operands().any(|it| it.as_inline_asm().is_some()));
    let Some(&first) = users.iter().min_by_key(|user| user.name_bytes()) else { return false };
    if function.section().is_some() || globals.iter().any(is_own) || has_assembly() {
        return false;
    }
    globals.extend(
        function.insts().filter_map(|inst| inst.intrinsic().and(inst.as_call()?.callee().as_global())).unique(),
    );
    let mut hash = Xxh3::new();
    hash.update(&function.text_alone(&globals));
    hash.update(&users.iter().map(|user| user.name_bytes()).sorted().collect_vec().join(&0));
    let name = [stem(first), format!("{INFIX}{:0HASH_DIGITS$x}", hash.digest128()).into_bytes()].concat();
    let own_name = function.name_bytes();
    function.set_name(&name);
    // Another symbol may have this name, and nothing shows it to be the same.
    if function.name_bytes() != name {
        function.set_name(own_name);
        return false;
    }
    function.set_linkage(Linkage::LinkOnceOdr);
    function.set_visibility(Visibility::Hidden);
    function.set_own_comdat();
    true
}
