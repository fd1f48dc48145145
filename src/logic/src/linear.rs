use num_traits::{One, Signed, Zero};

use crate::{Op, Rational, Sort, Term, Terms};

/// A sum of multiples of atoms, plus a constant.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Linear<Atom = Term> {
    /// No atom occurs twice, and no factor is zero.
    pub summands: Vec<(Atom, Rational)>,
    pub constant: Rational,
}

/// Larger terms count as one summand, which keeps long sums from costing quadratic time.
const LARGEST_OPENED: u32 = 200;

impl<Atom> Default for Linear<Atom> {
    fn default() -> Self {
        Linear { summands: Vec::new(), constant: Rational::zero() }
    }
}

impl<Atom: Clone + PartialEq> Linear<Atom> {
    pub fn add_summand(&mut self, atom: Atom, factor: &Rational) {
        match self.summands.iter_mut().find(|summand| summand.0 == atom) {
            Some(summand) => summand.1 += factor,
            None => self.summands.push((atom, factor.clone())),
        }
        self.summands.retain(|summand| !summand.1.is_zero());
    }

    pub fn add_multiple(&mut self, other: &Self, factor: &Rational) {
        for (atom, own_factor) in &other.summands {
            self.add_summand(atom.clone(), &(own_factor * factor));
        }
        self.constant += &other.constant * factor;
    }

    pub fn factor_of(&self, atom: &Atom) -> Rational {
        let summand = self.summands.iter().find(|summand| summand.0 == *atom);
        summand.map_or_else(Rational::zero, |summand| summand.1.clone())
    }
}

impl Linear {
    pub fn difference(terms: &Terms, left: Term, right: Term) -> Linear {
        let mut linear = Linear::default();
        linear.add_term(terms, left, &Rational::one());
        linear.add_term(terms, right, &-Rational::one());
        linear
    }

    pub fn add_term(&mut self, terms: &Terms, term: Term, factor: &Rational) {
        if let Some(number) = terms.as_number(term) {
            self.constant += number * factor;
            return;
        }
        let node = &terms[term];
        match (node.op, &*node.arguments) {
            _ if node.size > LARGEST_OPENED => self.add_summand(term, factor),
            (Op::Negate, &[operand]) => self.add_term(terms, operand, &-factor),
            (Op::Add | Op::Subtract, &[left, right]) => {
                self.add_term(terms, left, factor);
                self.add_term(
                    terms,
                    right,
                    &if node.op == Op::Add { factor.clone() } else { -factor },
                );
            }
            (Op::Multiply, &[left, right]) => match (terms.as_number(left), terms.as_number(right))
            {
                (Some(number), _) => self.add_term(terms, right, &(number * factor)),
                (_, Some(number)) => self.add_term(terms, left, &(number * factor)),
                _ => self.add_summand(term, factor),
            },
            _ => self.add_summand(term, factor),
        }
    }

    /// Written as people would: what is added comes before what is subtracted.
    pub(crate) fn to_term(&self, terms: &Terms, sort: Sort) -> Term {
        let multiple = |(term, factor): &(Term, Rational)| match factor.abs() {
            size if size.is_one() => (*term, factor.is_positive()),
            size => (
                terms.intern(Op::Multiply, &[terms.number(size, sort), *term]),
                factor.is_positive(),
            ),
        };
        if self.summands.is_empty() {
            return terms.number(self.constant.clone(), sort);
        }
        let mut parts: Vec<_> = self.summands.iter().map(multiple).collect();
        if !self.constant.is_zero() {
            parts.push((terms.number(self.constant.abs(), sort), self.constant.is_positive()));
        }
        parts.sort_by_key(|&(_, added)| !added);
        let (first, added) = parts[0];
        let first = if added { first } else { terms.intern(Op::Negate, &[first]) };
        let join = |sum, &(part, added): &(Term, bool)| {
            terms.intern(if added { Op::Add } else { Op::Subtract }, &[sum, part])
        };
        parts[1..].iter().fold(first, join)
    }
}
