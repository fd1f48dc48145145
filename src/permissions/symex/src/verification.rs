use std::rc::Rc;

use heaplight_ivl::Program;
use heaplight_semantics::{Agenda, Overview, Reuse};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::Sources;
use heaplight_trace::{Outcome, Trace};

use crate::executor::Executor;
use crate::options::{Settings, Shared};
use crate::path::recorder::Record;

/// A run of the symbolic executor over a program.
pub struct Verification {
    agenda: Agenda<Executor>,
}

impl Verification {
    pub fn new(
        program: Rc<Program>,
        sources: Sources,
        solver: Solver,
        settings: Settings,
    ) -> Verification {
        let shared = Shared::new(program, sources, solver, settings);
        Verification { agenda: Agenda::new(shared, settings.record) }
    }

    pub fn reusing(mut self, reuse: Reuse) -> Verification {
        let Settings { techniques, audit, .. } = self.agenda.shared.settings;
        self.agenda.reuse(reuse, ("symex", techniques, audit));
        self
    }

    /// Runs one instruction of one path, and says whether the run is over.
    pub fn advance(&mut self) -> Result<bool, Interrupt> {
        self.agenda.advance()
    }

    pub fn fill_in(&mut self) -> Result<(), Interrupt> {
        self.agenda.fill_in()
    }

    pub fn overview(&self) -> &dyn Overview {
        &self.agenda
    }

    pub fn outcome(&self) -> Outcome {
        self.agenda.outcome()
    }

    pub fn shared(&self) -> &Rc<Shared> {
        &self.agenda.shared
    }

    /// That of the member which the step belongs to.
    pub fn executor_of(&self, step: &Record) -> Option<&Executor> {
        self.agenda.tasks[step.member].work.as_deref()
    }

    /// A statement's step comes after the steps inside it.
    pub fn trace(&self) -> &Trace<Record> {
        &self.agenda.trace
    }
}
