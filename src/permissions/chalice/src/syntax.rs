//! A program as it is written, before any name is resolved.

use heaplight_ivl::Name;
use heaplight_source::Span;

#[derive(Clone, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum WrittenType {
    Named(Identifier),
    Sequence(Box<WrittenType>),
    Token { class: Identifier, method: Identifier },
}

/// With no type, it is an `int`, or has the type of its initial value.
#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Identifier,
    pub ty: Option<WrittenType>,
}

#[derive(Clone, Debug)]
pub enum Declaration {
    Class {
        name: Identifier,
        external: bool,
        members: Vec<Member>,
    },
    Channel {
        name: Identifier,
        parameters: Vec<Binding>,
        condition: Option<Expression>,
        span: Span,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    pub kind: MemberKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum MemberKind {
    Fields(Modifiers, Vec<Binding>),
    Invariant(Expression),
    Predicate(Identifier, Expression),
    Function {
        signature: Signature,
        result: WrittenType,
        body: Option<Expression>,
        is_static: bool,
    },
    Method {
        signature: Signature,
        results: Vec<Binding>,
        body: Vec<Statement>,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Modifiers {
    pub ghost: bool,
    pub constant: bool,
}

#[derive(Clone, Debug)]
pub struct Signature {
    pub name: Identifier,
    pub parameters: Vec<Binding>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub enum Clause {
    Requires(Expression),
    Ensures(Expression),
    Invariant(Expression),
    LockChange(Vec<Expression>),
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Declare(Modifiers, Vec<Binding>, Option<Value>),
    Assign(Expression, Value),
    Call(Vec<Identifier>, Expression),
    Fork(Vec<Identifier>, Expression),
    Join(Vec<Identifier>, Expression),
    Send(Expression),
    Receive(Vec<Identifier>, Expression),
    Assert(Expression),
    Assume(Expression),
    Fold(Expression),
    Unfold(Expression),
    Monitor(MonitorOperation, Expression, Bounds<Expression>),
    /// With no object, it is `[[ ... ]]`, which locks `this`.
    Lock {
        read: bool,
        object: Option<Expression>,
        body: Vec<Statement>,
    },
    If(Expression, Vec<Statement>, Vec<Statement>),
    While(Expression, Vec<Clause>, Vec<Statement>),
    Block(Vec<Statement>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MonitorOperation {
    Share,
    Unshare,
    Acquire { read: bool },
    Release { read: bool },
    Downgrade,
    Reorder,
    Free,
}

/// Where in the lock order a new level goes.
#[derive(Clone, Debug)]
pub struct Bounds<Bound> {
    pub lower: Vec<Bound>,
    pub upper: Vec<Bound>,
}

impl<Bound> Bounds<Bound> {
    pub fn all(&self) -> impl Iterator<Item = &Bound> {
        self.lower.iter().chain(&self.upper)
    }
}

#[derive(Clone, Debug)]
pub enum Value {
    Expression(Expression),
    New { class: Identifier, fields: Vec<(Identifier, Expression)>, bounds: Bounds<Expression> },
}

#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: ExpressionKind,
    pub operands: Vec<Expression>,
    pub span: Span,
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub enum ExpressionKind {
    Number(Name),
    Text(Name),
    /// A name, or a reserved word that stands alone, such as `this`, `null` or `rd`.
    Name(Name),
    /// An operator, or a reserved word with arguments, spelled as in the source. Those with no
    /// spelling of their own are `?:`, `[]` (a sequence), `[..]` (a range), `.[]` (an element),
    /// `take`, `drop`, `|.|`, `.*` and `[*]`.
    Operator(&'static str),
    Member(Identifier),
    /// The first operand is the name or member that is applied.
    Apply,
    Empty(WrittenType),
    /// The operands are the sequence that the variables range over, if any, and the body.
    Quantifier {
        universal: bool,
        variables: Vec<Binding>,
    },
    /// `eval(object.moment call, body)`, with operands in that order. Only `fork` has a call.
    Eval(&'static str),
}

impl Expression {
    pub fn is(&self, operator: &str) -> bool {
        matches!(self.kind, ExpressionKind::Operator(own) if own == operator)
    }

    pub fn is_name(&self, name: &str) -> bool {
        matches!(&self.kind, ExpressionKind::Name(own) if **own == *name)
    }
}
