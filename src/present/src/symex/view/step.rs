//! A step's state, set against the state before it.

use heaplight_ivl::Moment;
use heaplight_ivl::{is_generated, written_name};
use heaplight_logic::Term;
use heaplight_solver::{Answer, Fact};
use heaplight_symex::{Checkpoint, Question, StepKind, Store, Why};
use heaplight_trace::StepId;

use super::types::{BindingView, Change, FactView, QuestionView, StepView};
use crate::symex::run::{Presenter, Viewer};
use crate::symex::sentences;

const MOST_FACTS: usize = 200;
const MOST_QUESTIONS: usize = 200;

impl Presenter<'_> {
    pub fn step_view(&self, id: StepId) -> Option<StepView> {
        let step = self.trace().get(id)?;
        let viewer = self.viewer_of(step)?;
        let state = &step.content.state;
        let empty = Checkpoint::default();
        let before = self
            .step_before(id)
            .and_then(|id| self.trace().get(id))
            .map_or(&empty, |step| &step.content.state);
        let (hidden, store) = viewer
            .bindings(&before.store, &state.store)
            .into_iter()
            .partition(|binding| is_generated(&binding.name));

        Some(StepView {
            member: viewer.member.name(&self.shared().program).to_string(),
            span: step.span,
            kind: step.kind.into(),
            sentence: viewer.sentence(step),
            failure: step.content.event.failure().map(|failure| failure.error.message.clone()),
            store,
            hidden,
            heap: viewer.changed_chunks(&before.heap, &state.heap, step.content.kind()),
            old_heap: viewer.kept_chunks(state.old.get(&Moment::Entry)),
            frame: viewer.kept_chunks(state.set_aside()),
            facts: viewer.facts(before, state),
            earlier_facts: state.facts().len().saturating_sub(MOST_FACTS) as u32,
            questions: self
                .questions(id)
                .into_iter()
                .map(|question| viewer.question(question))
                .collect(),
        })
    }

    /// The SMT-LIB of one of the questions in a step's view.
    pub fn question_script(&self, id: StepId, index: usize) -> Option<String> {
        let question = *self.questions(id).get(index)?;
        Some(
            self.viewer_of(self.trace().get(id)?)?
                .executor
                .path
                .decider
                .prover
                .script(&question.facts, question.goal),
        )
    }

    /// The step whose state this one starts from: the latest on its path that is not inside it.
    pub fn step_before(&self, id: StepId) -> Option<StepId> {
        self.trace().get(self.steps_within(id).last()?)?.parent
    }

    /// The step and those inside it, latest first. A failure has none inside it.
    fn steps_within(&self, id: StepId) -> impl Iterator<Item = StepId> {
        let steps = self.trace().steps();
        let depth = steps
            .get(id as usize)
            .filter(|step| step.content.kind() != StepKind::Fail)
            .map_or(u8::MAX, |step| step.depth);
        let is_inside = move |&inner: &StepId| {
            steps[inner as usize].depth > depth
                || steps[inner as usize].content.kind() == StepKind::Fail && depth < u8::MAX
        };
        std::iter::successors(Some(id), move |&id| steps.get(id as usize)?.parent.filter(is_inside))
    }

    pub(in crate::symex) fn questions(&self, id: StepId) -> Vec<&Question> {
        let steps = self.steps_within(id).filter_map(|id| self.trace().get(id));
        let mut questions: Vec<_> = steps
            .flat_map(|step| step.content.questions.iter().rev())
            .take(MOST_QUESTIONS)
            .collect();
        questions.reverse();
        questions
    }
}

impl Viewer<'_> {
    fn bindings(&self, before: &Store, after: &Store) -> Vec<BindingView> {
        let view = |(name, value): (&heaplight_ivl::Name, Term)| BindingView {
            name: if is_generated(name) { name } else { written_name(name) }.into(),
            value: self.terms.show(value),
            change: match (before.get(name), after.get(name)) {
                (None, _) => Change::Added,
                (_, None) => Change::Removed,
                (old, new) if old == new => Change::Kept,
                _ => Change::Changed,
            },
        };
        let removed = before.entries().into_iter().filter(|entry| after.get(entry.0).is_none());
        after.entries().into_iter().chain(removed).map(view).collect()
    }

    fn facts(&self, before: &Checkpoint, after: &Checkpoint) -> Vec<FactView> {
        let kept = before.facts().shared_length(after.facts());
        let first = after.facts().len().saturating_sub(MOST_FACTS);
        let view = |(index, fact): (usize, Fact)| FactView {
            key: index as u32,
            text: self.terms.show(fact.term),
            origin: fact.origin,
            reason: fact.reason.into(),
            change: if index < kept { Change::Kept } else { Change::Added },
            bookkeeping: self.is_bookkeeping(&fact),
        };
        (first..)
            .zip(after.facts().since(first))
            .filter(|(_, fact)| fact.term != Term::TRUE)
            .map(view)
            .collect()
    }

    pub(in crate::symex) fn is_bookkeeping(&self, fact: &Fact) -> bool {
        Why::is_among(fact, &[Why::Proved, Why::Slot, Why::Range, Why::Snapshot, Why::Wand])
            || fact.origin.start == fact.origin.end
            || (!Why::is_among(fact, &[Why::Branch]) && self.terms.is_bookkeeping(fact.term))
    }

    fn question(&self, question: &Question) -> QuestionView {
        let Question { purpose, goal, answer, by_z3, .. } = *question;
        QuestionView {
            purpose: sentences::question(purpose).into(),
            goal: self.terms.show(goal),
            proved: answer == Some(Answer::Proved),
            by_z3,
        }
    }
}
