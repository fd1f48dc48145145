use std::rc::Rc;

use heaplight_logic::{Term, Terms};
use heaplight_source::Span;

/// Where inside an assertion or an expression a rule is at work.
#[derive(Clone)]
pub struct Site {
    /// Holds here, besides the path conditions. Goals and new facts are put under it.
    pub guard: Term,
    /// The part of the guard that is newer than the heap. Amounts are put under it.
    pub condition: Term,
    /// The variables of the enclosing quantifiers.
    pub binders: Rc<[Term]>,
    /// The source that new facts and chunks stem from.
    pub origin: Span,
}

impl Site {
    pub fn new(origin: Span) -> Site {
        Site { guard: Term::TRUE, condition: Term::TRUE, binders: Rc::default(), origin }
    }

    pub fn assuming(&self, terms: &Terms, condition: Term) -> Site {
        Site {
            guard: terms.and(self.guard, condition),
            condition: terms.and(self.condition, condition),
            ..self.clone()
        }
    }

    /// The amount where the condition holds, and nothing elsewhere.
    pub fn conditional(&self, terms: &Terms, amount: Term) -> Term {
        terms.ite(self.condition, amount, terms.real(0))
    }
}
