//! What keeps what alive in a linker that drops unused sections.
//!
//! A *root* is a global that the rest of the program may use alone, such as a public function. Each global has the set
//! of roots that reach it, found in one pass over the strongly connected components in topological order. Code of `f`
//! may newly name `g` for free if every root of `f` is a root of `g`:
//!
//! ```text
//! read  -> parse -> log        roots(parse) = {read}     roots(log) = {read, write}
//! write -> format -> log       parse may call log, but not format
//! ```
//!
//! Any global may be taken for a root without harm, since that only makes the test stricter.

use crate::llvm::backend::Sections;
use crate::llvm::{Function, Global, Linkage, Module, Value};
use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use std::cell::RefCell;
use std::rc::Rc;

pub type Node = NodeIndex;
/// Sorted. Globals with the same roots mostly share one allocation.
pub type Roots = Rc<[Node]>;

/// Merging root sets may take this many steps for each global, and this many more. After that, a global with more than
/// a few roots becomes a root itself.
const STEPS_PER_GLOBAL: usize = 512;
const SPARE_STEPS: usize = 1 << 24;
const FEW_ROOTS: usize = 32;
/// How many globals one new reference may bring to life.
const MOST_REVIVED: usize = 256;

/// The globals and block addresses inside a constant.
pub fn symbols_in(constant: Value) -> Vec<Value> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![constant], FxHashSet::default());
    while let Some(part) = pending.pop() {
        if part.as_global().is_some() || part.as_constant().is_some_and(|part| part.is_block_address()) {
            found.push(part);
        } else {
            pending.extend(part.operands().filter(|&operand| seen.insert(operand)));
        }
    }
    found
}

/// Calls `found` for each global in `value` that becomes a symbol.
pub fn globals_in(value: Value, mut found: impl FnMut(Global)) {
    let mut add = |symbol: Value| {
        let global = symbol.as_global().or_else(|| symbol.operands().next()?.as_global());
        global.filter(|global| global.as_function().and_then(Function::intrinsic).is_none()).map(&mut found);
    };
    if value.as_global().is_some() {
        add(value);
    } else if value.as_constant().is_some() && value.operand_count() > 0 {
        symbols_in(value).into_iter().for_each(add);
    }
}

/// What a global's code, initializer or target names.
pub fn named_by(global: Global) -> IndexSet<Global, FxBuildHasher> {
    let mut named = IndexSet::default();
    let code = global.as_function().into_iter().flat_map(Function::insts).flat_map(|inst| inst.operands());
    for operand in code.chain(global.operands()) {
        globals_in(operand, |global| _ = named.insert(global));
    }
    named
}

/// What a new reference brings to life that was not.
#[derive(Default)]
pub struct Revival {
    /// A symbol that may be undefined, or too much to look through.
    pub may_break_link: bool,
    /// The roots that now reach more.
    pub roots: Vec<Node>,
    globals: Vec<Node>,
}

/// The answers of `holds`, by the addresses of the two sets. Each keeps its sets, so that no address is used again.
type Inclusions = FxHashMap<[*const [Node]; 2], (bool, [Roots; 2])>;

pub struct References {
    /// A node with no global stands for a section that several functions share.
    graph: DiGraph<Option<Global>, ()>,
    nodes: FxHashMap<Global, Node>,
    roots: Vec<Roots>,
    may_be_undefined: Vec<bool>,
    inclusions: RefCell<Inclusions>,
}

impl References {
    /// `is_resolved` tells the declarations that the linker is known to have a definition for.
    pub fn of(module: Module, sections: Sections, is_resolved: impl Fn(Global) -> bool) -> Self {
        let mut graph = DiGraph::new();
        let nodes: FxHashMap<Global, Node> = module.globals().map(|it| (it, graph.add_node(Some(it)))).collect();
        let is_elsewhere = |global: Global| global.is_declaration() || global.linkage() == Linkage::AvailableExternally;
        let mut is_root = vec![false; nodes.len()];
        let mut shared_sections: IndexMap<_, Node> = IndexMap::new();
        for global in module.globals().filter(|&global| !is_elsewhere(global)) {
            let (node, named) = (nodes[&global], named_by(global));
            // The entries of `llvm.used` and its like are kept or dropped one by one.
            if global.linkage() == Linkage::Appending {
                named.iter().for_each(|entry| is_root[nodes[entry].index()] = true);
                continue;
            }
            named.iter().for_each(|target| _ = graph.add_edge(node, nodes[target], ()));
            let (section, is_function) = (global.section(), global.as_function().is_some());
            let is_apart = section.is_none() && if is_function { sections.functions } else { sections.data };
            let is_joined = global.is_object() && global.comdat().is_none() && !is_apart;
            is_root[node.index()] |= !global.linkage().is_local()
                || global.shares_comdat()
                || section.is_some()
                || is_joined && !is_function;
            if is_joined && is_function && !sections.functions && (global.is_used() || is_root[node.index()]) {
                let section = *shared_sections.entry(section).or_insert_with(|| graph.add_node(None));
                graph.extend_with_edges([(node, section), (section, node)]);
            }
        }
        is_root.resize(graph.node_count(), false);
        // A canary needs symbols that the IR does not name.
        let is_open = |global: Global| match is_elsewhere(global) {
            true => !is_resolved(global),
            false => global.as_function().is_some_and(Function::needs_canary),
        };
        let may_be_undefined = graph.node_weights().map(|global| global.is_some_and(is_open)).collect();
        Self { roots: find_roots(&graph, &is_root), graph, nodes, may_be_undefined, inclusions: RefCell::default() }
    }

    pub fn global(&self, node: Node) -> Option<Global> {
        self.graph[node]
    }

    /// `None` for a global that was made later.
    pub fn roots(&self, global: Global) -> Option<&Roots> {
        Some(&self.roots[self.nodes.get(&global)?.index()])
    }

    /// Whether `set` holds all of `part`.
    fn holds(&self, set: &Roots, part: &Roots) -> bool {
        if Rc::ptr_eq(set, part) || part.len() > set.len() {
            return Rc::ptr_eq(set, part);
        }
        let search = || (part.iter().all(|root| set.binary_search(root).is_ok()), [set.clone(), part.clone()]);
        self.inclusions.borrow_mut().entry([set, part].map(Rc::as_ptr)).or_insert_with(search).0
    }

    /// What would come to life if `user` named `symbol`.
    pub fn revival(&self, user: Global, symbol: Global) -> Revival {
        let mut revival = Revival::default();
        let (Some(needed), Some(&start)) = (self.roots(user), self.nodes.get(&symbol)) else {
            return Revival { may_break_link: true, ..revival };
        };
        if self.holds(&self.roots[start.index()], needed) {
            return revival;
        }
        // What lies below has at least the roots of what lies above, so these are all that can be missing.
        revival.roots.extend(needed.iter().filter(|root| self.roots[start.index()].binary_search(root).is_err()));
        let (mut pending, mut seen) = (vec![start], FxHashSet::from_iter([start]));
        while let Some(node) = pending.pop() {
            if self.holds(&self.roots[node.index()], needed) {
                continue;
            }
            revival.globals.push(node);
            if self.may_be_undefined[node.index()] || revival.globals.len() > MOST_REVIVED {
                return Revival { may_break_link: true, ..revival };
            }
            pending.extend(self.graph.neighbors(node).filter(|&next| seen.insert(next)));
        }
        revival
    }

    /// Notes that `user` now names `symbol`, which cannot break the link.
    pub fn add(&mut self, user: Global, symbol: Global) {
        let (revival, from) = (self.revival(user, symbol), self.nodes[&user]);
        debug_assert!(!revival.may_break_link);
        // Globals that shared their roots still do.
        let (needed, mut unions) = (self.roots[from.index()].clone(), FxHashMap::default());
        for node in revival.globals {
            let old = self.roots[node.index()].clone();
            let (joined, _) = unions.entry(Rc::as_ptr(&old)).or_insert_with(|| (union([&old, &needed]), old));
            self.roots[node.index()] = joined.clone();
        }
        self.graph.add_edge(from, self.nodes[&symbol], ());
    }
}

/// Is one of `sets` where that holds all the others.
pub fn union<'a>(sets: impl IntoIterator<Item = &'a Roots>) -> Roots {
    let sets = sets.into_iter().unique_by(|set| Rc::as_ptr(set)).collect_vec();
    let Some(&largest) = sets.iter().max_by_key(|set| set.len()) else { return Roots::default() };
    let others = sets.iter().filter(|set| !Rc::ptr_eq(set, largest)).flat_map(|set| set.iter().copied());
    let mut more = others.filter(|root| largest.binary_search(root).is_err()).collect_vec();
    more.sort_unstable();
    if more.is_empty() { largest.clone() } else { largest.iter().copied().merge(more.into_iter().dedup()).collect() }
}

fn find_roots<T>(graph: &DiGraph<T, ()>, is_root: &[bool]) -> Vec<Roots> {
    let mut roots = vec![Roots::default(); graph.node_count()];
    let mut steps = STEPS_PER_GLOBAL * graph.node_count() + SPARE_STEPS;
    for component in kosaraju_scc(graph).into_iter().rev() {
        let own: Roots = component.iter().copied().filter(|node| is_root[node.index()]).sorted().collect();
        let users = component.iter().flat_map(|&node| graph.neighbors_directed(node, Incoming));
        let sets = users.map(|user| &roots[user.index()]).chain([&own]).filter(|set| !set.is_empty());
        let sets = sets.unique_by(|set| Rc::as_ptr(set)).collect_vec();
        let work = if sets.len() > 1 { sets.iter().map(|set| set.len()).sum() } else { 0 };
        let found = if work <= steps.max(FEW_ROOTS) { union(sets) } else { Rc::new([component[0]]) };
        steps = steps.saturating_sub(work);
        component.iter().for_each(|node| roots[node.index()] = found.clone());
    }
    roots
}

#[cfg(test)]
mod tests {
    use super::*;
    use petgraph::algo::has_path_connecting;

    #[test]
    fn roots_are_those_with_a_path() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let count = random.usize(1..12);
            let mut graph = DiGraph::<(), ()>::new();
            let nodes = (0..count).map(|_| graph.add_node(())).collect_vec();
            for _ in 0..random.usize(..2 * count) {
                graph.add_edge(nodes[random.usize(..count)], nodes[random.usize(..count)], ());
            }
            let is_root = (0..count).map(|_| random.bool()).collect_vec();
            for (&node, found) in nodes.iter().zip(find_roots(&graph, &is_root)) {
                let reaches = |root: &Node| is_root[root.index()] && has_path_connecting(&graph, *root, node, None);
                assert_eq!(*found, nodes.iter().copied().filter(reaches).collect_vec());
            }
        }
    }
}
