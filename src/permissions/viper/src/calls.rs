//! Who calls whom.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

use crate::syntax::*;

/// Which members call each other, directly or not.
pub struct Recursion {
    components: Vec<usize>,
}

impl Recursion {
    /// Calls in contracts count too.
    pub fn of_functions(program: &Program) -> Recursion {
        Recursion::new(&program.functions, |function, add| {
            for expression in function.expressions() {
                expression.visit(&mut |part| {
                    if let Kind::Function { id, .. } = part.kind {
                        add(id.0);
                    }
                });
            }
        })
    }

    pub fn of_methods(program: &Program) -> Recursion {
        Recursion::new(&program.methods, |method, add| {
            visit_statements(method.statements(), &mut |statement| {
                if let StatementKind::Call(_, id, _) = statement.kind {
                    add(id.0);
                }
            });
        })
    }

    fn new(members: &[Member], callees: impl Fn(&Member, &mut dyn FnMut(usize))) -> Recursion {
        let mut calls = DiGraph::<(), ()>::new();
        let nodes: Vec<_> = members.iter().map(|_| calls.add_node(())).collect();
        for (&node, member) in nodes.iter().zip(members) {
            callees(member, &mut |callee| _ = calls.add_edge(node, nodes[callee], ()));
        }
        let mut components = vec![0; members.len()];
        for (number, component) in kosaraju_scc(&calls).into_iter().enumerate() {
            component.into_iter().for_each(|node| components[node.index()] = number);
        }
        Recursion { components }
    }

    /// Whether a member that the caller calls can call it back.
    pub fn is_mutual(&self, caller: usize, callee: usize) -> bool {
        self.components[caller] == self.components[callee]
    }
}
