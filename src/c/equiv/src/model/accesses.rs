//! Gives each read of a global or of memory an edge of its own, so that threads can interleave.

use heaplight_c::*;

use super::Both;

/// For each variable, whether it is a global that something writes after the start.
pub fn written_globals(program: &Program, starts: Both<FunctionId>) -> Vec<bool> {
    let mut is_written = vec![false; program.variables.len()];
    let later = program.edges.iter().filter(|edge| !starts.contains(&program[edge.from].function));
    for target in later.filter_map(|edge| edge.action.target()) {
        is_written[target.index()] = program[target].owner.is_none();
    }
    is_written
}

pub fn split_accesses(program: &mut Program, starts: Both<FunctionId>) {
    let is_written = written_globals(program, starts);
    let is_read = |part: &Expression| match part.kind {
        ExpressionKind::Variable(variable) => is_written.get(variable.index()) == Some(&true),
        ExpressionKind::Load(_) => true,
        _ => false,
    };
    for mut at in program.location_ids() {
        let (function, edges) = (program[at].function, program[at].outgoing.clone());
        let Some(&first) = edges.first().filter(|_| !starts.contains(&function)) else { continue };
        let Edge { mut action, span, .. } = program[first].clone();
        // `local = shared` already is an edge of its own.
        let whole = match &mut action {
            Action::Assign { target, value }
                if program[*target].owner.is_some() && is_read(value) =>
            {
                Some(value.clone())
            }
            _ => None,
        };
        for expression in action.expressions_mut() {
            let mut separate = |part: Expression| {
                if !is_read(&part) {
                    return part;
                }
                let name = format!("‹{}›", program.show_expression(&part));
                let variable = Variable::new(&name, part.scalar, Some(function), span);
                let target = program.add_variable(Variable { is_temporary: true, ..variable });
                at = program.insert_at(at, Action::Assign { target, value: part }, span);
                program.read(target)
            };
            *expression = match whole.as_ref().map(|whole| &whole.kind) {
                Some(ExpressionKind::Load(address)) => {
                    address.rewrite(&mut separate).load(expression.scalar)
                }
                Some(_) => continue,
                None => expression.rewrite(&mut separate),
            };
        }
        if let (Action::Assume { condition, .. }, Some(&second)) = (&action, edges.get(1)) {
            program[second].action = Action::Assume { condition: condition.clone(), holds: false };
        }
        program[first].action = action;
    }
}
