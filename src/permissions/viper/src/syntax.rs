//! The syntax tree. Macro expansion rewrites it, and the checker resolves and types it in place.

use heaplight_ivl::{FieldId, FunctionId, MethodId, Name, PredicateId};
use heaplight_source::{Span, limits};
use num_bigint::BigInt;

use crate::lexer::Token;
use crate::types::{Head, Type};

#[derive(Clone, Debug)]
pub struct Identifier {
    pub name: Name,
    pub span: Span,
}

impl std::fmt::Display for Identifier {
    /// As the user wrote it, without the mark that keeps a macro's names apart.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.name.split('#').next().unwrap_or_default())
    }
}

#[derive(Clone, Debug)]
pub struct WrittenType {
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Binding {
    pub name: Identifier,
    pub written: WrittenType,
}

/// An expression or an assertion: the syntax does not tell them apart.
#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub kind: Kind,
    pub operands: Vec<Expression>,
    pub span: Span,
    pub ty: Type,
    depth: usize,
    /// Chained comparisons copy their operands, so this can outgrow the text.
    size: usize,
}

/// Operands come in source order.
#[derive(Clone, Debug, Default)]
pub enum Kind {
    Number(BigInt),
    /// `true`, `null`, `write`, `result` and the like.
    Constant(Token),
    Variable(Identifier),
    Call {
        name: Identifier,
        ascribed: Option<Box<WrittenType>>,
        reveal: bool,
    },
    /// `operand.name`.
    Member(Identifier),
    /// `!`, `-`, `domain`, `range`, and `|` for a size.
    Unary(Token),
    Binary(Token),
    Conditional,
    /// A location and, if it is written, an amount.
    Access,
    Permission,
    Old(Option<Identifier>),
    Let(Identifier),
    /// The triggers, then the body.
    Quantifier {
        universal: bool,
        variables: Vec<Binding>,
    },
    Trigger,
    ForPermission(Vec<Binding>),
    Unfolding,
    Applying,
    Asserting,
    InhaleExhale,
    /// A literal, whose type has no arguments unless they are written.
    Collection(Box<WrittenType>),
    Range,
    Index,
    Update,
    Take,
    Drop,
    /// A predicate instance as a value, which serves as a termination measure.
    Instance,
    /// Stands for an expression that is past the nesting limit.
    #[default]
    TooDeep,

    // The checker turns each `Call` and `Member` into one of these.
    Field(FieldId),
    Predicate(PredicateId),
    Function {
        id: FunctionId,
        reveal: bool,
    },
    DomainFunction(DomainMember, Vec<Type>),
    /// Tests which constructor made the operand.
    Discriminator(DomainMember),
}

/// A position among the domains, and one among that domain's functions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct DomainMember {
    pub domain: usize,
    pub function: usize,
}

impl Expression {
    pub fn new(kind: Kind, mut operands: Vec<Expression>, span: Span) -> Expression {
        // Spare room in these lists would double the size of a tree.
        operands.shrink_to_fit();
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let size = 1 + operands.iter().map(|operand| operand.size).sum::<usize>();
        if depth > limits::NESTING || size > limits::MACRO_EXPANSION {
            return Expression { span, depth, ..Expression::default() };
        }
        Expression { kind, operands, span, ty: Head::Invalid.into(), depth, size }
    }

    pub fn any(&self, test: &mut dyn FnMut(&Expression) -> bool) -> bool {
        test(self) || self.operands.iter().any(|operand| operand.any(test))
    }

    pub fn visit<'a>(&'a self, action: &mut dyn FnMut(&'a Expression)) {
        action(self);
        for operand in self.operands.iter() {
            operand.visit(action);
        }
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.any(&mut |part| part.is_variable(name))
    }

    pub fn is_variable(&self, name: &str) -> bool {
        matches!(&self.kind, Kind::Variable(own) if &*own.name == name)
    }

    pub fn is_wand(&self) -> bool {
        matches!(self.kind, Kind::Binary(Token::Wand))
    }

    /// Whether this node is a `perm` or a `forperm`.
    pub fn reads_amounts(&self) -> bool {
        matches!(self.kind, Kind::Permission | Kind::ForPermission(_))
    }

    /// Whether this checked assertion holds no permission.
    pub fn is_pure(&self) -> bool {
        match self.kind {
            Kind::Access | Kind::Predicate(_) | Kind::Binary(Token::Wand) => false,
            Kind::Binary(Token::And | Token::Implies)
            | Kind::Conditional
            | Kind::Let(_)
            | Kind::Quantifier { .. }
            | Kind::InhaleExhale => self.operands.iter().all(Expression::is_pure),
            _ => true,
        }
    }

    /// The names that this node binds.
    pub fn bound_names(&self) -> Vec<&Identifier> {
        match &self.kind {
            Kind::Let(name) => vec![name],
            Kind::Quantifier { variables, .. } | Kind::ForPermission(variables) => {
                variables.iter().map(|variable| &variable.name).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Takes `condition ==> rest` apart.
    pub fn split_condition(&self) -> (Option<&Expression>, &Expression) {
        match (&self.kind, &self.operands[..]) {
            (Kind::Binary(Token::Implies), [condition, rest]) => (Some(condition), rest),
            _ => (None, self),
        }
    }

    /// The location of `acc(location, amount)`, or else the expression itself.
    pub fn location(&self) -> &Expression {
        if let Kind::Access = self.kind { &self.operands[0] } else { self }
    }
}

#[derive(Clone, Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub type Block = Vec<Statement>;

#[derive(Clone, Debug)]
pub enum StatementKind {
    /// With the assignment that initialises the variables, if there is one.
    Declare(Vec<Binding>, Block),
    /// With no targets, a call or the use of a macro.
    Assign(Vec<Expression>, Expression),
    /// What the checker makes of an `Assign` that calls a method.
    Call(Vec<Expression>, MethodId, Vec<Expression>),
    /// With no list, all fields.
    New(Expression, Option<Vec<Identifier>>),
    /// A keyword and its operand, as in `inhale A` or `fold P(x)`.
    Command(Token, Expression),
    Package(Expression, Block),
    /// The operand is a location, or an implication that ends in one.
    Havoc(Vec<Binding>, Expression),
    If(Expression, Block, Block),
    While(Expression, Vec<Clause>, Block),
    Label(Identifier, Vec<Clause>),
    Goto(Identifier),
    Block(Block),
    Define(Macro),
}

/// Borrows the expressions and the blocks that stand directly in a statement.
macro_rules! parts {
    ($name:ident, $iter:ident $(, $mutable:tt)?) => {
        pub fn $name(&$($mutable)? self) -> (Vec<&$($mutable)? Expression>, Vec<&$($mutable)? Block>) {
            use StatementKind::*;
            fn flatten(clauses: &$($mutable)? [Clause]) -> impl Iterator<Item = &$($mutable)? Expression> {
                clauses.$iter().flat_map(|clause| clause.operands.$iter().chain(clause.condition.$iter()))
            }
            match &$($mutable)? self.kind {
                Declare(_, block) | Block(block) => (vec![], vec![block]),
                Assign(targets, value) => (targets.$iter().chain([value]).collect(), vec![]),
                Call(targets, _, arguments) => (targets.$iter().chain(arguments).collect(), vec![]),
                New(operand, _) | Command(_, operand) | Havoc(_, operand) => (vec![operand], vec![]),
                Package(wand, script) => (vec![wand], vec![script]),
                If(condition, then, otherwise) => (vec![condition], vec![then, otherwise]),
                While(condition, clauses, body) => {
                    ([condition].into_iter().chain(flatten(clauses)).collect(), vec![body])
                }
                Label(_, clauses) => (flatten(clauses).collect(), vec![]),
                Goto(_) | Define(_) => (vec![], vec![]),
            }
        }
    };
}

impl Statement {
    parts!(parts, iter);
    parts!(parts_mut, iter_mut, mut);
}

pub fn visit_statements<'a>(block: &'a [Statement], action: &mut dyn FnMut(&'a Statement)) {
    for statement in block {
        action(statement);
        for inner in statement.parts().1 {
            visit_statements(inner, action);
        }
    }
}

/// One line of a contract.
#[derive(Clone, Debug)]
pub struct Clause {
    pub kind: ClauseKind,
    /// One assertion, or the parts of a termination measure.
    pub operands: Vec<Expression>,
    /// What follows `if` in a `decreases` clause.
    pub condition: Option<Expression>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClauseKind {
    Requires,
    Ensures,
    Invariant,
    Decreases,
    /// `decreases _`.
    AssumedToEnd,
    /// `decreases *`.
    MayNotEnd,
}

impl Clause {
    pub fn is_about_termination(&self) -> bool {
        matches!(
            self.kind,
            ClauseKind::Decreases | ClauseKind::AssumedToEnd | ClauseKind::MayNotEnd
        )
    }
}

pub fn assertions(clauses: &[Clause], kind: ClauseKind) -> impl Iterator<Item = &Expression> {
    clauses.iter().filter(move |clause| clause.kind == kind).flat_map(|clause| &clause.operands)
}

#[derive(Clone, Debug)]
pub struct Macro {
    pub name: Identifier,
    pub parameters: Option<Vec<Identifier>>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    Abstract,
    Expression(Expression),
    Block(Block),
}

impl Body {
    pub fn expression(&self) -> Option<&Expression> {
        if let Body::Expression(expression) = self { Some(expression) } else { None }
    }

    pub fn statements(&self) -> &[Statement] {
        if let Body::Block(block) = self { block } else { &[] }
    }
}

/// A method, a function or a predicate.
#[derive(Clone, Debug)]
pub struct Member {
    pub name: Identifier,
    pub span: Span,
    pub parameters: Vec<Binding>,
    /// A function has one, named `result`.
    pub results: Vec<Binding>,
    pub clauses: Vec<Clause>,
    pub body: Body,
    pub opaque: bool,
}

/// A domain or an ADT.
#[derive(Clone, Debug)]
pub struct Domain {
    pub name: Identifier,
    pub parameters: Vec<Identifier>,
    pub functions: Vec<DomainFunction>,
    pub axioms: Vec<Axiom>,
    /// The name of the type in each prover's language.
    pub interpretations: Vec<(Identifier, Name)>,
    pub is_adt: bool,
    /// From the standard library, so its axioms are added only where they are used.
    pub standard: bool,
    pub derives: Vec<Derivation>,
}

#[derive(Clone, Debug)]
pub struct DomainFunction {
    pub name: Identifier,
    pub parameters: Vec<(Option<Identifier>, WrittenType)>,
    pub result: WrittenType,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Role {
    Plain,
    Unique,
    Interpreted(Name),
    /// In an ADT, each constructor is followed by its destructors.
    Constructor,
    Destructor,
    /// Numbers an ADT's constructors. It comes last.
    Tag,
}

#[derive(Clone, Debug)]
pub struct Axiom {
    pub name: Option<Identifier>,
    pub body: Expression,
}

#[derive(Clone, Debug)]
pub struct Derivation {
    pub name: Identifier,
    pub without: Vec<Identifier>,
}

#[derive(Clone, Debug)]
pub struct Import {
    pub path: Name,
    pub standard: bool,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub imports: Vec<Import>,
    pub macros: Vec<Macro>,
    pub fields: Vec<Binding>,
    pub domains: Vec<Domain>,
    pub predicates: Vec<Member>,
    pub functions: Vec<Member>,
    pub methods: Vec<Member>,
}

impl Member {
    /// Every expression in the contract and the body that is not part of another one.
    pub fn expressions(&self) -> Vec<&Expression> {
        let clauses = self.clauses.iter();
        let mut all: Vec<_> =
            clauses.flat_map(|clause| clause.operands.iter().chain(&clause.condition)).collect();
        match &self.body {
            Body::Abstract => {}
            Body::Expression(body) => all.push(body),
            Body::Block(body) => visit_statements(body, &mut |each| all.extend(each.parts().0)),
        }
        all
    }

    pub fn statements(&self) -> &[Statement] {
        self.body.statements()
    }
}

/// `old[lhs](e)` speaks of the left side of the enclosing wand.
pub const WAND_LABEL: &str = "lhs";
