//! Questions to Z3, each counted in the task's work and statistics.

use heaplight_logic::{Term, Terms};
use heaplight_solver::bits::Model;
use heaplight_solver::{Answer, Configuration, Facts, Interrupt, Prover};

use crate::budgets::Budgets;
use crate::task::Task;

pub(crate) struct Z3 {
    prover: Prover,
    terms: Terms,
}

impl Z3 {
    pub fn new(task: &Task, terms: &Terms) -> Z3 {
        Z3::with_limit(task, terms, Budgets::Z3_RESOURCES)
    }

    pub fn with_limit(task: &Task, terms: &Terms, thorough_limit: u32) -> Z3 {
        let limits = Configuration { thorough_limit, ..Configuration::DEFAULTS };
        Z3 { prover: Prover::new(task.solver.clone(), terms.clone(), limits), terms: terms.clone() }
    }

    /// `Proved` if the formula is unsatisfiable, and `Refuted` if these values of its unknowns
    /// satisfy it.
    pub fn solve(
        &mut self,
        task: &mut Task,
        formula: Term,
    ) -> Result<(Answer, Vec<(Term, Term)>), Interrupt> {
        count_question(task);
        let unknowns = self.terms.constants(formula);
        let (answer, values) =
            self.prover.counterexample(&Facts::default(), self.terms.not(formula), &unknowns)?;
        if answer == Answer::OutOfBudget {
            task.work += Budgets::Z3_FAILURE;
        }
        let known =
            unknowns.into_iter().zip(values).filter_map(|(unknown, value)| Some((unknown, value?)));
        Ok((answer, known.collect()))
    }

    /// The same for a formula over bits.
    pub fn refute(&mut self, task: &mut Task, formula: Term) -> Result<(Answer, Model), Interrupt> {
        let (answer, values) = self.solve(task, formula)?;
        Ok((answer, Model::new(&self.terms, values)))
    }

    /// The indices of some formulas that contradict each other.
    pub fn core(
        &mut self,
        task: &mut Task,
        formulas: &[Term],
    ) -> Result<Option<Vec<usize>>, Interrupt> {
        count_question(task);
        let (answer, core) = self.prover.core(&Facts::default(), formulas)?;
        Ok((answer == Answer::Proved && !core.is_empty()).then_some(core))
    }
}

fn count_question(task: &mut Task) {
    task.statistics.queries += 1;
    task.statistics.z3_queries += 1;
    task.work += Budgets::Z3_QUESTION;
}
