//! Finds the functions, writes and data that no run can observe.

use crate::*;

pub fn reachable_functions(program: &Program, purpose: Purpose) -> Vec<FunctionId> {
    let is_reached = reached_from(program, vec![program.start]);
    let is_kept =
        |function: &FunctionId| purpose == Purpose::Equivalence || is_reached[function.index()];
    program.function_ids().filter(is_kept).collect()
}

/// For each function, whether calls and spawns lead to it from one of the given ones.
pub fn reached_from(program: &Program, mut pending: Vec<FunctionId>) -> Vec<bool> {
    let mut is_reached = vec![false; program.functions.len()];
    while let Some(function) = pending.pop() {
        if !std::mem::replace(&mut is_reached[function.index()], true) {
            pending.extend(program.callees_of(function));
        }
    }
    is_reached
}

/// Keeps the assignments that people wrote, and their calls for input. Also gives a value to any
/// local that a path would read before writing it.
pub fn drop_dead_writes(program: &mut Program) {
    let liveness = Liveness::of(program);
    for id in program.edge_ids() {
        let Some(target) = program[id].action.target() else { continue };
        let Variable { owner, is_temporary, .. } = program[target];
        if owner.is_none() || liveness.is_live(program[id].to, target) {
            continue;
        }
        match &mut program[id].action {
            // The access may be invalid.
            action if !matches!(action, Action::Call { .. }) && reads_memory(action) => {}
            Action::Call { target, .. } if is_temporary => *target = None,
            // A harness hands out one value for each call.
            Action::Input { source, .. } if *source != InputSource::Uninitialised => {}
            action @ Action::Input { source: InputSource::Uninitialised, .. } => {
                *action = Action::Skip
            }
            action @ (Action::Assign { .. } | Action::Approximate { .. }) if is_temporary => {
                *action = Action::Skip
            }
            _ => {}
        }
    }
    for function in program.function_ids() {
        let Function { entry, ref parameters, span, .. } = program[function];
        let unset: Vec<_> =
            liveness.at(entry).iter().filter(|variable| !parameters.contains(variable)).collect();
        program.prepend(
            function,
            unset
                .into_iter()
                .map(|&target| Action::Input { target, source: InputSource::Uninitialised }),
            span,
        );
    }
}

/// Drops the initial values of the globals and objects that nothing else mentions.
/// Gives, for each object, whether it is still used.
pub fn drop_unused_data(program: &mut Program, purpose: Purpose) -> Vec<bool> {
    // Objects and variables share one numbering here, with the objects first.
    let objects = program.objects.len();
    let mut initial_edges = vec![Vec::new(); objects + program.variables.len()];
    let mut pending = Vec::new();
    for id in program.edge_ids() {
        let is_initial = program[program[id].from].function == program.start;
        match written(&program[id].action, objects).filter(|_| is_initial) {
            Some(datum) => initial_edges[datum].push(id),
            None => mentions(&program[id].action, objects, &mut pending),
        }
    }
    if purpose == Purpose::Equivalence {
        let exported = program
            .objects
            .iter()
            .map(|object| object.kind == ObjectKind::Global { is_exported: true });
        let exported =
            exported.chain(program.variables.iter().map(|variable| variable.is_exported));
        pending.extend(
            exported.enumerate().filter_map(|(datum, is_exported)| is_exported.then_some(datum)),
        );
    }
    let mut is_used = vec![false; initial_edges.len()];
    while let Some(datum) = pending.pop() {
        is_used[datum] = true;
        for edge in std::mem::take(&mut initial_edges[datum]) {
            mentions(&program[edge].action, objects, &mut pending);
        }
    }
    initial_edges.into_iter().flatten().for_each(|edge| program[edge].action = Action::Skip);
    is_used.truncate(objects);
    is_used
}

fn reads_memory(action: &Action) -> bool {
    action.expressions().into_iter().any(Expression::reads_memory)
}

fn written(action: &Action, objects: usize) -> Option<usize> {
    match action {
        Action::Store { address, .. }
        | Action::Fill { address, .. }
        | Action::Copy { destination: address, .. } => {
            let ExpressionKind::Address { object, .. } = address.kind else { return None };
            Some(object.index())
        }
        Action::Call { .. } => None,
        _ => action.target().map(|variable| objects + variable.index()),
    }
}

fn mentions(action: &Action, objects: usize, found: &mut Vec<usize>) {
    found.extend(action.target().map(|variable| objects + variable.index()));
    for expression in action.expressions() {
        expression.visit(&mut |part| match part.kind {
            ExpressionKind::Variable(variable) => found.push(objects + variable.index()),
            ExpressionKind::Address { object, .. } => found.push(object.index()),
            _ => {}
        });
    }
}
