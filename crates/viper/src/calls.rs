//! Who calls whom. Nodes are numbered like the members.

use petgraph::graph::DiGraph;

use crate::syntax::*;

pub type Calls = DiGraph<(), (), usize>;

/// Calls in contracts count too.
pub fn function_calls(program: &Program) -> Calls {
    graph(&program.functions, |function, add| {
        for expression in function.expressions() {
            expression.visit(&mut |part| {
                if let Kind::Function { id, .. } = part.kind {
                    add(id.0);
                }
            });
        }
    })
}

fn graph(members: &[Member], callees: impl Fn(&Member, &mut dyn FnMut(usize))) -> Calls {
    let mut calls = Calls::default();
    let nodes: Vec<_> = members.iter().map(|_| calls.add_node(())).collect();
    for (&node, member) in nodes.iter().zip(members) {
        callees(member, &mut |callee| _ = calls.add_edge(node, nodes[callee], ()));
    }
    calls
}
