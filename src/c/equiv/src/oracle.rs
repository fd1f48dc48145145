//! Questions to Z3.

use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};
use heaplight_solver::{Answer, Configuration, Facts, Prover, Solver};

use crate::budgets::BUDGETS;
use crate::proof::{Attempt, Evidence, Failure, Obstacle};

/// Z3, with a budget of questions for each attempt.
pub struct Oracle {
    /// One for each [`Tactic`].
    provers: [Prover; 4],
    is_patient: bool,
    pub terms: Terms,
    questions_left: u32,
}

#[derive(Clone, Copy)]
enum Tactic {
    /// For the first rules.
    Hasty,
    Patient,
    /// It leaves equations unsolved.
    Orders,
    /// It turns reads of memory into plain variables, which suits arithmetic on pointers.
    Reads,
}

/// Equations are solved and sums put in one form first, so that what is merely rearranged
/// never becomes a circuit.
const CONFIGURATION: Configuration = Configuration {
    check: "(check-sat-using (then simplify propagate-values solve-eqs \
        (using-params simplify :som true :bv_sort_ac true) (if is-qfbv (then bit-blast sat) smt)))",

    ..Configuration::DEFAULTS
};

impl Oracle {
    pub fn new(solver: Solver) -> Oracle {
        let terms = Terms::default();
        let unsolved = "(check-sat-using (then simplify (if is-qfbv (then bit-blast sat) smt)))";
        let reads = "(check-sat-using (then simplify propagate-values solve-eqs \
            (using-params simplify :som true :bv_sort_ac true) bvarray2uf simplify ackermannize_bv \
            simplify (if is-qfbv (then bit-blast sat) smt)))";
        let provers = [
            (CONFIGURATION.check, BUDGETS.hasty_effort),
            (CONFIGURATION.check, BUDGETS.patient_effort),
            (unsolved, BUDGETS.order_effort),
            (reads, BUDGETS.patient_effort),
        ]
        .map(|(check, thorough_limit)| {
            Prover::new(
                solver.clone(),
                terms.clone(),
                Configuration { check, thorough_limit, ..CONFIGURATION },
            )
        });
        Oracle { provers, is_patient: true, terms, questions_left: BUDGETS.questions }
    }

    pub fn questions(&self) -> u32 {
        self.provers.iter().map(|prover| prover.tally().z3_queries).sum()
    }

    pub fn renew_budget(&mut self, is_patient: bool) {
        self.is_patient = is_patient;
        self.questions_left = BUDGETS.questions;
    }

    /// The wanted terms' values where the condition holds; none if it never does.
    pub fn example(
        &mut self,
        condition: Term,
        wanted: &[Term],
    ) -> Attempt<Option<Vec<Option<Term>>>> {
        if !self.is_patient {
            return self.ask(Tactic::Hasty, condition, wanted);
        }
        if self.only_reads_memory(condition) {
            match self.ask(Tactic::Hasty, condition, wanted) {
                Err(Failure::Undecided(_)) => {}
                answer => return answer,
            }
            if let answer @ (Ok(None) | Err(Failure::Interrupt(_))) =
                self.ask(Tactic::Reads, condition, &[])
            {
                return answer;
            }
        }
        self.ask(Tactic::Patient, condition, wanted)
    }

    /// It has arrays, but only as constants whose cells are read.
    fn only_reads_memory(&self, condition: Term) -> bool {
        let terms = &self.terms;
        let is_array = |term: &Term| matches!(terms[*term].sort, Sort::Compound(_));
        let mut users = terms.subterms(&[condition], |_| true);
        users.retain(|&term| terms[term].arguments.iter().any(is_array));
        let is_read = |&term: &Term| {
            terms[term].op == Op::Select && terms[terms[term].arguments[0]].arguments.is_empty()
        };
        !users.is_empty() && users.iter().all(is_read)
    }

    /// For a question about orders. Solving `n = a - b` would hide that `n - 1` is just below `n`.
    pub fn example_of_orders(
        &mut self,
        condition: Term,
        wanted: &[Term],
    ) -> Attempt<Option<Vec<Option<Term>>>> {
        match self.ask(Tactic::Orders, condition, wanted) {
            Err(Failure::Undecided(_)) => self.example(condition, wanted),
            answer => answer,
        }
    }

    fn ask(
        &mut self,
        tactic: Tactic,
        condition: Term,
        wanted: &[Term],
    ) -> Attempt<Option<Vec<Option<Term>>>> {
        let out_of_budget = || Failure::Undecided(Obstacle::TooHard);
        if condition == Term::FALSE || condition == Term::TRUE && wanted.is_empty() {
            return Ok((condition == Term::TRUE).then(Vec::new));
        }
        self.questions_left = self.questions_left.checked_sub(1).ok_or_else(out_of_budget)?;
        match self.provers[tactic as usize].counterexample(
            &Facts::default(),
            self.terms.not(condition),
            wanted,
        )? {
            (Answer::Proved, _) => Ok(None),
            (Answer::Refuted, values) => Ok(Some(values)),
            _ => Err(out_of_budget()),
        }
    }

    /// Prefers an example in which the wanted numbers are small.
    pub fn small_example(
        &mut self,
        condition: Term,
        wanted: &[Term],
    ) -> Attempt<Option<Vec<Option<Term>>>> {
        let terms = self.terms.clone();
        let is_within = |term: Term, least: i8, count: u128| {
            let constant = |value| terms.bits(value, terms.width(term));
            let shifted = terms.on_bits(BitOperator::Subtract, &[term, constant(least as u128)]);
            terms.on_bits(BitOperator::Less { signed: false }, &[shifted, constant(count)])
        };
        let is_free = |term: &Term| {
            matches!((terms[*term].op, terms[*term].sort), (Op::Apply(_), Sort::Bits(_)))
        };
        let Some(any) = self.example(condition, wanted)? else { return Ok(None) };
        for (least, count) in [(1, 9), (-9, 100)] {
            let small =
                wanted.iter().copied().filter(is_free).map(|term| is_within(term, least, count));
            match self.example(terms.all(small.chain([condition])), wanted) {
                Ok(Some(small)) => return Ok(Some(small)),
                Err(Failure::Interrupt(interrupt)) => return Err(interrupt.into()),
                _ => {}
            }
        }
        Ok(Some(any))
    }

    /// Fails if a run that was not followed is possible.
    pub fn exclude(&mut self, premise: Term, unfollowed: &[(Term, Obstacle)]) -> Attempt<()> {
        let guards: Vec<_> = unfollowed.iter().map(|(guard, _)| *guard).collect();
        let Some(truths) =
            self.example(self.terms.and(premise, self.terms.any(guards.iter().copied())), &guards)?
        else {
            return Ok(());
        };
        let index = truths.iter().position(|&truth| truth == Some(Term::TRUE)).unwrap_or(0);
        Err(Failure::Undecided(unfollowed[index].1.clone()))
    }

    /// Fails if some of the runs meet the condition.
    pub fn refute(&mut self, runs: &Evidence, condition: Term) -> Attempt<()> {
        match self.example(condition, &[])? {
            Some(_) => Err(Failure::Premise(Box::new(Evidence { condition, ..runs.clone() }))),
            None => Ok(()),
        }
    }
}

/// The bits of a literal.
pub fn bits_of(terms: &Terms, literal: Option<Term>) -> Option<u64> {
    match literal? {
        Term::TRUE => Some(1),
        Term::FALSE => Some(0),
        number => terms.as_bits(number).map(|bits| bits as u64),
    }
}
