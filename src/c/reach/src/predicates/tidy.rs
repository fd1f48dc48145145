//! Keeps conditions short under substitution: `i + 1 + 1 == 10` becomes `i == 8`.

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, Scalar};

/// Parts with their factors, and a constant. All wrap around.
struct Sum {
    parts: Vec<(Expression, u64)>,
    constant: u64,
    scalar: Scalar,
}

/// Tidies the top of an expression whose operands are tidy.
pub(super) fn tidy(expression: Expression) -> Expression {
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
        (Add | Subtract, ..) => Sum::of(&[(&expression, 1)], scalar).expression(),
        (Equal | NotEqual, ..) => {
            Sum::of(&[(&sides[0], 1), (&sides[1], u64::MAX)], scalar).comparison(*operator)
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
    let mut sum = Sum::of(&[(&sides[0], 1), (&sides[1], u64::MAX)], scalar);
    let is_unknown = |part: &Expression| {
        unknown.scalar.bits == scalar.bits && *part == unknown.clone().convert(scalar)
    };
    let (_, factor) = sum.parts.remove(sum.parts.iter().position(|(part, _)| is_unknown(part))?);
    let sign = [1, u64::MAX].into_iter().find(|&sign| scalar.truncate(sign) == factor)?;
    Some(
        Sum::of(&[(&sum.expression(), sign.wrapping_neg())], scalar)
            .expression()
            .convert(unknown.scalar),
    )
}

impl Sum {
    fn of(parts: &[(&Expression, u64)], scalar: Scalar) -> Sum {
        let mut sum = Sum { parts: Vec::new(), constant: 0, scalar };
        parts.iter().for_each(|(part, factor)| sum.add(part, *factor));
        sum.parts.retain(|part| part.1 != 0);
        sum
    }

    fn add(&mut self, part: &Expression, factor: u64) {
        use BinaryOperator::{Add, Multiply, Subtract};
        match &part.kind {
            ExpressionKind::Constant(value) => {
                self.constant = self.constant.wrapping_add(value.wrapping_mul(factor))
            }
            ExpressionKind::Binary(operator @ (Add | Subtract), sides) => {
                self.add(&sides[0], factor);
                self.add(&sides[1], if *operator == Add { factor } else { factor.wrapping_neg() });
            }
            ExpressionKind::Binary(Multiply, sides) if let Some(by) = sides[1].as_constant() => {
                self.add(&sides[0], factor.wrapping_mul(by))
            }
            _ => match self.parts.iter_mut().find(|known| known.0 == *part) {
                Some(known) => known.1 = self.scalar.truncate(known.1.wrapping_add(factor)),
                None => self.parts.push((part.clone(), self.scalar.truncate(factor))),
            },
        }
    }

    fn is_negative(&self, number: u64) -> bool {
        Scalar { signed: true, ..self.scalar }.number(number) < 0
    }

    fn expression(&self) -> Expression {
        use BinaryOperator::{Add, Multiply, Subtract};
        let constant = |value| Expression::constant(value, self.scalar);
        let mut parts: Vec<(Option<&Expression>, u64)> =
            self.parts.iter().map(|(part, factor)| (Some(part), *factor)).collect();
        parts.push((None, self.scalar.truncate(self.constant)));
        // Start with something positive, so that the sum needs no leading minus.
        let first =
            parts.iter().position(|part| !self.is_negative(part.1)).unwrap_or(parts.len() - 1);
        parts[..=first].rotate_right(1);
        let scaled = |part: Option<&Expression>, factor| {
            part.map_or(constant(factor), |part| part.clone().binary(Multiply, constant(factor)))
        };
        parts[1..].iter().fold(scaled(parts[0].0, parts[0].1), |total, &(part, factor)| match self
            .is_negative(factor)
        {
            true => total.binary(Subtract, scaled(part, factor.wrapping_neg())),
            false => total.binary(Add, scaled(part, factor)),
        })
    }

    /// Compares the sum with zero, with the first part on the left.
    fn comparison(&self, operator: BinaryOperator) -> Expression {
        let is_flipped = self.parts.first().is_some_and(|part| self.is_negative(part.1));
        let negated = |number: u64, is_negated: bool| {
            if is_negated { self.scalar.truncate(number.wrapping_neg()) } else { number }
        };
        let side = |is_right: bool| {
            let is_negated = is_right != is_flipped;
            let own = self.parts.iter().filter(|part| self.is_negative(part.1) == is_negated);
            let parts =
                own.map(|(part, factor)| (part.clone(), negated(*factor, is_negated))).collect();
            let constant = if is_right { negated(self.constant, is_negated) } else { 0 };
            Sum { parts, constant, scalar: self.scalar }.expression()
        };
        match [side(false), side(true)] {
            // They are different addresses, or they would have cancelled.
            sides
                if sides
                    .iter()
                    .all(|side| matches!(side.kind, ExpressionKind::Address { offset: 0, .. })) =>
            {
                Expression::constant((operator == BinaryOperator::NotEqual).into(), Scalar::BOOL)
            }
            [left, right] => left.binary(operator, right),
        }
    }
}
