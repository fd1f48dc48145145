use std::rc::Rc;

use heaplight_source::Span;

use crate::{Expression, FieldId, Name, PredicateId, Trigger, Variable, WandId};

/// A formula of separation logic. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Assertion {
    pub kind: Rc<AssertionKind>,
    pub span: Span,
}

#[derive(Debug, Hash)]
pub enum AssertionKind {
    /// The engines take apart its conjunctions and implications themselves.
    Pure(Expression),
    Access(Access),
    /// The separating conjunction, taken from left to right. With no parts it is `true`.
    All(Vec<Assertion>),
    /// An implication has no `otherwise`.
    Conditional {
        condition: Expression,
        then: Assertion,
        otherwise: Option<Assertion>,
    },
    Let {
        variable: Variable,
        value: Expression,
        body: Assertion,
    },
    Quantified(QuantifiedAccess),
    InhaleExhale(Assertion, Assertion),
    /// If the body is false or lacks permission, the failure gives this reason instead.
    Explained(Wording, Assertion),
}

/// One half of an error: the id's part before or after the colon, and a sentence for it.
#[derive(Clone, Debug, Hash)]
pub struct Wording {
    pub id: Name,
    pub sentence: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Resource {
    Field(FieldId),
    Predicate(PredicateId),
    Wand(WandId),
}

/// An instance of a resource. A field's one argument is its receiver.
#[derive(Clone, Debug)]
pub struct Location {
    pub resource: Resource,
    pub arguments: Vec<Expression>,
    pub span: Span,
}

/// `acc(location, amount)`. A wand is held in the amount 1.
#[derive(Clone, Debug, Hash)]
pub struct Access {
    pub location: Location,
    pub amount: Expression,
}

/// `forall variables :: conditions ==> access`, the iterated separating conjunction.
#[derive(Debug, Hash)]
pub struct QuantifiedAccess {
    pub variables: Vec<Variable>,
    pub triggers: Vec<Trigger>,
    pub conditions: Vec<Expression>,
    pub access: Access,
}

/// A wand where it is packaged or applied, with its sides as they are written there.
#[derive(Clone, Debug, Hash)]
pub struct Wand {
    pub location: Location,
    pub left: Assertion,
    pub right: Assertion,
}

impl Assertion {
    pub fn new(kind: AssertionKind, span: Span) -> Assertion {
        Assertion { kind: Rc::new(kind), span }
    }
}

impl From<Expression> for Assertion {
    fn from(expression: Expression) -> Assertion {
        let span = expression.span;
        Assertion::new(AssertionKind::Pure(expression), span)
    }
}
