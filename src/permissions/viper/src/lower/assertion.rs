use heaplight_ivl::{self as ivl, Assertion, AssertionKind, At, Resource};

use super::Lowering;
use super::assume::over_held_amounts;
use crate::lexer::Token;
use crate::syntax::*;

/// What encloses one part of a `forall` that holds permissions.
#[derive(Clone, Default)]
struct Enclosing {
    variables: Vec<ivl::Variable>,
    triggers: Vec<ivl::Trigger>,
    conditions: Vec<ivl::Expression>,
    /// Outermost first.
    lets: Vec<(ivl::Variable, ivl::Expression)>,
}

impl Enclosing {
    fn close(&self, expression: ivl::Expression) -> ivl::Expression {
        let at = At(expression.span);
        self.lets.iter().rfold(expression, |body, (variable, value)| at.bind(variable, value, body))
    }

    fn assuming(&self, condition: ivl::Expression) -> Enclosing {
        let mut inner = self.clone();
        inner.conditions.push(self.close(condition));
        inner
    }
}

impl Lowering<'_> {
    pub(super) fn assertion(&mut self, assertion: &Expression) -> Assertion {
        let kind = match (&assertion.kind, &assertion.operands[..]) {
            (Kind::InhaleExhale, [inhaled, exhaled]) => {
                AssertionKind::InhaleExhale(self.assertion(inhaled), self.assertion(exhaled))
            }
            _ if assertion.is_pure() => AssertionKind::Pure(self.expression(assertion)),
            (Kind::Binary(Token::And), _) => {
                let mut parts = Vec::new();
                self.conjuncts(assertion, &mut parts);
                AssertionKind::All(parts)
            }
            (
                Kind::Binary(Token::Implies) | Kind::Conditional,
                [condition, then, otherwise @ ..],
            ) => AssertionKind::Conditional {
                condition: self.expression(condition),
                then: self.assertion(then),
                otherwise: otherwise.first().map(|otherwise| self.assertion(otherwise)),
            },
            (Kind::Let(name), [value, body]) => {
                let (variable, value) = self.let_binding(name, value);
                AssertionKind::Let { variable, value, body: self.assertion(body) }
            }
            (Kind::Quantifier { .. }, _) => {
                let mut parts = Vec::new();
                self.quantified(assertion, &Enclosing::default(), At(assertion.span), &mut parts);
                if parts.len() == 1 {
                    return parts.remove(0);
                }
                AssertionKind::All(parts)
            }
            _ => AssertionKind::Access(self.access(assertion)),
        };
        Assertion::new(kind, assertion.span)
    }

    fn conjuncts(&mut self, assertion: &Expression, parts: &mut Vec<Assertion>) {
        match assertion.kind {
            Kind::Binary(Token::And) => {
                for it in &assertion.operands {
                    self.conjuncts(it, parts);
                }
            }
            _ => parts.push(self.assertion(assertion)),
        }
    }

    pub(super) fn access(&mut self, access: &Expression) -> ivl::Access {
        let location = self.location(access.location());
        let at = At(access.span);
        let written = access.operands.get(1).filter(|_| matches!(access.kind, Kind::Access));
        let some = || at.expression(ivl::ExpressionKind::Wildcard, ivl::Type::Perm);
        let mut is_wildcard =
            |part: &Expression| matches!(part.kind, Kind::Constant(Token::Wildcard));
        let amount = match written {
            None if self.only_reading => some(),
            None => at.number(1, ivl::Type::Perm),
            Some(amount) if self.only_reading && !amount.any(&mut is_wildcard) => {
                at.only_if(at.is_positive(self.expression(amount)), some())
            }
            Some(amount) => self.expression(amount),
        };
        ivl::Access { location, amount }
    }

    /// What the assertion says of the state if it adds no permission.
    pub(super) fn fact(&mut self, assertion: &Expression) -> ivl::Expression {
        if assertion.is_pure() {
            self.expression(assertion)
        } else {
            over_held_amounts(&self.assertion(assertion))
        }
    }

    pub(super) fn location(&mut self, location: &Expression) -> ivl::Location {
        let resource = match location.kind {
            Kind::Field(id) => Resource::Field(id),
            Kind::Predicate(id) => Resource::Predicate(id),
            _ => return self.wand_location(location),
        };
        ivl::Location {
            resource,
            arguments: self.expressions(&location.operands),
            span: location.span,
        }
    }

    /// Splits a `forall` into parts that each hold one resource or none.
    fn quantified(
        &mut self,
        body: &Expression,
        around: &Enclosing,
        at: At,
        parts: &mut Vec<Assertion>,
    ) {
        match (&body.kind, &body.operands[..]) {
            _ if body.is_pure() => {
                let claim = at.given(&around.conditions, around.close(self.expression(body)));
                parts.push(at.forall(&around.variables, around.triggers.clone(), claim).into());
            }
            (Kind::Quantifier { variables, .. }, [triggers @ .., body]) => {
                let mut inner = around.clone();
                inner.variables.extend(self.variables(variables));
                inner.triggers = nested_triggers(around, self.triggers(triggers));
                self.quantified(body, &inner, at, parts);
            }
            (Kind::Binary(Token::And), both) => {
                for it in both.iter() {
                    self.quantified(it, around, at, parts);
                }
            }
            (
                Kind::Binary(Token::Implies) | Kind::Conditional,
                [condition, then, otherwise @ ..],
            ) => {
                let condition = self.expression(condition);
                self.quantified(then, &around.assuming(condition.clone()), at, parts);
                if let Some(otherwise) = otherwise.first() {
                    self.quantified(
                        otherwise,
                        &around.assuming(At(condition.span).not(condition)),
                        at,
                        parts,
                    );
                }
            }
            (Kind::InhaleExhale, halves) => {
                let [inhaled, exhaled] = [0, 1].map(|index| {
                    let mut half = Vec::new();
                    self.quantified(&halves[index], around, at, &mut half);
                    Assertion::new(AssertionKind::All(half), at.0)
                });
                parts.push(Assertion::new(AssertionKind::InhaleExhale(inhaled, exhaled), at.0));
            }
            (Kind::Let(name), [value, body]) => {
                let (variable, value) = self.let_binding(name, value);
                let mut inner = around.clone();
                // Putting the value in place leaves terms that can serve as triggers.
                if !body.any(&mut changes_heap) {
                    // The value must be well defined here, wherever it is used.
                    inner = around.assuming(at.bind(&variable, &value, at.boolean(true)));
                    self.aliases.insert(variable.name, value);
                } else {
                    inner.lets.push((variable, value));
                }
                self.quantified(body, &inner, at, parts);
                self.aliases.remove(&name.name);
            }
            _ => {
                let ivl::Access { mut location, mut amount } = self.access(body);
                location.arguments =
                    location.arguments.into_iter().map(|it| around.close(it)).collect();
                if !matches!(
                    *amount.kind,
                    ivl::ExpressionKind::Wildcard | ivl::ExpressionKind::Number(_)
                ) {
                    amount = around.close(amount);
                }
                let Enclosing { variables, triggers, conditions, .. } = around.clone();
                let access = ivl::Access { location, amount };
                let quantified = ivl::QuantifiedAccess { variables, triggers, conditions, access };
                parts.push(Assertion::new(AssertionKind::Quantified(quantified), at.0));
            }
        }
    }
}

/// The triggers of two nested quantifiers that become one. They must cover the variables of both.
fn nested_triggers(outer: &Enclosing, inner: Vec<ivl::Trigger>) -> Vec<ivl::Trigger> {
    if outer.variables.is_empty() {
        return inner;
    }
    let joined = |first: &ivl::Trigger| {
        inner.iter().map(|second| [&first[..], second].concat()).collect::<Vec<_>>()
    };
    outer.triggers.iter().flat_map(joined).collect()
}

fn changes_heap(node: &Expression) -> bool {
    matches!(node.kind, Kind::Old(_) | Kind::Unfolding | Kind::Applying | Kind::Binary(Token::Wand))
}
