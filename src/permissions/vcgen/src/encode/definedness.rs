//! Nothing is learnt from an expression that is not known to be defined.
//!
//! Evaluation learns in two ways: an application gets its function's axioms, and an `unfolding` its
//! predicate's body. Each has a guard, and the scope's [`Definedness`] says what becomes of that.

use heaplight_ivl::{Assertion, Part};
use heaplight_logic::Term;
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::scope::Scope;
use super::{Encoded, Encoder};
use crate::passive::Command;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Definedness {
    /// The guard is checked first.
    Checked,
    /// The guard is a premise of what is learnt. Where it is false, the value is arbitrary.
    Guarded,
    /// The guard has been checked at the declaration.
    Declared(Evidence),
}

/// Only this module can say that a declaration's check covers a use.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Evidence(());

impl Definedness {
    /// A function's axioms hold only where its precondition does. The axioms of domains apply only
    /// functions that have none.
    pub const IN_AXIOM: Definedness = Definedness::Declared(Evidence(()));

    /// For clauses that are checked where they are declared. That check inhales them into an empty
    /// heap, so it does not cover those that look at the amounts held, or that differ when exhaled.
    pub fn declared_or<'a>(
        otherwise: Definedness,
        clauses: impl IntoIterator<Item = &'a Assertion>,
    ) -> Definedness {
        if clauses.into_iter().any(|clause| Part::from(clause).depends_on_use()) {
            otherwise
        } else {
            Definedness::Declared(Evidence(()))
        }
    }
}

impl Encoder<'_> {
    /// A guard from which nothing is learnt.
    pub(super) fn demand(&mut self, condition: Term, reason: Reason, culprit: Span, scope: &Scope) {
        if scope.definedness == Definedness::Checked {
            self.check(condition, reason, culprit, scope);
        }
    }

    /// Runs an encoding that checks guards and then assumes facts. In a guarded scope, its checks
    /// become premises of the facts.
    pub(super) fn where_defined(
        &mut self,
        scope: &Scope,
        encode: impl FnOnce(&mut Self) -> Encoded,
    ) -> Encoded {
        if scope.definedness != Definedness::Guarded {
            return encode(self);
        }
        let known = self.passive.obligations.len();
        let ((), commands) = self.capture(encode)?;
        self.passive.obligations.truncate(known);
        let (terms, mut premise) = (self.terms, Term::TRUE);
        for command in commands {
            match command {
                Command::Check { condition, .. } => premise = terms.and(premise, condition),
                Command::Define { .. } => self.commands().push(command),
                Command::Assume(fact) | Command::Background(fact) => {
                    self.commands().push(Command::Background(terms.implies(premise, fact)));
                }
            }
        }
        Ok(())
    }
}
