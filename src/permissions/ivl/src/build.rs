//! Short ways to make the nodes that a lowering makes up.

use std::borrow::Borrow;

use heaplight_source::Span;
use num_bigint::BigInt;

use crate::*;

/// Makes nodes that have this span.
#[derive(Clone, Copy)]
pub struct At(pub Span);

impl At {
    /// Makes bookkeeping, which shows no step.
    pub fn hidden(self) -> At {
        At(Span { start: self.0.start, end: self.0.start })
    }

    pub fn expression(self, kind: ExpressionKind, ty: Type) -> Expression {
        Expression::new(kind, ty, self.0)
    }

    pub fn operation(self, operator: Operator, operands: Vec<Expression>, ty: Type) -> Expression {
        self.expression(ExpressionKind::Operation(operator, operands), ty)
    }

    pub fn boolean(self, value: bool) -> Expression {
        self.expression(ExpressionKind::Bool(value), Type::Bool)
    }

    pub fn number(self, value: impl Into<BigInt>, ty: Type) -> Expression {
        self.expression(ExpressionKind::Number(value.into()), ty)
    }

    pub fn int(self, value: impl Into<BigInt>) -> Expression {
        self.number(value, Type::Int)
    }

    pub fn rational(self, value: impl Into<BigInt>) -> Expression {
        self.number(value, Type::Perm)
    }

    pub fn fraction(self, numerator: impl Into<BigInt>, denominator: u32) -> Expression {
        self.arithmetic(Operator::Divide, self.rational(numerator), self.rational(denominator))
    }

    pub fn null(self) -> Expression {
        self.expression(ExpressionKind::Null, Type::Ref)
    }

    /// `null` or 0, whichever has the type.
    pub fn zero(self, ty: &Type) -> Expression {
        match ty {
            Type::Ref => self.null(),
            _ => self.number(0, ty.clone()),
        }
    }

    pub fn variable(self, variable: &Variable) -> Expression {
        self.expression(ExpressionKind::Variable(variable.clone()), variable.ty.clone())
    }

    pub fn arithmetic(self, operator: Operator, left: Expression, right: Expression) -> Expression {
        let ty = left.ty.clone();
        self.operation(operator, vec![left, right], ty)
    }

    /// A binary operation that gives a `Bool`.
    pub fn test(self, left: Expression, operator: Operator, right: Expression) -> Expression {
        self.operation(operator, vec![left, right], Type::Bool)
    }

    pub fn equal(self, left: &Expression, right: &Expression) -> Expression {
        self.test(left.clone(), Operator::Equal, right.clone())
    }

    pub fn less(self, left: &Expression, right: &Expression) -> Expression {
        self.test(left.clone(), Operator::Less, right.clone())
    }

    pub fn at_most(self, left: &Expression, right: &Expression) -> Expression {
        self.test(left.clone(), Operator::LessEqual, right.clone())
    }

    pub fn contains(self, element: &Expression, sequence: &Expression) -> Expression {
        self.test(element.clone(), Operator::Contains, sequence.clone())
    }

    pub fn is_zero(self, value: &Expression) -> Expression {
        self.equal(value, &self.zero(&value.ty))
    }

    pub fn is_nonzero(self, value: &Expression) -> Expression {
        self.not(self.is_zero(value))
    }

    pub fn is_positive(self, value: impl Borrow<Expression>) -> Expression {
        let value = value.borrow();
        self.test(value.clone(), Operator::Greater, self.zero(&value.ty))
    }

    pub fn is_negative(self, value: &Expression) -> Expression {
        self.less(value, &self.zero(&value.ty))
    }

    pub fn is_nonnegative(self, value: &Expression) -> Expression {
        self.at_most(&self.zero(&value.ty), value)
    }

    pub fn not(self, operand: Expression) -> Expression {
        self.operation(Operator::Not, vec![operand], Type::Bool)
    }

    pub fn all(self, parts: impl IntoIterator<Item: Borrow<Expression>>) -> Expression {
        self.junction(Operator::And, true, parts)
    }

    pub fn any(self, parts: impl IntoIterator<Item: Borrow<Expression>>) -> Expression {
        self.junction(Operator::Or, false, parts)
    }

    fn junction(
        self,
        operator: Operator,
        neutral: bool,
        parts: impl IntoIterator<Item: Borrow<Expression>>,
    ) -> Expression {
        let parts = parts.into_iter().map(|part| part.borrow().clone());
        let parts: Vec<Expression> = parts.filter(|part| !part.is(neutral)).collect();
        if parts.is_empty() { self.boolean(neutral) } else { self.balanced(operator, &parts) }
    }

    /// At least one operand, joined by an associative operator in a tree that is not deep.
    pub fn balanced(self, operator: Operator, parts: &[Expression]) -> Expression {
        if let [only] = parts {
            return only.clone();
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        self.arithmetic(operator, self.balanced(operator, left), self.balanced(operator, right))
    }

    /// The conclusion, under all of the conditions.
    pub fn given(self, conditions: &[Expression], conclusion: Expression) -> Expression {
        match conditions {
            [] => conclusion,
            _ => self.test(self.all(conditions), Operator::Implies, conclusion),
        }
    }

    /// Leaves the premise out if either side is `true`, so it is not checked to be defined then.
    pub fn implies(self, premise: Expression, conclusion: Expression) -> Expression {
        if premise.is(true) || conclusion.is(true) {
            return conclusion;
        }
        self.test(premise, Operator::Implies, conclusion)
    }

    pub fn choose(
        self,
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    ) -> Expression {
        if condition.is(true) {
            return then;
        }
        let ty = then.ty.clone();
        self.operation(Operator::Conditional, vec![condition, then, otherwise], ty)
    }

    /// The amount where the condition holds, and none elsewhere.
    pub fn only_if(self, condition: Expression, amount: Expression) -> Expression {
        self.choose(condition, amount, self.rational(0))
    }

    /// The value of the last entry whose key is `key`.
    pub fn look_up(
        self,
        key: &Expression,
        entries: impl IntoIterator<Item = (Expression, Expression)>,
        otherwise: Expression,
    ) -> Expression {
        let add = |earlier, (own, value)| self.choose(self.equal(&own, key), value, earlier);
        entries.into_iter().fold(otherwise, add)
    }

    pub fn bind(self, variable: &Variable, value: &Expression, body: Expression) -> Expression {
        let ty = body.ty.clone();
        let kind = ExpressionKind::Let { variable: variable.clone(), value: value.clone(), body };
        self.expression(kind, ty)
    }

    pub fn old(self, moment: Moment, inner: Expression) -> Expression {
        let ty = inner.ty.clone();
        self.expression(ExpressionKind::Old(moment, inner), ty)
    }

    pub fn asserting(self, assertion: Assertion, body: Expression) -> Expression {
        let ty = body.ty.clone();
        self.expression(ExpressionKind::Asserting(assertion, body), ty)
    }

    pub fn quantifier(
        self,
        universal: bool,
        variables: Vec<Variable>,
        body: Expression,
    ) -> Expression {
        let quantifier = Quantifier { universal, variables, triggers: Vec::new(), body };
        self.expression(ExpressionKind::Quantifier(quantifier), Type::Bool)
    }

    /// With no variables, this is the body alone.
    pub fn forall(
        self,
        variables: &[Variable],
        triggers: Vec<Trigger>,
        body: Expression,
    ) -> Expression {
        if variables.is_empty() {
            return body;
        }
        let quantifier =
            Quantifier { universal: true, variables: variables.into(), triggers, body };
        self.expression(ExpressionKind::Quantifier(quantifier), Type::Bool)
    }

    pub fn location(self, resource: Resource, receiver: &Expression) -> Location {
        Location { resource, arguments: vec![receiver.clone()], span: self.0 }
    }

    pub fn field(self, field: FieldId, receiver: &Expression) -> Location {
        self.location(Resource::Field(field), receiver)
    }

    pub fn read(self, location: Location, ty: Type) -> Expression {
        self.expression(ExpressionKind::Read(location), ty)
    }

    pub fn held(self, location: Location) -> Expression {
        self.expression(ExpressionKind::Permission(location), Type::Perm)
    }

    pub fn assertion(self, kind: AssertionKind) -> Assertion {
        Assertion::new(kind, self.0)
    }

    pub fn fact(self, fact: Expression) -> Assertion {
        let is_hidden = self.0.start == self.0.end;
        self.assertion(AssertionKind::Pure(if is_hidden { self.moved(&fact) } else { fact }))
    }

    /// Gives this span to each part of a fact that the engines make a path condition of.
    fn moved(self, fact: &Expression) -> Expression {
        use Operator::{And, Conditional, Implies};
        match &*fact.kind {
            ExpressionKind::Operation(operator @ (And | Implies | Conditional), operands) => {
                let operands = operands.iter().map(|operand| self.moved(operand)).collect();
                self.operation(*operator, operands, fact.ty.clone())
            }
            ExpressionKind::Let { variable, value, body } => {
                self.bind(variable, value, self.moved(body))
            }
            _ => Expression { span: self.0, ..fact.clone() },
        }
    }

    pub fn access(self, location: Location, amount: Expression) -> Assertion {
        self.assertion(AssertionKind::Access(Access { location, amount }))
    }

    pub fn separate(self, mut parts: Vec<Assertion>) -> Assertion {
        if parts.len() == 1 { parts.remove(0) } else { self.assertion(AssertionKind::All(parts)) }
    }

    pub fn explained(self, id: &str, sentence: impl Into<Name>, body: Assertion) -> Assertion {
        self.assertion(AssertionKind::Explained(Wording::new(id, sentence), body))
    }

    /// A fact, with the reason to give if it might not hold.
    pub fn demand(self, fact: Expression, id: &str, sentence: impl Into<Name>) -> Assertion {
        self.explained(id, sentence, self.fact(fact))
    }

    pub fn either_way(self, inhaled: Assertion, exhaled: Assertion) -> Assertion {
        self.assertion(AssertionKind::InhaleExhale(inhaled, exhaled))
    }

    /// A fact that the source language guarantees: it is learned, and never has to be proved.
    pub fn assumed(self, fact: Expression) -> Assertion {
        self.either_way(self.fact(fact), self.separate(Vec::new()))
    }

    pub fn statement(self, kind: StatementKind) -> Statement {
        Statement::new(kind, self.0)
    }

    /// Bookkeeping, which shows no step unless it fails.
    pub fn silently(self, body: Vec<Statement>) -> Statement {
        self.statement(StatementKind::Lowered(Lowered {
            sentence: None,
            attempt: None,
            unchecked: false,
            body,
        }))
    }

    /// Bookkeeping that repeats expressions which are checked where the user wrote them.
    pub fn unchecked(self, body: Vec<Statement>) -> Statement {
        self.statement(StatementKind::Lowered(Lowered {
            sentence: None,
            attempt: None,
            unchecked: true,
            body,
        }))
    }

    /// Declares a variable with its value.
    pub fn define(self, variable: &Variable, value: Expression) -> [Statement; 2] {
        [StatementKind::Declare(variable.clone()), StatementKind::Assign(variable.clone(), value)]
            .map(|kind| self.statement(kind))
    }
}

impl Wording {
    pub fn new(id: &str, sentence: impl Into<Name>) -> Wording {
        Wording { id: id.into(), sentence: sentence.into() }
    }
}

impl Expression {
    /// Whether it is this very constant.
    pub fn is(&self, value: bool) -> bool {
        matches!(*self.kind, ExpressionKind::Bool(own) if own == value)
    }

    pub fn as_variable(&self) -> Option<&Variable> {
        match &*self.kind {
            ExpressionKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// Whether it is so small that it may be repeated.
    pub fn is_atom(&self) -> bool {
        use ExpressionKind::{Bool, Null, Number, Variable};
        matches!(*self.kind, Bool(_) | Number(_) | Null | Variable(_))
    }
}
