//! Questions about the call graph.

use heaplight_c::{Action, Edge, FunctionId, Program, ThreadAction};
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

use crate::Set;

/// The groups of functions that call one another, each after all that it calls.
pub fn callees_first<Callees: Iterator<Item = FunctionId>>(
    functions: impl Iterator<Item = FunctionId>,
    callees: impl Fn(FunctionId) -> Callees,
) -> Vec<Vec<FunctionId>> {
    let mut graph = DiGraphMap::<_, (), FxBuildHasher>::default();
    for function in functions {
        graph.add_node(function);
        for callee in callees(function) {
            graph.add_edge(function, callee, ());
        }
    }
    petgraph::algo::kosaraju_scc(&graph)
}

/// The functions that a run from `root` may call or start, with the root first.
pub fn reachable(program: &Program, root: FunctionId) -> Vec<FunctionId> {
    let mut found = Set::from_iter([root]);
    let mut next = 0;
    while let Some(&function) = found.get_index(next) {
        found.extend(program.callees_of(function));
        next += 1;
    }
    found.into_iter().collect()
}

/// The edges that a run from `root` may take.
pub fn reachable_edges(program: &Program, root: FunctionId) -> impl Iterator<Item = &Edge> {
    reachable(program, root).into_iter().flat_map(|function| program.edges_of(function))
}

pub fn is_spawn(edge: &Edge) -> bool {
    matches!(edge.action, Action::Thread(ThreadAction::Spawn { .. }))
}
