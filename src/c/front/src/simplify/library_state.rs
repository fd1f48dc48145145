//! Removes the state of the standard library that a program has no use for. One that reads only
//! numbers, for example, never has a byte waiting.

use rustc_hash::FxHashMap;

use crate::*;

#[derive(Default)]
struct Uses {
    /// The different values that it is assigned.
    values: Vec<Expression>,
    is_read: bool,
}

pub fn drop_unused_library_state(mut program: Program) -> Program {
    while program.variables.iter().any(|variable| variable.is_library) && fold(&mut program) {
        program = program.normalized();
    }
    program
}

/// Tells whether a read has gone, so that more may go now.
fn fold(program: &mut Program) -> bool {
    let uses = uses(program);
    let constant = |variable: VariableId| match &uses.get(&variable)?.values[..] {
        [only] if only.as_constant().is_some() => Some(only.clone()),
        _ => None,
    };
    let mut is_changed = false;
    for edge in program.edge_ids() {
        let action = &mut program[edge].action;
        if let Action::Assign { target, .. } = *action
            && uses.get(&target).is_some_and(|it| !it.is_read || constant(target).is_some())
        {
            *action = Action::Skip;
            is_changed = true;
        }
        for expression in action.expressions_mut() {
            *expression = expression.rewrite(&mut |part| match part.kind {
                ExpressionKind::Variable(variable) => constant(variable).unwrap_or(part),
                _ => part,
            });
        }
        if let Action::Assume { condition, holds } = action
            && range::Range::of(condition) == range::Range::only((*holds).into())
            && is_changed
        {
            program.keep_only(edge);
        }
    }
    is_changed
}

fn uses(program: &Program) -> FxHashMap<VariableId, Uses> {
    let mut uses = FxHashMap::<VariableId, Uses>::default();
    for Edge { action, .. } in &program.edges {
        if let Action::Assign { target, value } = action
            && program[*target].is_library
        {
            let values = &mut uses.entry(*target).or_default().values;
            if values.len() < 2 && !values.contains(value) {
                values.push(value.clone());
            }
        }
        for expression in action.expressions() {
            expression.for_each_variable(&mut |variable| {
                if program[variable].is_library && action.target() != Some(variable) {
                    uses.entry(variable).or_default().is_read = true;
                }
            });
        }
    }
    uses
}
