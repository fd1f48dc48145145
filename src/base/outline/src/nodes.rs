use heaplight_source::Span;

use crate::Meaning;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
    pub parent: Option<usize>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    /// A class.
    Group,
    Member(Member),
    /// Also the body of a `lock` or a `package`.
    Block,
    /// Also a `switch`.
    If,
    /// The statements of an `if`'s first, second or later arm.
    Arm(usize),
    /// A `for` may lack its condition.
    Loop {
        condition: Option<Span>,
        body: Span,
    },

    // The kinds from here on are *phrases*: the tree does not look into them.
    /// A signature, a field or a directive.
    Head,
    Clause(Clause),
    Condition,
    /// The body of a function, a predicate or a macro.
    Expression,
    /// A statement that serves only the proof, such as `assert` or `fold`.
    Proof,
    /// A statement that may change the variables and fields of these names.
    Action {
        targets: Vec<Span>,
    },
    Jump(Jump),
}

#[derive(Clone, Debug)]
pub struct Member {
    pub meaning: Meaning,
    pub name: Span,
    /// With its braces.
    pub body: Option<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clause {
    Requires,
    Ensures,
    Invariant,
    Decreases,
    LockChange,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Return,
    Break,
    Continue,
    Goto,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// `assume` or `inhale`.
    Assumption,
    /// Also `unique` and `interpretation`, which imply axioms.
    Axiom,
    /// A member without a body, or an external class.
    NoBody,
    /// `[A, B]`, which assumes `A` but proves `B`.
    InhaleExhale,
    /// `decreases _`, `decreases *` or `decreases … if`.
    Termination,
    /// What changes how other text is read: an annotation, an attribute, assembly, a directive.
    Directive,
}

impl Kind {
    pub fn is_phrase(&self) -> bool {
        use Kind::*;
        !matches!(self, Group | Member(_) | Block | If | Arm(_) | Loop { .. })
    }
}
