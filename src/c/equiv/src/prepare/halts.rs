//! Without threads, a run that halts returns from every call, with a status that says why.

use heaplight_c::*;

use crate::{Map, Set};

/// The values of the status. An `exit` adds its argument to the last.
pub const FAILED_ASSERTION: u64 = 1;
pub const ABORTED: u64 = 2;
pub const EXCLUDED: u64 = 3;
pub const EXITED: u64 = 4;

pub fn halts(action: &Action) -> bool {
    matches!(action, Action::Error { fault: Fault::Assertion, .. } | Action::Exit { .. })
}

pub fn turn_into_returns(program: &mut Program, status: VariableId) {
    let wide = program[status].scalar;
    let code = |code| Expression::constant(code, wide);
    // An assumption on a choice decides which outputs there are, so both versions must make it.
    let chooses = program.edges.iter().any(|edge| match &edge.action {
        Action::Input { source, .. } => !source.is_from_outside(),
        Action::Fill { byte, .. } => byte.is_none(),
        action => matches!(action, Action::Allocate { .. }),
    });
    let mut halting = Set::default();
    for at in program.location_ids() {
        let Location { function, ref outgoing, ref incoming, span, .. } = program[at];
        let value = match incoming.first().map(|&edge| &program[edge].action) {
            _ if !outgoing.is_empty() || at == program[function].exit => continue,
            Some(Action::Error { fault: Fault::Assertion, .. }) => code(FAILED_ASSERTION),
            Some(Action::Exit { status: None }) => code(ABORTED),
            Some(Action::Exit { status: Some(given) }) => given
                .clone()
                .convert(Scalar::unsigned(32))
                .convert(wide)
                .binary(BinaryOperator::Add, code(EXITED)),
            Some(Action::Unsupported { .. } | Action::Error { .. }) => continue,
            _ if chooses => code(EXCLUDED),
            _ => continue,
        };
        let after = program.insert_at(at, Action::Assign { target: status, value }, span);
        leave(program, after);
        halting.insert(function);
    }
    let mut calls: Map<FunctionId, Vec<EdgeId>> = Map::default();
    for edge in program.edge_ids() {
        if let Some(callee) = program[edge].action.callee() {
            calls.entry(callee).or_default().push(edge);
        }
    }
    let mut next = 0;
    while let Some(&callee) = halting.get_index(next) {
        for edge in calls.swap_remove(&callee).unwrap_or_default() {
            halting.insert(check_after(program, edge, status));
        }
        next += 1;
    }
}

/// Gives the caller.
fn check_after(program: &mut Program, call: EdgeId, status: VariableId) -> FunctionId {
    let Edge { to, span, .. } = program[call];
    let function = program[to].function;
    let (from, halted) = (program.add_location(function), program.add_location(function));
    program.redirect(call, from);
    for (to, holds) in [(halted, true), (to, false)] {
        program.add_edge(Edge {
            from,
            to,
            action: Action::Assume { condition: program.read(status).is_nonzero(), holds },
            span,
        });
    }
    leave(program, halted);
    function
}

fn leave(program: &mut Program, from: LocationId) {
    let Function { exit, result, span, .. } = program[program[from].function];
    let action = result.map_or(Action::Skip, |target| Action::Assign {
        target,
        value: Expression::constant(0, program[target].scalar),
    });
    program.add_edge(Edge { from, to: exit, action, span });
}
