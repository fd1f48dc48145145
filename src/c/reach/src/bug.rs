use heaplight_c::{Action, EdgeId, LocationId, Program, VariableId};
use heaplight_c_semantics::machine::{Counterexample, Machine};

use crate::Task;

/// A run that the concrete machine has followed to an error.
pub struct Bug {
    pub run: Counterexample,
    /// The values of the error's operands.
    pub operands: Vec<Option<u64>>,
    /// The stretches that were too long to run, and were proved instead.
    pub leaps: Vec<Leap>,
}

/// Further rounds of a loop, each of which takes the same way and the same inputs as the last one.
#[derive(Clone)]
pub struct Leap {
    pub head: LocationId,
    /// How many steps the machine had taken, and how many choices it had made.
    pub steps: usize,
    pub choices: usize,
    pub choices_per_round: usize,
    pub rounds: u64,
    /// The variables afterwards.
    pub values: Vec<(VariableId, u64)>,
}

impl Bug {
    /// Takes inputs that are easier to reproduce, where they reach the same error.
    pub(crate) fn tidy(&mut self, task: &mut Task) {
        if !self.leaps.is_empty() {
            return;
        }
        let mut machine = task.machine();
        let program = &task.flow.program;
        let tidy = machine.tidy(program, self.run.clone());
        let is_changed =
            tidy.choices.iter().zip(&self.run.choices).any(|(new, old)| new.value != old.value);
        if is_changed && machine.replay(program, tidy.witness()).is_ok() {
            *self = Bug::at(program, &machine, tidy.error);
        }
    }

    /// The machine has just stopped at the error.
    pub(crate) fn at(program: &Program, machine: &Machine, error: EdgeId) -> Bug {
        let operands = match &program[error].action {
            Action::Error { operands, .. } => &operands[..],
            _ => &[],
        };
        Bug {
            run: machine.counterexample(error),
            operands: operands.iter().map(|operand| machine.evaluate(program, operand)).collect(),
            leaps: Vec::new(),
        }
    }
}
