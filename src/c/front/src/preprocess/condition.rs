//! The conditions of `#if`, which compute in 64 bits.

use heaplight_source::Span;

use super::Preprocessor;
use crate::error::{Checked, malformed, unsupported};
use crate::lexer::{Kind, Token};
use crate::literal::{self, Number};
use crate::syntax::{self, Expr, Form, Infix, Prefix};
use crate::{BinaryOperator, Scalar, UnaryOperator};

const SIGNED: Scalar = Scalar { bits: 64, signed: true };

impl<'a> Preprocessor<'a> {
    pub fn holds(&mut self, mut condition: &[Token<'a>], span: Span) -> Checked<bool> {
        let mut tokens = Vec::new();
        while let Some(&token) = condition.split_off_first() {
            if token.text == "__has_include" {
                return unsupported(token.span, "`__has_include`");
            }
            if token.text != "defined" {
                tokens.push(token);
                continue;
            }
            let ([Token { text: "(", .. }, name, Token { text: ")", .. }, rest @ ..]
            | [name @ Token { kind: Kind::Name, .. }, rest @ ..]) = condition
            else {
                return malformed(token.span, "Expected the name of a macro after `defined`.");
            };
            let text = if self.is_defined(name.text) { "1" } else { "0" };
            tokens.push(Token { kind: Kind::Number, text, ..token });
            condition = rest;
        }
        let tokens = self.expand(&tokens)?;
        Ok(evaluate(&syntax::parse_condition(&tokens, span)?, true)?.0 != 0)
    }
}

/// An operand that is not reached still has a type, but may divide by zero.
fn evaluate(expr: &Expr, is_reached: bool) -> Checked<(u64, Scalar)> {
    let truth = |holds: bool| (holds.into(), SIGNED);
    let holds = |expr| evaluate(expr, is_reached).map(|(value, _)| value != 0);
    Ok(match &*expr.form {
        Form::Name(_) => truth(false),
        Form::Number(text)
            if let Number::Integer(value, scalar) = literal::number(text, expr.span, 64, 64)? =>
        {
            (value, scalar)
        }
        Form::Character(text) => {
            (Scalar::INT.convert(literal::character(text, expr.span)?, SIGNED), SIGNED)
        }
        Form::Prefix(Prefix::Plus, operand) => evaluate(operand, is_reached)?,
        Form::Prefix(Prefix::Not, operand) => truth(!holds(operand)?),
        Form::Prefix(Prefix::Arithmetic(operator), operand) => {
            let (value, scalar) = evaluate(operand, is_reached)?;
            (UnaryOperator::apply(*operator, scalar, value), scalar)
        }
        Form::Infix(Infix::And, left, right) => truth(holds(left)? && holds(right)?),
        Form::Infix(Infix::Or, left, right) => truth(holds(left)? || holds(right)?),
        Form::Infix(Infix::Arithmetic(operator), left, right) => {
            use BinaryOperator::{Divide, Remainder, ShiftLeft, ShiftRight};
            let ((left, first), (right, second)) =
                (evaluate(left, is_reached)?, evaluate(right, is_reached)?);
            if is_reached && matches!(operator, Divide | Remainder) && right == 0 {
                return malformed(expr.span, "This condition divides by zero.");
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
            let is_first = holds(test)?;
            let first = evaluate(then, is_reached && is_first)?;
            let second = evaluate(otherwise, is_reached && !is_first)?;
            let signed = first.1.signed && second.1.signed;
            (if is_first { first.0 } else { second.0 }, Scalar { bits: 64, signed })
        }
        _ => return malformed(expr.span, "`#if` can compute only with integers."),
    })
}
