//! Decides the formulas that the searches ask about.
//!
//! The SAT solver goes first, since it is quick on small questions and can be paused. It finds sums
//! hard, so what it leaves open goes to Z3 as a formula over the [`integers`].

mod integers;

use heaplight_logic::{Term, Terms};
use heaplight_solver::bits::{BitBlaster, Decision, Model};
use heaplight_solver::{Answer, Interrupt};

use crate::budgets::Budgets;
use crate::task::Task;
use crate::z3::Z3;
use integers::Integers;

pub(crate) struct Decider {
    terms: Terms,
    blaster: BitBlaster,
    /// The clauses that every question includes.
    required: Vec<Term>,
    /// The model of the last question, if Z3 found it.
    model: Option<Model>,
    /// The last question that Z3 was asked.
    asked: Option<Term>,
}

impl Decider {
    pub fn new(terms: &Terms) -> Decider {
        let blaster = BitBlaster::new(terms);
        Decider { terms: terms.clone(), blaster, required: Vec::new(), model: None, asked: None }
    }

    /// Spends about this much work. Asking an open question again goes on from what was learnt.
    pub fn decide(
        &mut self,
        task: &mut Task,
        formulas: &[Term],
        work: u32,
    ) -> Result<Decision, Interrupt> {
        self.model = None;
        if !task.suits_arithmetic() {
            return Ok(self.by_bits(task, formulas, work, work));
        }
        let question = self.terms.all(formulas.iter().chain(&self.required).copied());
        if self.asked != Some(question) {
            let has_z3 = task.statistics.z3_queries > 0;
            let first = if has_z3 { Budgets::SAT_BESIDE_Z3 } else { Budgets::SAT_BEFORE_Z3 };
            let decision = self.by_bits(task, formulas, work.min(first), first);
            if decision != Decision::Open {
                return Ok(decision);
            }
            self.asked = Some(question);
            if self.blaster.size() <= Budgets::INTEGER_GATES {
                let decision = self.by_integers(task, question)?;
                if decision != Decision::Open {
                    return Ok(decision);
                }
            }
        }
        Ok(self.by_bits(task, formulas, work, work))
    }

    fn by_bits(&mut self, task: &mut Task, formulas: &[Term], step: u32, total: u32) -> Decision {
        let mut decision = Decision::Open;
        for _ in 0..total.div_ceil(step) {
            if decision == Decision::Open {
                decision = self.blaster.decide(formulas, step);
            }
        }
        task.account(&mut self.blaster);
        decision
    }

    fn by_integers(&mut self, task: &mut Task, question: Term) -> Result<Decision, Interrupt> {
        let mut integers = Integers::new(&self.terms);
        let formula = integers.translate(question);
        let (answer, values) =
            Z3::with_limit(task, &self.terms, Budgets::INTEGER_RESOURCES).solve(task, formula)?;
        if answer == Answer::Proved {
            return Ok(Decision::Unsatisfiable);
        }
        // The translation allows more than the bits do, so its model must be tried on them.
        let mut model = integers.model(&values);
        if answer != Answer::Refuted || !model.holds(question) {
            return Ok(Decision::Open);
        }
        self.model = Some(model);
        Ok(Decision::Satisfiable)
    }

    /// From now on, at least one of the formulas holds.
    pub fn require_any(&mut self, formulas: &[Term]) {
        self.blaster.require_any(formulas);
        self.required.push(self.terms.any(formulas.iter().copied()));
    }

    /// Makes the formulas known to [`Decider::holds`] from the next decision on.
    pub fn watch(&mut self, formulas: &[Term]) {
        for &formula in formulas {
            self.blaster.watch(formula);
        }
    }

    /// After `Satisfiable`: the value of a formula that was decided or watched.
    pub fn holds(&mut self, formula: Term) -> bool {
        match &mut self.model {
            Some(model) => model.holds(formula),
            None => self.blaster.holds(formula),
        }
    }

    /// After `Satisfiable`.
    pub fn into_model(self) -> Model {
        self.model.unwrap_or_else(|| self.blaster.model())
    }
}
