use std::rc::Rc;

use heaplight_ivl::Program;
use heaplight_semantics::{Agenda, Findings, Member, Overview, Reuse};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Sources};
use heaplight_trace::{Outcome, StepId, Trace};

use crate::proof::{Generator, Proof};
use crate::settings::{Record, Settings, Shared};

/// A run of the generator over a program.
pub struct Verification {
    agenda: Agenda<Generator>,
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
        self.agenda.reuse(reuse, ("vcg", self.agenda.shared.settings.audit));
        self
    }

    /// Asks one question, and says whether the run is over.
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

    /// Within a member, the steps go from its end to its start.
    pub fn trace(&self) -> &Trace<Record> {
        &self.agenda.trace
    }

    /// The first step of each member that has some, with the member's name.
    pub fn sections(&self) -> impl Iterator<Item = (StepId, &str)> {
        let firsts = (0..).zip(self.trace().steps()).filter(|(_, step)| step.parent.is_none());
        firsts.map(|(id, step)| {
            (id, &**self.agenda.tasks[step.content.member].member.name(&self.agenda.shared.program))
        })
    }

    /// Each error, with the step at which its check enters the formula.
    pub fn failures(&self) -> Vec<(StepId, Diagnostic)> {
        let mut failures = Vec::new();
        for (id, step) in (0..).zip(self.trace().steps()) {
            let Some(proof) = self.proof_of(&step.content) else { continue };
            let own = proof
                .search
                .failed
                .iter()
                .filter(|&&index| proof.outline.owners[index] == step.content.block);
            failures.extend(own.map(|&index| {
                (id, proof.passive.obligations[index].error(&self.agenda.shared.sources))
            }));
        }
        failures
    }

    pub fn program(&self) -> &Program {
        &self.agenda.shared.program
    }

    pub fn sources(&self) -> &Sources {
        &self.agenda.shared.sources
    }

    pub fn member_of(&self, record: &Record) -> (Member, &Findings) {
        let task = &self.agenda.tasks[record.member];
        (task.member, &task.findings)
    }

    /// The SMT-LIB for the whole of the step's member.
    pub fn script(&self, id: StepId) -> Option<String> {
        let proof = self.proof_of(&self.trace().get(id)?.content)?;
        Some(proof.prover.script(&proof.search.formula.cuts, proof.search.formula.goal))
    }

    pub fn proof_of(&self, record: &Record) -> Option<&Proof> {
        self.agenda.tasks[record.member].work.as_ref()?.proof.as_ref()
    }
}
