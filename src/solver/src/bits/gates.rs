//! Shared logic gates in a SAT solver, and arithmetic built from them. Words start at the low bit.

use batsat::{Callbacks, ClauseKind, Lit, Solver, SolverInterface, SolverOpts};
use rustc_hash::FxHashMap;

pub(super) struct Gates {
    pub solver: Solver<Patience>,
    pub truth: Lit,
    known: FxHashMap<(u8, Lit, Lit, Lit), Lit>,
    clause: Vec<Lit>,
}

/// The conflicts that the solver may still spend.
pub(super) struct Patience(pub u32);

impl Callbacks for Patience {
    fn on_new_clause(&mut self, _: &[Lit], kind: ClauseKind) {
        if kind == ClauseKind::Learnt {
            self.0 = self.0.saturating_sub(1);
        }
    }

    fn stop(&self) -> bool {
        self.0 == 0
    }
}

impl Gates {
    pub fn new() -> Gates {
        let mut solver = Solver::new(SolverOpts::default(), Patience(0));
        let truth = Lit::new(solver.new_var_default(), true);
        solver.add_clause_reuse(&mut vec![truth]);
        Gates { solver, truth, known: FxHashMap::default(), clause: Vec::new() }
    }

    pub fn constant(&self, value: bool) -> Lit {
        self.truth ^ !value
    }

    pub fn fresh(&mut self) -> Lit {
        Lit::new(self.solver.new_var_default(), true)
    }

    pub fn require(&mut self, clause: &[Lit]) {
        self.clause.clear();
        self.clause.extend(clause);
        self.solver.add_clause_reuse(&mut self.clause);
    }

    fn gate(&mut self, key: (u8, Lit, Lit, Lit), define: impl FnOnce(&mut Gates, Lit)) -> Lit {
        if let Some(&output) = self.known.get(&key) {
            return output;
        }
        let output = self.fresh();
        self.known.insert(key, output);
        define(self, output);
        output
    }

    pub fn and(&mut self, first: Lit, second: Lit) -> Lit {
        // The constants order before all else.
        let (a, b) = (first.min(second), first.max(second));
        match a {
            _ if a == !self.truth || a == !b => !self.truth,
            _ if a == self.truth || a == b => b,
            _ => self.gate((0, a, b, b), |gates, out| {
                gates.require(&[!out, a]);
                gates.require(&[!out, b]);
                gates.require(&[out, !a, !b]);
            }),
        }
    }

    pub fn all(&mut self, inputs: impl IntoIterator<Item = Lit>) -> Lit {
        let mut inputs: Vec<Lit> = inputs.into_iter().filter(|&bit| bit != self.truth).collect();
        inputs.sort_unstable();
        inputs.dedup();
        let is_opposed = inputs.windows(2).any(|pair| pair[0] == !pair[1]);
        match inputs[..] {
            [] => self.truth,
            [first, ..] if first == !self.truth || is_opposed => !self.truth,
            [only] => only,
            [first, second] => self.and(first, second),
            _ => {
                let out = self.fresh();
                inputs.iter().for_each(|&input| self.require(&[!out, input]));
                let clause: Vec<Lit> = inputs.iter().map(|&input| !input).chain([out]).collect();
                self.require(&clause);
                out
            }
        }
    }

    pub fn or(&mut self, first: Lit, second: Lit) -> Lit {
        !self.and(!first, !second)
    }

    pub fn xor(&mut self, first: Lit, second: Lit) -> Lit {
        let is_flipped = first.sign() != second.sign();
        let (first, second) = (Lit::new(first.var(), true), Lit::new(second.var(), true));
        let (a, b) = (first.min(second), first.max(second));
        let plain = match a {
            _ if a == b => !self.truth,
            _ if a == self.truth => !b,
            _ => self.gate((1, a, b, b), |gates, out| {
                gates.require(&[!out, a, b]);
                gates.require(&[!out, !a, !b]);
                gates.require(&[out, !a, b]);
                gates.require(&[out, a, !b]);
            }),
        };
        plain ^ is_flipped
    }

    pub fn choose(&mut self, test: Lit, then: Lit, otherwise: Lit) -> Lit {
        let truth = self.truth;
        match test {
            _ if test == truth || then == otherwise => then,
            _ if !test.sign() => self.choose(!test, otherwise, then),
            _ if then == truth || then == test => self.or(test, otherwise),
            _ if then == !truth || then == !test => self.and(!test, otherwise),
            _ if otherwise == truth || otherwise == !test => self.or(!test, then),
            _ if otherwise == !truth || otherwise == test => self.and(test, then),
            _ if then == !otherwise => self.xor(test, otherwise),
            _ => self.gate((2, test, then, otherwise), |gates, out| {
                for (test, arm) in [(test, then), (!test, otherwise)] {
                    gates.require(&[!test, !arm, out]);
                    gates.require(&[!test, arm, !out]);
                }
                gates.require(&[!then, !otherwise, out]);
                gates.require(&[then, otherwise, !out]);
            }),
        }
    }

    fn majority(&mut self, mut inputs: [Lit; 3]) -> Lit {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == self.truth => self.or(b, c),
            [a, b, c] if a == !self.truth => self.and(b, c),
            [a, b, c] if a == b || b == c => b,
            [a, b, c] if a == !b => c,
            [a, b, c] if b == !c => a,
            [a, b, c] => self.gate((3, a, b, c), |gates, out| {
                for (first, second) in [(a, b), (a, c), (b, c)] {
                    gates.require(&[!first, !second, out]);
                    gates.require(&[first, second, !out]);
                }
            }),
        }
    }

    pub fn choose_word(&mut self, test: Lit, then: &[Lit], otherwise: &[Lit]) -> Vec<Lit> {
        then.iter().zip(otherwise).map(|(&a, &b)| self.choose(test, a, b)).collect()
    }

    pub fn equal(&mut self, left: &[Lit], right: &[Lit]) -> Lit {
        let same: Vec<Lit> = left.iter().zip(right).map(|(&a, &b)| !self.xor(a, b)).collect();
        self.all(same)
    }

    pub fn less(&mut self, left: &[Lit], right: &[Lit], signed: bool) -> Lit {
        (0..left.len()).fold(!self.truth, |below, bit| {
            let is_sign = signed && bit + 1 == left.len();
            self.majority([!left[bit] ^ is_sign, right[bit] ^ is_sign, below])
        })
    }

    /// `left + right`, or `left - right` where `subtracts` holds.
    pub fn add(&mut self, left: &[Lit], right: &[Lit], subtracts: Lit) -> Vec<Lit> {
        let mut carry = subtracts;
        let mut column = |(&a, &b): (&Lit, &Lit)| {
            let b = self.xor(b, subtracts);
            let half = self.xor(a, b);
            let sum = self.xor(half, carry);
            carry = self.majority([a, b, carry]);
            sum
        };
        left.iter().zip(right).map(&mut column).collect()
    }

    pub fn negate_if(&mut self, test: Lit, word: &[Lit]) -> Vec<Lit> {
        self.add(&vec![!self.truth; word.len()], word, test)
    }

    pub fn multiply(&mut self, left: &[Lit], right: &[Lit]) -> Vec<Lit> {
        let zero = !self.truth;
        let mut product = vec![zero; left.len()];
        for (shift, &bit) in right.iter().enumerate().filter(|&(_, &bit)| bit != zero) {
            let kept = &left[..left.len() - shift];
            let row: Vec<Lit> = kept.iter().map(|&other| self.and(other, bit)).collect();
            let upper = self.add(&product[shift..], &row, zero);
            product[shift..].copy_from_slice(&upper);
        }
        product
    }

    /// The quotient and the remainder, with SMT-LIB's results for a divisor of zero.
    pub fn divide(&mut self, left: &[Lit], right: &[Lit], signed: bool) -> [Vec<Lit>; 2] {
        let (width, zero) = (left.len(), !self.truth);
        if signed {
            let signs = [left[width - 1], right[width - 1]];
            let sizes = [self.negate_if(signs[0], left), self.negate_if(signs[1], right)];
            let [quotient, remainder] = self.divide(&sizes[0], &sizes[1], false);
            let differ = self.xor(signs[0], signs[1]);
            return [self.negate_if(differ, &quotient), self.negate_if(signs[0], &remainder)];
        }
        let used = right.iter().rposition(|&bit| bit != zero).map_or(width, |top| top + 1);
        // A remainder is as short as its divisor, unless that can be zero.
        let room = if right.contains(&self.truth) { used } else { width };
        let (mut quotient, mut remainder) = (vec![zero; width], Vec::new());
        for bit in (0..width).rev() {
            remainder.insert(0, left[bit]);
            let mut divisor = right.to_vec();
            divisor.push(zero);
            let upper = divisor.split_off(remainder.len());
            let is_short = self.all(upper.into_iter().map(|bit| !bit));
            let is_less = self.less(&remainder, &divisor, false);
            quotient[bit] = self.and(is_short, !is_less);
            let difference = self.add(&remainder, &divisor, self.truth);
            remainder = self.choose_word(quotient[bit], &difference, &remainder);
            remainder.truncate(room);
        }
        remainder.resize(width, zero);
        [quotient, remainder]
    }

    /// Moves the bits towards the low end, and lets `filler` in at the other.
    pub fn shift_down(&mut self, mut word: Vec<Lit>, amount: &[Lit], filler: Lit) -> Vec<Lit> {
        for (stage, &bit) in amount.iter().enumerate() {
            let distance = 1 << stage.min(8);
            let moved = |index: usize| word.get(index + distance).copied().unwrap_or(filler);
            let shifted: Vec<Lit> = (0..word.len()).map(moved).collect();
            word = self.choose_word(bit, &shifted, &word);
        }
        word
    }
}
