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
        let limits =
            Configuration { thorough_limit: Budgets::Z3_RESOURCES, ..Configuration::DEFAULTS };
        Z3 { prover: Prover::new(task.solver.clone(), terms.clone(), limits), terms: terms.clone() }
    }

    /// `Proved` if the formula is unsatisfiable, and `Refuted` if the model satisfies it.
    pub fn refute(&mut self, task: &mut Task, formula: Term) -> Result<(Answer, Model), Interrupt> {
        count_question(task);
        let unknowns = self.terms.constants(formula);
        let (answer, values) =
            self.prover.counterexample(&Facts::default(), self.terms.not(formula), &unknowns)?;
        let known =
            unknowns.into_iter().zip(values).filter_map(|(unknown, value)| Some((unknown, value?)));
        Ok((answer, Model::new(&self.terms, known)))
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
