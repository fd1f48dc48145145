//! The decider, and the questions that it answers.

use std::rc::Rc;

use heaplight_logic::Term;
use heaplight_solver::{Answer, Effort, Facts, Interrupt, Prover};

use super::knowledge::Knowledge;
use super::replay::{Replay, Reply};
use crate::budgets::BUDGETS;
use crate::halt::{Halt, Run};
use crate::options::Settings;
use crate::path::symbols::Symbols;

pub struct Decider {
    pub terms: Rc<Symbols>,
    pub settings: Settings,
    pub prover: Prover,
    pub replay: Replay,
    pub(in crate::path) knowledge: Knowledge,
    /// The questions since the latest step, if steps are recorded.
    pub(in crate::path) questions: Vec<Question>,
    spent: u32,
}

pub struct Question {
    pub purpose: Purpose,
    pub facts: Facts,
    pub goal: Term,
    /// `None` if the run was interrupted in this question.
    pub answer: Option<Answer>,
    pub by_z3: bool,
}

/// What a question is to find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    AssertionHolds,
    ExpressionDefined,
    EnoughPermission,
    AmountAllowed,
    Injective,
    BranchImpossible,
    CallMade,
    ChunkForLocation,
    ChunkEnough,
    ChunkUnaffected,
    ChunkWhollyNeeded,
    ChunkUsedUp,
    LeftSideEnough,
    FootprintHeld,
}

const DIVERGED: &str = "a replay asks what the first run asked";

impl Decider {
    pub fn new(terms: Rc<Symbols>, settings: Settings, prover: Prover) -> Decider {
        Decider {
            terms,
            settings,
            prover,
            replay: Replay::default(),
            knowledge: Knowledge::default(),
            questions: Vec::new(),
            spent: 0,
        }
    }

    pub fn facts(&self) -> &Facts {
        &self.knowledge.facts
    }

    /// Counts one step against the member's budget.
    pub fn spend(&mut self) -> Run {
        self.spent += 1;
        if self.spent > BUDGETS.steps { Err(Halt::OutOfBudget) } else { Ok(()) }
    }

    fn consult(
        &mut self,
        ask: impl FnOnce(&mut Prover, &Facts) -> Result<Reply, Interrupt>,
    ) -> Run<Reply> {
        Ok(self.replay.next(|| ask(&mut self.prover, &self.knowledge.facts))?)
    }

    pub(in crate::path) fn fork(&mut self) -> (bool, Option<Replay>) {
        self.replay.fork(&mut self.knowledge.facts)
    }

    /// A term that stands for all that are plainly equal to this one.
    pub fn representative(&mut self, term: Term) -> Run<Term> {
        if self.terms.is_value(term) {
            return Ok(term);
        }
        match self.consult(|prover, facts| Ok(Reply::Term(prover.representative(facts, term))))? {
            Reply::Term(term) => Ok(term),
            _ => unreachable!("{DIVERGED}"),
        }
    }

    /// Whether the Prover can show the goal, under the guard, without Z3.
    pub fn knows(&mut self, guard: Term, goal: Term) -> Run<bool> {
        let goal = self.terms.implies(guard, goal);
        if goal == Term::TRUE {
            return Ok(true);
        }
        let reply = self.consult(|prover, facts| Ok(Reply::Truth(prover.knows(facts, goal)?)))?;
        Ok(matches!(reply, Reply::Truth(true)))
    }

    /// The same, in what another path knows.
    pub fn knows_in(&mut self, other: &Knowledge, goal: Term) -> Run<bool> {
        let reply =
            self.consult(|prover, _| Ok(Reply::Truth(prover.knows(&other.facts, goal)?)))?;
        Ok(matches!(reply, Reply::Truth(true)))
    }

    /// The condition's truth value under the guard, if the Prover knows it without any search.
    pub fn truth(&mut self, guard: Term, condition: Term) -> Run<Option<bool>> {
        let root = self.representative(condition)?;
        for value in [true, false] {
            let literal = self.terms.literal(condition, value);
            let is_likely =
                root == value.into() || self.terms.implies(guard, literal) == Term::TRUE;
            if is_likely && self.knows(guard, literal)? {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }

    /// Whether no path condition bears on the condition at all.
    pub fn is_undetermined(&mut self, condition: Term) -> Run<bool> {
        let reply = self
            .consult(|prover, facts| Ok(Reply::Truth(prover.is_undetermined(facts, condition))))?;
        Ok(matches!(reply, Reply::Truth(true)))
    }

    /// Tries a goal whose proof would only make things simpler.
    pub fn probe(&mut self, guard: Term, goal: Term, purpose: Purpose) -> Run<bool> {
        let goal = self.terms.implies(guard, goal);
        Ok(self.knows(Term::TRUE, goal)?
            || self.ask_z3(goal, Effort::Quick, purpose)? == Answer::Proved)
    }

    pub fn ask_z3(&mut self, goal: Term, effort: Effort, purpose: Purpose) -> Run<Answer> {
        let is_new = !self.replay.is_under_way();
        let reply =
            self.consult(|prover, facts| Ok(Reply::Answer(prover.ask_z3(facts, goal, effort)?)));
        let answer = reply.map(|reply| match reply {
            Reply::Answer(answer) => answer,
            _ => unreachable!("{DIVERGED}"),
        });
        if is_new {
            self.note(purpose, goal, answer.as_ref().ok().copied(), true);
        }
        answer
    }

    /// Notes a goal that the Prover has shown itself.
    pub fn note_known(&mut self, purpose: Purpose, goal: Term) {
        self.note(purpose, goal, Some(Answer::Proved), false);
    }

    fn note(&mut self, purpose: Purpose, goal: Term, answer: Option<Answer>, by_z3: bool) {
        if self.settings.record && !self.replay.is_under_way() {
            let facts = self.knowledge.facts.clone();
            self.questions.push(Question { purpose, facts, goal, answer, by_z3 });
        }
    }
}
