//! A call of a recursive function, replaced by what is known of the function as a whole.
//!
//! This is the rule for recursive procedures in Hoare, *Procedures and Parameters: An Axiomatic
//! Approach* (1971): to show that the body meets its summary, assume it of the calls inside.

use std::collections::BTreeSet;

use heaplight_c::{
    Action, Expression, ExpressionKind, FunctionId, InputSource, Program, VariableId,
};

#[derive(Clone)]
pub struct Summary {
    /// For each parameter, a variable that keeps the value that it had on entry.
    pub arguments: Vec<VariableId>,
    /// The globals that a call may change.
    pub written: BTreeSet<VariableId>,
    /// What holds at the exit, of those variables, the globals and the result.
    pub condition: Expression,
}

/// The variables of one call, which nothing else uses.
#[derive(Clone)]
pub(super) struct Call {
    /// One bit, never written: the run goes into the callee, and does not come back.
    pub descends: Expression,
    pub arguments: Vec<VariableId>,
    pub result: Option<VariableId>,
}

/// The globals that a function and its callees write. None if they change anything else.
pub fn written_globals(program: &Program, function: FunctionId) -> Option<BTreeSet<VariableId>> {
    let mut written = BTreeSet::new();
    let mut seen = BTreeSet::from([function]);
    let mut open = vec![function];
    while let Some(function) = open.pop() {
        for edge in program.edges_of(function) {
            match &edge.action {
                Action::Call { callee, .. } => open.extend(seen.insert(*callee).then_some(*callee)),
                Action::External { writes, .. } if writes.is_empty() => {}
                Action::Skip
                | Action::Assume { .. }
                | Action::Assign { .. }
                | Action::Input { .. }
                | Action::Approximate { .. }
                | Action::Error { .. }
                | Action::Exit { .. }
                | Action::Unsupported { .. } => {}
                _ => return None,
            }
            written.extend(edge.action.target().filter(|&target| program[target].owner.is_none()));
        }
    }
    Some(written)
}

impl Summary {
    /// The two ways on from a call: to the callee's entry, and past the call.
    pub(super) fn ways(&self, program: &Program, action: &Action, call: &Call) -> [Vec<Action>; 2] {
        let Action::Call { callee, arguments, target } = action else { return Default::default() };
        let callee = &program[*callee];
        let assign = |(&target, value)| Action::Assign { target, value };
        let values = || call.arguments.iter().map(|&argument| program.read(argument));
        let [mut enter, mut pass] = [true, false].map(|holds| {
            let mut actions = vec![Action::Assume { condition: call.descends.clone(), holds }];
            actions.extend(call.arguments.iter().zip(arguments.iter().cloned()).map(assign));
            actions
        });
        enter.extend(callee.parameters.iter().zip(values()).map(assign));
        enter.extend(self.arguments.iter().zip(values()).map(assign));
        for &target in self.written.iter().chain(&call.result) {
            pass.push(Action::Input { target, source: InputSource::Uninitialised });
        }
        let formal = self.arguments.iter().chain(&callee.result);
        let actual: Vec<_> = formal.zip(call.arguments.iter().chain(&call.result)).collect();
        let condition = self.condition.rewrite(&mut |part| {
            let found = actual.iter().find(|pair| part.kind == ExpressionKind::Variable(*pair.0));
            found.map_or(part, |pair| program.read(*pair.1))
        });
        pass.push(Action::Assume { condition, holds: true });
        pass.extend(target.iter().zip(call.result.map(|result| program.read(result))).map(assign));
        [enter, pass]
    }
}
