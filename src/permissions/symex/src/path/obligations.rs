//! Proving what must hold, and reporting it if it might not.

use heaplight_logic::Term;
use heaplight_semantics::Reason;
use heaplight_solver::{Answer, Effort};

use super::decider::knowledge::Why;
use super::decider::questions::Purpose;
use super::events::{Event, Failure, Obligation};
use super::heap::separation::spell_out;
use super::licence::{Checks, Licence, Treatment};
use super::running::{Path, Unroll};
use super::scope::Scope;
use crate::halt::{Halt, Run, Undecided};

/// A failed goal is tried again with what the heap implies, and once more with what that has led
/// to. Like the depth to which recursion is unrolled, this is part of the proof method.
const RETRIES: usize = 2;

impl Path {
    /// Deals with a side condition as the checks say. If one that is to be proved might not hold,
    /// that is reported and the path ends.
    pub(crate) fn require(
        &mut self,
        checks: Checks,
        scope: &Scope,
        obligation: Obligation,
    ) -> Run<Licence> {
        match checks.0 {
            Treatment::Prove => match self.prove(scope, obligation.goal, purpose(&obligation))? {
                Answer::Proved => Ok(Licence::EVERYWHERE),
                answer => {
                    self.report(scope, obligation, answer);
                    Err(Halt::Stuck)
                }
            },
            Treatment::Proved => Ok(Licence::EVERYWHERE),
            Treatment::Guard | Treatment::GuardUninterpreted => {
                self.guard(checks, scope, &obligation)
            }
            Treatment::Ignore => Ok(Licence::NOWHERE),
        }
    }

    /// A goal about all locations of a range would be a quantified guard, which Z3 would have to
    /// prove again for each use. It is proved once instead, with no error if that fails.
    fn guard(&mut self, checks: Checks, scope: &Scope, obligation: &Obligation) -> Run<Licence> {
        let terms = self.terms();
        let mut goal = obligation.goal;
        if self.decider.knows(scope.site.guard, goal)? {
            return Ok(Licence::EVERYWHERE);
        }
        if terms[goal].free.iter().any(|free| !scope.site.binders.contains(free)) {
            let holds = checks.interprets_functions()
                && self.prove(scope, goal, purpose(obligation))? == Answer::Proved;
            goal = holds.into();
        }
        Ok(Licence { guard: terms.implies(scope.site.condition, goal) })
    }

    /// Gives a licence if the goal is proved. If not, it reports an error and assumes the goal, so
    /// that the path can go on to the errors that do not follow from this one.
    pub(crate) fn demand(&mut self, scope: &Scope, obligation: Obligation) -> Run<Option<Licence>> {
        let goal = obligation.goal;
        let answer = self.prove(scope, goal, purpose(&obligation))?;
        if answer == Answer::Proved {
            return Ok(Some(Licence::EVERYWHERE));
        }
        self.report(scope, obligation, answer);
        self.decider.add_guarded(&scope.site, goal, Why::Granted);
        Ok(None)
    }

    /// Tries a goal by all means. What the heap implies is spelt out only if it turns out to matter.
    pub(crate) fn prove(&mut self, scope: &Scope, goal: Term, purpose: Purpose) -> Run<Answer> {
        let goal = self.decider.terms.implies(scope.site.guard, goal);
        if self.knows_after_separating(scope, goal, purpose)? {
            return Ok(Answer::Proved);
        }
        let mut answer = self.decider.ask_z3(goal, Effort::Thorough, purpose)?;
        for _ in 0..RETRIES {
            if answer == Answer::Proved || !self.say_more(scope, goal)? {
                break;
            }
            answer = self.decider.ask_z3(goal, Effort::Thorough, purpose)?;
        }
        match answer {
            Answer::Refuted | Answer::Incomplete => {
                Ok(self.try_last_resort(scope, goal, purpose)?.unwrap_or(answer))
            }
            Answer::Proved | Answer::OutOfBudget => Ok(answer),
        }
    }

    /// Tries the goal with facts that are seldom needed, and takes them back so that they slow down
    /// no other question. It gives an answer only if that is a better one.
    fn try_last_resort(
        &mut self,
        scope: &Scope,
        goal: Term,
        purpose: Purpose,
    ) -> Run<Option<Answer>> {
        let before = self.checkpoint();
        self.decider.open_scope(scope.site.origin);
        let count = self.decider.facts().len();
        (self.unroll_further)(self, Unroll::Reached { guard: scope.site.guard })?;
        self.decider.add_collection_lemmas(scope.site.origin, goal);
        let is_proved = self.decider.facts().len() > count
            && self.decider.ask_z3(goal, Effort::Thorough, purpose)? == Answer::Proved;
        self.restore(before);
        Ok(if is_proved {
            Some(Answer::Proved)
        } else {
            self.decider.terms.is_inexact().then_some(Answer::OutOfBudget)
        })
    }

    /// Returns whether there was anything left unsaid.
    fn say_more(&mut self, scope: &Scope, goal: Term) -> Run<bool> {
        let before = self.decider.facts().len();
        self.separate(scope, None)?;
        (self.unroll_further)(self, Unroll::PossiblyOpened)?;
        self.decider.put_literals_back(scope.site.origin, goal);
        Ok(self.decider.facts().len() > before)
    }

    /// A goal that compares references is likely to need what the heap implies about them.
    pub(super) fn knows_after_separating(
        &mut self,
        scope: &Scope,
        goal: Term,
        purpose: Purpose,
    ) -> Run<bool> {
        let mut is_known = self.decider.knows(Term::TRUE, goal)?;
        if !is_known && !self.decider.knowledge.deferred.is_empty() {
            let compared = self.decider.terms.compared_references(goal);
            is_known = !compared.is_empty()
                && self.separate(scope, Some(&compared))?
                && self.decider.knows(Term::TRUE, goal)?;
        }
        if is_known {
            self.decider.note_known(purpose, goal);
        }
        Ok(is_known)
    }

    /// Spells out what the heap implies, or only what it implies about pairs of the `wanted`
    /// references. Returns whether that added a fact.
    pub(crate) fn separate(&mut self, scope: &Scope, wanted: Option<&[Term]>) -> Run<bool> {
        let before = self.decider.facts().len();
        spell_out(&mut self.decider, scope.site.origin, wanted)?;
        let added = self.decider.facts().since(before);
        if let Some(first) = added.iter().find(|fact| !Why::is_among(fact, &[Why::Snapshot])) {
            self.record(scope, Event::Separate { first: first.term, count: added.len() });
        }
        Ok(!added.is_empty())
    }

    fn report(&mut self, scope: &Scope, obligation: Obligation, answer: Answer) {
        let reason = match (&scope.report.reason, &obligation.reason) {
            (Some(wording), Reason::False | Reason::NoPermission) => {
                Reason::Worded(wording.clone())
            }
            (_, reason) => reason.clone(),
        };
        let attempt = scope.report.attempt.clone();
        let culprit = obligation.culprit;
        let mut error = attempt.error(&self.subject.shared.sources, &reason, culprit);
        if answer == Answer::OutOfBudget {
            let line = self.subject.line(error.span);
            let is_inexact = self.decider.terms.is_inexact();
            let cause = if is_inexact {
                Undecided::InexactTerms { line }
            } else {
                Undecided::SolverBudget { line }
            };
            error.message = cause.to_string();
            self.leave_undecided(cause);
        } else {
            self.findings.report(error.clone());
        }
        let span = if culprit.start < culprit.end { culprit } else { error.span };
        let failure = Failure { error, attempt, guard: scope.site.guard, obligation };
        self.record_at(
            scope.report.depth.unwrap_or(1).saturating_sub(1),
            span,
            Event::Fail(failure.into()),
        );
    }
}

fn purpose(obligation: &Obligation) -> Purpose {
    match obligation.reason {
        Reason::NoPermission | Reason::NoWand => Purpose::EnoughPermission,
        Reason::False | Reason::NotRefuted | Reason::Worded(_) => Purpose::AssertionHolds,
        Reason::NegativeAmount | Reason::AmountNotPositive => Purpose::AmountAllowed,
        Reason::NotInjective => Purpose::Injective,
        _ => Purpose::ExpressionDefined,
    }
}
