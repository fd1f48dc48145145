//! Asks Z3 about a member's formula: once if it holds, and once more for each error.

use std::collections::BTreeSet;
use std::ops::Range;

use heaplight_logic::Term;
use heaplight_semantics::{AttemptKind, Findings, Obstacle, Reason};
use heaplight_solver::{Answer, Effort, Interrupt, Prover};
use heaplight_source::Sources;

use crate::consequences::consequences;
use crate::formula::Formula;
use crate::passive::Passive;

pub struct Search {
    pub formula: Formula,
    /// The last is asked next.
    questions: Vec<Question>,
    /// The obligations that can fail.
    pub failed: Vec<usize>,
    /// Those that are not reported, as they follow from an error.
    moot: BTreeSet<usize>,
}

#[derive(Clone)]
enum Question {
    Hold(Range<usize>),
    Refutation(usize),
}

impl Search {
    pub fn new(passive: &Passive) -> Search {
        let mut questions: Vec<_> =
            (0..passive.refutations.len()).rev().map(Question::Refutation).collect();
        questions.push(Question::Hold(0..passive.obligations.len()));
        Search {
            formula: Formula::new(passive),
            questions,
            failed: Vec::new(),
            moot: BTreeSet::new(),
        }
    }

    /// Asks one question. If it is interrupted, nothing has changed.
    pub fn advance(
        &mut self,
        passive: &Passive,
        prover: &mut Prover,
        sources: &Sources,
        findings: &mut Findings,
    ) -> Result<(), Interrupt> {
        match self.questions.last().cloned() {
            Some(Question::Hold(range)) => {
                self.find_failure(range, passive, prover, sources, findings)?
            }
            Some(Question::Refutation(index)) => {
                let refutation = &passive.refutations[index];
                let goal = self.goal(passive, self.is_among(passive, &refutation.obligations));
                match prover.prove(&self.formula.cuts, goal, Effort::Thorough)? {
                    Answer::Proved => {
                        let attempt = AttemptKind::Refute.at(refutation.span);
                        findings.report(attempt.error(
                            sources,
                            &Reason::NotRefuted,
                            refutation.claim,
                        ));
                    }
                    Answer::OutOfBudget => {
                        findings.leave_undecided(Obstacle::OutOfBudget, refutation.claim, sources);
                    }
                    Answer::Refuted | Answer::Incomplete => {}
                }
                self.questions.pop();
            }
            None => {}
        }
        findings.is_complete = self.questions.is_empty();
        Ok(())
    }

    fn find_failure(
        &mut self,
        range: Range<usize>,
        passive: &Passive,
        prover: &mut Prover,
        sources: &Sources,
        findings: &mut Findings,
    ) -> Result<(), Interrupt> {
        let (terms, Formula { cuts, culprit, .. }) = (&passive.terms, &self.formula);
        let refuted = passive.refutations.iter().map(|it| it.obligations.clone());
        let settled: Vec<_> = self
            .failed
            .iter()
            .chain(&self.moot)
            .map(|&index| index..index + 1)
            .chain(refuted)
            .collect();
        let mut open: BTreeSet<_> = range.clone().collect();
        for index in settled.iter().cloned().flatten() {
            open.remove(&index);
        }
        let open = Vec::from_iter(open);
        let excluded = settled.iter().map(|range| terms.not(self.is_among(passive, range)));
        let chosen = terms.all(excluded.chain([self.is_among(passive, &range)]));
        let goal = if open.is_empty() { Term::TRUE } else { self.goal(passive, chosen) };
        let (answer, model) = match goal {
            Term::TRUE => (prover.prove(cuts, goal, Effort::Thorough)?, Vec::new()),
            _ => prover.counterexample(cuts, goal, &[*culprit])?,
        };
        let blamed = |index: &&usize| open.len() == 1 || model == [Some(terms.int(**index as i64))];
        match (answer, open.iter().find(blamed)) {
            (Answer::Proved, _) => _ = self.questions.pop(),
            (Answer::Refuted | Answer::Incomplete, Some(&index)) => {
                self.failed.push(index);
                self.moot.extend(consequences(passive, index));
                self.failed.retain(|index| !self.moot.contains(index));

                findings.diagnostics.clear();
                for obligation in self.failed.iter().map(|&index| &passive.obligations[index]) {
                    findings.report(obligation.error(sources));
                }
                findings.has_faulty_contract |= index < passive.contract_checks;
            }
            (_, Some(&index)) if open.len() == 1 => {
                let culprit = passive.obligations[index].culprit;
                findings.leave_undecided(Obstacle::OutOfBudget, culprit, sources);
                findings.has_faulty_contract |= index < passive.contract_checks;
                self.questions.clear();
            }
            // Z3 gave up on the whole, but may manage each half.
            _ => {
                let middle = open[open.len() / 2];
                self.questions.pop();
                self.questions.extend([middle..range.end, range.start..middle].map(Question::Hold));
            }
        }
        Ok(())
    }

    fn goal(&self, passive: &Passive, chosen: Term) -> Term {
        passive.terms.implies(chosen, self.formula.goal)
    }

    fn is_among(&self, passive: &Passive, range: &Range<usize>) -> Term {
        let (terms, culprit) = (&passive.terms, self.formula.culprit);
        let [start, end] = [range.start, range.end].map(|bound| terms.int(bound as i64));
        terms.and(terms.less_equal(start, culprit), terms.less(culprit, end))
    }
}
