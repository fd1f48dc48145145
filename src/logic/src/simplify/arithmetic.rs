use heaplight_source::limits;
use num_traits::{Euclid, One, Signed, Zero};

use super::boolean::through_choice;
use crate::{Linear, Notation, Op, Rational, Sort, Term, Terms};

pub(super) fn compare(terms: &Terms, op: Op, left: Term, right: Term) -> Option<Term> {
    let is_sum =
        |term: Term| matches!(terms[term].op, Op::Add | Op::Subtract | Op::Multiply | Op::Negate);
    let order = match (terms.as_number(left), terms.as_number(right)) {
        (Some(left), Some(right)) => Some(left.cmp(right)),
        _ if left == right => Some(std::cmp::Ordering::Equal),
        _ if is_sum(left) || is_sum(right) => {
            let difference = Linear::difference(terms, left, right);
            difference.summands.is_empty().then(|| difference.constant.cmp(&Rational::zero()))
        }
        _ => None,
    };
    match (order, op) {
        (None, _) => through_choice(terms, op, &[left, right]),
        (Some(order), Op::Less) => Some(order.is_lt().into()),
        (Some(order), Op::LessEqual) => Some(order.is_le().into()),
        (Some(order), _) => Some(order.is_eq().into()),
    }
}

pub(super) fn is_huge(terms: &Terms, term: Term) -> bool {
    let bits = |number: &Rational| number.numer().bits().max(number.denom().bits());
    terms.as_number(term).is_some_and(|number| bits(number) > limits::NUMBER_BITS)
}

/// Repeated squaring would fill any memory, here or in Z3, so the result becomes an unknown number.
pub(super) fn left_open(terms: &Terms, op: Op, arguments: &[Term]) -> Term {
    terms.mark_inexact();
    let name = format!("huge{op:?}");
    terms.call(&name, Notation::Plain, arguments, terms[arguments[0]].sort)
}

/// Collects like summands, but keeps the user's form unless that makes it shorter.
pub(super) fn linear(terms: &Terms, op: Op, arguments: &[Term]) -> Option<Term> {
    if let Some(choice) = through_choice(terms, op, arguments) {
        return Some(choice);
    }
    let written = terms.intern(op, arguments);
    let mut linear = Linear::default();
    linear.add_term(terms, written, &Rational::one());
    let collected = linear.to_term(terms, terms[written].sort);
    Some(if terms[collected].size < terms[written].size { collected } else { written })
}

pub(super) fn divide(terms: &Terms, op: Op, left: Term, right: Term) -> Option<Term> {
    let divisor = terms.as_number(right).filter(|divisor| !divisor.is_zero())?;
    if terms[left].sort == Sort::Real {
        return Some(terms.multiply(terms.number(divisor.recip(), Sort::Real), left));
    }
    let Some(dividend) = terms.as_number(left) else {
        return (op == Op::Divide && divisor.is_positive() && divisor.is_one()).then_some(left);
    };
    let (quotient, remainder) = dividend.numer().div_rem_euclid(divisor.numer());
    Some(terms.number(
        Rational::from_integer(if op == Op::Divide { quotient } else { remainder }),
        Sort::Int,
    ))
}

pub(super) fn to_real(terms: &Terms, operand: Term) -> Option<Term> {
    Some(terms.number(terms.as_number(operand)?.clone(), Sort::Real))
}
