//! A normal form for sums of bit-vectors. `(i + 1) + (k - 1)` and `k + i` become one term, which
//! spares the solver a proof about adders.

use std::collections::BTreeMap;

use heaplight_logic::{BitOperator, Op, Sort, Term, Terms, signed, truncate};

/// Longer sums stay as they are, so that the work for each operation is bounded.
const MOST_PARTS: u32 = 24;

struct Sum {
    factors: BTreeMap<Term, u128>,
    constant: u128,
    parts: u32,
    width: u32,
}

pub(super) fn make(terms: &Terms, op: Op, arguments: &[Term]) -> Term {
    use BitOperator::{Add, Multiply, Negate, Subtract};
    let plain = terms.make(op, arguments);
    let Sort::Bits(width) = terms[arguments[0]].sort else { return plain };
    let mut sum = Sum { factors: BTreeMap::new(), constant: 0, parts: 0, width };
    match (terms[plain].op, &*terms[plain].arguments) {
        (Op::Bits(Add | Subtract | Negate | Multiply), _) if op != Op::Equal => {
            sum.add(terms, plain, 1)
        }
        (Op::Equal, &[left, right]) if terms[left].sort == Sort::Bits(width) => {
            sum.add(terms, left, 1);
            sum.add(terms, right, u128::MAX);
        }
        _ => return plain,
    }
    sum.factors.retain(|_, factor| *factor != 0);
    match terms[plain].op {
        _ if sum.parts > MOST_PARTS => plain,
        Op::Equal => sum.equation(terms),
        _ => sum.term(terms),
    }
}

impl Sum {
    fn add(&mut self, terms: &Terms, term: Term, factor: u128) {
        use BitOperator::{Add, Multiply, Negate, Subtract};
        self.parts += 1;
        match (terms[term].op, &*terms[term].arguments) {
            _ if self.parts > MOST_PARTS => {}
            (Op::BitsValue { value, .. }, _) => {
                self.constant = self.constant.wrapping_add(value.wrapping_mul(factor))
            }
            (Op::Bits(operator @ (Add | Subtract)), &[left, right]) => {
                self.add(terms, left, factor);
                self.add(
                    terms,
                    right,
                    if operator == Add { factor } else { factor.wrapping_neg() },
                );
            }
            (Op::Bits(Negate), &[operand]) => self.add(terms, operand, factor.wrapping_neg()),
            (Op::Bits(Multiply), &[left, right]) if let Some(by) = terms.as_bits(right) => {
                self.add(terms, left, factor.wrapping_mul(by))
            }
            _ => {
                let known = self.factors.entry(term).or_default();
                *known = truncate(known.wrapping_add(factor), self.width);
            }
        }
    }

    /// The sum of the parts whose factors have this sign, without the sign.
    fn side(&self, terms: &Terms, sign: i128) -> Term {
        let mut total = terms.bits(0, self.width);
        for (&term, &factor) in &self.factors {
            let size = signed(factor, self.width) * sign;
            if size > 0 {
                let factor = terms.bits(size as u128, self.width);
                let part = terms.on_bits(BitOperator::Multiply, &[term, factor]);
                total = terms.on_bits(BitOperator::Add, &[total, part]);
            }
        }
        total
    }

    fn term(&self, terms: &Terms) -> Term {
        let parts =
            terms.on_bits(BitOperator::Subtract, &[self.side(terms, 1), self.side(terms, -1)]);
        terms.on_bits(BitOperator::Add, &[parts, terms.bits(self.constant, self.width)])
    }

    fn equation(&self, terms: &Terms) -> Term {
        // Multiples of 4 never add up to 1, so different bytes of two elements are apart.
        let zeros = self.factors.values().map(|factor| factor.trailing_zeros()).min();
        let constant = truncate(self.constant, self.width);
        if zeros.is_some_and(|zeros| constant.trailing_zeros() < zeros) {
            return Term::FALSE;
        }
        let first = self.factors.values().next();
        let sign = first.map_or(1, |&factor| signed(factor, self.width).signum());
        let constant = terms.bits(self.constant.wrapping_mul(-sign as u128), self.width);
        let right = terms.on_bits(BitOperator::Add, &[self.side(terms, -sign), constant]);
        terms.equal(self.side(terms, sign), right)
    }
}
