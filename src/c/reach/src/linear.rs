//! C expressions as linear sums, and back.

use heaplight_c::{BinaryOperator, Expression, ExpressionKind, Scalar};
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
