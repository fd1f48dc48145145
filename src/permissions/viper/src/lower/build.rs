//! Shorthands for the expressions and statements that lowering makes up.

use heaplight_ivl::*;
use heaplight_source::Span;

/// Builds nodes that all point at one place.
#[derive(Clone, Copy)]
pub struct At(pub Span);

impl At {
    /// A place with no extent: a statement there shows no step.
    pub fn hidden(self) -> At {
        At(Span { end: self.0.start, ..self.0 })
    }

    pub fn expression(self, kind: ExpressionKind, ty: Type) -> Expression {
        Expression::new(kind, ty, self.0)
    }

    pub fn boolean(self, value: bool) -> Expression {
        self.expression(ExpressionKind::Bool(value), Type::Bool)
    }

    pub fn number(self, value: usize, ty: Type) -> Expression {
        self.expression(ExpressionKind::Number(value.into()), ty)
    }

    pub fn variable(self, variable: &Variable) -> Expression {
        self.expression(ExpressionKind::Variable(variable.clone()), variable.ty.clone())
    }

    pub fn operation(self, operator: Operator, operands: Vec<Expression>, ty: Type) -> Expression {
        self.expression(ExpressionKind::Operation(operator, operands), ty)
    }

    /// A binary operation that gives a `Bool`.
    pub fn test(self, left: Expression, operator: Operator, right: Expression) -> Expression {
        self.operation(operator, vec![left, right], Type::Bool)
    }

    pub fn not(self, operand: Expression) -> Expression {
        self.operation(Operator::Not, vec![operand], Type::Bool)
    }

    pub fn is_positive(self, amount: Expression) -> Expression {
        self.test(amount, Operator::Greater, self.number(0, Type::Perm))
    }

    pub fn choose(
        self,
        condition: Expression,
        then: Expression,
        otherwise: Expression,
    ) -> Expression {
        let ty = then.ty.clone();
        self.operation(Operator::Conditional, vec![condition, then, otherwise], ty)
    }

    /// The amount where the condition holds, and none elsewhere.
    pub fn only_if(self, condition: Expression, amount: Expression) -> Expression {
        self.choose(condition, amount, self.number(0, Type::Perm))
    }

    pub fn all(self, parts: &[Expression]) -> Expression {
        self.balanced(Operator::And, parts)
    }

    pub fn any(self, parts: &[Expression]) -> Expression {
        self.balanced(Operator::Or, parts)
    }

    fn balanced(self, operator: Operator, parts: &[Expression]) -> Expression {
        match parts {
            [] => self.boolean(operator == Operator::And),
            [only] => only.clone(),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                self.test(self.balanced(operator, left), operator, self.balanced(operator, right))
            }
        }
    }

    pub fn given(self, conditions: &[Expression], conclusion: Expression) -> Expression {
        match conditions {
            [] => conclusion,
            _ => self.test(self.all(conditions), Operator::Implies, conclusion),
        }
    }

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

    pub fn bind(self, variable: &Variable, value: &Expression, body: Expression) -> Expression {
        let ty = body.ty.clone();
        self.expression(
            ExpressionKind::Let { variable: variable.clone(), value: value.clone(), body },
            ty,
        )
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
