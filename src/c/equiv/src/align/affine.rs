//! The linear equations, modulo a power of two, that all points seen so far satisfy.
//!
//! Müller-Olm and Seidl, "Analysis of modular arithmetic", ESOP 2005.

use heaplight_c::Scalar;
use heaplight_logic::{BitOperator, Term, Terms};

#[derive(Clone)]
pub struct Affine {
    scalar: Scalar,
    /// The coefficients of each equation `Σ a·x + c = 0`, with `c` last.
    rows: Vec<Vec<u64>>,
    /// For the first rows, the variable that each is solved for. The others are only congruences.
    solved: Vec<usize>,
}

impl Affine {
    pub fn at(bits: u8, point: &[u64]) -> Affine {
        let scalar = Scalar { bits, signed: true };
        let row = |index: usize| {
            (0..point.len())
                .map(|column| u64::from(column == index))
                .chain([scalar.truncate(point[index].wrapping_neg())])
                .collect()
        };
        Affine {
            scalar,
            rows: (0..point.len()).map(row).collect(),
            solved: (0..point.len()).collect(),
        }
    }

    /// Tells whether that changed anything.
    pub fn include(&mut self, point: &[u64]) -> bool {
        let residue = |row: &Vec<u64>| {
            row.iter()
                .zip(point.iter().chain(&[1]))
                .fold(0u64, |sum, (factor, value)| sum.wrapping_add(factor.wrapping_mul(*value)))
        };
        let residues: Vec<_> =
            self.rows.iter().map(|row| self.scalar.truncate(residue(row))).collect();
        let violated = (0..residues.len()).rev().filter(|&index| residues[index] != 0);
        let Some(pivot) = violated.min_by_key(|&index| residues[index].trailing_zeros()) else {
            return false;
        };
        let zeros = residues[pivot].trailing_zeros();
        for index in (0..residues.len()).filter(|&index| index != pivot) {
            self.subtract(
                index,
                pivot,
                (residues[index] >> zeros).wrapping_mul(inverse(residues[pivot] >> zeros)),
            );
        }
        self.scale(pivot, 1u64.unbounded_shl(u32::from(self.scalar.bits) - zeros));
        self.normalize(point.len());
        while let Some(plainer) = self.plainer(point.len()) {
            *self = plainer;
        }
        true
    }

    /// Solves one equation for another variable, if that gives shorter coefficients. Z3 has no
    /// trouble with `s = 7·i`, but may give up on `i` as `s` times the inverse of 7.
    fn plainer(&self, columns: usize) -> Option<Affine> {
        let is_long =
            |row: &usize| self.rows[*row][..columns].iter().any(|&it| self.digits(it) > 16);
        let places = (0..self.solved.len()).filter(is_long);
        let places = places.flat_map(|row| (0..columns).map(move |column| (row, column)));
        let pivots = places.filter(|&(row, column)| self.rows[row][column] % 2 == 1);
        let length = self.length();
        pivots.map(|(row, column)| self.solved_for(row, column)).find(|it| it.length() < length)
    }

    fn solved_for(&self, row: usize, column: usize) -> Affine {
        let mut other = self.clone();
        other.scale(row, inverse(self.rows[row][column]));
        for index in (0..self.rows.len()).filter(|&index| index != row) {
            other.subtract(index, row, self.rows[index][column]);
        }
        other.solved[row] = column;
        other
    }

    fn digits(&self, coefficient: u64) -> u32 {
        self.scalar.number(coefficient).unsigned_abs().checked_ilog2().map_or(0, |it| it + 1)
    }

    fn length(&self) -> u32 {
        self.rows.iter().flatten().map(|&it| self.digits(it)).sum()
    }

    /// Solves for the last variables first, and keeps the coefficients small.
    fn normalize(&mut self, columns: usize) {
        self.solved.clear();
        let mut done = 0;
        for (wants_odd, column) in [true, false]
            .into_iter()
            .flat_map(|wants_odd| (0..columns).rev().map(move |column| (wants_odd, column)))
        {
            let zeros = |index: &usize| self.rows[*index][column].trailing_zeros();
            let Some(best) = (done..self.rows.len())
                .min_by_key(zeros)
                .filter(|best| zeros(best) < if wants_odd { 1 } else { 64 })
            else {
                continue;
            };
            let zeros = zeros(&best);
            self.rows.swap(done, best);
            self.scale(done, inverse(self.rows[done][column] >> zeros));
            for index in (0..self.rows.len()).filter(|&index| index != done) {
                let rounded =
                    (self.scalar.number(self.rows[index][column]) + ((1 << zeros) >> 1)) >> zeros;
                self.subtract(index, done, rounded as u64);
            }
            self.solved.extend(wants_odd.then_some(column));
            done += 1;
        }
        self.rows.truncate(done);
    }

    fn scale(&mut self, row: usize, factor: u64) {
        for entry in &mut self.rows[row] {
            *entry = self.scalar.truncate(entry.wrapping_mul(factor));
        }
    }

    fn subtract(&mut self, row: usize, other: usize, factor: u64) {
        for column in 0..self.rows[row].len() {
            self.rows[row][column] = self.scalar.truncate(
                self.rows[row][column].wrapping_sub(self.rows[other][column].wrapping_mul(factor)),
            );
        }
    }

    pub fn equations(&self, terms: &Terms, variables: &[Term]) -> Vec<Term> {
        let constant = |value: u64| self.scalar.term(terms, value);
        let equation = |(row, &solved): (&Vec<u64>, &usize)| {
            let others =
                (0..variables.len()).filter(|&column| column != solved && row[column] != 0);
            let sum = others.fold(constant(0), |sum, column| {
                let factor = -self.scalar.number(row[column]);
                let product = terms.on_bits(
                    BitOperator::Multiply,
                    &[variables[column], constant(factor.unsigned_abs() as u64)],
                );
                terms.on_bits(
                    if factor < 0 { BitOperator::Subtract } else { BitOperator::Add },
                    &[sum, product],
                )
            });
            terms.equal(
                variables[solved],
                terms.on_bits(BitOperator::Subtract, &[sum, constant(row[variables.len()])]),
            )
        };
        self.rows.iter().zip(&self.solved).map(equation).collect()
    }
}

/// Of an odd number, by Newton's method, which doubles the correct bits in each step.
fn inverse(odd: u64) -> u64 {
    (0..5).fold(odd, |guess, _| guess.wrapping_mul(2u64.wrapping_sub(odd.wrapping_mul(guess))))
}

#[cfg(test)]
mod tests {
    use heaplight_logic::Sort;

    use super::*;

    #[test]
    fn an_equation_is_solved_for_the_variable_that_keeps_it_short() {
        let mut affine = Affine::at(32, &[0, 0]);
        affine.include(&[7, 1]);
        let terms = Terms::default();
        let variables = ["s", "i"].map(|name| terms.constant(name, Sort::Bits(32)));
        assert_eq!(terms.show(affine.equations(&terms, &variables)[0]), "s = i · 7");
    }

    #[test]
    fn points_on_a_plane_give_its_equation() {
        let point = |i: u64, c: u64| [i, c, u64::from((5 * i + c + 3) as u32)];
        let mut affine = Affine::at(32, &point(0, 7));
        for (i, c) in [(2, 7), (4, 9), (1, 4_000_000_000), (3, 1)] {
            affine.include(&point(i, c));
        }
        assert!(!affine.include(&point(3_000_000_000, 12)));
        let terms = Terms::default();
        let variables = ["i", "c", "j"].map(|name| terms.constant(name, Sort::Bits(32)));
        let [equation] = affine.equations(&terms, &variables)[..] else {
            panic!("expected one equation")
        };
        let at = |values: [u64; 3]| {
            crate::encode::substitute(
                &terms,
                equation,
                &variables,
                &values.map(|value| terms.bits(value.into(), 32)),
            )
        };
        assert_eq!((at(point(10, 20)), at([10, 20, 0])), (Term::TRUE, Term::FALSE));
    }
}
