//! What is known at each node of a member, for finding the nodes that no run reaches.

use heaplight_semantics::Coverage;
use heaplight_solver::Facts;
use petgraph::Direction::Incoming;
use petgraph::algo::dominators::simple_fast;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::passive::Passive;

/// Runs the blocks forwards. Where branches meet, the facts of one of them hold.
pub fn coverage(passive: &Passive) -> Coverage {
    let Passive { terms, blocks, .. } = passive;
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<_> = blocks.iter().map(|_| graph.add_node(())).collect();
    for (block, &from) in blocks.iter().zip(&nodes) {
        for &next in &block.successors {
            graph.add_edge(from, nodes[next], ());
        }
    }
    let dominators = simple_fast(&graph, nodes[0]);

    let mut after: Vec<Facts> = Vec::new();
    for (block, &node) in blocks.iter().zip(&nodes) {
        let mut facts = Facts::default();
        if let Some(dominator) = dominators.immediate_dominator(node) {
            facts = after[dominator.index()].clone();
            let branch = |from: NodeIndex| {
                terms.all(after[from.index()].since(facts.len()).iter().map(|fact| fact.term))
            };
            facts = facts.with(terms.any(graph.neighbors_directed(node, Incoming).map(branch)));
        }
        for command in &block.commands {
            facts = facts.with(command.formula(terms));
        }
        after.push(facts);
    }

    let mut coverage = Coverage::default();
    for &(node, block) in &passive.arrivals {
        coverage.visit(node, &after[block]);
    }
    coverage
}
