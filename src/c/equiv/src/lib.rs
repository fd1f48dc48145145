//! Regression verification: do two versions of a C program give the same outputs?
//!
//! The rules in `prove` show that they do, one pair of functions at a time. The `search` shows
//! that they do not, by running them. Neither relies on the other.

mod comparison;
mod encode;
mod model;
mod pairs;
mod prepare;
mod prove;
mod search;
mod searching;
pub mod view;

use heaplight_c::FunctionId;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxBuildHasher;

pub use comparison::{Comparison, StepContent};
pub use prove::Rule;

/// These keep the order of insertion, so that runs repeat exactly.
type Map<Key, Value> = indexmap::IndexMap<Key, Value, FxBuildHasher>;
type Set<Item> = indexmap::IndexSet<Item, FxBuildHasher>;

/// The groups of functions that call one another, each after all that it calls.
fn callees_first<Callees: Iterator<Item = FunctionId>>(
    functions: impl Iterator<Item = FunctionId>,
    callees: impl Fn(FunctionId) -> Callees,
) -> Vec<Vec<FunctionId>> {
    let mut graph = DiGraphMap::<_, (), FxBuildHasher>::default();
    for function in functions {
        graph.add_node(function);
        callees(function).for_each(|callee| _ = graph.add_edge(function, callee, ()));
    }
    petgraph::algo::kosaraju_scc(&graph)
}
