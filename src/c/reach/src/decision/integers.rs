//! Translates a formula over bit-vectors into linear arithmetic over the integers.
//!
//! A word of `w` bits becomes an integer that is congruent to it modulo `2^w`, so sums need no
//! care. Only a comparison, a widening or a division needs the word's true value, which is that
//! integer less some multiple of `2^w`. An operation that is not linear gives any word.
//!
//! So every model over bits has one over the integers, and a refutation carries over.

use heaplight_logic::{BitOperator, Op, Rational, Sort, Term, Terms, signed};
use heaplight_solver::bits::Model;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, ToPrimitive};
use rustc_hash::FxHashMap;

pub(super) struct Integers {
    terms: Terms,
    formulas: FxHashMap<Term, Term>,
    words: FxHashMap<Term, Number>,
    /// The true values of words, unsigned and signed.
    values: FxHashMap<(Term, bool), Number>,
    /// The formula's unknowns, each with its counterpart.
    unknowns: Vec<(Term, Term)>,
    /// What defines the constants that the translation has made up.
    definitions: Vec<Term>,
}

/// An integer term, with bounds.
#[derive(Clone)]
struct Number {
    term: Term,
    least: BigInt,
    greatest: BigInt,
}

fn power(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

impl Integers {
    pub fn new(terms: &Terms) -> Integers {
        Integers {
            terms: terms.clone(),
            formulas: FxHashMap::default(),
            words: FxHashMap::default(),
            values: FxHashMap::default(),
            unknowns: Vec::new(),
            definitions: Vec::new(),
        }
    }

    pub fn translate(&mut self, root: Term) -> Term {
        for term in self.terms.subterms(&[root], |_| true) {
            if self.terms[term].sort == Sort::Bool {
                let formula = self.formula(term);
                self.formulas.insert(term, formula);
            } else {
                let word = self.word(term);
                self.words.insert(term, word);
            }
        }
        self.terms.all(self.definitions.iter().copied().chain([self.formulas[&root]]))
    }

    /// The bits that a solution of the translated formula gives to the unknowns.
    pub fn model(&self, solution: &[(Term, Term)]) -> Model {
        let terms = &self.terms;
        let solution: FxHashMap<Term, Term> = solution.iter().copied().collect();
        let value = |&(unknown, counterpart): &(Term, Term)| {
            let value = *solution.get(&counterpart)?;
            let Sort::Bits(width) = terms[unknown].sort else { return Some((unknown, value)) };
            let bits = terms.as_number(value)?.numer().mod_floor(&power(width)).to_u128()?;
            Some((unknown, terms.bits(bits, width)))
        };
        Model::new(terms, self.unknowns.iter().filter_map(value))
    }

    fn formula(&mut self, term: Term) -> Term {
        let terms = self.terms.clone();
        let node = &terms[term];
        let mut compare = |op, is_signed| {
            let sides = [0, 1].map(|side| self.value(node.arguments[side], is_signed).term);
            terms.make(op, &sides)
        };
        match node.op {
            Op::Bits(BitOperator::Less { signed }) => compare(Op::Less, signed),
            Op::Bits(BitOperator::LessEqual { signed }) => compare(Op::LessEqual, signed),
            Op::Equal if terms[node.arguments[0]].sort != Sort::Bool => compare(Op::Equal, true),
            Op::Bool(_) => term,
            Op::Apply(_) => {
                self.unknowns.push((term, term));
                term
            }
            op => {
                let parts: Vec<Term> =
                    node.arguments.iter().map(|part| self.formulas[part]).collect();
                terms.make(op, &parts)
            }
        }
    }

    fn word(&mut self, term: Term) -> Number {
        let terms = self.terms.clone();
        let width = terms.width(term);
        match (terms[term].op, &*terms[term].arguments) {
            (Op::BitsValue { value, .. }, _) => self.literal(signed(value, width).into()),
            (Op::Ite, &[test, then, otherwise]) => {
                self.choice(self.formulas[&test], &self.words[&then], &self.words[&otherwise])
            }
            (Op::Bits(operator), arguments) => {
                self.operation(operator, arguments).unwrap_or_else(|| self.any_word(term))
            }
            _ => {
                let counterpart = self.any_word(term);
                self.unknowns.push((term, counterpart.term));
                counterpart
            }
        }
    }

    fn operation(&mut self, operator: BitOperator, arguments: &[Term]) -> Option<Number> {
        use BitOperator::*;
        let (first, last) = (arguments[0], arguments[arguments.len() - 1]);
        let [left, right] = [first, last].map(|argument| self.words[&argument].clone());
        let width = self.terms.width(first);
        let literal = self.terms.as_bits(last);
        let shift = literal.filter(|&by| by < width.into()).map(|by| power(by as u32));
        let divisor = literal.map(|by| signed(by, width)).filter(|&by| by > 0).map(BigInt::from);
        Some(match operator {
            Add => self.sum(&left, &right, 1.into()),
            Subtract => self.sum(&left, &right, (-1).into()),
            Negate => self.multiple(&left, (-1).into()),
            Not => self.sum(&self.literal((-1).into()), &left, (-1).into()),
            Multiply if literal.is_some() => self.multiple(&left, right.least),
            Multiply if self.terms.is_value(first) => self.multiple(&right, left.least),
            ShiftLeft => self.multiple(&left, shift?),
            ShiftRight { signed } => {
                let value = self.value(first, signed);
                self.floor(&value, &shift?)
            }
            Divide { signed } | Remainder { signed } if divisor.is_none() => {
                self.any_division(operator, [first, last], signed)
            }
            Divide { signed } => self.quotient(first, signed, &divisor?),
            Remainder { signed } => {
                let divisor = divisor?;
                let quotient = self.quotient(first, signed, &divisor);
                let value = self.value(first, signed);
                let rest = self.sum(&value, &quotient, -&divisor);
                Number { least: 1 - &divisor, greatest: divisor - 1, ..rest }
            }
            And if (literal? + 1).is_power_of_two() => {
                self.reduced(&left, 0.into(), (literal? + 1).trailing_zeros())
            }
            Extract { low, .. } => self.floor(&left, &power(low)),
            Extend { signed, .. } => self.value(first, signed),
            Concatenate => {
                let low = self.value(last, false);
                self.sum(&low, &left, power(self.terms.width(last)))
            }
            _ => return None,
        })
    }

    /// The number that a word stands for.
    fn value(&mut self, word: Term, is_signed: bool) -> Number {
        if let Some(known) = self.values.get(&(word, is_signed)) {
            return known.clone();
        }
        let width = self.terms.width(word);
        let least = if is_signed { -power(width - 1) } else { 0.into() };
        let value = self.reduced(&self.words[&word].clone(), least, width);
        self.values.insert((word, is_signed), value.clone());
        value
    }

    /// The one among the `2^width` numbers from `least` on that is congruent to the given one.
    fn reduced(&mut self, number: &Number, least: BigInt, width: u32) -> Number {
        let modulus = power(width);
        let [fewest, most] =
            [&number.least, &number.greatest].map(|bound| (bound - &least).div_floor(&modulus));
        if fewest == most {
            return self.sum(number, &self.literal(fewest), -modulus);
        }
        let wraps = self.fresh(fewest, most);
        let term = self.sum(number, &wraps, -&modulus).term;
        self.bounded(term, least.clone(), least + modulus - 1)
    }

    /// C's division, which rounds towards zero.
    fn quotient(&mut self, word: Term, is_signed: bool, divisor: &BigInt) -> Number {
        let value = self.value(word, is_signed);
        let is_negative = self.terms.less(value.term, self.terms.int(0));
        let raised = self.sum(&value, &self.literal(divisor - 1), 1.into());
        self.floor(&self.choice(is_negative, &raised, &value), divisor)
    }

    /// The divisor is unknown, so only the bounds of the result are linear.
    fn any_division(
        &mut self,
        operator: BitOperator,
        operands: [Term; 2],
        is_signed: bool,
    ) -> Number {
        let [dividend, divisor] = operands.map(|operand| self.value(operand, is_signed).term);
        let width = self.terms.width(operands[0]);
        let least = if is_signed { -power(width - 1) } else { 0.into() };
        let result = self.fresh(least.clone(), least + power(width) - 1);
        let terms = &self.terms;
        let zero = terms.int(0);
        let mut bounds =
            vec![terms.less_equal(zero, result.term), terms.less_equal(result.term, dividend)];
        if matches!(operator, BitOperator::Remainder { .. }) {
            bounds.push(terms.less(result.term, divisor));
        }
        let are_natural = terms.and(terms.less_equal(zero, dividend), terms.less(zero, divisor));
        self.definitions.push(terms.implies(are_natural, terms.all(bounds)));
        result
    }

    fn floor(&self, number: &Number, divisor: &BigInt) -> Number {
        if divisor.is_one() {
            return number.clone();
        }
        let term = self.terms.make(Op::Divide, &[number.term, self.literal(divisor.clone()).term]);
        let (least, greatest) = (&number.least, &number.greatest);
        Number { term, least: least.div_floor(divisor), greatest: greatest.div_floor(divisor) }
    }

    fn literal(&self, value: BigInt) -> Number {
        let term = self.terms.number(Rational::from_integer(value.clone()), Sort::Int);
        Number { term, least: value.clone(), greatest: value }
    }

    fn multiple(&self, number: &Number, factor: BigInt) -> Number {
        let mut bounds = [&number.least * &factor, &number.greatest * &factor];
        bounds.sort();
        let [least, greatest] = bounds;
        Number {
            term: self.terms.multiply(self.literal(factor).term, number.term),
            least,
            greatest,
        }
    }

    /// `left + factor * right`.
    fn sum(&self, left: &Number, right: &Number, factor: BigInt) -> Number {
        let right = self.multiple(right, factor);
        Number {
            term: self.terms.add(left.term, right.term),
            least: &left.least + right.least,
            greatest: &left.greatest + right.greatest,
        }
    }

    fn choice(&self, test: Term, then: &Number, otherwise: &Number) -> Number {
        Number {
            term: self.terms.ite(test, then.term, otherwise.term),
            least: (&then.least).min(&otherwise.least).clone(),
            greatest: (&then.greatest).max(&otherwise.greatest).clone(),
        }
    }

    fn any_word(&mut self, term: Term) -> Number {
        let half = power(self.terms.width(term) - 1);
        self.fresh(-&half, half - 1)
    }

    fn fresh(&mut self, least: BigInt, greatest: BigInt) -> Number {
        let term = self.terms.constant(&format!("integer{}", self.definitions.len()), Sort::Int);
        self.bounded(term, least, greatest)
    }

    fn bounded(&mut self, term: Term, least: BigInt, greatest: BigInt) -> Number {
        let [low, high] = [&least, &greatest].map(|bound| self.literal(bound.clone()).term);
        let terms = &self.terms;
        self.definitions.push(terms.and(terms.less_equal(low, term), terms.less_equal(term, high)));
        Number { term, least, greatest }
    }
}

#[cfg(test)]
mod tests {
    use heaplight_solver::{Answer, Configuration, Effort, Facts, Prover, Solver};

    use super::*;

    /// A translation that lost a model would let Z3 prove a wrong program.
    #[test]
    fn every_linear_operator_keeps_exactly_its_results() {
        use BitOperator::*;
        let terms = Terms::default();
        let mut prover =
            Prover::new(Solver::child_process(), terms.clone(), Configuration::DEFAULTS);
        let x = terms.constant("x", Sort::Bits(4));
        let bits = |value| terms.bits(value, 4);
        let mut operations = vec![(Not, None), (Negate, None), (Extract { high: 2, low: 1 }, None)];
        operations.extend([Add, Subtract, Multiply, Concatenate].map(|it| (it, Some(bits(13)))));
        operations.extend([And, ShiftLeft].map(|it| (it, Some(bits(3)))));
        for signed in [false, true] {
            let dividing = [Divide { signed }, Remainder { signed }, ShiftRight { signed }];
            operations.extend(dividing.map(|it| (it, Some(bits(3)))));
            operations.push((Extend { signed, by: 2 }, None));
        }
        for ((operator, right), value) in
            operations.iter().flat_map(|it| [0, 5, 7, 9].map(|n| (it, n)))
        {
            // The operand wraps around for the larger values.
            let apply = |left| {
                let operand = terms.on_bits(Add, &[left, bits(6)]);
                terms.on_bits(*operator, &[operand].into_iter().chain(*right).collect::<Vec<_>>())
            };
            let agrees = terms.equal(apply(x), apply(bits(value)));
            for (claim, expected) in
                [(agrees, Answer::Refuted), (terms.not(agrees), Answer::Proved)]
            {
                let formula = terms.and(terms.equal(x, bits(value)), claim);
                let goal = terms.not(Integers::new(&terms).translate(formula));
                let answer = prover.prove(&Facts::default(), goal, Effort::Thorough).unwrap();
                assert_eq!(answer, expected, "{operator:?} of {value} + 6");
            }
        }
    }
}
