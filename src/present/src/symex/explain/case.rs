//! A failed step, with all that its explanation and its fixes start from.

use heaplight_ivl::StatementKind;
use heaplight_logic::Term;
use heaplight_solver::Interrupt;
use heaplight_source::Span;
use heaplight_symex::{Checkpoint, Event, Examiner, Failure, Halt, Record, Run, StepKind};
use heaplight_trace::{Step, StepId};

use crate::symex::run::{Presenter, Viewer};
use crate::symex::view::naming::Naming;

/// A failed step under examination.
pub(super) struct Case<'a> {
    pub examiner: Examiner,
    pub viewer: Viewer<'a>,
    pub failure: &'a Failure,
    /// It ends with the failed step.
    pub path: Vec<&'a Step<Record>>,
    pub state: &'a Checkpoint,
    /// The state before the failing statement began to take permissions.
    pub before: &'a Checkpoint,
    pub naming: Naming<'a>,
}

impl<'a> Presenter<'a> {
    /// An examiner in the step's state.
    pub(super) fn examiner(&self, step: &Step<Record>) -> Run<(Viewer<'a>, Examiner)> {
        let viewer = self.viewer_of(step).ok_or(Halt::Stuck)?;
        Ok((
            viewer,
            Examiner::new(&viewer.executor.path, self.shared().clone(), &step.content.state)?,
        ))
    }

    pub(super) fn case(&self, id: StepId) -> Run<Case<'a>> {
        let step = self.0.trace().get(id).ok_or(Halt::Stuck)?;
        let failure = step.content.event.failure().ok_or(Halt::Stuck)?;
        let (viewer, examiner) = self.examiner(step)?;
        let path = self.path_to(id);
        let is_taking = |step: &&&Step<Record>| {
            step.depth > 0
                && matches!(
                    step.content.kind(),
                    StepKind::Consume | StepKind::Check | StepKind::Branch | StepKind::Separate
                )
                || step.content.kind() == StepKind::Fail
        };
        let state = &step.content.state;
        let before = path.iter().rev().find(|step| !is_taking(step));
        let before = before.map_or(state, |step| &step.content.state);
        let mut naming = Naming::new(viewer, &state.store);
        let frames = state.frames.iter().map(|frame| &frame.1);
        for heap in [&before.heap, &state.heap].into_iter().chain(frames) {
            naming.through(heap);
        }
        Ok(Case { examiner, viewer, failure, path, state, before, naming })
    }
}

impl Case<'_> {
    pub fn goal(&self) -> Term {
        self.viewer.terms.implies(self.failure.guard, self.failure.obligation.goal)
    }

    /// The statement that the step at this place in the path is inside of, if that has ended.
    pub fn statement_of(&self, index: usize) -> Option<&Step<Record>> {
        self.path[index..]
            .iter()
            .find(|step| step.depth == 0 && step.content.kind() != StepKind::Fail)
            .copied()
    }

    /// The name of the method that a step calls.
    pub fn callee(&self, step: &Step<Record>) -> String {
        match &step.content.event {
            Event::Statement(call) if let StatementKind::Call { method, .. } = *call.kind => {
                self.viewer.shared.program[method].name.to_string()
            }
            _ => self.viewer.quote(step.span),
        }
    }
}

pub(super) fn is_written(span: Span) -> bool {
    span.start < span.end
}

/// A rule that gets stuck has no answer, but an interrupt must reach the host.
pub(super) fn settled<T>(result: Run<T>) -> Result<Option<T>, Interrupt> {
    match result {
        Ok(answer) => Ok(Some(answer)),
        Err(Halt::Interrupted(interrupt)) => Err(interrupt),
        Err(Halt::Stuck | Halt::OutOfBudget) => Ok(None),
    }
}
