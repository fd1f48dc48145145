use heaplight_ivl::PredicateId;
use heaplight_source::Span;

use crate::member::Member;

/// A reason why something would verify whatever it said.
#[derive(Clone, Debug, PartialEq)]
pub enum Vacuity {
    /// The program has no member.
    Empty,
    /// This axiom is false, given those before it.
    Axiom(Span),
    /// Each instance of the predicate needs another that can never be folded.
    NoBaseCase(PredicateId),
    /// The second of two equal instances, which together hold too much of a field.
    HeldTwice {
        instance: Span,
        /// Whether the body holds that field only under a condition.
        is_conditional: bool,
    },
    /// The invariant of a label that no jump comes back to.
    IdleInvariant(Span),
    /// No state meets the member's precondition, or the predicate's body.
    Start(Member),
    /// No run reaches the member's end.
    End(Member),
    /// No run reaches this statement.
    Statement(Span),
}
