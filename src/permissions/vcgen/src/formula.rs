//! The weakest precondition of a passive member.
//!
//! Branches share what follows them instead of copying it, so the formula grows linearly.

use heaplight_logic::{Op, Sort, Term, Terms};
use heaplight_solver::Facts;

use crate::passive::{Command, Passive};
use crate::shorten::shorten;

/// A deeper formula is cut by a name, as Z3 recurses along the depth.
const DEEPEST: usize = 400;

pub struct Formula {
    pub goal: Term,
    /// What the names at the cuts stand for.
    pub cuts: Facts,
    /// Only the obligation with this number is checked. As the number is unknown, a proof covers
    /// all of them, and a counterexample says which one fails.
    pub culprit: Term,
}

impl Formula {
    pub fn new(passive: &Passive) -> Formula {
        let terms = &passive.terms;
        let (culprit, mut cuts) = (terms.constant("culprit", Sort::Int), Facts::default());
        let mut before = vec![(Term::TRUE, 0); passive.blocks.len()];
        for (index, block) in shorten(passive).iter().enumerate().rev() {
            let after = block.successors.iter().map(|&next| before[next]);
            let mut depth = 1 + after.clone().map(|(_, depth)| depth).max().unwrap_or(0);
            let mut rest = after.fold(Term::TRUE, |all, (next, _)| both(terms, all, next));
            for command in block.commands.iter().rev() {
                let formula = command.formula(terms);
                rest = terms.implies(formula, rest);
                if let Command::Check { obligation, .. } = *command {
                    let is_chosen = terms.equal(culprit, terms.int(obligation as i64));
                    rest = both(terms, terms.implies(is_chosen, formula), rest);
                }
                depth += 1;
                if depth > DEEPEST && rest != Term::TRUE {
                    let name = terms.constant(&format!("rest{}", cuts.len()), Sort::Bool);
                    cuts = cuts.with(terms.or(name, terms.not(rest)));
                    (rest, depth) = (name, 0);
                }
            }
            before[index] = (rest, depth);
        }
        Formula { goal: before[0].0, cuts, culprit }
    }
}

/// A conjunction that is not flattened, which would copy what is shared.
fn both(terms: &Terms, left: Term, right: Term) -> Term {
    match (left, right) {
        (Term::TRUE, other) | (other, Term::TRUE) => other,
        _ => terms.intern(Op::And, &[left, right]),
    }
}
