//! Which functions depend on which, directly or through the predicates that they unfold.

use heaplight_ivl::{ExpressionKind, FunctionId, Part, PredicateId, Program, Resource};
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};

use crate::Member;

pub struct Calls {
    /// Callees come before their callers, and the functions that axioms depend on before all others.
    pub order: Vec<FunctionId>,
    cycles: Vec<usize>,
    supports_axioms: Vec<bool>,
}

impl Calls {
    pub fn new(program: &Program) -> Calls {
        let (graph, axioms) = dependencies(program);
        let count = program.functions.len();
        let mut calls = Calls {
            order: Vec::new(),
            cycles: vec![0; count],
            supports_axioms: vec![false; count],
        };
        for node in Dfs::new(&graph, axioms).iter(&graph).filter(|node| node.index() < count) {
            calls.supports_axioms[node.index()] = true;
        }
        for (cycle, nodes) in kosaraju_scc(&graph).into_iter().enumerate() {
            for node in nodes.into_iter().filter(|node| node.index() < count) {
                calls.cycles[node.index()] = cycle;
                calls.order.push(FunctionId(node.index()));
            }
        }
        calls.order.sort_by_key(|function| !calls.supports_axioms[function.0]);
        calls
    }

    /// Functions that can reach each other have the same number.
    pub fn cycle(&self, function: FunctionId) -> usize {
        self.cycles[function.0]
    }

    /// Whether an axiom depends on the function. While such a function is verified, the axioms
    /// must say nothing about what any function means, or its proof could rest on itself.
    pub fn supports_axioms(&self, function: FunctionId) -> bool {
        self.supports_axioms[function.0]
    }
}

/// A node for each function, then for each predicate, then one for all axioms, which is returned.
fn dependencies(program: &Program) -> (DiGraph<(), ()>, NodeIndex) {
    let functions = (0..program.functions.len()).map(FunctionId).map(Member::Function);
    let predicates = (0..program.predicates.len()).map(PredicateId).map(Member::Predicate);
    let members = functions.chain(predicates).map(|member| member.interface(program));
    let axioms = program.axioms.iter().map(|axiom| Part::from(&axiom.body)).collect();
    let declarations: Vec<Vec<Part>> = members.chain([axioms]).collect();
    let mut graph = DiGraph::new();
    let nodes: Vec<NodeIndex> = declarations.iter().map(|_| graph.add_node(())).collect();
    for (&user, parts) in nodes.iter().zip(declarations) {
        for used in parts
            .into_iter()
            .flat_map(Part::descendants)
            .filter_map(|part| dependency(program, part))
        {
            graph.add_edge(user, nodes[used], ());
        }
    }
    (graph, nodes[nodes.len() - 1])
}

fn dependency(program: &Program, part: Part) -> Option<usize> {
    let Part::Expression(expression) = part else { return None };
    match &*expression.kind {
        ExpressionKind::Apply { function, .. } => Some(function.0),
        ExpressionKind::Unfolding(access, _) => match access.location.resource {
            Resource::Predicate(predicate) => Some(program.functions.len() + predicate.0),
            _ => None,
        },
        _ => None,
    }
}
