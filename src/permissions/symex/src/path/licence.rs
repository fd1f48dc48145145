//! Nothing is learnt from an expression that is not known to be defined.
//!
//! A function's postcondition and body, a predicate's body and the inverse of a quantified
//! permission are facts only where their side conditions hold. A rule hands each side condition
//! to `Path::require` and gets back a [`Licence`], without which it can neither assume a fact nor
//! add a chunk. Where the condition is not proved, the licence carries it as a guard.

use heaplight_ivl::{Part, Statement};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::Member;

/// Evidence that a rule's side conditions hold wherever [`Licence::guard`] does. What is assumed
/// with it is put under that guard.
#[derive(Clone, Copy)]
#[must_use]
pub struct Licence {
    pub(super) guard: Term,
}

/// What becomes of side conditions.
#[derive(Clone, Copy)]
pub struct Checks(pub(super) Treatment);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Treatment {
    /// They are proved, or else an error is reported.
    Prove,
    /// They have been proved for every state like this one.
    Proved,
    /// They become the guards of what is learnt.
    Guard,
    /// The same, and functions are left uninterpreted.
    GuardUninterpreted,
    /// They are not looked at, so nothing may be learnt.
    Ignore,
}

impl Licence {
    pub(super) const EVERYWHERE: Licence = Licence { guard: Term::TRUE };
    pub(super) const NOWHERE: Licence = Licence { guard: Term::FALSE };

    /// A statement may add what its rule says. The rules for expressions have no statement at hand.
    pub fn of_statement(_: &Statement) -> Licence {
        Licence::EVERYWHERE
    }

    /// A member may suppose its own precondition, its invariants and the program's axioms.
    pub fn of_member(_: Member) -> Licence {
        Licence::EVERYWHERE
    }

    pub fn guard(self) -> Term {
        self.guard
    }

    pub fn and(self, terms: &Terms, other: Licence) -> Licence {
        Licence { guard: terms.and(self.guard, other.guard) }
    }

    /// For the postcondition and the body of a function whose precondition this licence covers.
    /// The function's own verification shows that they are defined there.
    pub fn checks_behind_precondition(self) -> Checks {
        Checks(Treatment::Proved)
    }
}

impl Checks {
    pub const ALL: Checks = Checks(Treatment::Prove);
    /// For expressions that may be undefined without that being an error.
    pub const GUARDS: Checks = Checks(Treatment::Guard);
    /// For terms that only have to be built, such as triggers.
    pub const UNINTERPRETED: Checks = Checks(Treatment::GuardUninterpreted);

    /// For the expressions inside clauses that are checked to be defined on their own: a contract,
    /// an invariant or a predicate's body. That check covers a conjunct only if those before it
    /// hold, and only if the clauses read the same wherever they are used.
    pub fn inside<'a>(self, clauses: impl IntoIterator<Item = impl Into<Part<'a>>>) -> Checks {
        let varies = clauses.into_iter().any(|clause| clause.into().depends_on_use());
        match self.0 {
            Treatment::Prove if !varies => Checks(Treatment::Proved),
            Treatment::Proved if varies => Checks::GUARDS,
            _ => self,
        }
    }

    /// For the conjuncts of the precondition of a function that is applied.
    pub fn of_precondition(self) -> Checks {
        if self.interprets_functions() { self } else { Checks(Treatment::Ignore) }
    }

    pub fn interprets_functions(self) -> bool {
        !matches!(self.0, Treatment::GuardUninterpreted | Treatment::Ignore)
    }

    /// The licence that every side condition gets, if it need not be worked out for that.
    pub fn foregone(self) -> Option<Licence> {
        match self.0 {
            Treatment::Proved => Some(Licence::EVERYWHERE),
            Treatment::Ignore => Some(Licence::NOWHERE),
            _ => None,
        }
    }

    /// The licence for no side condition at all, such as an empty precondition.
    pub fn of_nothing(self) -> Licence {
        self.foregone().unwrap_or(Licence::EVERYWHERE)
    }

    /// Whether an undefined expression is an error.
    pub fn reports(self) -> bool {
        self.0 == Treatment::Prove
    }
}
