//! Interpolation for linear arithmetic by Farkas' lemma.
//!
//! McMillan, *An Interpolating Theorem Prover* (TACAS 2004). Linear constraints `tᵢ <= 0` have no
//! rational solution exactly if some multiples of them add up to a false constraint:
//!
//! ```text
//! λ₁·t₁ + … + λₙ·tₙ  =  a positive number,     with all λᵢ >= 0
//! ```
//!
//! The part of that sum which comes from the constraints before a position is an interpolant. It
//! follows from them, the rest of the sum contradicts it, and a symbol that the rest lacks has
//! cancelled in it. The multipliers `λᵢ` are found by Fourier-Motzkin elimination.

use std::collections::BTreeMap;

use heaplight_logic::{Linear, Rational};
use num_traits::{One, Signed, Zero};

use crate::budgets::Budgets;

/// An unknown number.
pub(super) type Symbol = usize;

/// `sum <= 0`, or `sum == 0`. An equation may take a negative multiplier.
#[derive(Clone)]
pub(super) struct Constraint {
    pub sum: Linear<Symbol>,
    pub is_equation: bool,
    /// It counts as before all later positions.
    pub position: usize,
}

/// A consequence of the constraints, with the multiple of each that it is made of.
struct Row {
    sum: Linear<Symbol>,
    is_equation: bool,
    multipliers: Linear<usize>,
}

/// The interpolant at a position, as the `t` of `t <= 0`.
pub(super) fn interpolant(
    constraints: &[Constraint],
    multipliers: &Linear<usize>,
    position: usize,
) -> Linear<Symbol> {
    let mut sum = Linear::default();
    for (index, multiplier) in &multipliers.summands {
        if constraints[*index].position < position {
            sum.add_multiple(&constraints[*index].sum, multiplier);
        }
    }
    sum
}

/// The multipliers of a refutation, by the indices of the constraints. None if there is a rational
/// solution, or the budget is spent. Adds to `work`.
pub(super) fn refute(constraints: &[Constraint], work: &mut u64) -> Option<Linear<usize>> {
    let row = |(index, constraint): (usize, &Constraint)| Row {
        sum: constraint.sum.clone(),
        is_equation: constraint.is_equation,
        multipliers: Linear { summands: vec![(index, Rational::one())], ..Linear::default() },
    };
    let mut rows: Vec<Row> = constraints.iter().enumerate().map(row).collect();
    while rows.len() <= constraints.len() + Budgets::FARKAS_ROWS {
        *work += 10 * rows.len() as u64;
        if let Some(row) = rows.iter().find(|row| row.is_false()) {
            let mut multipliers = Linear::default();
            multipliers.add_multiple(&row.multipliers, &row.sum.constant.signum());
            return Some(multipliers);
        }
        rows.retain(|row| !row.sum.summands.is_empty());
        match rows.iter().position(|row| row.is_equation) {
            Some(index) => substitute(rows.remove(index), &mut rows, work),
            None => rows = eliminate(cheapest_symbol(&rows)?, rows, work),
        }
    }
    None
}

/// Uses an equation to remove its last symbol from the rows.
fn substitute(equation: Row, rows: &mut [Row], work: &mut u64) {
    let Some(&symbol) = equation.sum.summands.iter().map(|summand| &summand.0).max() else {
        return;
    };
    for row in rows.iter_mut().filter(|row| row.mentions(symbol)) {
        row.cancel(symbol, &equation, work);
    }
}

/// Adds each upper bound of the symbol to each lower bound.
fn eliminate(symbol: Symbol, rows: Vec<Row>, work: &mut u64) -> Vec<Row> {
    let (bounds, mut others): (Vec<_>, Vec<_>) =
        rows.into_iter().partition(|row| row.mentions(symbol));
    let (upper, lower): (Vec<_>, Vec<_>) =
        bounds.into_iter().partition(|row| row.sum.factor_of(&symbol).is_positive());
    for first in &upper {
        for second in &lower {
            let (sum, multipliers) = (first.sum.clone(), first.multipliers.clone());
            let mut row = Row { sum, is_equation: false, multipliers };
            row.cancel(symbol, second, work);
            others.push(row);
        }
    }
    others
}

/// The symbol whose elimination makes the fewest rows.
fn cheapest_symbol(rows: &[Row]) -> Option<Symbol> {
    let mut bounds: BTreeMap<Symbol, [usize; 2]> = BTreeMap::new();
    for (symbol, factor) in rows.iter().flat_map(|row| &row.sum.summands) {
        bounds.entry(*symbol).or_default()[usize::from(factor.is_positive())] += 1;
    }
    Some(bounds.into_iter().min_by_key(|(_, [lower, upper])| lower * upper)?.0)
}

impl Row {
    fn is_false(&self) -> bool {
        let constant = &self.sum.constant;
        self.sum.summands.is_empty()
            && (constant.is_positive() || self.is_equation && !constant.is_zero())
    }

    fn mentions(&self, symbol: Symbol) -> bool {
        self.sum.summands.iter().any(|summand| summand.0 == symbol)
    }

    /// Adds the multiple of the other row that makes the symbol vanish.
    fn cancel(&mut self, symbol: Symbol, other: &Row, work: &mut u64) {
        let factor = -self.sum.factor_of(&symbol) / other.sum.factor_of(&symbol);
        self.sum.add_multiple(&other.sum, &factor);
        self.multipliers.add_multiple(&other.multipliers, &factor);
        *work += 60 * (3 + other.sum.summands.len() + other.multipliers.summands.len()) as u64;
    }
}
