//! What the refinement loop and the searches beside it share.

use std::rc::Rc;

use heaplight_c::Program;
use heaplight_solver::Solver;
use heaplight_trace::Statistics;

use crate::machine::{Code, Counterexample, Machine, Witness};
use crate::program::{Classes, Flow};
use crate::settings::Settings;
use crate::symbolic::Circuit;

pub struct Task {
    pub flow: Flow,
    pub classes: Classes,
    pub settings: Settings,
    pub solver: Solver,
    pub statistics: Statistics,
    /// In the units of [`crate::Budgets`].
    pub work: u64,
    code: Option<Rc<Code>>,
}

impl Task {
    pub fn new(program: Program, settings: Settings, solver: Solver) -> Task {
        let flow = Flow::new(program);
        let classes = Classes::of(&flow);
        Task {
            flow,
            classes,
            settings,
            solver,
            statistics: Statistics::default(),
            work: 0,
            code: None,
        }
    }

    pub fn machine(&mut self) -> Machine {
        let program = &self.flow.program;
        let code = self.code.get_or_insert_with(|| Rc::new(Code::new(program, false)));
        Machine::new(program, code.clone())
    }

    /// The run that a witness describes if it reaches the error, or else what kept it from that.
    pub fn replay(&mut self, witness: Witness) -> Result<Counterexample, Rc<str>> {
        let mut machine = self.machine();
        let replayed = machine.replay(&self.flow.program, witness);
        self.work += machine.steps / 3 + self.flow.program.edges.len() as u64;
        replayed
    }

    pub(crate) fn account(&mut self, circuit: &mut Circuit) {
        self.work += circuit.take_work();
        self.statistics.queries += std::mem::take(&mut circuit.questions);
    }
}
