//! The path that is being run.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_logic::Term;
use heaplight_semantics::{Findings, Member, Premises};
use heaplight_source::Span;
use heaplight_trace::StepId;

use super::decider::questions::Decider;
use super::decider::replay::Replay;
use super::events::Event;
use super::heap::chunk::Heap;
use super::recorder::Recorder;
use super::scope::Scope;
use super::state::{Application, Checkpoint, State};
use super::symbols::Symbols;
use crate::halt::{Run, Undecided};
use crate::options::Shared;

/// What every rule works on.
pub struct Path {
    pub subject: Rc<Subject>,
    pub state: State,
    pub decider: Decider,
    pub recorder: Recorder,
    pub findings: Findings,
    /// For each `refute`, its assertion as long as no path has failed to prove it.
    pub(crate) unrefuted: BTreeMap<Span, Option<Span>>,
    /// The function bodies entered since the latest outermost application.
    pub(crate) bodies_entered: u32,
    /// While applications are being unrolled, those that are next.
    pub(crate) to_unroll: Option<Vec<Application>>,
    /// The other sides of the forks in the current instruction.
    pub(crate) forks: Vec<(Replay, Option<StepId>)>,
    /// States more of what functions mean. It is tried when a goal has failed.
    pub(super) unroll_further: fn(&mut Path, Unroll) -> Run,
}

/// Which recursive applications get their bodies.
#[derive(Clone, Copy)]
pub(crate) enum Unroll {
    /// Those whose predicate instance may be one that was opened.
    PossiblyOpened,
    /// Those whose call is shown to be made, given the guard.
    Reached { guard: Term },
}

/// The member that is verified, and what it may rely on.
pub struct Subject {
    pub shared: Rc<Shared>,
    pub member: Member,
    pub premises: Premises,
}

impl Path {
    pub(crate) fn new(
        subject: Subject,
        decider: Decider,
        recorder: Recorder,
        unroll_further: fn(&mut Path, Unroll) -> Run,
    ) -> Path {
        Path {
            subject: subject.into(),
            state: State::default(),
            decider,
            recorder,
            findings: Findings::default(),
            unrefuted: BTreeMap::new(),
            bodies_entered: 0,
            to_unroll: None,
            forks: Vec::new(),
            unroll_further,
        }
    }

    pub fn terms(&self) -> Rc<Symbols> {
        self.decider.terms.clone()
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { state: self.state.clone(), knowledge: self.decider.knowledge.clone() }
    }

    pub fn restore(&mut self, checkpoint: Checkpoint) {
        self.state = checkpoint.state;
        self.decider.knowledge = checkpoint.knowledge;
    }

    /// The same, but the names that have been given out since stay taken.
    pub(crate) fn go_back_to(&mut self, checkpoint: &Checkpoint) {
        self.state = checkpoint.state.clone();
        self.decider.knowledge.go_back_to(&checkpoint.knowledge);
    }

    /// Runs a rule for its errors alone: the path goes on as if it had not been run.
    pub(crate) fn on_the_side<T>(
        &mut self,
        scope: &Scope,
        rule: impl FnOnce(&mut Path, &Scope) -> Run<T>,
    ) -> Run<T> {
        let before = self.checkpoint();
        let questions = self.decider.questions.len();
        self.decider.open_scope(scope.site.origin);
        let result = rule(self, &scope.aside());
        self.restore(before);
        self.decider.questions.truncate(questions);
        result
    }

    /// The scope, with the variables and labels as they are now.
    pub(crate) fn current(&self, scope: &Scope) -> Scope {
        let mut scope = scope.clone();
        scope.environment.store = self.state.store.clone();
        scope.environment.old = self.state.old.clone();
        scope
    }

    /// The heap that fields are read in.
    pub(crate) fn readable(&self, scope: &Scope) -> Heap {
        scope
            .environment
            .reads
            .as_ref()
            .map_or_else(|| self.state.heap.clone(), |it| it.borrow().clone())
    }

    /// Runs a rule on another heap, which exists under the scope's guard. Only its facts remain.
    pub(crate) fn in_heap<T>(
        &mut self,
        scope: &Scope,
        mut heap: Heap,
        rule: impl FnOnce(&mut Path, &Scope) -> Run<T>,
    ) -> Run<T> {
        heap.guard = scope.site.guard;
        let outer = std::mem::replace(&mut self.state.heap, heap);
        let reserves = std::mem::take(&mut self.state.reserves);
        let mut inner = scope.aside();
        inner.environment.reads = None;
        inner.site.condition = Term::TRUE;
        let result = rule(self, &inner);
        self.state.heap = outer;
        self.state.reserves = reserves;
        result
    }

    /// Adds a step for the scope's origin, if the scope's steps are shown.
    pub(crate) fn record(&mut self, scope: &Scope, event: Event) {
        if self.recorder.is_full() {
            self.decider.questions.clear();
        } else if let Some(depth) = scope.report.depth {
            self.record_at(depth, scope.site.origin, event);
        }
    }

    pub(crate) fn record_at(&mut self, depth: u8, span: Span, event: Event) {
        if self.recorder.is_on && !self.decider.replay.is_under_way() {
            let questions = std::mem::take(&mut self.decider.questions);
            self.recorder.push(depth, span, event, self.checkpoint(), questions);
        }
    }

    pub(crate) fn leave_undecided(&mut self, cause: Undecided) {
        let name = self.subject.member.name(&self.subject.shared.program);
        self.findings.undecided.get_or_insert_with(|| format!("`{name}` is undecided: {cause}"));
    }
}

impl Subject {
    pub fn line(&self, span: Span) -> u32 {
        self.shared.sources.position(span.start).line
    }

    /// The steps of a loop or a member point at its first line, not at its whole body.
    pub fn first_line(&self, span: Span) -> Span {
        let line = self.shared.sources.text(span).lines().next().unwrap_or_default();
        Span {
            start: span.start,
            end: span.start + line.trim_end_matches(['{', ' ', '\t']).len() as u32,
        }
    }
}
