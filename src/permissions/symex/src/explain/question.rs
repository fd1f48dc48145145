//! Checks an assertion of the user's in a recorded state, as an `assert` there would.

use heaplight_ivl::{Assertion, Name, Program, StatementKind, Variable};
use heaplight_logic::Term;
use heaplight_semantics::Member;
use heaplight_solver::Interrupt;
use heaplight_source::Sources;
use heaplight_trace::StepId;

use super::{Ruling, settled};
use crate::Verification;
use crate::executor::{Executor, Halt, Run};
use crate::record::Role;
use crate::state::State;
use crate::view::Naming;

impl Verification {
    /// The variables and labels that a question about the step may use.
    pub fn vocabulary(&self, id: StepId) -> Option<(Vec<Variable>, Vec<Name>)> {
        let step = self.trace().get(id)?;
        let executor = self.executor_of(step)?;
        let program = &self.agenda.shared.program;
        let mut declared: Vec<&Variable> = match executor.member {
            Member::Method(id) => {
                program[id].parameters.iter().chain(&program[id].results).collect()
            }
            Member::Function(id) => program[id].parameters.iter().collect(),
            Member::Predicate(id) => program[id].parameters.iter().collect(),
        };
        let mut labels = Vec::new();
        for statement in executor.statements() {
            match &*statement.kind {
                StatementKind::Declare(variable) => declared.push(variable),
                StatementKind::Label { name, .. } => labels.push(name.clone()),
                _ => {}
            }
        }
        let in_scope = |variable: &Variable| {
            let value = step.content.state.store.get(&variable.name)?;
            let fits = executor.terms[value].sort == executor.pure().sort(&variable.ty);
            let name = variable.name.split('#').next()?.into();
            (fits && !variable.name.starts_with('$'))
                .then(|| Variable { name, ty: variable.ty.clone() })
        };
        Some((declared.into_iter().filter_map(in_scope).collect(), labels))
    }

    /// `program` is the run's own, extended by what the assertion needs.
    pub fn ask(
        &self,
        id: StepId,
        program: Program,
        sources: Sources,
        assertion: &Assertion,
    ) -> Result<Option<Ruling>, Interrupt> {
        let ruling = || {
            let step = self.trace().get(id).ok_or(Halt::Stuck)?;
            self.examiner_with(step, self.extended(program, sources).into())?.rule(assertion)
        };
        settled(ruling())
    }
}

impl Executor {
    fn rule(&mut self, assertion: &Assertion) -> Run<Ruling> {
        let (mut scope, start) = (self.quiet_scope(), self.state.clone());
        for (name, value) in Naming::new(self, &start.store).variables {
            scope.store.set(&name.into(), value);
        }
        let ruling = |holds, sentence: &str| Ruling {
            holds,
            sentence: sentence.into(),
            counterexample: None,
        };
        if self.is_impossible()? {
            return Ok(ruling(
                Some(true),
                "It holds, as anything does: no run reaches this state.",
            ));
        }
        let ran = settled(self.exhale(&scope, assertion))?;
        let steps = std::mem::take(&mut self.recorder.steps);
        let failure = steps.iter().find_map(|step| match &step.content.role {
            Role::Failure(failure) => Some((failure, &step.content.state)),
            _ => None,
        });
        let (failure, state) = match failure {
            None if ran.is_some() && self.findings.diagnostics.is_empty() => {
                return Ok(ruling(Some(true), "It holds here."));
            }
            Some(failure) if self.findings.undecided.is_none() => failure,
            _ => return Ok(ruling(None, "Z3 could not decide it within its budget.")),
        };
        self.state = State::clone(state);
        let goal = self.terms.implies(failure.guard, failure.obligation.goal);
        let sentence = failure.error.message.split_once(". ").map_or("", |(_, reason)| reason);
        let is_plain = goal == Term::FALSE && failure.obligation.claim.is_some();
        let counterexample = if is_plain { None } else { self.counterexample(goal, &start.heap)? };
        let remark = if is_plain || counterexample.is_some() {
            ""
        } else {
            " The solver found no counterexample."
        };
        Ok(Ruling { holds: Some(false), sentence: format!("{sentence}{remark}"), counterexample })
    }
}
