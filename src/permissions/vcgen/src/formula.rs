//! A member's verification condition, in the form that Z3 is fastest with.

use heaplight_logic::{Sort, Term};
use heaplight_solver::Facts;

use crate::budgets::BUDGETS;
use crate::passive::Passive;
use crate::shorten::shorten;
use crate::weakest_precondition::weakest_precondition;

pub struct Formula {
    pub goal: Term,
    /// What the names stand for that replace the deepest parts.
    pub cuts: Facts,
    /// The number of the one check that counts.
    pub culprit: Term,
}

impl Formula {
    pub fn new(passive: &Passive) -> Formula {
        let terms = &passive.terms;
        let culprit = terms.constant("culprit", Sort::Int);
        let mut cuts = Facts::default();
        let cut = |rest, depth| {
            if depth <= BUDGETS.formula_depth || rest == Term::TRUE {
                return (rest, depth);
            }
            let name = terms.constant(&format!("rest{}", cuts.len()), Sort::Bool);
            cuts = cuts.with(terms.or(name, terms.not(rest)));
            (name, 0)
        };
        let goal = weakest_precondition(terms, &shorten(passive), culprit, cut);
        Formula { goal, cuts, culprit }
    }
}
