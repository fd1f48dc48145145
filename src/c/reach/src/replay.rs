//! A counterexample, step by step, with what each step writes.

use std::rc::Rc;

use heaplight_c::{Action, EdgeId, Environment, ObjectId, Program, Scalar, VariableId};

use crate::budgets::Budgets;
use crate::machine::{Code, Counterexample, End, Machine};
use crate::values::Place;

pub struct RunStep {
    pub edge: EdgeId,
    /// For a call: it is returning.
    pub is_return: bool,
    /// None where the value is only approximated.
    pub writes: Vec<(Place, Option<u64>)>,
    /// Steps were left out before this one.
    pub follows_gap: bool,
}

struct Peek<'a>(&'a Program, &'a Machine);

impl Environment for Peek<'_> {
    fn variable(&mut self, variable: VariableId) -> Option<u64> {
        self.1.variable(variable)
    }

    fn address(&mut self, object: ObjectId) -> Option<u64> {
        Some(self.0[object].address)
    }

    fn load(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        self.1.peek(address, scalar)
    }
}

impl RunStep {
    pub fn all(program: &Program, counterexample: &Counterexample) -> Vec<RunStep> {
        let mut machine = Machine::new(program, Rc::new(Code::new(program, true)));
        let (mut witness, mut steps) = (counterexample.witness(), Vec::new());
        while let event @ (End::Noted(edge) | End::Calling(edge)) =
            machine.run(program, &mut witness, u64::from(u32::MAX))
        {
            if steps.len() == Budgets::RECORDED_RUN {
                steps.push(RunStep {
                    edge: counterexample.error,
                    is_return: false,
                    writes: Vec::new(),
                    follows_gap: true,
                });
                break;
            }
            let (action, mut peek) = (&program[edge].action, Peek(program, &machine));
            let is_return = action.callee().is_some() && event == End::Noted(edge);
            let writes = match action {
                Action::Call { callee, arguments, .. } if !is_return => {
                    let parameters = program[*callee]
                        .parameters
                        .iter()
                        .map(|&parameter| Place::Variable(parameter));
                    parameters
                        .zip(arguments.iter().map(|argument| argument.evaluate(&mut peek)))
                        .collect()
                }
                Action::Store { address, value } => {
                    let cell = |address| {
                        (
                            Place::Cell { address, bytes: value.scalar.bytes() as u8 },
                            machine.peek(address, value.scalar),
                        )
                    };
                    address.evaluate(&mut peek).map(cell).into_iter().collect()
                }
                _ => action
                    .target()
                    .map(|target| (Place::Variable(target), machine.variable(target)))
                    .into_iter()
                    .collect(),
            };
            steps.push(RunStep { edge, is_return, writes, follows_gap: false });
        }
        steps
    }
}
