//! All dealings with the Prover: assuming, probing, demanding and branching.

use heaplight_logic::{Notation, Op, Sort, Term};
use heaplight_semantics::Reason;
use heaplight_solver::{Answer, Effort, Fact};
use heaplight_source::Span;

use crate::executor::{Executor, Halt, Logged, Run};
use crate::heap::Claim;
use crate::record::{Failure, Role};
use crate::scope::Scope;
use crate::state::Topic;

/// Why a fact is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Why {
    Assumed,
    Axiom,
    Branch,
    Proved,
    /// Assumed after an error, to find the errors that do not follow from it.
    Granted,
    Permissions,
    Allocation,
    Definition,
    Wand,
    /// The next three only say what a new symbol stands for, so they hold in any state.
    Abbreviation,
    Slot,
    Range,
    Snapshot,
}

impl Why {
    pub fn word(self) -> &'static str {
        match self {
            Why::Assumed => "assumed",
            Why::Axiom => "axiom",
            Why::Branch => "branch",
            Why::Proved => "proved",
            Why::Granted => "unproved",
            Why::Permissions => "permissions",
            Why::Allocation => "new",
            Why::Definition => "definition",
            Why::Wand => "wand",
            Why::Abbreviation => "name",
            Why::Slot => "slot",
            Why::Range => "range",
            Why::Snapshot => "snapshot",
        }
    }

    pub fn is_among(fact: &Fact, reasons: &[Why]) -> bool {
        reasons.iter().any(|why| why.word() == fact.reason)
    }
}

/// Something that must hold, and what to say if it might not.
pub(crate) struct Obligation {
    pub goal: Term,
    pub reason: Reason,
    pub culprit: Span,
    /// The permission that the goal is about.
    pub claim: Option<Claim>,
}

impl Obligation {
    pub fn new(goal: Term, reason: Reason, culprit: Span) -> Obligation {
        Obligation { goal, reason, culprit, claim: None }
    }

    fn purpose(&self) -> &'static str {
        match self.reason {
            Reason::NoPermission | Reason::NoWand => "Is there enough permission?",
            Reason::False | Reason::NotRefuted | Reason::Worded(_) => "Does the assertion hold?",
            Reason::NegativeAmount | Reason::AmountNotPositive => "Is the amount allowed?",
            Reason::NotInjective => "Is each location named only once?",
            _ => "Is the expression defined?",
        }
    }
}

/// How often the executor may say more about the heap and try a failed goal again.
const RETRIES: usize = 2;

impl Executor {
    /// Adds a path condition that holds whatever the guard.
    pub fn state_fact(&mut self, origin: Span, term: Term, why: Why) {
        if term != Term::TRUE {
            self.state.facts.push(Fact { term, origin, reason: why.word(), branch: false });
        }
    }

    pub fn assume(&mut self, scope: &Scope, term: Term, why: Why) {
        self.state_fact(scope.origin, self.terms.implies(scope.guard, term), why);
    }

    /// Adds a path condition that is likely to be there already.
    pub fn assume_once(&mut self, scope: &Scope, term: Term, why: Why) -> Run {
        if self.representative(term)? != Term::TRUE {
            self.assume(scope, term, why);
        }
        Ok(())
    }

    /// Lets Z3 see a term that no fact has, since it may trigger a quantifier.
    pub fn mention(&mut self, scope: &Scope, term: Term) {
        let terms = self.terms.clone();
        let is_call = |term: Term| matches!(terms[term].op, Op::Apply(_) | Op::Collection(..));
        for part in terms.subterms(&[term], |part| {
            !is_call(part) && !matches!(terms[part].op, Op::Quantifier { .. })
        }) {
            if is_call(part)
                && !terms[part].arguments.is_empty()
                && self.is_news(Topic::Mention, part, Term::TRUE)
            {
                self.state_fact(
                    scope.origin,
                    terms.call("seen", Notation::Bookkeeping, &[part], Sort::Bool),
                    Why::Proved,
                );
            }
        }
    }

    pub fn representative(&mut self, term: Term) -> Run<Term> {
        if self.terms.is_value(term) {
            return Ok(term);
        }
        match self.consult(|prover, facts| Ok(Logged::Term(prover.representative(facts, term))))? {
            Logged::Term(term) => Ok(term),
            Logged::Answer(_) => unreachable!("a replay asks what the first run asked"),
        }
    }

    /// Whether the Prover can show the goal, under the guard, without Z3.
    pub fn knows(&mut self, guard: Term, goal: Term) -> Run<bool> {
        let goal = self.terms.implies(guard, goal);
        if goal == Term::TRUE {
            return Ok(true);
        }
        let known =
            self.consult(|prover, facts| Ok(Logged::Term(prover.knows(facts, goal)?.into())))?;
        Ok(matches!(known, Logged::Term(Term::TRUE)))
    }

    /// The condition's truth value, if it can be seen at a glance.
    pub fn truth(&mut self, scope: &Scope, condition: Term) -> Run<Option<bool>> {
        let root = self.representative(condition)?;
        for value in [true, false] {
            let literal = self.literal(condition, value);
            let is_likely =
                root == value.into() || self.terms.implies(scope.guard, literal) == Term::TRUE;
            if is_likely && self.knows(scope.guard, literal)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Tries a goal whose proof would only make things simpler.
    pub fn probe(&mut self, guard: Term, goal: Term, purpose: &'static str) -> Run<bool> {
        let goal = self.terms.implies(guard, goal);
        Ok(self.knows(Term::TRUE, goal)?
            || self.ask_z3(goal, Effort::Quick, purpose)? == Answer::Proved)
    }

    /// Tries a goal by all means. What the heap implies is spelt out only if it turns out to matter.
    pub fn prove(&mut self, scope: &Scope, goal: Term, purpose: &'static str) -> Run<Answer> {
        let goal = self.terms.implies(scope.guard, goal);
        if self.knows_after_separating(scope, goal, purpose)? {
            return Ok(Answer::Proved);
        }
        let mut answer = self.ask_z3(goal, Effort::Thorough, purpose)?;
        for _ in 0..RETRIES {
            if answer == Answer::Proved || !self.say_more(scope, goal)? {
                break;
            }
            answer = self.ask_z3(goal, Effort::Thorough, purpose)?;
        }
        Ok(answer)
    }

    /// Returns whether there was anything left unsaid.
    fn say_more(&mut self, scope: &Scope, goal: Term) -> Run<bool> {
        Ok(self.separate(scope, None)? | self.wake_dormant()? | self.put_literals_back(scope, goal))
    }

    /// Reports an error unless the goal is proved. Either way, the caller may go on as if it held.
    pub fn demand(&mut self, scope: &Scope, obligation: Obligation) -> Run<bool> {
        let goal = obligation.goal;
        let answer = self.prove(scope, goal, obligation.purpose())?;
        if answer != Answer::Proved {
            self.report(scope, obligation, answer);
            self.assume(scope, goal, Why::Granted);
        }
        Ok(answer == Answer::Proved)
    }

    /// Ends the path unless the goal is proved.
    pub fn insist(&mut self, scope: &Scope, obligation: Obligation) -> Run {
        match self.prove(scope, obligation.goal, obligation.purpose())? {
            Answer::Proved => Ok(()),
            answer => {
                self.report(scope, obligation, answer);
                Err(Halt::Stuck)
            }
        }
    }

    /// Follows each side of the condition that is possible, on a path of its own.
    pub fn branch(&mut self, scope: &Scope, condition: Term, span: Span) -> Run<bool> {
        let forced = self.forced_side(scope, condition)?;
        let shown = scope.at(span);
        if let Some(side) = forced {
            self.record_pruned(&shown, |this| {
                let impossible = this.terms.show(this.literal(condition, !side));
                (
                    this.side_label(span, !side),
                    format!("This branch is pruned: the path conditions rule out `{impossible}`."),
                )
            });
        }
        let side = forced.map_or_else(|| self.fork(), Ok)?;
        self.enter_side(&shown, condition, side, forced.is_none())?;
        Ok(side)
    }

    /// Assumes one side of the condition at the scope's origin, and returns what that says.
    pub fn enter_side(
        &mut self,
        scope: &Scope,
        condition: Term,
        side: bool,
        is_open: bool,
    ) -> Run<Term> {
        let (term, origin) = (self.literal(condition, side), scope.origin);
        if term != Term::TRUE {
            let reason = Why::Branch.word();
            self.state.facts.push(Fact { term, origin, reason, branch: is_open });
        }
        self.record_as(scope, "branch", |this| {
            let sentence = format!("Take the branch where `{}` is {side}.", this.quote(origin));
            (Role::Branch(this.side_label(origin, side)), sentence)
        });
        self.compress_after(scope, term)?;
        Ok(term)
    }

    fn literal(&self, condition: Term, side: bool) -> Term {
        if side { condition } else { self.terms.not(condition) }
    }

    fn side_label(&self, condition: Span, side: bool) -> String {
        if side { self.quote(condition) } else { format!("!({})", self.quote(condition)) }
    }

    fn forced_side(&mut self, scope: &Scope, condition: Term) -> Run<Option<bool>> {
        const PURPOSE: &str = "Is the other branch impossible?";
        let sides = [(true, condition), (false, self.terms.not(condition))];
        for (side, literal) in sides {
            if self.knows_after_separating(scope, literal, PURPOSE)? {
                return Ok(Some(side));
            }
        }
        let is_open = self.consult(|prover, facts| {
            Ok(Logged::Term(prover.is_undetermined(facts, condition).into()))
        })?;
        for (side, literal) in
            sides.into_iter().filter(|_| !matches!(is_open, Logged::Term(Term::TRUE)))
        {
            if self.ask_z3(literal, Effort::Quick, PURPOSE)? == Answer::Proved {
                return Ok(Some(side));
            }
        }
        Ok(None)
    }

    /// A goal that compares references is likely to need what the heap implies about them.
    fn knows_after_separating(
        &mut self,
        scope: &Scope,
        goal: Term,
        purpose: &'static str,
    ) -> Run<bool> {
        let mut known = self.knows(Term::TRUE, goal)?;
        if !known && !self.state.unspoken.is_empty() {
            let compared = self.compared_references(goal);
            known = !compared.is_empty()
                && self.separate(scope, Some(&compared))?
                && self.knows(Term::TRUE, goal)?;
        }
        if known {
            self.record_question(purpose, goal, Some(Answer::Proved), false);
        }
        Ok(known)
    }

    /// The terms of an uninterpreted sort that the formula compares.
    pub fn compared_references(&self, formula: Term) -> Vec<Term> {
        let terms = &self.terms;
        let equations = terms
            .subterms(&[formula], |_| true)
            .into_iter()
            .filter(|&term| terms[term].op == Op::Equal);
        let sides = equations.flat_map(|equation| terms[equation].arguments.iter().copied());
        sides.filter(|&side| matches!(terms[side].sort, Sort::Compound(_))).collect()
    }

    fn ask_z3(&mut self, goal: Term, effort: Effort, purpose: &'static str) -> Run<Answer> {
        let was_replaying = self.is_replaying();
        let logged =
            self.consult(|prover, facts| Ok(Logged::Answer(prover.ask_z3(facts, goal, effort)?)));
        let answer = if let Ok(Logged::Answer(answer)) = logged { Some(answer) } else { None };
        if !was_replaying {
            self.record_question(purpose, goal, answer, true);
        }
        logged.map(|_| answer.expect("a replay asks what the first run asked"))
    }

    fn report(&mut self, scope: &Scope, obligation: Obligation, answer: Answer) {
        let reason = match (&scope.reason, &obligation.reason) {
            (Some(wording), Reason::False | Reason::NoPermission) => {
                Reason::Worded(wording.clone())
            }
            (_, reason) => reason.clone(),
        };
        let mut error = scope.attempt.error(&self.shared.sources, &reason, obligation.culprit);
        if answer == Answer::OutOfBudget {
            let line = self.shared.sources.position(error.span.start).line;
            error.message = match self.terms.is_inexact() {
                true => format!(
                    "Line {line} may depend on numbers or nested function bodies past their limits."
                ),
                false => format!("Z3 used up its budget on a question from line {line}."),
            };
            self.leave_undecided(error.message.clone());
        } else {
            self.findings.report(error.clone());
        }
        self.record_failure(scope, Failure { error, guard: scope.guard, obligation });
    }
}
