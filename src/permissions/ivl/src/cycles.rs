//! The cycles of a call graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

/// The strongly connected components of a graph whose nodes are numbered from 0.
pub struct Cycles {
    /// Callees come before their callers. A node that is on no cycle is a component of its own.
    pub components: Vec<Vec<usize>>,
    numbers: Vec<usize>,
    recursive: Vec<bool>,
}

impl Cycles {
    /// Each edge leads from a caller to a callee.
    pub fn new(count: usize, edges: impl IntoIterator<Item = (usize, usize)>) -> Cycles {
        let mut graph = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = (0..count).map(|_| graph.add_node(())).collect();
        for (caller, callee) in edges {
            graph.add_edge(nodes[caller], nodes[callee], ());
        }
        let mut cycles =
            Cycles { components: vec![], numbers: vec![0; count], recursive: vec![false; count] };
        for (number, component) in kosaraju_scc(&graph).into_iter().enumerate() {
            for &node in &component {
                cycles.numbers[node.index()] = number;
                cycles.recursive[node.index()] =
                    component.len() > 1 || graph.contains_edge(node, node);
            }
            cycles.components.push(component.into_iter().map(NodeIndex::index).collect());
        }
        cycles
    }

    /// The position of the node's component.
    pub fn number(&self, node: usize) -> usize {
        self.numbers[node]
    }

    /// Whether a call from the one to the other can lead back to the caller.
    pub fn are_mutual(&self, caller: usize, callee: usize) -> bool {
        self.numbers[caller] == self.numbers[callee]
    }

    pub fn is_recursive(&self, node: usize) -> bool {
        self.recursive[node]
    }
}
