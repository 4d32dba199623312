//! The order in which to spell types and metadata nodes, which refer to each other.

use petgraph::graph::{DiGraph, NodeIndex};

/// The strongly connected components of the items `0..count`, each after those that it refers to (Kosaraju).
pub fn in_dependency_order<I: Iterator<Item = usize>>(
    count: usize,
    references: impl Fn(usize) -> I,
) -> Vec<Vec<usize>> {
    let mut graph = DiGraph::<(), ()>::new();
    (0..count).for_each(|_| _ = graph.add_node(()));
    graph.extend_with_edges((0..count).flat_map(|from| references(from).map(move |to| (from as u32, to as u32))));
    let components = petgraph::algo::kosaraju_scc(&graph);
    components.into_iter().map(|component| component.into_iter().map(NodeIndex::index).collect()).collect()
}
