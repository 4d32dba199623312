//! What the linker and the loader see. Each check returns what is wrong, in words.

use crate::object::{Object, Piece, PieceId, Use, reachable};
use crate::pair::Pair;
use itertools::Itertools;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;

/// What a strong function keeps alive may grow by one part in this many.
const GROWTH_PARTS: usize = 200;

pub fn references(pair: &Pair) -> Vec<String> {
    fn uses(object: &Object) -> impl Iterator<Item = (&Piece, &str, Use)> {
        let all = object.pieces.iter().flat_map(|piece| piece.references.iter().map(move |it| (piece, it)));
        all.filter_map(|(piece, reference)| Some((piece, object.name_of(reference)?, reference.kind)))
    }
    let kinds = uses(pair.plain).map(|(_, name, kind)| (name, kind)).into_group_map();
    let was_only_called = |name: &str| kinds.get(name).is_some_and(|kinds| !kinds.contains(&Use::Address));
    // An inline function may have become a local one.
    let is_local = |object: &Object, name: &str| {
        let mut symbols = object.find(name).into_iter().flat_map(|id| &object[id].symbols);
        symbols.any(|symbol| symbol.name == name && !symbol.is_global)
    };
    uses(pair.shrunk)
        .filter(|&(_, name, _)| is_local(pair.plain, name) || !is_local(pair.shrunk, name))
        .filter(|&(_, name, kind)| kind == Use::Address && pair.facts.call_only.contains(name) && was_only_called(name))
        .map(|(piece, name, _)| format!("{} takes the address of {name}, which was only called", piece.name()))
        .collect()
}

pub fn comdats(pair: &Pair) -> Vec<String> {
    let (plain, shrunk) = (pair.plain, pair.shrunk);
    let mut findings = Vec::new();
    for id in pair.new_functions().filter(|&id| shrunk[id].symbols.iter().any(|symbol| symbol.is_global)) {
        let user = pair.origins(id).find(|origin| plain[origin.plain].comdat.is_none());
        findings.extend(user.map(|user| format!("{} is not local, and {} is no comdat", shrunk[id].name(), user.name)));
    }
    let first_comdat = |object: &Object| object.functions().find(|&id| object[id].comdat.is_some());
    if let (None, Some(id)) = (first_comdat(plain), first_comdat(shrunk)) {
        findings.push(format!("{} is the object's first comdat", shrunk[id].name()));
    }
    fn intrusions(object: &Object) -> impl Iterator<Item = (&str, &str)> {
        object.functions().flat_map(move |id| {
            let locals = object[id].references.iter().filter(|it| it.global.is_none()).filter_map(|it| it.target);
            let is_foreign = move |&it: &PieceId| object[it].comdat.is_some() && object[it].comdat != object[id].comdat;
            locals.filter(is_foreign).map(move |target| (object[id].name(), object[target].name()))
        })
    }
    let known: FxHashSet<_> = intrusions(plain).map(|(_, local)| local).collect();
    let new = intrusions(shrunk).filter(|(_, local)| !known.contains(local));
    findings.extend(new.map(|(user, local)| format!("{user} refers to {local}, which is local to another comdat")));
    findings
}

pub fn sections(pair: &Pair) -> Vec<String> {
    let placed = pair.facts.with_section.iter().filter_map(|name| pair.plain.find(name));
    let sections = placed.map(|id| &pair.plain[id].section).unique().collect_vec();
    let mut findings = pair.gains("code in a default section", |piece| !sections.contains(&&piece.section));
    for section in sections {
        findings.extend(pair.gains(&format!("code in {section}"), |piece| piece.section == *section));
    }
    findings
}

pub fn public_names(pair: &Pair) -> Vec<String> {
    let (plain, shrunk) = (pair.plain, pair.shrunk);
    let strong = plain.symbols().filter(|&(id, symbol)| plain.is_function(id) && plain[id].is_strong(symbol));
    let public: FxHashSet<&str> = strong.map(|(_, symbol)| &*symbol.name).collect();
    let named_by = |object: &Object, functions: &[PieceId]| -> FxHashSet<&str> {
        let references = functions.iter().flat_map(|&id| &object[id].references);
        references.filter_map(|reference| public.get(reference.global.as_deref()?).copied()).collect()
    };
    let mut findings = Vec::new();
    let mut compare = |user: &str, verb: &str, these: FxHashSet<&str>, those: FxHashSet<&str>| {
        findings.extend(these.difference(&those).sorted().map(|name| format!("{user} {verb} {name}")));
    };
    for function in &pair.survivors {
        let name = function.name;
        compare(name, "newly refers to", named_by(shrunk, &[function.shrunk]), named_by(plain, &function.most_before));
        let after = named_by(shrunk, &pair.most_after(function));
        compare(name, "no longer refers to", named_by(plain, &function.least_before), after);
    }
    for id in pair.new_functions().filter(|&id| pair.origins(id).next().is_some()) {
        let before = pair.origins(id).flat_map(|origin| &origin.most_before).copied().unique().collect_vec();
        compare(shrunk[id].name(), "newly refers to", named_by(shrunk, &[id]), named_by(plain, &before));
    }
    findings.extend(public.iter().filter(|name| shrunk.find(name).is_none()).map(|name| format!("{name} is gone")));
    findings
}

/// Each global symbol of both objects, whether it is a strong function, and what it keeps alive in either.
fn entry_points<'a>(pair: &Pair<'a>) -> impl Iterator<Item = (&'a str, bool, [Vec<PieceId>; 2])> {
    let (plain, shrunk) = (pair.plain, pair.shrunk);
    plain.symbols().filter(|(_, symbol)| symbol.is_global).filter_map(move |(id, symbol)| {
        let kept = [plain.kept_by(id), shrunk.kept_by(shrunk.find(&symbol.name)?)];
        Some((&*symbol.name, plain.is_function(id) && plain[id].is_strong(symbol), kept))
    })
}

/// The undefined symbols that an entry point needs and did not, among those that `counts`.
pub fn new_needs(pair: &Pair, counts: impl Fn(&str) -> bool) -> Vec<String> {
    let mut findings = Vec::new();
    for (entry, _, [before, after]) in entry_points(pair) {
        let (before, after) = (pair.plain.undefined_in(&before), pair.shrunk.undefined_in(&after));
        let new = after.difference(&before).filter(|name| !pair.facts.is_ambient(name) && counts(name));
        findings.extend(new.sorted().map(|name| format!("{entry} now needs {name}")));
    }
    findings
}

/// Symbols that only the back end names are library calls, which have a promise of their own.
pub fn dead_symbols(pair: &Pair) -> Vec<String> {
    new_needs(pair, |name| pair.facts.names.contains(name))
}

pub fn dead_bytes(pair: &Pair) -> Vec<String> {
    let grown = entry_points(pair).filter(|&(_, is_strong, _)| is_strong).filter_map(|(entry, _, [before, after])| {
        let (before, after) = (pair.plain.bytes_in(before), pair.shrunk.bytes_in(after));
        (after > before + before / GROWTH_PARTS).then(|| format!("{entry} keeps {after} bytes alive, not {before}"))
    });
    grown.collect()
}

pub fn canaries(pair: &Pair) -> Vec<String> {
    let has_canary = |piece: &Piece| {
        let mut names = piece.references.iter().filter_map(|reference| reference.global.as_deref());
        names.any(|name| name.starts_with("__stack_chk_fail") || name == "__security_check_cookie")
    };
    let lost = pair.survivors.iter().filter(|function| {
        function.least_before.iter().any(|&id| has_canary(&pair.plain[id]))
            && !pair.most_after(function).iter().any(|&id| has_canary(&pair.shrunk[id]))
    });
    lost.map(|function| format!("{} loses its canary", function.name))
        .chain(pair.gains("a canary", has_canary))
        .collect()
}

/// The functions from which no tool can bound the stack, since they lead to a cycle.
fn unbounded(object: &Object, is_edge: impl Fn(Use) -> bool + Copy) -> FxHashSet<PieceId> {
    let mut callers = DiGraphMap::<PieceId, ()>::new();
    for id in object.functions() {
        callers.extend(object.callees(id, is_edge).map(|callee| (callee, id)));
    }
    let is_cycle = |members: &Vec<PieceId>| members.len() > 1 || callers.contains_edge(members[0], members[0]);
    let cycles = petgraph::algo::kosaraju_scc(&callers).into_iter().filter(is_cycle);
    cycles.flat_map(|members| reachable(members[0], |id| callers.neighbors(id))).collect()
}

pub fn cycles(pair: &Pair) -> Vec<String> {
    // Thumb code calls through a register what it calls often, so an address may have been a call.
    let (before, after) = (unbounded(pair.plain, |_| true), unbounded(pair.shrunk, |kind| kind != Use::Address));
    let new = pair.survivors.iter().filter(|it| after.contains(&it.shrunk) && !before.contains(&it.plain));
    new.map(|function| format!("{} now leads to a cycle of calls", function.name)).collect()
}

pub fn indirect_calls(pair: &Pair) -> Vec<String> {
    pair.gains("an indirect call", |piece| piece.has_indirect_call || piece.has_indirect_jump)
}

pub fn skipped(pair: &Pair) -> Vec<String> {
    let is_skipped = |name: &str| pair.facts.skipped.iter().any(|glob| glob.matches(name));
    let functions = pair.plain.symbols().filter(|&(id, symbol)| pair.plain.is_function(id) && is_skipped(&symbol.name));
    functions.filter(|&(id, _)| pair.has_changed(id)).map(|(_, symbol)| format!("{} changed", symbol.name)).collect()
}
