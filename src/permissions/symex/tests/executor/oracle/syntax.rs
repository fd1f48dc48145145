//! The part of Viper that is generated.

use std::fmt::{Display, Formatter, Result};

pub const DECLARATIONS: &str = "field f: Int
field n: Ref
predicate cell(x: Ref) { acc(x.f, 1/2) && x.f >= 0 }
predicate link(x: Ref) { acc(x.n) && (x.n != null ==> acc(x.n.f, 1/2)) }
function get(x: Ref): Int requires cell(x) { unfolding cell(x) in x.f }
";

pub const PARAMETERS: &str = "x: Ref, y: Ref, z: Ref, b: Bool, s: Set[Ref]";

#[derive(Clone)]
pub enum Reference {
    Null,
    Parameter(usize),
    Next(Box<Reference>),
}

#[derive(Clone)]
pub enum Number {
    Literal(i64),
    Local,
    Field(Reference),
    Old(Reference),
    Get(Reference),
    Successor(Box<Number>),
}

#[derive(Clone)]
pub enum Condition {
    Flag,
    Same(Reference, Reference),
    Member(Reference),
    AtMost(Number, Number),
    Equal(Number, Number),
    /// At least so many quarters are held.
    Holds(Resource, Reference, u64),
    AllPositive,
    Not(Box<Condition>),
    Either(Box<Condition>, Box<Condition>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Resource {
    F,
    N,
    Cell,
    Link,
}

#[derive(Clone, Copy)]
pub enum Share {
    Quarters(u64),
    Wildcard,
}

#[derive(Clone)]
pub enum Assertion {
    Pure(Condition),
    Access(Resource, Reference, Share),
    /// For each member of the set.
    Each(Resource, Share),
    Both(Box<Assertion>, Box<Assertion>),
    Implies(Condition, Box<Assertion>),
}

#[derive(Clone)]
pub enum Statement {
    Inhale(Assertion),
    Exhale(Assertion),
    Assert(Assertion),
    Assign(Number),
    Write(Reference, Number),
    Relink(Reference, Reference),
    Fold(Resource, Reference, Share),
    Unfold(Resource, Reference, Share),
    If(Condition, Box<Statement>, Box<Statement>),
    /// Runs the body twice, with only the invariant's permissions.
    Loop(Assertion, Box<Statement>),
}

fn location(resource: Resource, receiver: &dyn Display) -> String {
    match resource {
        Resource::F => format!("{receiver}.f"),
        Resource::N => format!("{receiver}.n"),
        Resource::Cell => format!("cell({receiver})"),
        Resource::Link => format!("link({receiver})"),
    }
}

fn access(resource: Resource, receiver: &dyn Display, share: Share) -> String {
    match share {
        Share::Quarters(count) => format!("acc({}, {count}/4)", location(resource, receiver)),
        Share::Wildcard => format!("acc({}, wildcard)", location(resource, receiver)),
    }
}

impl Display for Reference {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Reference::Null => write!(out, "null"),
            Reference::Parameter(index) => write!(out, "{}", ["x", "y", "z"][*index]),
            Reference::Next(inner) => write!(out, "{inner}.n"),
        }
    }
}

impl Display for Number {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Number::Literal(value) => write!(out, "{value}"),
            Number::Local => write!(out, "k"),
            Number::Field(receiver) => write!(out, "{receiver}.f"),
            Number::Old(receiver) => write!(out, "old[start]({receiver}.f)"),
            Number::Get(receiver) => write!(out, "get({receiver})"),
            Number::Successor(inner) => write!(out, "{inner} + 1"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Condition::Flag => write!(out, "b"),
            Condition::Same(left, right) => write!(out, "{left} == {right}"),
            Condition::Member(element) => write!(out, "{element} in s"),
            Condition::AtMost(left, right) => write!(out, "{left} <= {right}"),
            Condition::Equal(left, right) => write!(out, "{left} == {right}"),
            Condition::Holds(resource, receiver, count) => {
                write!(out, "perm({}) >= {count}/4", location(*resource, receiver))
            }
            Condition::AllPositive => write!(out, "(forall r: Ref :: r in s ==> r.f > 0)"),
            Condition::Not(inner) => write!(out, "!({inner})"),
            Condition::Either(left, right) => write!(out, "({left} || {right})"),
        }
    }
}

impl Display for Assertion {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Assertion::Pure(condition) => write!(out, "{condition}"),
            Assertion::Access(resource, receiver, share) => {
                write!(out, "{}", access(*resource, receiver, *share))
            }
            Assertion::Each(resource, share) => {
                write!(out, "(forall r: Ref :: r in s ==> {})", access(*resource, &"r", *share))
            }
            Assertion::Both(left, right) => write!(out, "{left} && {right}"),
            Assertion::Implies(condition, body) => write!(out, "({condition} ==> {body})"),
        }
    }
}

impl Display for Statement {
    fn fmt(&self, out: &mut Formatter) -> Result {
        match self {
            Statement::Inhale(assertion) => write!(out, "inhale {assertion}"),
            Statement::Exhale(assertion) => write!(out, "exhale {assertion}"),
            Statement::Assert(assertion) => write!(out, "assert {assertion}"),
            Statement::Assign(value) => write!(out, "k := {value}"),
            Statement::Write(receiver, value) => write!(out, "{receiver}.f := {value}"),
            Statement::Relink(receiver, target) => write!(out, "{receiver}.n := {target}"),
            Statement::Fold(resource, receiver, share) => {
                write!(out, "fold {}", access(*resource, receiver, *share))
            }
            Statement::Unfold(resource, receiver, share) => {
                write!(out, "unfold {}", access(*resource, receiver, *share))
            }
            Statement::If(condition, then, otherwise) => {
                write!(out, "if ({condition}) {{ {then} }} else {{ {otherwise} }}")
            }
            Statement::Loop(invariant, body) => {
                write!(out, "i := 0; while (i < 2) invariant {invariant} {{ {body}; i := i + 1 }}")
            }
        }
    }
}
