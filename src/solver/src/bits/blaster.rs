//! Bit-blasting: each bit of a term becomes a gate, and a SAT solver decides the gates.
//!
//! Abstraction asks thousands of small questions, and a search must be able to pause in the middle
//! of a large one. Neither suits a call of Z3, which stays the judge of what this leaves open.

use std::rc::Rc;

use batsat::{Lit, SolverInterface, lbool};
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use super::Model;
use super::gates::Gates;

const WORK_PER_GATE: u32 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Satisfiable,
    Unsatisfiable,
    /// The work is spent. Asking again goes on from what was learnt.
    Open,
}

pub struct BitBlaster {
    terms: Terms,
    gates: Gates,
    words: FxHashMap<Term, Rc<[Lit]>>,
    unknowns: Vec<Term>,
    /// The formulas being encoded, and their subterms that are still to do, the next one last.
    pending: (Vec<Term>, Vec<Term>),
    /// The work that has been reported.
    reported: u64,
    decisions: u64,
    pub questions: u32,
}

impl BitBlaster {
    pub fn new(terms: &Terms) -> BitBlaster {
        let (terms, words, unknowns) = (terms.clone(), FxHashMap::default(), Vec::new());
        BitBlaster {
            terms,
            gates: Gates::new(),
            words,
            unknowns,
            pending: Default::default(),
            reported: 0,
            decisions: 0,
            questions: 0,
        }
    }

    /// The work since the last call, in units of about 10 ns.
    pub fn take_work(&mut self) -> u64 {
        let solver = &self.gates.solver;
        let total = (if self.size() > 50_000 { 18 } else { 9 }) * solver.num_propagations()
            + 150 * solver.num_conflicts()
            + u64::from(WORK_PER_GATE * solver.num_vars())
            + self.decisions;
        total - std::mem::replace(&mut self.reported, total)
    }

    pub fn size(&self) -> u32 {
        self.gates.solver.num_vars()
    }

    /// From now on, at least one of the formulas holds.
    pub fn require_any(&mut self, formulas: &[Term]) {
        let clause: Vec<Lit> = formulas.iter().map(|&formula| self.literal(formula)).collect();
        self.gates.require(&clause);
    }

    /// Makes the formula known to [`BitBlaster::holds`] from the next decision on.
    pub fn watch(&mut self, formula: Term) {
        self.literal(formula);
    }

    /// Spends about this much work, on making gates and on searching.
    pub fn decide(&mut self, formulas: &[Term], work: u32) -> Decision {
        if !self.encode(formulas, self.size().saturating_add(work / WORK_PER_GATE)) {
            return Decision::Open;
        }
        let assumed: Vec<Lit> = formulas.iter().map(|formula| self.words[formula][0]).collect();
        self.questions += 1;
        self.decisions += 20 + 2 * u64::from(self.size());
        self.gates.solver.cb_mut().0 = 30 + work / (300 + self.size() / 4);
        match self.gates.solver.solve_limited(&assumed) {
            answer if answer == lbool::TRUE => Decision::Satisfiable,
            answer if answer == lbool::FALSE => Decision::Unsatisfiable,
            _ => Decision::Open,
        }
    }

    /// After `Unsatisfiable`: was the formula needed for that?
    pub fn is_in_core(&self, formula: Term) -> bool {
        self.gates.solver.unsat_core_contains_lit(!self.words[&formula][0])
    }

    /// After `Satisfiable`: the value of a formula that was decided or watched.
    pub fn holds(&self, formula: Term) -> bool {
        self.gates.solver.value_lit(self.words[&formula][0]) == lbool::TRUE
    }

    pub fn model(&self) -> Model {
        let value = |&unknown: &Term| {
            let bits = self.words[&unknown].iter().rev();
            let is_set = |&bit: &Lit| self.gates.solver.value_lit(bit) == lbool::TRUE;
            let value = bits.fold(0, |value, bit| value << 1 | u128::from(is_set(bit)));
            match self.terms[unknown].sort {
                Sort::Bits(width) => (unknown, self.terms.bits(value, width)),
                _ => (unknown, (value != 0).into()),
            }
        };
        Model::new(&self.terms, self.unknowns.iter().map(value))
    }

    fn literal(&mut self, formula: Term) -> Lit {
        self.encode(&[formula], u32::MAX);
        self.words[&formula][0]
    }

    /// False if the gates have reached this number first. The next call goes on from there.
    fn encode(&mut self, formulas: &[Term], size: u32) -> bool {
        if self.pending.0 != formulas {
            let mut order = self.terms.subterms(formulas, |term| !self.words.contains_key(&term));
            order.reverse();
            self.decisions += 3 * order.len() as u64;
            self.pending = (formulas.into(), order);
        }
        while self.size() < size {
            let Some(term) = self.pending.1.pop() else { return true };
            if !self.words.contains_key(&term) {
                let word = self.build(term);
                self.decisions += 20;
                self.words.insert(term, word.into());
            }
        }
        false
    }

    fn build(&mut self, term: Term) -> Vec<Lit> {
        let (node, gates) = (&self.terms[term], &mut self.gates);
        let words: Vec<&[Lit]> = node.arguments.iter().map(|part| &*self.words[part]).collect();
        match node.op {
            Op::Bool(value) => vec![gates.constant(value)],
            Op::BitsValue { value, width } => {
                (0..width).map(|bit| gates.constant(value >> bit & 1 == 1)).collect()
            }
            Op::Apply(_) => {
                self.unknowns.push(term);
                let width = if let Sort::Bits(width) = node.sort { width } else { 1 };
                (0..width).map(|_| gates.fresh()).collect()
            }
            Op::Not => vec![!words[0][0]],
            Op::And => vec![gates.all(words.iter().map(|word| word[0]))],
            Op::Or => vec![!gates.all(words.iter().map(|word| !word[0]))],
            Op::Implies => vec![gates.or(!words[0][0], words[1][0])],
            Op::Ite => gates.choose_word(words[0][0], words[1], words[2]),
            Op::Equal => vec![gates.equal(words[0], words[1])],
            Op::Bits(operator) => operate(gates, operator, words[0], words[words.len() - 1]),
            other => unreachable!("no C expression becomes {other:?}"),
        }
    }
}

fn operate(gates: &mut Gates, operator: BitOperator, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
    use BitOperator::*;
    let (zero, pairs) = (gates.constant(false), left.iter().zip(right));
    let top = |signed| if signed { left[left.len() - 1] } else { zero };
    match operator {
        Not => left.iter().map(|&bit| !bit).collect(),
        Negate => gates.negate_if(!zero, left),
        Add => gates.add(left, right, zero),
        Subtract => gates.add(left, right, !zero),
        Multiply => gates.multiply(left, right),
        Divide { signed } => gates.divide(left, right, signed)[0].clone(),
        Remainder { signed } => gates.divide(left, right, signed)[1].clone(),
        And => pairs.map(|(&a, &b)| gates.and(a, b)).collect(),
        Or => pairs.map(|(&a, &b)| gates.or(a, b)).collect(),
        Xor => pairs.map(|(&a, &b)| gates.xor(a, b)).collect(),
        ShiftLeft => {
            let reversed = left.iter().rev().copied().collect();
            gates.shift_down(reversed, right, zero).into_iter().rev().collect()
        }
        ShiftRight { signed } => gates.shift_down(left.to_vec(), right, top(signed)),
        Less { signed } => vec![gates.less(left, right, signed)],
        LessEqual { signed } => vec![!gates.less(right, left, signed)],
        Concatenate => [right, left].concat(),
        Extract { high, low } => left[low as usize..=high as usize].to_vec(),
        Extend { signed, by } => [left, &vec![top(signed); by as usize]].concat(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_operator_agrees_with_constant_folding_on_four_bits() {
        use BitOperator::*;
        let terms = Terms::default();
        let [x, y] = ["x", "y"].map(|name| terms.constant(name, Sort::Bits(4)));
        let by_sign = [false, true].into_iter().flat_map(|signed| {
            let orders = [Less { signed }, LessEqual { signed }];
            [Divide { signed }, Remainder { signed }, ShiftRight { signed }]
                .into_iter()
                .chain(orders)
        });
        for operator in by_sign.chain([Add, Subtract, Multiply, And, Or, Xor, ShiftLeft]) {
            let mut blaster = BitBlaster::new(&terms);
            for [a, b] in (0..256).map(|both| [both >> 4, both].map(|half| terms.bits(half, 4))) {
                let expected = terms.on_bits(operator, &[a, b]);
                for right in [y, b] {
                    let wrong =
                        terms.not(terms.equal(terms.on_bits(operator, &[x, right]), expected));
                    let question = [terms.equal(x, a), terms.equal(y, b), wrong];
                    assert_eq!(
                        blaster.decide(&question, 99_999),
                        Decision::Unsatisfiable,
                        "{operator:?}"
                    );
                }
            }
        }
    }
}
