//! Short ways to make nodes of the permission language. They fold what is constant.

use heaplight_ivl::*;
use heaplight_source::Span;
use num_bigint::BigInt;

/// Makes nodes that have this span.
#[derive(Clone, Copy)]
pub struct At(pub Span);

impl At {
    /// Makes bookkeeping, which shows no step.
    pub fn quiet(self) -> At {
        At(Span { start: self.0.start, end: self.0.start })
    }

    pub fn expression(self, kind: ExpressionKind, ty: Type) -> Expression {
        Expression::new(kind, ty, self.0)
    }

    pub fn operation(self, operator: Operator, operands: Vec<Expression>, ty: Type) -> Expression {
        self.expression(ExpressionKind::Operation(operator, operands), ty)
    }

    pub fn truth(self, value: bool) -> Expression {
        self.expression(ExpressionKind::Bool(value), Type::Bool)
    }

    pub fn int(self, value: i32) -> Expression {
        self.expression(ExpressionKind::Number(value.into()), Type::Int)
    }

    /// An amount, or a lock level.
    pub fn rational(self, value: impl Into<BigInt>) -> Expression {
        self.expression(ExpressionKind::Number(value.into()), Type::Perm)
    }

    pub fn fraction(self, numerator: impl Into<BigInt>, denominator: u32) -> Expression {
        self.arithmetic(Operator::Divide, self.rational(numerator), self.rational(denominator))
    }

    pub fn null(self) -> Expression {
        self.expression(ExpressionKind::Null, Type::Ref)
    }

    /// `null` or 0, whichever has the type.
    pub fn nothing(self, ty: &Type) -> Expression {
        match ty {
            Type::Ref => self.null(),
            _ => self.expression(ExpressionKind::Number(0.into()), ty.clone()),
        }
    }

    pub fn value(self, variable: &Variable) -> Expression {
        self.expression(ExpressionKind::Variable(variable.clone()), variable.ty.clone())
    }

    pub fn arithmetic(self, operator: Operator, left: Expression, right: Expression) -> Expression {
        let ty = left.ty.clone();
        self.operation(operator, vec![left, right], ty)
    }

    fn test(self, operator: Operator, left: &Expression, right: &Expression) -> Expression {
        self.operation(operator, vec![left.clone(), right.clone()], Type::Bool)
    }

    pub fn equal(self, left: &Expression, right: &Expression) -> Expression {
        self.test(Operator::Equal, left, right)
    }

    pub fn less(self, left: &Expression, right: &Expression) -> Expression {
        self.test(Operator::Less, left, right)
    }

    pub fn at_most(self, left: &Expression, right: &Expression) -> Expression {
        self.test(Operator::LessEqual, left, right)
    }

    pub fn contains(self, element: &Expression, sequence: &Expression) -> Expression {
        self.test(Operator::Contains, element, sequence)
    }

    pub fn is_nothing(self, value: &Expression) -> Expression {
        self.equal(value, &self.nothing(&value.ty))
    }

    pub fn is_something(self, value: &Expression) -> Expression {
        self.not(self.is_nothing(value))
    }

    pub fn positive(self, value: &Expression) -> Expression {
        self.less(&self.nothing(&value.ty), value)
    }

    pub fn negative(self, value: &Expression) -> Expression {
        self.less(value, &self.nothing(&value.ty))
    }

    pub fn not_negative(self, value: &Expression) -> Expression {
        self.at_most(&self.nothing(&value.ty), value)
    }

    /// Even a thousand times `small` is less than `large`.
    pub fn far_below(self, small: &Expression, large: &Expression) -> Expression {
        self.less(&self.arithmetic(Operator::Multiply, self.rational(1000), small.clone()), large)
    }

    pub fn not(self, operand: Expression) -> Expression {
        self.operation(Operator::Not, vec![operand], Type::Bool)
    }

    pub fn all(self, parts: impl IntoIterator<Item = Expression>) -> Expression {
        self.junction(Operator::And, true, parts)
    }

    pub fn any(self, parts: impl IntoIterator<Item = Expression>) -> Expression {
        self.junction(Operator::Or, false, parts)
    }

    fn junction(
        self,
        operator: Operator,
        neutral: bool,
        parts: impl IntoIterator<Item = Expression>,
    ) -> Expression {
        let parts: Vec<Expression> = parts.into_iter().filter(|it| !is(it, neutral)).collect();
        if parts.is_empty() { self.truth(neutral) } else { self.balanced(operator, &parts) }
    }

    /// At least one operand, joined by an associative operator in a tree that is not deep.
    pub fn balanced(self, operator: Operator, parts: &[Expression]) -> Expression {
        if let [only] = parts {
            return only.clone();
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        self.arithmetic(operator, self.balanced(operator, left), self.balanced(operator, right))
    }

    pub fn implies(self, premise: Expression, conclusion: Expression) -> Expression {
        if is(&premise, true) || is(&conclusion, true) {
            return conclusion;
        }
        self.test(Operator::Implies, &premise, &conclusion)
    }

    pub fn choice(
        self,
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    ) -> Expression {
        if is(&condition, true) {
            return then;
        }
        let ty = then.ty.clone();
        self.operation(Operator::Conditional, vec![condition, then, otherwise], ty)
    }

    /// The value of the last entry whose key is `key`.
    pub fn look_up(
        self,
        key: &Expression,
        entries: impl IntoIterator<Item = (Expression, Expression)>,
        otherwise: Expression,
    ) -> Expression {
        let add = |earlier, (own, value)| self.choice(self.equal(&own, key), value, earlier);
        entries.into_iter().fold(otherwise, add)
    }

    pub fn binding(self, variable: Variable, value: Expression, body: Expression) -> Expression {
        let ty = body.ty.clone();
        self.expression(ExpressionKind::Let { variable, value, body }, ty)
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
        let is_quiet = self.0.start == self.0.end;
        self.assertion(AssertionKind::Pure(if is_quiet { self.moved(&fact) } else { fact }))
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
                self.binding(variable.clone(), value.clone(), self.moved(body))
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
        self.assertion(AssertionKind::Explained(wording(id, sentence), body))
    }

    /// A fact, with the reason to give if it might not hold.
    pub fn demand(self, fact: Expression, id: &str, sentence: impl Into<Name>) -> Assertion {
        self.explained(id, sentence, self.fact(fact))
    }

    pub fn either_way(self, inhaled: Assertion, exhaled: Assertion) -> Assertion {
        self.assertion(AssertionKind::InhaleExhale(inhaled, exhaled))
    }

    /// A fact that Chalice's rules guarantee: it is learned, and never has to be proved.
    pub fn given(self, fact: Expression) -> Assertion {
        self.either_way(self.fact(fact), self.separate(Vec::new()))
    }
}

pub fn wording(id: &str, sentence: impl Into<Name>) -> Wording {
    Wording { id: id.into(), sentence: sentence.into() }
}

pub fn is(expression: &Expression, value: bool) -> bool {
    matches!(*expression.kind, ExpressionKind::Bool(own) if own == value)
}

pub fn variable_of(expression: &Expression) -> Option<&Variable> {
    match &*expression.kind {
        ExpressionKind::Variable(variable) => Some(variable),
        _ => None,
    }
}

/// Whether an expression is so small that it may be repeated.
pub fn is_atom(expression: &Expression) -> bool {
    use ExpressionKind::{Bool, Null, Number, Variable};
    matches!(*expression.kind, Bool(_) | Number(_) | Null | Variable(_))
}
