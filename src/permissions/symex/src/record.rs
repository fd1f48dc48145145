//! Turns what the rules do into steps. With recording off, no sentence is ever built.

use heaplight_logic::Term;
use heaplight_solver::{Answer, Facts, Interrupt};
use heaplight_source::{Diagnostic, Span};
use heaplight_trace::{Step, StepId};

use crate::executor::Executor;
use crate::prove::Obligation;
use crate::scope::Scope;
use crate::state::State;

/// Past this many steps, only failures are recorded, which bounds the page's memory.
const MOST_STEPS: u32 = 200_000;

/// The content of a step, with the state after it.
pub struct Record {
    /// The member's place in the order of verification.
    pub(crate) member: usize,
    /// Boxed, so that a long trace fits in the pieces of memory that the parser has given back.
    pub(crate) state: Box<State>,
    pub(crate) sentence: Box<str>,
    pub(crate) role: Role,
    pub(crate) questions: Box<[Question]>,
}

pub(crate) enum Role {
    Plain,
    /// Starts a branch with this label.
    Branch(String),
    /// Is all there is of a branch with this label.
    Pruned(String),
    /// Ends a path whose obligations have all been dealt with.
    End,
    Failure(Box<Failure>),
}

pub(crate) struct Failure {
    pub error: Diagnostic,
    pub guard: Term,
    pub obligation: Obligation,
}

pub(crate) struct Question {
    pub purpose: &'static str,
    pub facts: Facts,
    pub goal: Term,
    /// `None` if the run was interrupted in this question.
    pub answer: Option<Answer>,
    pub by_z3: bool,
}

pub(crate) struct Recorder {
    pub is_on: bool,
    /// The latest step on the running path.
    pub last: Option<StepId>,
    /// The source being worked on.
    pub place: Span,
    member: usize,
    /// Counted from the member's first step.
    next: StepId,
    room: u32,
    pub steps: Vec<Step<Record>>,
    /// Those since the latest step.
    pub questions: Vec<Question>,
}

impl Recorder {
    pub fn new(is_on: bool, member: usize, steps_taken: u32) -> Recorder {
        Recorder {
            is_on,
            last: None,
            place: Span::default(),
            member,
            next: 0,
            room: MOST_STEPS.saturating_sub(steps_taken),
            steps: Vec::new(),
            questions: Vec::new(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.next >= self.room
    }
}

impl Executor {
    pub fn quote(&self, span: Span) -> String {
        self.shared.sources.quote(span)
    }

    /// Adds a step for the scope's origin.
    pub fn record(
        &mut self,
        scope: &Scope,
        kind: &'static str,
        sentence: impl FnOnce(&Executor) -> String,
    ) {
        self.record_as(scope, kind, |this| (Role::Plain, sentence(this)));
    }

    pub fn record_as(
        &mut self,
        scope: &Scope,
        kind: &'static str,
        content: impl FnOnce(&Executor) -> (Role, String),
    ) {
        if let Some(depth) = scope.depth.filter(|_| self.is_recording() && !self.recorder.is_full())
        {
            let (role, sentence) = content(self);
            self.push_step(depth, scope.origin, kind, role, sentence);
        }
    }

    /// Adds a branch that ends where it starts; `content` gives its label and the reason.
    pub fn record_pruned(
        &mut self,
        scope: &Scope,
        content: impl FnOnce(&Executor) -> (String, String),
    ) {
        let last = self.recorder.last;
        self.record_as(scope, "prune", |this| {
            let (label, sentence) = content(this);
            (Role::Pruned(label), sentence)
        });
        self.recorder.last = last;
    }

    pub fn record_failure(&mut self, scope: &Scope, failure: Failure) {
        if self.is_recording() {
            let Failure { error, obligation, .. } = &failure;
            let (culprit, sentence) = (obligation.culprit, error.message.clone());
            let span = if culprit.start < culprit.end { culprit } else { error.span };
            let depth = scope.depth.unwrap_or(1).saturating_sub(1);
            self.push_step(depth, span, "fail", Role::Failure(Box::new(failure)), sentence);
        }
    }

    pub fn record_interrupt(&mut self, interrupt: &Interrupt) {
        if self.recorder.is_on {
            self.push_step(
                0,
                self.recorder.place,
                "stop",
                Role::Plain,
                format!("The trace ends here, as {interrupt}."),
            );
        }
    }

    pub fn record_question(
        &mut self,
        purpose: &'static str,
        goal: Term,
        answer: Option<Answer>,
        by_z3: bool,
    ) {
        if self.is_recording() && !self.recorder.is_full() {
            self.recorder.questions.push(Question {
                purpose,
                facts: self.state.facts.clone(),
                goal,
                answer,
                by_z3,
            });
        }
    }

    pub fn is_recording(&self) -> bool {
        self.recorder.is_on && !self.is_replaying()
    }

    fn push_step(
        &mut self,
        depth: u8,
        span: Span,
        kind: &'static str,
        role: Role,
        sentence: String,
    ) {
        let recorder = &mut self.recorder;
        let questions = recorder.questions.drain(..).collect();
        let content = Record {
            member: recorder.member,
            state: self.state.clone().into(),
            sentence: sentence.as_str().into(),
            role,
            questions,
        };
        recorder.steps.push(Step { parent: recorder.last, depth, span, kind, content });
        recorder.last = Some(recorder.next);
        recorder.next += 1;
    }
}
