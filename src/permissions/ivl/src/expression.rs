use std::rc::Rc;

use heaplight_source::Span;
use num_bigint::BigInt;

use crate::{
    Access, Assertion, DomainFunctionId, FunctionId, Location, Name, Type, Variable, Wand,
};

/// A pure expression. Cloning one is cheap.
#[derive(Clone, Debug)]
pub struct Expression {
    pub kind: Rc<ExpressionKind>,
    pub ty: Type,
    pub span: Span,
}

#[derive(Debug, Hash)]
pub enum ExpressionKind {
    Bool(bool),
    /// Of type `Int` or `Perm`: `write` is the `Perm` 1, and `none` the `Perm` 0.
    Number(BigInt),
    Null,
    /// Some positive amount. It occurs only in the amount of an [`Access`].
    Wildcard,
    Variable(Variable),
    Operation(Operator, Vec<Expression>),
    /// The value of a field.
    Read(Location),
    /// The amount held of a resource.
    Permission(Location),
    Apply {
        function: FunctionId,
        arguments: Vec<Expression>,
        reveal: bool,
    },
    ApplyDomain(DomainFunctionId, Vec<Expression>),
    Old(Moment, Expression),
    Let {
        variable: Variable,
        value: Expression,
        body: Expression,
    },
    Quantifier(Quantifier),
    /// The body holds for each held instance of the resource that fits `pattern`, in whose
    /// arguments the variables stand alone.
    ForPermission {
        variables: Vec<Variable>,
        pattern: Location,
        body: Expression,
    },
    Unfolding(Access, Expression),
    Applying(Wand, Expression),
    Asserting(Assertion, Expression),
    /// The first where the enclosing assertion is inhaled, the second where it is exhaled.
    InhaleExhale(Expression, Expression),
}

/// An earlier heap.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Moment {
    /// Just after the precondition.
    Entry,
    Label(Name),
    /// Just after the left side of the enclosing wand.
    WandLeft,
}

#[derive(Debug, Hash)]
pub struct Quantifier {
    pub universal: bool,
    pub variables: Vec<Variable>,
    /// Empty if the user gave none: the engines then infer them.
    pub triggers: Vec<Trigger>,
    pub body: Expression,
}

/// Terms that must all be matched. A predicate or a wand stands here as its `Permission`.
pub type Trigger = Vec<Expression>;

/// Operands come in source order. Both operands of an arithmetic operator or a comparison have
/// the same type, so an `Int` among `Perm`s is wrapped in `ToPerm`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Not,
    /// `And`, `Or`, `Implies` and `Conditional` evaluate an operand only where it matters.
    And,
    Or,
    Implies,
    Conditional,
    /// On any type. Collections are equal if their contents are.
    Equal,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Negate,
    Add,
    Subtract,
    Multiply,
    /// Euclidean on `Int`, exact on `Perm`.
    Divide,
    Modulo,
    ToPerm,
    /// A sequence, set or multiset of the operands, or a map of keys and values in turn.
    Collection,
    /// The length of a sequence, or the size of a set, multiset or map.
    Size,
    /// `element in collection`: a `Bool`, but an `Int` for a multiset. For a map, it tests a key.
    Contains,
    /// Of a sequence or a map.
    Index,
    /// `collection[index := value]`, of a sequence or a map.
    Update,
    /// `[low..high)`.
    Range,
    Append,
    /// `sequence[..count]`.
    Take,
    /// `sequence[count..]`.
    Drop,
    Union,
    Intersection,
    Difference,
    Subset,
    Keys,
    Values,
}

impl Expression {
    pub fn new(kind: ExpressionKind, ty: Type, span: Span) -> Expression {
        Expression { kind: Rc::new(kind), ty, span }
    }
}
