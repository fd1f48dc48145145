//! Who calls whom.

use heaplight_ivl::Cycles;

use crate::syntax::*;

/// Calls in contracts and in measures count too.
pub fn function_cycles(program: &Program) -> Cycles {
    cycles_through(program, Member::expressions)
}

/// The cycles that functions form by their postconditions alone.
pub fn postcondition_cycles(program: &Program) -> Cycles {
    cycles_through(program, |function| assertions(&function.clauses, ClauseKind::Ensures).collect())
}

fn cycles_through(program: &Program, parts: impl Fn(&Member) -> Vec<&Expression>) -> Cycles {
    let mut calls = Vec::new();
    for (caller, function) in program.functions.iter().enumerate() {
        for expression in parts(function) {
            expression.visit(&mut |part| {
                if let Kind::Function { id, .. } = part.kind {
                    calls.push((caller, id.0));
                }
            });
        }
    }
    Cycles::new(program.functions.len(), calls)
}

pub fn method_cycles(program: &Program) -> Cycles {
    let mut calls = Vec::new();
    for (caller, method) in program.methods.iter().enumerate() {
        visit_statements(method.statements(), &mut |statement| {
            if let StatementKind::Call(_, id, _) = statement.kind {
                calls.push((caller, id.0));
            }
        });
    }
    Cycles::new(program.methods.len(), calls)
}
