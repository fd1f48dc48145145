//! C expressions as linear sums, and back.

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, Scalar, UnaryOperator};
use heaplight_logic::{Linear, Rational};
use num_traits::{One, Signed, ToPrimitive, Zero};

/// Its atoms are the parts that are no sum, difference or multiple.
pub(crate) type Sum = Linear<Expression>;

pub(crate) fn number(value: i128) -> Rational {
    Rational::from_integer(value.into())
}

/// `left - right`, in the wrapping arithmetic of their type.
pub(crate) fn difference(left: &Expression, right: &Expression) -> Sum {
    let mut sum = Sum::default();
    add(&mut sum, left, 1);
    add(&mut sum, right, u64::MAX);
    for (_, factor) in &mut sum.summands {
        *factor = signed(bits(factor), left.scalar);
    }
    sum.summands.retain(|summand| !summand.1.is_zero());
    sum.constant = signed(bits(&sum.constant), left.scalar);
    sum
}

fn add(sum: &mut Sum, part: &Expression, factor: u64) {
    use BinaryOperator::{Add, Advance, Multiply, Subtract};
    match &part.kind {
        ExpressionKind::Constant(0) => {}
        ExpressionKind::Constant(value) => {
            sum.constant += signed(value.wrapping_mul(factor), part.scalar)
        }
        ExpressionKind::Binary(operator @ (Add | Advance | Subtract), sides) => {
            add(sum, &sides[0], factor);
            add(sum, &sides[1], if *operator == Subtract { factor.wrapping_neg() } else { factor });
        }
        ExpressionKind::Binary(Multiply, sides) if let Some(by) = sides[1].as_constant() => {
            add(sum, &sides[0], factor.wrapping_mul(by))
        }
        ExpressionKind::Binary(Multiply, sides) if let Some(by) = sides[0].as_constant() => {
            add(sum, &sides[1], factor.wrapping_mul(by))
        }
        _ => sum.add_summand(part.clone(), &signed(factor, part.scalar)),
    }
}

fn signed(bits: u64, scalar: Scalar) -> Rational {
    number(Scalar { signed: true, ..scalar }.number(bits))
}

/// The low bits of a whole number.
fn bits(whole: &Rational) -> u64 {
    whole.numer().to_i128().unwrap_or_default() as u64
}

/// The sum as people write it, with what is added before what is subtracted. Its factors are whole.
pub(crate) fn expression(sum: &Sum, scalar: Scalar) -> Expression {
    use BinaryOperator::{Add, Multiply, Subtract};
    let constant = |value: &Rational| Expression::constant(bits(&value.abs()), scalar);
    let multiple = |(atom, factor): &(Expression, Rational)| {
        let atom = atom.clone().convert(scalar);
        let is_one = factor.abs().is_one();
        (if is_one { atom } else { constant(factor).binary(Multiply, atom) }, factor.is_negative())
    };
    let mut parts: Vec<(Expression, bool)> = sum.summands.iter().map(multiple).collect();
    parts.push((constant(&sum.constant), sum.constant.is_negative()));
    let first = parts.iter().position(|part| !part.1);
    let mut total = match first {
        Some(index) => parts.remove(index).0,
        None => Expression::constant(0, scalar).binary(Subtract, parts.remove(parts.len() - 1).0),
    };
    for (part, is_negative) in parts {
        total = total.binary(if is_negative { Subtract } else { Add }, part);
    }
    total
}

/// Two sides whose difference is the sum, of which only the constant on the right may be negative.
pub(crate) fn sides(sum: &Sum, scalar: Scalar) -> [Expression; 2] {
    let mut left = Sum::default();
    let mut right = Sum { constant: -&sum.constant, ..Sum::default() };
    for (atom, factor) in &sum.summands {
        let side = if factor.is_positive() { &mut left } else { &mut right };
        side.summands.push((atom.clone(), factor.abs()));
    }
    [expression(&left, scalar), expression(&right, scalar)]
}

pub(crate) fn scaled(sum: &Sum, factor: &Rational) -> Sum {
    let mut multiple = Sum::default();
    multiple.add_multiple(sum, factor);
    multiple
}

/// Whether `-sum` reads better, as it starts with something positive.
pub(crate) fn starts_negative(sum: &Sum) -> bool {
    sum.summands.first().is_some_and(|summand| summand.1.is_negative())
}

/// The expression as it reads if no operation wraps and every conversion keeps its number.
pub(crate) fn unbounded(expression: &Expression) -> Sum {
    use BinaryOperator::{Add, Multiply, Subtract};
    let mut sum = Sum::default();
    match &expression.kind {
        ExpressionKind::Constant(value) => sum.constant = number(expression.scalar.number(*value)),
        ExpressionKind::Convert(inner) if inner.scalar.bits <= expression.scalar.bits => {
            return unbounded(inner);
        }
        ExpressionKind::Unary(UnaryOperator::Negate, inner) => {
            return scaled(&unbounded(inner), &number(-1));
        }
        ExpressionKind::Binary(operator @ (Add | Subtract), sides) => {
            let sign = if *operator == Add { 1 } else { -1 };
            sum = unbounded(&sides[0]);
            sum.add_multiple(&unbounded(&sides[1]), &number(sign));
        }
        ExpressionKind::Binary(Multiply, sides)
            if let Some(index) = sides.iter().position(|side| side.as_constant().is_some()) =>
        {
            return scaled(&unbounded(&sides[1 - index]), &unbounded(&sides[index]).constant);
        }
        _ => sum.add_summand(expression.clone(), &number(1)),
    }
    sum
}

/// Compares a sum with zero by `<=`, `==` or `!=`. It is computed in the type of its widest atom,
/// or with `is_wide` in 64 signed bits if there is anything to compute.
pub(crate) fn comparison(sum: &Sum, operator: BinaryOperator, is_wide: bool) -> Expression {
    use BinaryOperator::{Greater, GreaterEqual, Less, LessEqual};
    let mut sum = sum.clone();
    let is_strict = operator == LessEqual && sum.constant.is_one() && sum.summands.len() > 1;
    if is_strict {
        sum.constant.set_zero();
    }
    let is_flipped = starts_negative(&sum);
    if is_flipped {
        sum = scaled(&sum, &number(-1));
    }
    let operator = match (operator, is_flipped, is_strict) {
        (LessEqual, false, true) => Less,
        (LessEqual, true, true) => Greater,
        (LessEqual, true, false) => GreaterEqual,
        _ => operator,
    };
    let scalars = || sum.summands.iter().map(|summand| summand.0.scalar);
    let own = scalars().max().unwrap_or(Scalar::INT).max(Scalar::INT);
    let [left, right] = sides(&sum, own);
    let is_plain = |side: &Expression| match side.as_constant() {
        Some(value) => value == 0 || number(own.number(value)) == -&sum.constant,
        None => sum.summands.iter().any(|summand| summand.0 == *side),
    };
    if !is_wide || is_plain(&left) && is_plain(&right) {
        return left.binary(operator, right);
    }
    let [left, right] = sides(&sum, Scalar { bits: 64, signed: true });
    left.binary(operator, right)
}
