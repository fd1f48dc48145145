//! Keeps conditions short under substitution: `i + 1 + 1 == 10` becomes `i == 8`.

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, Scalar};
use num_traits::{One, Signed};

use crate::linear::{self, Sum};

/// Tidies the top of an expression whose operands are tidy.
pub(crate) fn tidy(expression: Expression) -> Expression {
    use BinaryOperator::*;
    let ExpressionKind::Binary(operator, sides) = &expression.kind else { return expression };
    let scalar = sides[0].scalar;
    match (operator, sides[0].as_constant(), sides[1].as_constant()) {
        (And | Or, Some(settled), _) | (And | Or, _, Some(settled)) if scalar == Scalar::BOOL => {
            let other = usize::from(sides[0].as_constant().is_some());
            sides[if (settled == 1) == (*operator == And) { other } else { 1 - other }].clone()
        }
        _ if scalar == Scalar::BOOL => expression,
        // Objects are aligned.
        (And, _, Some(mask @ ..8))
            if let ExpressionKind::Address { offset, .. } = sides[0].kind =>
        {
            Expression::constant(offset & mask, scalar)
        }
        (Add | Subtract, ..) => {
            let sum = linear::difference(&expression, &Expression::constant(0, scalar));
            linear::expression(&sum, scalar)
        }
        (Equal | NotEqual, ..) => {
            equation(linear::difference(&sides[0], &sides[1]), *operator, scalar)
        }
        _ if operator.is_comparison() && sides[0] == sides[1] => {
            Expression::constant(operator.apply(scalar, 0, 0), Scalar::BOOL)
        }
        _ => expression,
    }
}

/// What a part must be for the equation to hold, if it occurs once and without a factor.
pub(super) fn solve(equation: &Expression, unknown: &Expression) -> Option<Expression> {
    let ExpressionKind::Binary(BinaryOperator::Equal, sides) = &equation.kind else { return None };
    let scalar = sides[0].scalar;
    let mut sum = linear::difference(&sides[0], &sides[1]);
    let is_unknown = |part: &Expression| {
        unknown.scalar.bits == scalar.bits && *part == unknown.clone().convert(scalar)
    };
    let index = sum.summands.iter().position(|(part, _)| is_unknown(part))?;
    let (_, factor) = sum.summands.remove(index);
    let value = || linear::expression(&linear::scaled(&sum, &-&factor), scalar);
    factor.abs().is_one().then(|| value().convert(unknown.scalar))
}

/// Compares the sum with zero by `==` or `!=`.
fn equation(mut sum: Sum, operator: BinaryOperator, scalar: Scalar) -> Expression {
    if linear::starts_negative(&sum) {
        sum = linear::scaled(&sum, &linear::number(-1));
    }
    let sides = linear::sides(&sum, scalar);
    // They are different addresses, or they would have cancelled.
    if sides.iter().all(|side| matches!(side.kind, ExpressionKind::Address { offset: 0, .. })) {
        return Expression::constant((operator == BinaryOperator::NotEqual).into(), Scalar::BOOL);
    }
    let [left, right] = sides;
    left.binary(operator, right)
}
