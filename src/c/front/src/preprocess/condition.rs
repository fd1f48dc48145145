//! The conditions of `#if`, which compute in 64 bits.

use heaplight_source::Span;

use super::Preprocessor;
use crate::error::{Checked, malformed};
use crate::lexer::{Kind, Token};
use crate::literal::{self, Number};
use crate::syntax::{self, Form, Infix, Prefix, Term};
use crate::{BinaryOperator, Scalar, UnaryOperator};

const SIGNED: Scalar = Scalar { bits: 64, signed: true };

impl<'a> Preprocessor<'a> {
    pub fn holds(&mut self, mut condition: &[Token<'a>], span: Span) -> Checked<bool> {
        let mut tokens = Vec::new();
        while let Some(&token) = condition.split_off_first() {
            if token.text != "defined" {
                tokens.push(token);
                continue;
            }
            let ([Token { text: "(", .. }, name, Token { text: ")", .. }, rest @ ..]
            | [name @ Token { kind: Kind::Name, .. }, rest @ ..]) = condition
            else {
                return malformed(token.span, "Expected the name of a macro after `defined`.");
            };
            let text = if self.macros.contains_key(name.text) { "1" } else { "0" };
            tokens.push(Token { kind: Kind::Number, text, ..token });
            condition = rest;
        }
        let tokens = self.expand(&tokens)?;
        Ok(evaluate(&syntax::parse_condition(&tokens, span)?)?.0 != 0)
    }
}

fn evaluate(term: &Term) -> Checked<(u64, Scalar)> {
    let truth = |holds: bool| (holds.into(), SIGNED);
    let holds = |term| evaluate(term).map(|(value, _)| value != 0);
    Ok(match &*term.form {
        Form::Name(_) => truth(false),
        Form::Number(text)
            if let Number::Integer(value, scalar) = literal::number(text, term.span, 64, 64)? =>
        {
            (value, scalar)
        }
        Form::Character(text) => {
            (Scalar::INT.convert(literal::character(text, term.span)?, SIGNED), SIGNED)
        }
        Form::Prefix(Prefix::Plus, operand) => evaluate(operand)?,
        Form::Prefix(Prefix::Not, operand) => truth(!holds(operand)?),
        Form::Prefix(Prefix::Arithmetic(operator), operand) => {
            let (value, scalar) = evaluate(operand)?;
            (UnaryOperator::apply(*operator, scalar, value), scalar)
        }
        Form::Infix(Infix::And, left, right) => truth(holds(left)? && holds(right)?),
        Form::Infix(Infix::Or, left, right) => truth(holds(left)? || holds(right)?),
        Form::Infix(Infix::Arithmetic(operator), left, right) => {
            use BinaryOperator::{Divide, Remainder, ShiftLeft, ShiftRight};
            let ((left, first), (right, second)) = (evaluate(left)?, evaluate(right)?);
            if matches!(operator, Divide | Remainder) && right == 0 {
                return malformed(term.span, "This condition divides by zero.");
            }
            let scalar = if matches!(operator, ShiftLeft | ShiftRight) || second.signed {
                first
            } else {
                second
            };
            (
                operator.apply(scalar, left, right),
                if operator.is_comparison() { SIGNED } else { scalar },
            )
        }
        Form::Conditional(test, Some(then), otherwise) => {
            evaluate(if holds(test)? { then } else { otherwise })?
        }
        _ => return malformed(term.span, "`#if` can compute only with integers."),
    })
}
