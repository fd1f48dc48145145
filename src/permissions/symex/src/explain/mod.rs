//! Answers questions about a recorded run: why a step fails, what a proof needed, what holds in a
//! state, and what verifies only because it is unreachable.
//!
//! None of this changes the run. Each question is put to an executor of its own, which shares the
//! member's terms and starts from a recorded state.

mod clauses;
mod counterexample;
mod doubts;
mod failure;
mod fixes;
mod question;
mod support;
mod types;
mod values;
mod whereabouts;

use std::rc::Rc;

use heaplight_ivl::{Part, Program, Statement};
use heaplight_semantics::{AttemptKind, Member};
use heaplight_solver::{Configuration, Interrupt, Prover};
use heaplight_source::{Sources, Span};
use heaplight_trace::{Step, StepId};
pub use types::*;

use crate::executor::{Executor, Halt, Run};
use crate::scope::Scope;
use crate::state::State;
use crate::verification::Shared;
use crate::{Record, Verification};

impl Verification {
    /// An executor in the step's state.
    pub(crate) fn examiner(&self, step: &Step<Record>) -> Run<Executor> {
        self.examiner_with(step, self.agenda.shared.clone())
    }

    fn examiner_with(&self, step: &Step<Record>, shared: Rc<Shared>) -> Run<Executor> {
        let original = self.executor_of(step).ok_or(Halt::Stuck)?;
        let mut examiner = Executor::new(
            shared,
            original.member,
            original.premises.clone(),
            step.content.member,
            0,
        );
        (examiner.terms, examiner.flow) = (original.terms.clone(), original.flow.clone());
        examiner.prover = Prover::new(
            self.agenda.shared.solver.clone(),
            examiner.terms.clone(),
            Configuration::PATTERNS,
        );
        examiner.assume_axioms(&examiner.quiet_scope())?;
        examiner.state = State::clone(&step.content.state);
        Ok(examiner)
    }

    fn extended(&self, program: Program, sources: Sources) -> Shared {
        Shared::new(
            program.into(),
            sources,
            self.agenda.shared.solver.clone(),
            self.agenda.shared.settings,
        )
    }

    /// The steps from the member's start to this one.
    pub(crate) fn path_to(&self, id: StepId) -> Vec<&Step<Record>> {
        let parent = |step: &&Step<Record>| self.trace().get(step.parent?);
        let mut path: Vec<_> = std::iter::successors(self.trace().get(id), parent).collect();
        path.reverse();
        path
    }
}

impl Executor {
    /// Takes no steps, and never forks.
    pub(crate) fn quiet_scope(&self) -> Scope {
        Scope {
            store: self.state.store.clone(),
            old: self.state.old.clone(),
            depth: None,
            may_fork: false,
            counts_amounts: !matches!(self.member, Member::Function(_)),
            ..Scope::new(AttemptKind::Assert.at(Span::default()))
        }
    }

    pub(crate) fn line(&self, span: Span) -> u32 {
        self.shared.sources.position(span.start).line
    }

    pub(crate) fn body(&self) -> &[Statement] {
        match self.member {
            Member::Method(id) => self.shared.program[id].body.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }

    /// Outer ones first.
    fn statements(&self) -> impl Iterator<Item = &Statement> {
        statements_in(self.body())
    }
}

fn statements_in(body: &[Statement]) -> impl Iterator<Item = &Statement> {
    body.iter().map(Part::from).flat_map(Part::descendants).filter_map(|part| match part {
        Part::Statement(statement) => Some(statement),
        _ => None,
    })
}

fn is_written(span: Span) -> bool {
    span.start < span.end
}

/// A rule that gets stuck has no answer, but an interrupt must reach the host.
fn settled<T>(result: Run<T>) -> Result<Option<T>, Interrupt> {
    match result {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::Interrupted(interrupt)) => Err(interrupt),
        Err(Halt::Stuck | Halt::OutOfBudget) => Ok(None),
    }
}
