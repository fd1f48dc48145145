//! Sets what a failed step needed beside what it held.

use heaplight_logic::{Notation, Op, Term};
use heaplight_semantics::Reason;
use heaplight_solver::Interrupt;
use heaplight_symex::{Event, Record, Run, StepKind};
use heaplight_trace::{Step, StepId};

use super::case::{Case, settled};
use super::clauses::conjuncts_around;
use super::types::{Clue, Explanation, Need, NeedStatus};
use super::unproven_state::unproven_state;
use crate::symex::run::Presenter;
use crate::symex::view::naming::Naming;

const MOST_HELD: usize = 40;
const MOST_BRANCHES: usize = 3;

impl Presenter<'_> {
    /// None unless the step fails.
    pub fn explain(&self, id: StepId) -> Result<Option<Explanation>, Interrupt> {
        settled(self.case(id).and_then(|mut case| case.explain()))
    }
}

impl Case<'_> {
    fn explain(&mut self) -> Run<Explanation> {
        if self.is_about_a_lowering() {
            return Ok(Explanation {
                headline: self.failure.error.message.clone(),
                needed: Vec::new(),
                held: Vec::new(),
                known: Vec::new(),
                clues: self.branches().into_iter().collect(),
                unproven_state: None,
            });
        }
        let goal = self.goal();
        let formulas = Naming::new(self.viewer, &self.state.store);
        let mut clues: Vec<Clue> = match &self.failure.obligation.claim {
            Some(claim) => self.whereabouts(claim)?.into_iter().map(|lead| lead.clue).collect(),
            None => self.sources_of_values(),
        };
        clues.extend(self.branches());
        let held = self.viewer.visible_chunks(&self.state.heap).into_iter().take(MOST_HELD);
        let held = held.map(|chunk| Clue { text: formulas.chunk(chunk), span: chunk.origin });
        let known = self.viewer.facts_about(self.state, &self.subjects()).into_iter();
        self.examiner.go_to(self.state);
        let is_certain = goal == Term::FALSE && self.failure.obligation.claim.is_some();
        Ok(Explanation {
            headline: self.headline(),
            needed: self.needed(),
            held: held.collect(),
            known: known.map(|it| Clue { text: formulas.show(it.term), span: it.origin }).collect(),
            clues,
            unproven_state: match is_certain {
                true => None,
                false => unproven_state(self.viewer, &mut self.examiner, goal, &self.before.heap)?,
            },
        })
    }

    /// Whether the goal is one that a lowering made up, such as the order of locks. Its terms are
    /// an encoding, which would mislead.
    fn is_about_a_lowering(&self) -> bool {
        let obligation = &self.failure.obligation;
        obligation.claim.is_none() && obligation.culprit.start == obligation.culprit.end
    }

    /// The terms that the failure is about.
    fn subjects(&self) -> Vec<Term> {
        let location = self.failure.obligation.claim.iter().flat_map(|claim| &*claim.arguments);
        location.copied().chain([self.goal()]).collect()
    }

    fn headline(&self) -> String {
        let obligation = &self.failure.obligation;
        let culprit = self.viewer.quote(obligation.culprit);
        let goal = obligation.goal;
        let meaning = Naming::new(self.viewer, &self.state.store).show(goal);
        let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
        let terms = self.viewer.terms;
        let has_slots = |part: Term| matches!(terms[part].op, Op::Apply(symbol) if matches!(terms[symbol].notation, Notation::Framed(count) if count < terms[part].arguments.len()));
        let is_telling = letters(&meaning) != letters(&culprit)
            && !terms.is_bookkeeping(goal)
            && terms[goal].free.is_empty()
            && !terms.subterms(&[goal], |_| true).into_iter().any(has_slots);
        match (&obligation.claim, &obligation.reason) {
            (Some(claim), _) => format!("Missing: `{}`.", self.naming.assertion(claim)),
            (_, Reason::False) if culprit.is_empty() => self.failure.error.message.clone(),
            (_, Reason::False) if goal == Term::FALSE => format!("`{culprit}` is false here."),
            (_, Reason::False) if is_telling => {
                format!("Not proved: `{culprit}`, which here means `{meaning}`.")
            }
            (_, Reason::False) => format!("Not proved: `{culprit}`."),
            _ if goal == Term::FALSE => self.failure.error.message.clone(),
            _ => format!("Not proved: `{meaning}`, without which the code is not defined."),
        }
    }

    /// The latest choices that led here, among those that could have gone either way.
    fn branches(&self) -> Option<Clue> {
        let is_open = |step: &Step<Record>| {
            step.content.state.facts().newest_first().next().is_some_and(|it| it.branch)
        };
        let choices = self.path.iter().filter_map(|step| match step.content.event {
            Event::Branch { side } if is_open(step) => {
                Some((format!("`{}`", self.viewer.side_label(step.span, side)), step.span))
            }
            _ => None,
        });
        let (labels, spans): (Vec<_>, Vec<_>) = choices.unzip();
        let labels = labels[labels.len().saturating_sub(MOST_BRANCHES)..].join(", then ");
        Some(Clue { text: format!("This is on the path where {labels}."), span: *spans.last()? })
    }

    fn needed(&self) -> Vec<Need> {
        let culprit = self.failure.obligation.culprit;
        let conjuncts = conjuncts_around(&self.viewer.shared.program, culprit);
        let failed = conjuncts.iter().position(|span| span.contains(culprit));
        let attempt = self
            .path
            .iter()
            .rev()
            .take_while(|step| step.depth > 0 || step.content.kind() == StepKind::Fail);
        let failures: Vec<_> =
            attempt.filter(|step| step.content.kind() == StepKind::Fail).collect();
        let need = |(index, span)| Need {
            text: self.viewer.quote(span),
            span,
            status: match Some(index).cmp(&failed) {
                std::cmp::Ordering::Greater => NeedStatus::Waiting,
                std::cmp::Ordering::Less if !failures.iter().any(|it| span.contains(it.span)) => {
                    NeedStatus::Met
                }
                _ => NeedStatus::Failed,
            },
        };
        conjuncts.iter().copied().enumerate().map(need).filter(|it| !it.text.is_empty()).collect()
    }
}
