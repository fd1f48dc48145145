//! Turns a function that calls itself last into a loop, so that it can keep in step with one.

use heaplight_c::*;

/// Leaves the function alone unless every cycle of calls through it is such a call. Afterwards the
/// program must be normalized.
pub fn turn_into_loop(program: &mut Program, function: FunctionId) {
    let Function { entry, ref parameters, is_recursive, .. } = program[function];
    let outgoing = program[function].locations.iter().flat_map(|&at| &program[at].outgoing);
    let is_recursion = |edge: &EdgeId| {
        program[*edge].action.callee().is_some_and(|callee| program[callee].is_recursive)
    };
    let calls: Vec<EdgeId> = outgoing.copied().filter(is_recursion).collect();
    let is_tail_call = |&edge: &EdgeId| match program[edge].action {
        Action::Call { callee, target, .. } => {
            callee == function && only_returns(program, program[edge].to, target)
        }
        _ => false,
    };
    if !is_recursive || !calls.iter().all(is_tail_call) {
        return;
    }
    let parameters = parameters.clone();
    for call in calls {
        let arguments: Vec<_> = program[call].action.expressions().into_iter().cloned().collect();
        let mut actions = Vec::new();
        // All arguments are evaluated before any parameter changes.
        for (&target, value) in parameters.iter().zip(arguments) {
            let held = Variable { is_temporary: true, ..program[target].clone() };
            let held = program.add_variable(held);
            actions.insert(0, Action::Assign { target: held, value });
            actions.push(Action::Assign { target, value: program.read(held) });
        }
        program[call].action = Action::Skip;
        program.redirect(call, entry);
        for action in actions.into_iter().rev() {
            program.insert_after(call, action);
        }
    }
    program[function].is_recursive = false;
}

/// Whether all that is left to do from a location is to return the value of the variable, or nothing.
fn only_returns(program: &Program, at: LocationId, holder: Option<VariableId>) -> bool {
    let Function { exit, result, .. } = program[program[at].function];
    match program[at].outgoing[..] {
        [] => at == exit && holder == result,
        [edge] if let Action::Assign { target, ref value } = program[edge].action => {
            holder.is_some_and(|holder| *value == program.read(holder))
                && program[target].owner.is_some()
                && !program[at].is_loop_head
                && only_returns(program, program[edge].to, Some(target))
        }
        _ => false,
    }
}
