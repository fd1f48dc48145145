//! What the refinement loop and the searches beside it share.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{Expression, LocationId, Program};
use heaplight_solver::{Interrupt, Solver};
use heaplight_trace::Statistics;

use crate::Settings;
use crate::machine::{Code, Counterexample, Machine, Witness};
use crate::program::{Classes, Flow};
use crate::symbolic::Circuit;

pub(crate) struct Task {
    pub flow: Flow,
    pub classes: Classes,
    pub settings: Settings,
    pub solver: Solver,
    pub statistics: Statistics,
    /// A count that stands in for time, so that runs repeat. A unit is about 10 ns.
    pub work: u64,
    code: Option<Rc<Code>>,
}

/// The usual handicap.
pub(crate) const EVEN: u64 = 3;

pub(crate) trait Search {
    /// Does a few milliseconds of work. After a finding there is nothing more to do.
    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt>;

    /// How many times its work counts against its share. It grows as its prospects fade.
    fn handicap(&self) -> u64 {
        EVEN
    }
}

pub(crate) enum Finding {
    Verified(Proof),
    Failed(Counterexample),
    GaveUp(String),
    /// The user has asked to choose the next refinement.
    Waiting,
}

pub(crate) enum Proof {
    /// The reachability graph is complete.
    Graph,
    /// The program reads no input, and its one run has ended.
    OnlyRun,
    /// No run has more rounds than these, for each loop head.
    Unrolling(BTreeMap<LocationId, u32>),
    /// The conjunction at each head holds on entry, is kept, and excludes the error.
    Induction(BTreeMap<LocationId, Vec<Expression>>),
}

impl Task {
    pub fn new(program: Program, settings: Settings, solver: Solver) -> Task {
        let flow = Flow::new(program);
        let (classes, statistics) = (Classes::of(&flow), Statistics::default());
        Task { flow, classes, settings, solver, statistics, work: 0, code: None }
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

    pub fn account(&mut self, circuit: &mut Circuit) {
        self.work += circuit.take_work();
        self.statistics.queries += std::mem::take(&mut circuit.questions);
    }
}
