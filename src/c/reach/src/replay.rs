//! A counterexample, step by step, with what each step writes.

use std::rc::Rc;

use heaplight_c::{Action, EdgeId, Program};
use heaplight_c_semantics::machine::{Code, Machine, Mode, Stop};

use crate::budgets::Budgets;
use crate::bug::Bug;
use crate::values::Place;

pub struct RunStep {
    pub edge: EdgeId,
    /// For a call: it is returning.
    pub is_return: bool,
    /// None where the value is only approximated.
    pub writes: Vec<(Place, Option<u64>)>,
    /// Steps were left out before this one.
    pub follows_gap: bool,
    /// After the edge, its loop makes this many further rounds, whose result is among the writes.
    pub leap: Option<u64>,
}

impl RunStep {
    pub fn all(program: &Program, bug: &Bug) -> Vec<RunStep> {
        let mut machine = Machine::new(program, Rc::new(Code::new(program, Mode::Stepping)));
        let mut witness = bug.run.witness();
        let mut steps = Vec::new();
        while steps.len() < Budgets::RECORDED_RUN {
            // A store may change its own address.
            let next = machine.location().and_then(|at| program[at].outgoing.first());
            let stored = next.and_then(|&edge| match &program[edge].action {
                Action::Store { address, value } => {
                    Some((machine.evaluate(program, address)?, value.scalar))
                }
                _ => None,
            });
            let stop = machine.step(program, &mut witness);
            let (Stop::Took(edge) | Stop::Entered(edge) | Stop::Returned(edge)) = stop else {
                break;
            };
            let written = |variable| (Place::Variable(variable), machine.variable(variable));
            let mut writes: Vec<_> = match (&program[edge].action, stored) {
                (Action::Call { callee, .. }, _) if stop == Stop::Entered(edge) => {
                    program[*callee].parameters.iter().copied().map(written).collect()
                }
                (_, Some((address, scalar))) => {
                    let cell = Place::Cell { address, bytes: scalar.bytes() as u8 };
                    vec![(cell, machine.peek(address, scalar))]
                }
                (action, None) => action.target().map(written).into_iter().collect(),
            };
            let is_return = stop == Stop::Returned(edge);
            let leap = bug.leaps.iter().find(|leap| leap.steps == steps.len() + 1);
            for &(variable, value) in leap.iter().flat_map(|leap| &leap.values) {
                machine.set_variable(variable, Some(value));
                writes.retain(|write| write.0 != Place::Variable(variable));
                writes.push((Place::Variable(variable), Some(value)));
            }
            let leap = leap.map(|leap| leap.rounds);
            steps.push(RunStep { edge, is_return, writes, follows_gap: false, leap });
        }
        let follows_gap = steps.len() == Budgets::RECORDED_RUN;
        let edge = bug.run.error;
        steps.push(RunStep { edge, is_return: false, writes: Vec::new(), follows_gap, leap: None });
        steps
    }
}
