//! Checks an assertion of the user's in a recorded state, as an `assert` there would.

use heaplight_ivl::{Assertion, Name, Program, StatementKind, Variable};
use heaplight_ivl::{Wording, is_generated, written_name};
use heaplight_logic::Term;
use heaplight_semantics::AttemptKind;
use heaplight_semantics::Member;
use heaplight_solver::Interrupt;
use heaplight_source::Sources;
use heaplight_symex::{Checkpoint, Examiner, Failure, Halt, Run, Shared, Trial};
use heaplight_trace::StepId;

use super::case::settled;
use super::types::Ruling;
use super::unproven_state::unproven_state;
use crate::symex::run::{Presenter, Viewer};
use crate::symex::view::naming::Naming;

impl Presenter<'_> {
    /// The variables and labels that a question about the step may use.
    pub fn vocabulary(&self, id: StepId) -> Option<(Vec<Variable>, Vec<Name>)> {
        let step = self.trace().get(id)?;
        let viewer = self.viewer_of(step)?;
        let program = &self.shared().program;
        let mut declared: Vec<&Variable> = match viewer.member {
            Member::Method(id) => {
                program[id].parameters.iter().chain(&program[id].results).collect()
            }
            Member::Function(id) => program[id].parameters.iter().collect(),
            Member::Predicate(id) => program[id].parameters.iter().collect(),
        };
        let mut labels = Vec::new();
        for statement in viewer.statements() {
            match &*statement.kind {
                StatementKind::Declare(variable) => declared.push(variable),
                StatementKind::Label { name, .. } => labels.push(name.clone()),
                _ => {}
            }
        }
        let in_scope = |variable: &Variable| {
            let value = step.content.state.store.get(&variable.name)?;
            let fits = viewer.terms[value].sort == viewer.terms.pure().sort(&variable.ty);
            let name = written_name(&variable.name).into();
            (fits && !is_generated(&variable.name))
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
            let viewer = self.viewer_of(step).ok_or(Halt::Stuck)?;
            let shared = Shared::new(
                program.into(),
                sources,
                viewer.shared.solver.clone(),
                viewer.shared.settings,
            );
            let examiner =
                Examiner::new(&viewer.executor.path, shared.into(), &step.content.state)?;
            rule(viewer, examiner, &step.content.state, assertion)
        };
        settled(ruling())
    }
}

fn rule(
    viewer: Viewer,
    mut examiner: Examiner,
    start: &Checkpoint,
    assertion: &Assertion,
) -> Run<Ruling> {
    let ruling =
        |holds, sentence: &str| Ruling { holds, sentence: sentence.into(), unproven_state: None };
    if examiner.is_impossible()? {
        return Ok(ruling(Some(true), "It holds, as anything does: no run reaches this state."));
    }
    let mut store = start.store.clone();
    for (name, value) in Naming::new(viewer, &start.store).variables {
        store.set(&name.into(), value);
    }
    let record = match examiner.try_exhale(store, assertion)? {
        Trial::Holds => return Ok(ruling(Some(true), "It holds here.")),
        Trial::Undecided => return Ok(ruling(None, "Z3 could not decide it within its budget.")),
        Trial::Fails(record) => record,
    };
    let Failure { guard, obligation, .. } = record.event.failure().ok_or(Halt::Stuck)?;
    examiner.go_to(&record.state);
    let goal = viewer.terms.implies(*guard, obligation.goal);
    let is_plain = goal == Term::FALSE && obligation.claim.is_some();
    let unproven_state =
        if is_plain { None } else { unproven_state(viewer, &mut examiner, goal, &start.heap)? };
    // Nothing was attempted but the question, so only the reason is told.
    let silent =
        AttemptKind::Worded(Wording { id: "".into(), sentence: "".into() }).at(obligation.culprit);
    let reason = silent
        .error(&examiner.path.subject.shared.sources, &obligation.reason, obligation.culprit)
        .message;
    Ok(Ruling { holds: Some(false), sentence: reason, unproven_state })
}
