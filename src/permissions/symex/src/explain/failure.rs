//! Sets what a failed step needed beside what it held.

use heaplight_logic::Term;
use heaplight_semantics::Reason;
use heaplight_solver::Interrupt;
use heaplight_trace::{Step, StepId};

use super::clauses::conjuncts_around;
use super::{Clue, Explanation, Need, NeedStatus, settled};
use crate::executor::{Executor, Halt, Run};
use crate::record::{Failure, Role};
use crate::state::State;
use crate::view::Naming;
use crate::{Record, Verification};

const MOST_HELD: usize = 40;
const MOST_BRANCHES: usize = 3;

/// A failed step under examination.
pub(super) struct Case<'a> {
    pub examiner: Executor,
    pub failure: &'a Failure,
    /// It ends with the failed step.
    pub path: Vec<&'a Step<Record>>,
    pub state: &'a State,
    /// The state before the failing statement began to take permissions.
    pub before: &'a State,
    pub naming: Naming,
}

impl Verification {
    /// None unless the step fails.
    pub fn explain(&self, id: StepId) -> Result<Option<Explanation>, Interrupt> {
        settled(self.case(id).and_then(|mut case| case.explain()))
    }

    pub(super) fn case(&self, id: StepId) -> Run<Case<'_>> {
        let step = self.trace().get(id).ok_or(Halt::Stuck)?;
        let Role::Failure(failure) = &step.content.role else { return Err(Halt::Stuck) };
        let (examiner, path) = (self.examiner(step)?, self.path_to(id));
        let is_taking = |step: &&&Step<Record>| {
            step.depth > 0 && matches!(step.kind, "consume" | "check" | "branch" | "separate")
                || step.kind == "fail"
        };
        let state = &step.content.state;
        let before = path.iter().rev().find(|step| !is_taking(step));
        let before = before.map_or(state, |step| &step.content.state);
        let mut naming = Naming::new(&examiner, &state.store);
        let frames = state.frames.iter().map(|frame| &frame.1);
        for heap in [&before.heap, &state.heap].into_iter().chain(frames) {
            naming.through(heap);
        }
        Ok(Case { examiner, failure, path, state, before, naming })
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
                is_certain: false,
                counterexample: None,
            });
        }
        let (goal, formulas) = (self.goal(), Naming::new(&self.examiner, &self.state.store));
        let mut clues: Vec<Clue> = match &self.failure.obligation.claim {
            Some(claim) => self.whereabouts(claim)?.into_iter().map(|lead| lead.clue).collect(),
            None => self.sources_of_values(),
        };
        clues.extend(self.branches());
        let held = self.examiner.visible_chunks(&self.state.heap).into_iter().take(MOST_HELD);
        let held = held.map(|chunk| Clue { text: formulas.chunk(chunk), span: chunk.origin });
        let known = self.examiner.facts_about(self.state, &self.subjects()).into_iter();
        self.examiner.state = self.state.clone();
        let is_certain = goal == Term::FALSE && self.failure.obligation.claim.is_some();
        Ok(Explanation {
            headline: self.headline(),
            needed: self.needed(),
            held: held.collect(),
            known: known.map(|it| Clue { text: formulas.show(it.term), span: it.origin }).collect(),
            clues,
            is_certain,
            counterexample: match is_certain {
                true => None,
                false => self.examiner.counterexample(goal, &self.before.heap)?,
            },
        })
    }

    /// Whether the goal is one that a lowering made up, such as the order of locks. Its terms are
    /// an encoding, which would mislead.
    fn is_about_a_lowering(&self) -> bool {
        let obligation = &self.failure.obligation;
        obligation.claim.is_none() && obligation.culprit.start == obligation.culprit.end
    }

    pub fn goal(&self) -> Term {
        self.examiner.terms.implies(self.failure.guard, self.failure.obligation.goal)
    }

    /// The terms that the failure is about.
    fn subjects(&self) -> Vec<Term> {
        let location = self.failure.obligation.claim.iter().flat_map(|claim| &*claim.arguments);
        location.copied().chain([self.goal()]).collect()
    }

    fn headline(&self) -> String {
        let obligation = &self.failure.obligation;
        let (culprit, goal) = (self.examiner.quote(obligation.culprit), obligation.goal);
        let meaning = Naming::new(&self.examiner, &self.state.store).show(goal);
        let letters = |text: &str| text.replace(|it: char| !it.is_alphanumeric(), "");
        let terms = &self.examiner.terms;
        let is_telling = letters(&meaning) != letters(&culprit)
            && !terms.is_bookkeeping(goal)
            && terms[goal].free.is_empty()
            && !meaning.contains('⟨');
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
            step.content.state.facts.newest_first().next().is_some_and(|it| it.branch)
        };
        let choices = self.path.iter().filter_map(|step| match &step.content.role {
            Role::Branch(label) if is_open(step) => Some((format!("`{label}`"), step.span)),
            _ => None,
        });
        let (labels, spans): (Vec<_>, Vec<_>) = choices.unzip();
        let labels = labels[labels.len().saturating_sub(MOST_BRANCHES)..].join(", then ");
        Some(Clue { text: format!("This is on the path where {labels}."), span: *spans.last()? })
    }

    fn needed(&self) -> Vec<Need> {
        let culprit = self.failure.obligation.culprit;
        let conjuncts = conjuncts_around(&self.examiner.shared.program, culprit);
        let failed = conjuncts.iter().position(|span| span.contains(culprit));
        let attempt =
            self.path.iter().rev().take_while(|step| step.depth > 0 || step.kind == "fail");
        let failures: Vec<_> = attempt.filter(|step| step.kind == "fail").collect();
        let need = |(index, span)| Need {
            text: self.examiner.quote(span),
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

    /// The statement that the step at this place in the path is inside of, if that has ended.
    pub fn statement_of(&self, index: usize) -> Option<&Step<Record>> {
        self.path[index..].iter().find(|step| step.depth == 0 && step.kind != "fail").copied()
    }

    /// The name of the method that a step calls.
    pub fn callee(&self, step: &Step<Record>) -> String {
        let mut here = self.examiner.statements().filter(|statement| statement.span == step.span);
        let name = here.find_map(|statement| match *statement.kind {
            heaplight_ivl::StatementKind::Call { method, .. } => {
                Some(self.examiner.shared.program[method].name.to_string())
            }
            _ => None,
        });
        name.unwrap_or_else(|| self.examiner.quote(step.span))
    }
}
