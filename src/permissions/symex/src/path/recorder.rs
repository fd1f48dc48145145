//! Keeps events as the steps of a trace.

use heaplight_source::Span;
use heaplight_trace::{Step, StepId};

use super::decider::questions::Question;
use super::events::{Event, StepKind};
use super::state::Checkpoint;
use crate::budgets::BUDGETS;

/// The content of a step.
pub struct Record {
    /// The member's place in the order of verification.
    pub member: usize,
    pub event: Event,
    /// The state after the event. It is boxed, so that a long trace fits in the pieces of memory
    /// that the parser has given back.
    pub state: Box<Checkpoint>,
    /// Those asked since the step before.
    pub questions: Box<[Question]>,
}

impl Record {
    pub fn kind(&self) -> StepKind {
        self.event.kind()
    }
}

pub struct Recorder {
    pub(crate) is_on: bool,
    /// The latest step on the running path.
    pub(crate) last: Option<StepId>,
    /// The source being worked on.
    pub(crate) place: Span,
    pub(crate) steps: Vec<Step<Record>>,
    member: usize,
    /// Counted from the member's first step.
    next: StepId,
    room: u32,
}

impl Recorder {
    pub(crate) fn new(is_on: bool, member: usize, steps_taken: u32) -> Recorder {
        let room = BUDGETS.recorded_steps.saturating_sub(steps_taken);
        Recorder {
            is_on,
            last: None,
            place: Span::default(),
            steps: Vec::new(),
            member,
            next: 0,
            room,
        }
    }

    pub fn is_full(&self) -> bool {
        self.next >= self.room
    }

    pub(crate) fn work_on(&mut self, span: Span) {
        if span.start < span.end {
            self.place = span;
        }
    }

    pub(super) fn push(
        &mut self,
        depth: u8,
        span: Span,
        event: Event,
        state: Checkpoint,
        questions: Vec<Question>,
    ) {
        let kind = event.kind().word();
        let content =
            Record { member: self.member, event, state: state.into(), questions: questions.into() };
        self.steps.push(Step { parent: self.last, depth, span, kind, content });
        self.last = Some(self.next);
        self.next += 1;
    }
}
