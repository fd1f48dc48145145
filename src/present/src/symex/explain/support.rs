//! The path conditions that a proof needed.

use heaplight_logic::Term;
use heaplight_solver::{Answer, Fact, Facts, Interrupt, Prover};
use heaplight_symex::{Halt, Question, Run};
use heaplight_trace::StepId;

use super::case::{is_written, settled};
use super::types::{Clue, Support};
use crate::symex::run::{Presenter, Viewer};
use crate::symex::sentences;

const MOST_GOALS: usize = 8;

/// Z3's cores need not be minimal. Up to this size, each fact in one is tried without.
const MOST_MINIMISED: usize = 10;

impl Presenter<'_> {
    /// For each goal that the step proved.
    pub fn support(&self, id: StepId) -> Result<Vec<Support>, Interrupt> {
        let supports = || {
            let (viewer, mut examiner) = self.examiner(self.trace().get(id).ok_or(Halt::Stuck)?)?;
            let is_proof =
                |it: &&Question| it.answer == Some(Answer::Proved) && it.goal != Term::TRUE;
            let proofs = self.questions(id).into_iter().filter(is_proof).take(MOST_GOALS);
            proofs
                .filter_map(|question| {
                    viewer.support(&mut examiner.path.decider.prover, question).transpose()
                })
                .collect()
        };
        Ok(settled(supports())?.unwrap_or_default())
    }
}

impl Viewer<'_> {
    fn support(&self, prover: &mut Prover, question: &Question) -> Run<Option<Support>> {
        let Some(mut core) = self.core(prover, &question.facts.since(0), question.goal)? else {
            return Ok(None);
        };
        if core.len() <= MOST_MINIMISED {
            for index in (0..core.len()).rev() {
                let others = [&core[..index], &core[index + 1..]].concat();
                if self.core(prover, &others, question.goal)?.is_some() {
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
            purpose: sentences::question(question.purpose).into(),
            goal: self.terms.show(question.goal),
            facts,
        }))
    }

    fn core(&self, prover: &mut Prover, facts: &[Fact], goal: Term) -> Run<Option<Vec<Fact>>> {
        let formulas: Vec<Term> = facts.iter().map(|fact| fact.term).collect();
        let (answer, core) =
            prover.core(&Facts::default().with(self.terms.not(goal)), &formulas)?;
        Ok((answer == Answer::Proved).then(|| core.into_iter().map(|index| facts[index]).collect()))
    }
}
