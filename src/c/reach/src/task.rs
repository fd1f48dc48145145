//! What the refinement loop and the searches beside it share.

use std::rc::Rc;

use heaplight_c::Program;
use heaplight_c_semantics::machine::{Cause, Code, Machine, Mode, Witness};
use heaplight_solver::Solver;
use heaplight_solver::bits::BitBlaster;
use heaplight_trace::Statistics;

use crate::budgets::Budgets;
use crate::bug::Bug;
use crate::program::{Classes, Flow};
use crate::settings::{Domain, Settings};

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
        let code = self.code.get_or_insert_with(|| Rc::new(Code::new(program, Mode::Fast)));
        Machine::new(program, code.clone())
    }

    /// The run that a witness describes if it reaches the error, or else what kept it from that.
    pub fn replay(&mut self, witness: Witness) -> Result<Bug, Cause> {
        let mut machine = self.machine();
        let replayed = machine.replay(&self.flow.program, witness);
        self.work += machine.steps / 3 + self.flow.program.edges.len() as u64;
        Ok(Bug::at(&self.flow.program, &machine, replayed?.error))
    }

    /// Whether it is worth reasoning about this program over the integers.
    pub(crate) fn suits_arithmetic(&self) -> bool {
        self.settings.domain != Domain::Auto
            || self.flow.program.edges.len() <= Budgets::ARITHMETIC_EDGES
    }

    pub(crate) fn account(&mut self, blaster: &mut BitBlaster) {
        self.work += blaster.take_work();
        self.statistics.queries += std::mem::take(&mut blaster.questions);
    }
}
