use heaplight_ivl::{self as ivl, At, ExpressionKind as Target, Moment, Operator};

use super::Lowering;
use crate::lexer::Token;
use crate::syntax::*;

impl Lowering<'_> {
    pub(super) fn expressions(&mut self, all: &[Expression]) -> Vec<ivl::Expression> {
        all.iter().map(|expression| self.expression(expression)).collect()
    }

    pub(super) fn expression(&mut self, expression: &Expression) -> ivl::Expression {
        let (at, ty) = (At(expression.span), self.ty(&expression.ty));
        if let Some(operator) = operator(&expression.kind) {
            let mut operands = self.expressions(&expression.operands);
            if ty == ivl::Type::Perm && matches!(operator, Operator::Multiply | Operator::Divide) {
                operands = operands.into_iter().map(to_permission).collect();
            }
            let operation = at.operation(operator, operands, ty);
            let negated = matches!(expression.kind, Kind::Binary(Token::Unequal));
            return if negated { at.not(operation) } else { operation };
        }
        match &expression.kind {
            Kind::Variable(name) => match self.aliases.get(&name.name) {
                Some(value) => value.clone(),
                None => at.variable(&ivl::Variable { name: name.name.clone(), ty }),
            },
            Kind::Discriminator(constructor) => {
                self.discriminator(*constructor, &expression.operands[0], at)
            }
            _ => at.expression(self.form(expression, &ty), ty),
        }
    }

    fn form(&mut self, expression: &Expression, ty: &ivl::Type) -> Target {
        match (&expression.kind, &expression.operands[..]) {
            (Kind::Number(value), _) => Target::Number(value.clone()),
            (Kind::Constant(Token::Epsilon), _) => {
                self.refuse(
                    expression.span,
                    "`epsilon` is not supported. Use `wildcard` or a fraction.",
                );
                Target::Wildcard
            }
            (Kind::Constant(token), _) => constant(*token, ty),
            (Kind::Field(_), _) => Target::Read(self.location(expression)),
            (Kind::Permission, [location]) => Target::Permission(self.location(location)),
            (Kind::Function { id, reveal }, arguments) => Target::Apply {
                function: *id,
                arguments: self.expressions(arguments),
                reveal: *reveal,
            },
            (Kind::DomainFunction(member, generics), arguments) => {
                let generics: Vec<_> =
                    generics.iter().map(|it| it.substitute(&self.generics)).collect();
                Target::ApplyDomain(self.instance(*member, &generics), self.expressions(arguments))
            }
            (Kind::Instance, [Expression { kind: Kind::Predicate(id), operands, .. }]) => {
                let arguments = self.expressions(operands);
                self.instance_value(*id, arguments)
            }
            (Kind::Old(label), [inner]) => {
                Target::Old(moment(label.as_ref()), self.expression(inner))
            }
            (Kind::Let(name), [value, body]) => {
                let (variable, value) = self.let_binding(name, value);
                Target::Let { variable, value, body: self.expression(body) }
            }
            (Kind::Quantifier { universal, variables }, [triggers @ .., body]) => {
                Target::Quantifier(ivl::Quantifier {
                    universal: *universal,
                    variables: self.variables(variables),
                    triggers: self.triggers(triggers),
                    body: self.expression(body),
                })
            }
            (Kind::ForPermission(variables), [pattern, body]) => Target::ForPermission {
                variables: self.variables(variables),
                pattern: self.location(pattern),
                body: self.expression(body),
            },
            (Kind::Unfolding, [access, body]) => {
                Target::Unfolding(self.access(access), self.fact(body))
            }
            (Kind::Applying, [wand, body]) => {
                Target::Applying(self.wand(wand), self.expression(body))
            }
            (Kind::Asserting, [claim, body]) => {
                Target::Asserting(self.assertion(claim), self.expression(body))
            }
            (Kind::InhaleExhale, [inhaled, exhaled]) => {
                Target::InhaleExhale(self.expression(inhaled), self.expression(exhaled))
            }
            _ => {
                self.refuse(expression.span, "This expression is not supported here.");
                Target::Null
            }
        }
    }

    pub(super) fn let_binding(
        &mut self,
        name: &Identifier,
        value: &Expression,
    ) -> (ivl::Variable, ivl::Expression) {
        let value = self.expression(value);
        (ivl::Variable { name: name.name.clone(), ty: value.ty.clone() }, value)
    }

    pub(super) fn triggers(&mut self, triggers: &[Expression]) -> Vec<ivl::Trigger> {
        let mut terms = |trigger: &Expression| {
            trigger.operands.iter().map(|it| self.trigger_term(it)).collect()
        };
        triggers.iter().map(&mut terms).collect()
    }

    fn trigger_term(&mut self, term: &Expression) -> ivl::Expression {
        let at = At(term.span);
        match &term.kind {
            Kind::Predicate(_) | Kind::Binary(Token::Wand) => {
                at.expression(Target::Permission(self.location(term)), ivl::Type::Perm)
            }
            Kind::Old(label) => {
                let inner = self.trigger_term(&term.operands[0]);
                at.expression(Target::Old(moment(label.as_ref()), inner.clone()), inner.ty)
            }
            _ => self.expression(term),
        }
    }
}

fn moment(label: Option<&Identifier>) -> Moment {
    match label {
        None => Moment::Entry,
        Some(label) if &*label.name == WAND_LABEL => Moment::WandLeft,
        Some(label) => Moment::Label(label.name.clone()),
    }
}

fn constant(token: Token, ty: &ivl::Type) -> Target {
    match token {
        Token::True | Token::False => Target::Bool(token == Token::True),
        Token::Write => Target::Number(1.into()),
        Token::NoPerm => Target::Number(0.into()),
        Token::Wildcard => Target::Wildcard,
        Token::Result => Target::Variable(ivl::Variable { name: "result".into(), ty: ty.clone() }),
        _ => Target::Null,
    }
}

fn to_permission(operand: ivl::Expression) -> ivl::Expression {
    let at = At(operand.span);
    match (&operand.ty, &*operand.kind) {
        (ivl::Type::Int, Target::Number(value)) => {
            at.expression(Target::Number(value.clone()), ivl::Type::Perm)
        }
        (ivl::Type::Int, _) => at.operation(Operator::ToPerm, vec![operand], ivl::Type::Perm),
        _ => operand,
    }
}

fn operator(kind: &Kind) -> Option<Operator> {
    Some(match kind {
        Kind::Unary(Token::Not) => Operator::Not,
        Kind::Unary(Token::Minus) => Operator::Negate,
        Kind::Unary(Token::Bar) => Operator::Size,
        Kind::Unary(Token::Domain) => Operator::Keys,
        Kind::Unary(Token::Range) => Operator::Values,
        Kind::Binary(Token::And) => Operator::And,
        Kind::Binary(Token::Or) => Operator::Or,
        Kind::Binary(Token::Implies) => Operator::Implies,
        Kind::Binary(Token::Iff | Token::Equal | Token::Unequal) => Operator::Equal,
        Kind::Binary(Token::Less) => Operator::Less,
        Kind::Binary(Token::LessEqual) => Operator::LessEqual,
        Kind::Binary(Token::Greater) => Operator::Greater,
        Kind::Binary(Token::GreaterEqual) => Operator::GreaterEqual,
        Kind::Binary(Token::Plus) => Operator::Add,
        Kind::Binary(Token::Minus) => Operator::Subtract,
        Kind::Binary(Token::Star) => Operator::Multiply,
        Kind::Binary(Token::Slash | Token::Backslash) => Operator::Divide,
        Kind::Binary(Token::Percent) => Operator::Modulo,
        Kind::Binary(Token::In) => Operator::Contains,
        Kind::Binary(Token::Append) => Operator::Append,
        Kind::Binary(Token::Union) => Operator::Union,
        Kind::Binary(Token::Intersection) => Operator::Intersection,
        Kind::Binary(Token::SetMinus) => Operator::Difference,
        Kind::Binary(Token::Subset) => Operator::Subset,
        Kind::Conditional => Operator::Conditional,
        Kind::Collection(_) => Operator::Collection,
        Kind::Range => Operator::Range,
        Kind::Index => Operator::Index,
        Kind::Update => Operator::Update,
        Kind::Take => Operator::Take,
        Kind::Drop => Operator::Drop,
        _ => return None,
    })
}
