//! The path conditions that a proof needed.

use heaplight_logic::Term;
use heaplight_solver::{Answer, Fact, Facts, Interrupt};
use heaplight_trace::StepId;

use super::{Clue, Support, is_written, settled};
use crate::Verification;
use crate::executor::{Executor, Halt, Run};
use crate::record::Question;

const MOST_GOALS: usize = 8;

/// Z3's cores need not be minimal. Up to this size, each fact in one is tried without.
const MOST_MINIMISED: usize = 10;

impl Verification {
    /// For each goal that the step proved.
    pub fn support(&self, id: StepId) -> Result<Vec<Support>, Interrupt> {
        let supports = || {
            let mut examiner = self.examiner(self.trace().get(id).ok_or(Halt::Stuck)?)?;
            let is_proof =
                |it: &&Question| it.answer == Some(Answer::Proved) && it.goal != Term::TRUE;
            let proofs = self.questions(id).into_iter().filter(is_proof).take(MOST_GOALS);
            proofs.filter_map(|question| examiner.support(question).transpose()).collect()
        };
        Ok(settled(supports())?.unwrap_or_default())
    }
}

impl Executor {
    fn support(&mut self, question: &Question) -> Run<Option<Support>> {
        let Some(mut core) = self.core(&question.facts.since(0), question.goal)? else {
            return Ok(None);
        };
        if core.len() <= MOST_MINIMISED {
            for index in (0..core.len()).rev() {
                let others = [&core[..index], &core[index + 1..]].concat();
                if self.core(&others, question.goal)?.is_some() {
                    core = others;
                }
            }
        }
        let clue = |fact: &Fact| Clue {
            text: match self.terms.is_bookkeeping(fact.term) {
                true => self.quote(fact.origin),
                false => self.terms.show(fact.term),
            },
            span: fact.origin,
        };
        let mut facts: Vec<_> = core.iter().filter(|it| is_written(it.origin)).map(clue).collect();
        facts.dedup();
        Ok(Some(Support {
            purpose: question.purpose.into(),
            goal: self.terms.show(question.goal),
            facts,
        }))
    }

    fn core(&mut self, facts: &[Fact], goal: Term) -> Run<Option<Vec<Fact>>> {
        let formulas: Vec<Term> = facts.iter().map(|fact| fact.term).collect();
        let (answer, core) =
            self.prover.core(&Facts::default().with(self.terms.not(goal)), &formulas)?;
        Ok((answer == Answer::Proved).then(|| core.into_iter().map(|index| facts[index]).collect()))
    }
}
