//! A checked program: names are resolved, and every term has a type.

use std::rc::Rc;

use heaplight_ivl::{FieldId, FunctionId, MethodId, Name, Operator, PredicateId, Resource};
use heaplight_source::Span;
use num_bigint::BigInt;

pub use crate::syntax::{Bounds, Modifiers, MonitorOperation};

/// The level of an object or a channel in the lock order.
pub const MU: FieldId = FieldId(0);
/// Whether the thread of a token has yet to be joined.
pub const JOINABLE: FieldId = FieldId(1);

#[derive(Debug, Default)]
pub struct Program {
    pub classes: Vec<Class>,
    pub fields: Vec<Field>,
    pub predicates: Vec<Predicate>,
    pub functions: Vec<Routine>,
    pub methods: Vec<Routine>,
    pub features: Features,
}

/// What occurs anywhere in a program. The lowering leaves out the bookkeeping for the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    pub levels: bool,
    pub holds: bool,
    pub counting: bool,
    pub fractions: bool,
    pub eval: bool,
    /// A two-state monitor invariant, or an `eval` that looks back at a monitor.
    pub history: bool,
}

/// A channel is a class whose invariant is the `where` clause of its messages.
#[derive(Debug)]
pub struct Class {
    pub name: Name,
    pub external: bool,
    pub fields: Vec<FieldId>,
    pub invariants: Vec<Term>,
    pub invariant_span: Span,
    pub message: Option<Vec<Local>>,
}

#[derive(Debug)]
pub struct Field {
    pub name: Name,
    pub ty: Type,
    pub modifiers: Modifiers,
}

#[derive(Debug)]
pub struct Predicate {
    pub name: Name,
    pub span: Span,
    pub body: Term,
}

/// A method or a function. A function has one result, and a definition instead of a body.
#[derive(Debug)]
pub struct Routine {
    pub name: Name,
    pub name_span: Span,
    pub class: usize,
    pub span: Span,
    /// The first is `this`.
    pub parameters: Vec<Local>,
    pub results: Vec<Local>,
    pub contract: Contract,
    pub definition: Option<Term>,
    pub body: Vec<Statement>,
}

#[derive(Debug, Default)]
pub struct Contract {
    pub preconditions: Vec<Term>,
    pub postconditions: Vec<Term>,
    pub invariants: Vec<Term>,
    pub lock_changes: Vec<Term>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Text,
    Level,
    Amount,
    Null,
    Object,
    Class(usize),
    Token(MethodId),
    Sequence(Rc<Type>),
    /// Fits every type: the elements of `[]`, and a term whose error is already reported.
    Any,
}

#[derive(Clone, Debug)]
pub struct Local {
    /// Unique in its member.
    pub name: Name,
    pub ty: Type,
    pub modifiers: Modifiers,
    /// A `ghost const` that is declared before it is assigned, and has that value all along.
    pub prophecy: bool,
}

/// An expression, an assertion or a permission amount.
#[derive(Clone, Debug)]
pub struct Term {
    pub kind: TermKind,
    pub operands: Vec<Term>,
    pub ty: Type,
    pub span: Span,
    /// False for a permission or a credit, and for an assertion that has one as a part.
    pub pure: bool,
}

#[derive(Clone, Debug)]
pub enum TermKind {
    Bool(bool),
    Number(BigInt),
    Null,
    Local(Local),
    Assigned(Local),
    Operation(Operator),
    Read(FieldId),
    Apply(FunctionId),
    Old,
    /// Operands: the sequence that the variables range over, if any, and the body.
    Quantifier {
        universal: bool,
        variables: Vec<Local>,
    },
    /// Operands: an `Access`, and the body.
    Unfolding,
    WaitLevel,
    /// `<<` on two levels, or on `waitlevel` and a token.
    Below,
    Holds {
        read: bool,
    },
    /// Operands: the monitor or token, the body, and for a fork the arguments that are given.
    Eval(Moment),
    /// Operands: the receiver and the amount.
    Access(Resource),
    /// `acc(s[*].f)`. Operands: the sequence and the amount.
    AccessEach(FieldId),
    /// Operands: the channel and the number.
    Credit,
    Amount(Amount),
}

#[derive(Clone, Debug)]
pub enum Moment {
    Acquire,
    Release,
    /// With the positions of the parameters for which arguments are given.
    Fork(MethodId, Vec<usize>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Amount {
    /// The operand, in percent.
    Percent,
    /// `rd`: the fraction of the enclosing method, loop, predicate, monitor or channel.
    Read,
    /// The one fraction that `rd` means in all predicates, monitors and channels.
    Shared,
    /// The fraction that `rd` means in the thread of the operand, a token.
    Thread,
    /// As many infinitesimal amounts as the operand says.
    Count,
    /// `rd*`: some positive fraction.
    Star,
}

#[derive(Debug)]
pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

#[derive(Debug)]
pub enum StatementKind {
    Declare(Local),
    /// The target is a `Local` or a `Read`.
    Assign(Term, Term),
    New {
        target: Term,
        class: usize,
        fields: Vec<(FieldId, Term)>,
        bounds: Bounds<Term>,
    },
    Call(Call, Vec<Local>),
    Fork(Call, Option<Local>),
    Join(Term, MethodId, Vec<Local>),
    /// The first term is the channel.
    Send(Vec<Term>),
    Receive(Term, Vec<Local>),
    Assert(Term),
    Assume(Term),
    Fold(Term),
    Unfold(Term),
    Monitor(MonitorOperation, Term, Bounds<Term>),
    Lock {
        read: bool,
        object: Term,
        body: Vec<Statement>,
    },
    If(Term, Vec<Statement>, Vec<Statement>),
    While(Term, Contract, Vec<Statement>),
    Block(Vec<Statement>),
}

#[derive(Debug)]
pub struct Call {
    pub method: MethodId,
    /// The first is the receiver.
    pub arguments: Vec<Term>,
}

/// A permission or a credit in an assertion, and the conditions that it stands under.
pub struct Guarded<'a> {
    pub guards: Vec<(&'a Term, bool)>,
    pub part: &'a Term,
}

/// The statements and all inside them, outer ones first.
pub fn substatements(statements: &[Statement]) -> impl Iterator<Item = &Statement> {
    let mut waiting: Vec<&Statement> = statements.iter().rev().collect();
    std::iter::from_fn(move || {
        let statement = waiting.pop()?;
        match &statement.kind {
            StatementKind::If(_, then, otherwise) => {
                waiting.extend(then.iter().chain(otherwise).rev())
            }
            StatementKind::Lock { body, .. }
            | StatementKind::While(_, _, body)
            | StatementKind::Block(body) => waiting.extend(body.iter().rev()),
            _ => {}
        }
        Some(statement)
    })
}

impl Statement {
    /// The terms that running it evaluates, without those of specifications and inner statements.
    pub fn executed_terms(&self) -> Vec<&Term> {
        use StatementKind::*;
        match &self.kind {
            Assign(target, value) => target.operands.iter().chain([value]).collect(),
            New { target, fields, .. } => {
                fields.iter().map(|(_, value)| value).chain(&target.operands).collect()
            }
            Call(call, _) | Fork(call, _) => call.arguments.iter().collect(),
            Send(terms) => terms.iter().collect(),
            Join(term, ..)
            | Receive(term, _)
            | Monitor(_, term, _)
            | Lock { object: term, .. }
            | If(term, ..)
            | While(term, ..) => vec![term],
            Declare(_) | Assert(_) | Assume(_) | Fold(_) | Unfold(_) | Block(_) => Vec::new(),
        }
    }
}

impl Term {
    pub fn new(kind: TermKind, operands: Vec<Term>, ty: Type, span: Span) -> Term {
        let pure = match kind {
            TermKind::Access(_) | TermKind::AccessEach(_) | TermKind::Credit => false,
            TermKind::Operation(_) => operands.iter().all(|operand| operand.pure),
            _ => true,
        };
        Term { kind, operands, ty, span, pure }
    }

    /// The amount of 100 percent.
    pub fn full_amount(span: Span) -> Term {
        let all = Term::new(TermKind::Number(100.into()), Vec::new(), Type::Int, span);
        Term::new(TermKind::Amount(Amount::Percent), vec![all], Type::Amount, span)
    }

    /// The assertion, with `true` for each permission and credit.
    pub fn without_permissions(self) -> Term {
        match self.kind {
            _ if self.pure => self,
            TermKind::Operation(_) => {
                let operands = self.operands.into_iter().map(Term::without_permissions).collect();
                Term::new(self.kind, operands, self.ty, self.span)
            }
            _ => Term::new(TermKind::Bool(true), Vec::new(), Type::Bool, self.span),
        }
    }

    /// This term and all below it, parents first.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut waiting = vec![self];
        std::iter::from_fn(move || {
            waiting.pop().inspect(|term| waiting.extend(term.operands.iter().rev()))
        })
    }

    pub fn mentions(&self, test: impl Fn(&TermKind) -> bool) -> bool {
        self.subterms().any(|term| test(&term.kind))
    }

    pub fn mentions_amount(&self, amount: Amount) -> bool {
        self.mentions(|kind| matches!(kind, TermKind::Amount(own) if *own == amount))
    }

    pub fn is_amount(&self, amount: Amount) -> bool {
        matches!(self.kind, TermKind::Amount(own) if own == amount)
    }

    /// Whether this amount is written as 100 percent, or left out.
    pub fn is_full(&self) -> bool {
        self.is_amount(Amount::Percent)
            && matches!(&self.operands[0].kind, TermKind::Number(number) if *number == 100.into())
    }

    /// Whether this is a `credit` whose number is no literal, and so may be negative.
    pub fn may_be_debt(&self) -> bool {
        matches!(self.kind, TermKind::Credit)
            && !matches!(self.operands[1].kind, TermKind::Number(_))
    }

    /// Whether this is `credit(c, -n)`.
    pub fn is_written_as_debt(&self) -> bool {
        self.may_be_debt() && matches!(self.operands[1].kind, TermKind::Operation(Operator::Negate))
    }

    pub fn is_this(&self) -> bool {
        matches!(&self.kind, TermKind::Local(local) if &*local.name == "this")
    }

    pub fn resource(&self) -> Option<Resource> {
        match self.kind {
            TermKind::Access(resource) => Some(resource),
            TermKind::AccessEach(field) => Some(Resource::Field(field)),
            _ => None,
        }
    }

    pub fn predicate(&self) -> Option<PredicateId> {
        match self.kind {
            TermKind::Access(Resource::Predicate(predicate)) => Some(predicate),
            _ => None,
        }
    }
}

pub fn mentions(terms: &[Term], test: impl Fn(&TermKind) -> bool) -> bool {
    terms.iter().any(|term| term.mentions(&test))
}

/// The permissions and credits of some assertions, from left to right.
pub fn resources(claims: &[Term]) -> Vec<Guarded<'_>> {
    let mut found = Vec::new();
    for claim in claims {
        collect_resources(claim, &mut Vec::new(), &mut found);
    }
    found
}

fn collect_resources<'a>(
    claim: &'a Term,
    guards: &mut Vec<(&'a Term, bool)>,
    found: &mut Vec<Guarded<'a>>,
) {
    match claim.kind {
        _ if claim.pure => {}
        TermKind::Operation(Operator::And) => {
            for part in &claim.operands {
                collect_resources(part, guards, found);
            }
        }
        TermKind::Operation(_) => {
            for (arm, holds) in claim.operands[1..].iter().zip([true, false]) {
                guards.push((&claim.operands[0], holds));
                collect_resources(arm, guards, found);
                guards.pop();
            }
        }
        _ => found.push(Guarded { guards: guards.clone(), part: claim }),
    }
}
