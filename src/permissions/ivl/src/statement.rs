use std::rc::Rc;

use heaplight_source::Span;

use crate::{
    Access, Assertion, Expression, FieldId, Location, MethodId, Name, Variable, Wand, Wording,
};

/// Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: Rc<StatementKind>,
    pub span: Span,
}

#[derive(Debug, Hash)]
pub enum StatementKind {
    /// Gives the variable an arbitrary value, also if it had one before.
    Declare(Variable),
    Assign(Variable, Expression),
    Write(Location, Expression),
    /// A reference unlike all that the state holds, with full permission to these fields.
    New(Variable, Vec<FieldId>),
    Call {
        method: MethodId,
        arguments: Vec<Expression>,
        targets: Vec<Variable>,
    },
    Inhale(Assertion),
    Exhale(Assertion),
    Assert(Assertion),
    /// Fails if the assertion holds on every path that gets here.
    Refute(Assertion),
    Fold(Access),
    Unfold(Access),
    /// The script has no loop, jump, `New` or `Write`.
    Package(Wand, Vec<Statement>),
    Apply(Wand),
    /// Forgets the values of the held instances for which the condition holds. There are no
    /// variables if it speaks of one instance.
    Havoc {
        variables: Vec<Variable>,
        condition: Option<Expression>,
        location: Location,
    },
    If {
        condition: Expression,
        then: Vec<Statement>,
        otherwise: Vec<Statement>,
    },
    While {
        condition: Expression,
        invariants: Vec<Assertion>,
        body: Vec<Statement>,
    },
    /// Names the heap for `old`, and is a target for jumps. The invariants count if a jump makes
    /// it the head of a loop.
    Label {
        name: Name,
        invariants: Vec<Assertion>,
    },
    Goto(Name),
    /// The variables declared directly in it, as in any other block, go out of scope at its end.
    Block(Vec<Statement>),
    /// One statement of the source that lowers to several. It opens no scope.
    Lowered(Lowered),
}

#[derive(Debug, Hash)]
pub struct Lowered {
    /// What happens, in the source language's words. The body's steps are shown inside this one.
    /// With no sentence, the body is bookkeeping and shows no step unless it fails.
    pub sentence: Option<Name>,
    /// A failure in the body says that this was attempted, and is reported at this statement.
    pub attempt: Option<Wording>,
    /// The body's expressions are checked to be well defined elsewhere, and are not checked here.
    pub unchecked: bool,
    pub body: Vec<Statement>,
}

impl Statement {
    pub fn new(kind: StatementKind, span: Span) -> Statement {
        Statement { kind: Rc::new(kind), span }
    }

    /// The variables that these statements declare, other than in inner blocks.
    pub fn declared(statements: &[Statement]) -> Vec<Variable> {
        let declared = |statement: &Statement| match &*statement.kind {
            StatementKind::Declare(variable) => vec![variable.clone()],
            StatementKind::Lowered(lowered) => Statement::declared(&lowered.body),
            _ => Vec::new(),
        };
        statements.iter().flat_map(declared).collect()
    }
}
