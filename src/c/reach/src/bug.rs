use heaplight_c::{Action, EdgeId, LocationId, Program, VariableId};
use heaplight_c_semantics::machine::{Counterexample, Machine};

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
