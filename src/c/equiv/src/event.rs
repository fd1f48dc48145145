//! The observable stream of a function: what other threads, or its caller, could see of it.

use heaplight_c::{EdgeId, FunctionId, Scalar, VariableId};
use heaplight_logic::{BitOperator, Term, Terms};
use heaplight_source::Span;

use crate::model::Both;

#[derive(Clone)]
pub struct Event {
    pub guard: Term,
    /// The talk's `c`.
    pub position: Term,
    pub kind: EventKind,
    pub fields: Vec<Field>,
    pub span: Span,
}

/// Events of the two versions can agree only if their kinds are equal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    /// The values that the threads start from.
    Start,
    /// Of shared variables.
    Read,
    Write,
    /// Of memory.
    Load,
    /// Of the size of an object, which changes as objects come and go.
    Header,
    /// Of a proved pair, named by its old function, or else of one version's function.
    Call(FunctionId),
    Spawn(FunctionId),
    /// A loop is a function that calls itself last. Its arguments are compared by invariants.
    Loop,
    Return,
    /// Undefined behaviour.
    Fault,
    /// A call that never ends.
    Divergence,
    /// Any other action that threads share, named by the first edge with an action of its form.
    Action(EdgeId),
}

#[derive(Clone)]
pub struct Field {
    /// A global; or else the field is known by its position.
    pub variable: Option<VariableId>,
    pub term: Term,
    pub scalar: Scalar,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Read,
    Write,
    Operand,
    /// What the rest of the program answers.
    Answer,
}

impl Field {
    pub fn operand(term: Term, scalar: Scalar) -> Field {
        Field { variable: None, term, scalar, role: Role::Operand }
    }
}

impl Event {
    fn is_like(&self, other: &Event) -> bool {
        let shape = |field: &Field| (field.variable, field.scalar.bits);
        self.kind == other.kind && self.fields.iter().map(shape).eq(other.fields.iter().map(shape))
    }

    /// When the other event happens at this one's position, with the same values.
    fn is_matched_by(&self, terms: &Terms, other: &Event) -> Term {
        let is_level = terms.equal(self.position, other.position);
        if is_level == Term::FALSE || !self.is_like(other) {
            return Term::FALSE;
        }
        let fields = self.fields.iter().zip(&other.fields);
        let given = fields.filter(|(field, _)| matches!(field.role, Role::Write | Role::Operand));
        let equal = given.map(|(own, other)| terms.equal(own.term, other.term));
        terms.all([is_level, other.guard].into_iter().chain(equal))
    }
}

/// Each event of one stream has an equal one at its position in the other, up to the point at which
/// the old version is undefined.
pub fn streams_agree(terms: &Terms, streams: &Both<Vec<Event>>) -> Term {
    let faults: Vec<_> = streams.old.iter().filter(|it| it.kind == EventKind::Fault).collect();
    let is_after_fault = |event: &Event| {
        terms.any(faults.iter().map(|fault| {
            let is_before = BitOperator::Less { signed: false };
            let is_before = terms.on_bits(is_before, &[event.position, fault.position]);
            terms.and(fault.guard, terms.not(is_before))
        }))
    };
    let mut claims = Vec::new();
    for (own, other) in [(&streams.old, &streams.new), (&streams.new, &streams.old)] {
        for event in own {
            let partners = other.iter().map(|partner| event.is_matched_by(terms, partner));
            let is_fine = terms.any(partners.chain([is_after_fault(event)]));
            claims.push(terms.implies(event.guard, is_fine));
        }
    }
    terms.all(claims)
}
