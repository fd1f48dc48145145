//! The equations that a table of values satisfies, by Gaussian elimination.

use heaplight_c::{BinaryOperator, Expression};
use num_integer::Integer;

use crate::linear::{self, Sum};

/// An equation with a larger factor is more likely chance than an invariant.
const LARGEST_FACTOR: i128 = 64;

/// Linear equations among the variables, and among their products if those are wanted.
pub(super) fn equations(
    variables: &[Expression],
    rows: &[Vec<u64>],
    with_products: bool,
) -> Vec<Expression> {
    let mut monomials: Vec<Vec<usize>> = vec![Vec::new()];
    monomials.extend(
        (0..variables.len())
            .filter(|&index| variables[index].scalar.bits > 1)
            .map(|index| vec![index]),
    );
    if with_products {
        for first in 0..variables.len() {
            monomials.extend((first..variables.len()).map(|second| vec![first, second]));
        }
    }
    // Reading all values as signed makes `0u - 1` the neighbour of 0 that it is in an equation.
    let number = |row: &[u64], index: usize| {
        heaplight_c::Scalar { signed: true, ..variables[index].scalar }.number(row[index])
    };
    let unit = |index| (0..monomials.len()).map(|other| i128::from(other == index)).collect();
    let mut basis: Vec<Vec<i128>> = (0..monomials.len()).map(unit).collect();
    for row in rows
        .iter()
        .filter(|row| (0..variables.len()).all(|index| number(row, index).abs() < 1 << 28))
    {
        let values: Vec<i128> = monomials
            .iter()
            .map(|factors| factors.iter().map(|&index| number(row, index)).product())
            .collect();
        if restrict(&mut basis, &values).is_none() {
            return Vec::new();
        }
    }
    let is_plausible =
        |factors: &&Vec<i128>| factors[1..].iter().all(|factor| factor.abs() <= LARGEST_FACTOR);
    basis
        .iter()
        .filter(is_plausible)
        .filter_map(|factors| equation(variables, &monomials, factors))
        .collect()
}

/// Keeps the combinations of the equations that the values satisfy. None if numbers overflow.
fn restrict(basis: &mut Vec<Vec<i128>>, values: &[i128]) -> Option<()> {
    let error = |factors: &Vec<i128>| {
        factors
            .iter()
            .zip(values)
            .try_fold(0_i128, |sum, (factor, value)| sum.checked_add(factor.checked_mul(*value)?))
    };
    let mut errors: Vec<i128> = basis.iter().map(error).collect::<Option<_>>()?;
    let Some(index) = errors.iter().position(|&error| error != 0) else { return Some(()) };
    let (pivot, pivot_error) = (basis.remove(index), errors.remove(index));
    for (factors, error) in basis.iter_mut().zip(errors).filter(|entry| entry.1 != 0) {
        for (factor, other) in factors.iter_mut().zip(&pivot) {
            *factor = factor.checked_mul(pivot_error)?.checked_sub(other.checked_mul(error)?)?;
        }
        let divisor = factors.iter().fold(0, |divisor, factor| factor.gcd(&divisor)).max(1);
        factors.iter_mut().for_each(|factor| *factor /= divisor);
    }
    Some(())
}

fn equation(
    variables: &[Expression],
    monomials: &[Vec<usize>],
    factors: &[i128],
) -> Option<Expression> {
    use BinaryOperator::{Equal, Multiply};
    let used = || monomials.iter().zip(factors.iter().copied()).rev().filter(|part| part.1 != 0);
    let scalar = used().flat_map(|part| part.0).map(|&index| variables[index].scalar).max()?;
    let sign = used().next()?.1.signum();
    let mut sum = Sum::default();
    for (monomial, factor) in used() {
        let factors = monomial.iter().map(|&index| variables[index].clone().convert(scalar));
        match factors.reduce(|left, right| left.binary(Multiply, right)) {
            Some(product) => sum.add_summand(product, &linear::number(factor * sign)),
            None => sum.constant = linear::number(factor * sign),
        }
    }
    let [left, right] = linear::sides(&sum, scalar);
    Some(left.binary(Equal, right))
}
