//! Who may call whom, as a tool that bounds the stack sees it.
//!
//! An indirect call may reach any function of its type whose address is taken. Code outside the module may call those
//! too, and any public function.

use crate::llvm::{Call, Function, Module, Place, Type};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;
use rustc_hash::{FxHashMap, FxHashSet};

/// A search that meets more callers than this takes a cycle for granted.
const MOST_CALLERS: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Callee {
    Function(Function),
    Pointer(Type),
    Outside,
}

impl Callee {
    /// `None` for a call that is known to come back to no function of the program.
    pub fn of(call: Call) -> Option<Self> {
        match call.callee() {
            callee if callee.as_inline_asm().is_some() => None,
            callee => match callee.as_function() {
                Some(function) => Self::named(function),
                None if callee.as_global().is_some() => Some(Self::Outside),
                None => Some(Self::Pointer(call.function_type())),
            },
        }
    }

    pub fn named(function: Function) -> Option<Self> {
        let is_leaf = function.is_declaration()
            && (function.intrinsic().is_some()
                || function.attributes().has(Place::Function, "nocallback")
                || LIBRARY_LEAVES.contains(&function.name().as_str()));
        (!is_leaf).then_some(Self::Function(function))
    }

    pub fn all_in(function: Function) -> impl Iterator<Item = Self> {
        function.insts().filter_map(|inst| Self::of(inst.as_call()?))
    }
}

const LIBRARY_LEAVES: [&str; 9] =
    ["memcpy", "memmove", "memset", "memcmp", "bcmp", "memchr", "strlen", "strcmp", "strncmp"];

pub struct CallGraph {
    callers: FxHashMap<Callee, FxHashSet<Callee>>,
}

impl CallGraph {
    /// Unless the module `is_whole` program, a pointer may also lead outside it.
    pub fn of(module: Module, is_whole: bool) -> Self {
        let mut graph = Self { callers: FxHashMap::default() };
        for function in module.functions() {
            let own = Callee::Function(function);
            if function.is_declaration() || function.is_interposable() {
                graph.add(own, Callee::Outside);
            }
            for callee in Callee::all_in(function) {
                graph.add(own, callee);
                if matches!(callee, Callee::Pointer(_)) && !is_whole {
                    graph.add(callee, Callee::Outside);
                }
            }
            let is_called =
                |used: crate::llvm::Use| used.user.as_call().is_some_and(|it| used.index + 1 == it.operand_count());
            let has_address = !function.uses().all(is_called);
            if has_address {
                graph.add(Callee::Pointer(function.value_type()), own);
            }
            if !function.is_declaration() && (has_address || !function.linkage().is_local()) {
                graph.add(Callee::Outside, own);
            }
        }
        graph
    }

    pub fn add(&mut self, caller: Callee, callee: Callee) {
        self.callers.entry(callee).or_default().insert(caller);
    }

    /// Whether `caller` would newly lie on a cycle through one of `callees`, if it called them all.
    pub fn closes_cycle(&self, caller: Function, callees: &[Callee]) -> bool {
        let own = Callee::Function(caller);
        let is_new = |callee: &Callee| !self.callers.get(callee).is_some_and(|callers| callers.contains(&own));
        let new: FxHashSet<Callee> = callees.iter().copied().filter(is_new).collect();
        let (mut pending, mut seen) = (vec![own], FxHashSet::from_iter([own]));
        while let Some(reached) = pending.pop().filter(|_| !new.is_empty()) {
            if new.contains(&reached) || seen.len() > MOST_CALLERS {
                return true;
            }
            pending.extend(self.callers.get(&reached).into_iter().flatten().filter(|&&next| seen.insert(next)));
        }
        false
    }
}

/// The functions that may call themselves through the module's own code.
pub fn recursive_functions(module: Module) -> FxHashSet<Function> {
    let callers = CallGraph::of(module, true).callers;
    let (mut graph, mut nodes) = (DiGraph::<Callee, ()>::new(), FxHashMap::default());
    for (&callee, callers) in callers.iter().filter(|(callee, _)| **callee != Callee::Outside) {
        for &caller in callers {
            let [from, to] = [caller, callee].map(|it| *nodes.entry(it).or_insert_with(|| graph.add_node(it)));
            graph.add_edge(from, to, ());
        }
    }
    let cycles =
        kosaraju_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1 || graph.contains_edge(nodes[0], nodes[0]));
    cycles
        .flatten()
        .filter_map(|node| if let Callee::Function(function) = graph[node] { Some(function) } else { None })
        .collect()
}
