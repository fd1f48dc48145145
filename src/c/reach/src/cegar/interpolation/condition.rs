//! Combinations of linear comparisons, simplified as they are built.

use heaplight_c::{BinaryOperator, Expression, Scalar};
use heaplight_logic::Rational;
use num_integer::Integer;
use num_traits::{Signed, Zero};

use crate::linear::{self, Sum, number, scaled};

#[derive(Clone, PartialEq)]
pub(super) enum Condition {
    Constant(bool),
    /// The sum is compared with zero by `<=`, `==` or `!=`.
    Comparison(Sum, BinaryOperator),
    /// By `&&` or `||`.
    Junction(BinaryOperator, Box<[Condition; 2]>),
}

impl Condition {
    /// `sum <= 0`, in lowest terms. Its atoms are whole numbers, so the constant is rounded.
    pub fn at_most_zero(sum: &Sum) -> Condition {
        let factors = sum.summands.iter().map(|summand| summand.1.clone());
        let common = |a: Rational, b: Rational| {
            Rational::new(a.numer().gcd(b.numer()), a.denom().lcm(b.denom()))
        };
        let Some(divisor) = factors.reduce(common) else {
            return Condition::Constant(!sum.constant.is_positive());
        };
        let mut sum = scaled(sum, &divisor.abs().recip());
        sum.constant = sum.constant.ceil();
        Condition::Comparison(sum, BinaryOperator::LessEqual)
    }

    /// The operator is `And` or `Or`.
    pub fn join(self, operator: BinaryOperator, other: Condition) -> Condition {
        use BinaryOperator::{And, Equal, LessEqual, NotEqual};
        use Condition::{Comparison, Constant, Junction};
        let is_and = operator == And;
        match (&self, &other) {
            (Constant(value), _) => return if *value == is_and { other } else { self },
            (_, Constant(_)) => return other.join(operator, self),
            _ if self == other => return self,
            (Comparison(first, LessEqual), Comparison(second, LessEqual)) => {
                let combined = |sign| {
                    let mut sum = first.clone();
                    sum.add_multiple(second, &number(sign));
                    sum.summands.is_empty().then_some(sum.constant)
                };
                if let Some(excess) = combined(-1) {
                    return if excess.is_positive() == is_and { self } else { other };
                }
                match combined(1) {
                    Some(gap) if is_and && gap.is_zero() => {
                        return Comparison(first.clone(), Equal);
                    }
                    Some(gap) if !is_and && gap == number(2) => {
                        let constant = &first.constant - number(1);
                        return Comparison(Sum { constant, ..first.clone() }, NotEqual);
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        Junction(operator, [self, other].into())
    }

    /// As a C condition. With `is_wide`, its sums have 64 bits, so that narrower ones cannot wrap.
    pub fn expression(&self, is_wide: bool) -> Expression {
        match self {
            Condition::Constant(value) => Expression::constant((*value).into(), Scalar::BOOL),
            Condition::Comparison(sum, operator) => linear::comparison(sum, *operator, is_wide),
            Condition::Junction(operator, parts) => {
                parts[0].expression(is_wide).binary(*operator, parts[1].expression(is_wide))
            }
        }
    }
}
