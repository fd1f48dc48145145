//! Numbers that are only copied and compared can be replaced by their ranks, which have few bits.
//! That makes sorting and searching easy for the SAT solver.
//!
//! A model of the formula gives a model of the ranked one, so only `unsatisfiable` carries back.

use std::collections::BTreeMap;

use heaplight_logic::{BitOperator, Op, Sort, Term, Terms, signed};
use rustc_hash::FxHashMap;

/// With fewer comparisons between unknowns, the formula is easy as it is.
const FEWEST_ORDERS: usize = 4;
const DEEPEST_CHOICE: u32 = 200;

struct Ranking<'a> {
    terms: &'a Terms,
    width: u32,
    /// Comparisons of the other kind stay as they are.
    is_signed: bool,
    done: FxHashMap<Term, Term>,
    /// By a word's pieces, from the high end.
    words: FxHashMap<Vec<Term>, Option<Word>>,
    constants: BTreeMap<i128, Term>,
    leaves: u32,
    orders: usize,
}

#[derive(Clone, Copy)]
struct Word {
    rank: Term,
    has_unknown: bool,
}

/// None if there is little to gain.
pub fn by_ranks(terms: &Terms, formula: Term) -> Option<Term> {
    let parts = terms.subterms(&[formula], |_| true);
    [true, false].into_iter().find_map(|is_signed| {
        let trial = Ranking::of(terms, &parts, 16, is_signed);
        (trial.orders >= FEWEST_ORDERS).then(|| {
            let ranking = Ranking::of(terms, &parts, trial.leaves.ilog2() + 1, is_signed);
            terms.and(ranking.constants_in_order(), ranking.done[&formula])
        })
    })
}

impl<'a> Ranking<'a> {
    /// Each of the parts comes after its arguments.
    fn of(terms: &'a Terms, parts: &[Term], width: u32, is_signed: bool) -> Ranking<'a> {
        let (done, words, constants) = Default::default();
        let mut ranking =
            Ranking { terms, width, is_signed, done, words, constants, leaves: 0, orders: 0 };
        for &part in parts {
            let node = &terms[part];
            let arguments: Vec<_> = node.arguments.iter().map(|it| ranking.done[it]).collect();
            let ranked = ranking.comparison(part).unwrap_or_else(|| {
                if *arguments == *node.arguments { part } else { terms.intern(node.op, &arguments) }
            });
            ranking.done.insert(part, ranked);
        }
        ranking
    }

    fn comparison(&mut self, term: Term) -> Option<Term> {
        use BitOperator::{Less, LessEqual};
        let (terms, signed) = (self.terms, false);
        let &[left, right] = &*terms[term].arguments else { return None };
        let op = match terms[term].op {
            Op::Equal if terms[left].sort != Sort::Bool => Op::Equal,
            Op::Bits(Less { signed: own }) if own == self.is_signed => Op::Bits(Less { signed }),
            Op::Bits(LessEqual { signed: own }) if own == self.is_signed => {
                Op::Bits(LessEqual { signed })
            }
            _ => return None,
        };
        let sides = [self.word(&[left], 0)?, self.word(&[right], 0)?];
        self.orders += usize::from(op != Op::Equal && sides.iter().all(|side| side.has_unknown));
        let ranks = sides.map(|side| side.rank);
        sides.iter().any(|side| side.has_unknown).then(|| terms.make(op, &ranks))
    }

    /// None unless the pieces make a choice among unknowns and constants.
    fn word(&mut self, pieces: &[Term], depth: u32) -> Option<Word> {
        if let Some(&known) = self.words.get(pieces) {
            return known;
        }
        let word = if depth < DEEPEST_CHOICE { self.new_word(pieces, depth) } else { None };
        self.words.insert(pieces.to_vec(), word);
        word
    }

    fn new_word(&mut self, pieces: &[Term], depth: u32) -> Option<Word> {
        let terms = self.terms;
        let join = |high, low| terms.on_bits(BitOperator::Concatenate, &[high, low]);
        let whole = pieces.iter().copied().reduce(join)?;
        let bytes = self.pieces_of(whole);
        // Memory makes one choice for each byte.
        let test = |&it: &Term| (terms[it].op == Op::Ite).then(|| terms[it].arguments[0]);
        if let Some(shared) =
            test(&bytes[0]).filter(|&it| bytes.iter().all(|byte| test(byte) == Some(it)))
        {
            let arm =
                |side: usize| bytes.iter().map(|&it| terms[it].arguments[side]).collect::<Vec<_>>();
            let [then, otherwise] =
                [self.word(&arm(1), depth + 1)?, self.word(&arm(2), depth + 1)?];
            let rank = terms.ite(*self.done.get(&shared)?, then.rank, otherwise.rank);
            return Some(Word { rank, has_unknown: then.has_unknown || otherwise.has_unknown });
        }
        if *pieces != [whole] {
            return self.word(&[whole], depth + 1);
        }
        let is_unknown = bytes.iter().all(|&it| matches!(terms[it].op, Op::Apply(_)));
        (is_unknown || terms.is_value(whole)).then(|| self.leaf(whole))
    }

    fn pieces_of(&self, word: Term) -> Vec<Term> {
        match self.terms[word].op {
            Op::Bits(BitOperator::Concatenate) => {
                self.terms[word].arguments.iter().flat_map(|&it| self.pieces_of(it)).collect()
            }
            _ => vec![word],
        }
    }

    fn leaf(&mut self, leaf: Term) -> Word {
        self.leaves += 1;
        let name = format!("rank#{}of{}", self.leaves, self.width);
        let mut rank = self.terms.constant(&name, Sort::Bits(self.width));
        let bits = self.terms.as_bits(leaf);
        if let Some(bits) = bits {
            let value =
                if self.is_signed { signed(bits, self.terms.width(leaf)) } else { bits as i128 };
            rank = *self.constants.entry(value).or_insert(rank);
        }
        Word { rank, has_unknown: bits.is_none() }
    }

    fn constants_in_order(&self) -> Term {
        let less = BitOperator::Less { signed: false };
        let pairs = self.constants.values().zip(self.constants.values().skip(1));
        self.terms.all(pairs.map(|(&low, &high)| self.terms.on_bits(less, &[low, high])))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::bits::{BitBlaster, Decision};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_formula_with_a_model_keeps_one(
            atoms in prop::collection::vec((0..5usize, 0..40usize, 0..40usize, 0..40usize), 8..16),
        ) {
            use BitOperator::{Less, LessEqual};
            let terms = Terms::default();
            let unknowns = ["a", "b", "c", "d", "e"].map(|name| terms.constant(name, Sort::Bits(4)));
            let mut words = [&unknowns[..], &[2, 3, 12].map(|it| terms.bits(it, 4))].concat();
            let mut facts = Vec::new();
            for (kind, left, right, other) in atoms {
                let [left, right, other] = [left, right, other].map(|it| words[it % words.len()]);
                let orders = [Less { signed: true }, LessEqual { signed: true }, LessEqual { signed: false }];
                let op = [orders.map(Op::Bits).as_slice(), &[Op::Bits(orders[1]), Op::Equal]].concat()[kind];
                let atom = terms.make(op, &[left, right]);
                words.push(terms.ite(atom, other, left));
                facts.push(terms.or(atom, terms.equal(other, right)));
            }
            let decide = |formula| BitBlaster::new(&terms).decide(&[formula], u32::MAX / 2);
            let formula = terms.all(facts);
            if decide(formula) == Decision::Satisfiable && let Some(ranked) = by_ranks(&terms, formula) {
                prop_assert_eq!(decide(ranked), Decision::Satisfiable);
            }
        }
    }
}
