//! Gives each access to shared data an edge of its own, so that threads can interleave between them.

use crate::*;

pub fn split_accesses(program: &mut Program) {
    let mut is_changing = vec![false; program.variables.len()];
    for edge in program.edges.iter().filter(|edge| program[edge.from].function != program.start) {
        if let Some(target) = edge.action.target() {
            is_changing[target.index()] = program[target].owner.is_none();
        }
    }
    for at in program.location_ids() {
        if program[at].function != program.start && !program[at].outgoing.is_empty() {
            split_reads(program, at, &is_changing);
        }
    }
    for edge in program.edge_ids() {
        let Edge { from, ref action, .. } = program[edge];
        if let Some(target) = action.target()
            && is_changing.get(target.index()) == Some(&true)
            && !matches!(action, Action::Assign { .. })
        {
            let carrier = temporary(program, from, &program.read(target));
            *program[edge].action.target_mut().expect("it has a target") = carrier;
            program.insert_after(edge, Action::Assign { target, value: program.read(carrier) });
        }
    }
}

fn split_reads(program: &mut Program, mut at: LocationId, is_changing: &[bool]) {
    let is_read = |part: &Expression| match part.kind {
        ExpressionKind::Variable(variable) => is_changing.get(variable.index()) == Some(&true),
        ExpressionKind::Load(_) => true,
        _ => false,
    };
    let edges = program[at].outgoing.clone();
    let Edge { mut action, span, .. } = program[edges[0]].clone();
    // `local = shared` already is an edge of its own, and an error reads only to explain itself.
    let is_plain_read = match &action {
        Action::Assign { target, value } => program[*target].owner.is_some() && is_read(value),
        Action::Error { .. } => return,
        _ => false,
    };
    for expression in action.expressions_mut() {
        let mut separate = |part: Expression| {
            if !is_read(&part) {
                return part;
            }
            let target = temporary(program, at, &part);
            at = program.insert_at(at, Action::Assign { target, value: part }, span);
            program.read(target)
        };
        *expression = match &expression.kind {
            _ if !is_plain_read => expression.rewrite(&mut separate),
            ExpressionKind::Load(address) => address.rewrite(&mut separate).load(expression.scalar),
            _ => continue,
        };
    }
    if let (Action::Assume { condition, .. }, Some(&second)) = (&action, edges.get(1)) {
        program[second].action = Action::Assume { condition: condition.clone(), holds: false };
    }
    program[edges[0]].action = action;
}

/// A local that is named after what it holds.
fn temporary(program: &mut Program, at: LocationId, held: &Expression) -> VariableId {
    let Location { function, span, .. } = program[at];
    let name = format!("‹{}›", program.show_expression(held).replace(['‹', '›'], ""));
    let mut variable =
        Variable { is_temporary: true, ..Variable::new(&name, held.scalar, Some(function), span) };
    if let ExpressionKind::Variable(source) = held.kind {
        variable.pointee = program[source].pointee.clone();
        variable.pointee_size = program[source].pointee_size;
    }
    let variable = program.add_variable(variable);
    program[function].locals.push(variable);
    variable
}
