//! Invariants that start at `false`, and are weakened by examples until they are inductive.

use heaplight_c::Scalar;
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};

use super::affine::Affine;
use crate::Set;
use crate::budgets::BUDGETS;
use crate::encode::substitute;
use crate::oracle::Oracle;
use crate::proof::{Attempt, Failure, Obstacle};

#[derive(Clone)]
pub struct Invariant {
    pub symbols: Vec<Term>,
    pub is_reached: bool,
    /// For each width, its symbols and the equations between them.
    linear: Vec<(u8, Vec<Term>, Option<Affine>)>,
    candidates: Vec<Term>,
}

impl Invariant {
    /// Keeps those of the candidates that always hold.
    pub fn new(symbols: Vec<Term>, candidates: Vec<Term>) -> Invariant {
        Invariant { symbols, is_reached: false, linear: Vec::new(), candidates }
    }

    pub fn truth() -> Invariant {
        Invariant { is_reached: true, ..Invariant::new(Vec::new(), Vec::new()) }
    }

    pub fn claims(&self, candidate: Term) -> bool {
        self.candidates.contains(&candidate)
    }

    /// Also finds linear equations and orders between the symbols, and tries the conditions.
    pub fn rich(
        terms: &Terms,
        typed: &[(Term, Scalar)],
        mut candidates: Vec<Term>,
        conditions: &[Term],
    ) -> Invariant {
        let symbols: Vec<_> = typed.iter().map(|(symbol, _)| *symbol).collect();
        let of_width = |bits: u8| {
            symbols
                .iter()
                .copied()
                .filter(|&it| terms[it].sort == Sort::Bits(bits.into()))
                .collect()
        };
        let linear = [8, 16, 32, 64].map(|bits| (bits, of_width(bits), None)).into();
        // The linear equations cover those between two numbers.
        let is_plain_number =
            |side: &Term| matches!(terms[*side].sort, Sort::Bits(_)) && symbols.contains(side);
        candidates.retain(|&equality| !terms[equality].arguments.iter().all(is_plain_number));
        let numbers = symbols.iter().filter(|&&it| matches!(terms[it].sort, Sort::Bits(_))).count();
        let is_number = |(symbol, _): &&(Term, Scalar)| {
            matches!(terms[*symbol].sort, Sort::Bits(_)) && numbers <= BUDGETS.compared_variables
        };
        let mut atoms: Vec<_> =
            symbols.iter().copied().filter(|&symbol| terms[symbol].sort == Sort::Bool).collect();
        for (index, &(symbol, scalar)) in typed.iter().filter(is_number).enumerate() {
            let earlier = typed
                .iter()
                .filter(is_number)
                .take(index)
                .filter(|(_, other)| *other == scalar)
                .map(|(other, _)| *other);
            atoms.extend(earlier.chain([scalar.term(terms, 0)]).map(|other| {
                terms.on_bits(BitOperator::Less { signed: scalar.signed }, &[symbol, other])
            }));
        }
        let is_in_scope = |condition: &&Term| {
            terms[**condition].size < 40
                && terms.constants(**condition).iter().all(|constant| symbols.contains(constant))
        };
        atoms.extend(conditions.iter().filter(is_in_scope).map(|&condition| {
            if terms[condition].op == Op::Not { terms.not(condition) } else { condition }
        }));
        for atom in atoms {
            let mirrored = match (terms[atom].op, &*terms[atom].arguments) {
                (op @ Op::Bits(BitOperator::Less { .. }), &[left, right]) => {
                    terms.make(op, &[right, left])
                }
                _ => atom,
            };
            candidates.extend([atom, terms.not(atom), mirrored, terms.not(mirrored)]);
        }
        let candidates: Set<_> =
            candidates.into_iter().filter(|&candidate| !terms.is_value(candidate)).collect();
        Invariant {
            symbols,
            is_reached: false,
            linear,
            candidates: candidates.into_iter().collect(),
        }
    }

    fn linear_equations(&self, terms: &Terms) -> Vec<Term> {
        let linear = self
            .linear
            .iter()
            .filter_map(|(_, numbers, affine)| Some(affine.as_ref()?.equations(terms, numbers)));
        linear.flatten().collect()
    }

    pub fn equations(&self, terms: &Terms) -> Vec<Term> {
        let guessed =
            self.candidates.iter().copied().filter(|&candidate| terms[candidate].op == Op::Equal);
        self.linear_equations(terms).into_iter().chain(guessed).collect()
    }

    pub fn formula(&self, terms: &Terms) -> Term {
        terms.all(self.parts(terms))
    }

    /// The equations, and the rest. Of symbols that are equal, the rest mentions only one.
    fn parts(&self, terms: &Terms) -> [Term; 2] {
        let equations = self.linear_equations(terms);
        let sides = equations
            .iter()
            .map(|&equation| (terms[equation].arguments[0], terms[equation].arguments[1]));
        let (solved, others): (Vec<_>, Vec<_>) =
            sides.filter(|(_, other)| terms[*other].arguments.is_empty()).unzip();
        let rest = self.candidates.iter().map(|&it| substitute(terms, it, &solved, &others));
        let (guessed, rest): (Vec<_>, Vec<_>) = rest.partition(|&it| terms[it].op == Op::Equal);
        // Whether a step is possible at all is mostly a question of orders too.
        [
            terms.all(equations.into_iter().chain(guessed)),
            terms.and(self.is_reached.into(), terms.all(rest)),
        ]
    }

    /// Weakens it to hold at a point, whose numbers are literals. Tells whether that changed it.
    pub fn include(&mut self, terms: &Terms, point: &[Term]) -> bool {
        let before = self.candidates.len();
        self.candidates
            .retain(|&candidate| substitute(terms, candidate, &self.symbols, point) != Term::FALSE);
        let mut has_changed =
            !std::mem::replace(&mut self.is_reached, true) || self.candidates.len() < before;
        for (bits, numbers, affine) in &mut self.linear {
            let numbers: Vec<_> = numbers
                .iter()
                .map(|&it| {
                    terms.as_bits(substitute(terms, it, &self.symbols, point)).unwrap_or(0) as u64
                })
                .collect();
            has_changed |=
                affine.get_or_insert_with(|| Affine::at(*bits, &numbers)).include(&numbers);
        }
        has_changed
    }

    /// Weakens it by one example of the premise in which it fails for the values, if there is one.
    pub fn weaken(&mut self, oracle: &mut Oracle, premise: Term, values: &[Term]) -> Attempt<bool> {
        let terms = &oracle.terms.clone();
        let is_scalar = |value: &Term| matches!(terms[*value].sort, Sort::Bool | Sort::Bits(_));
        let wanted: Vec<_> = values.iter().copied().filter(is_scalar).collect();
        // Equations need only rewriting, and orders need circuits, so Z3 gets them apart.
        let [equations, rest] = self.parts(terms).map(|part| {
            terms.and(premise, terms.not(substitute(terms, part, &self.symbols, values)))
        });
        let found = match oracle.example(equations, &wanted)? {
            None if self.linear.is_empty() => oracle.example(rest, &wanted)?,
            None => oracle.example_of_orders(rest, &wanted)?,
            found => found,
        };
        let Some(found) = found else { return Ok(false) };
        let mut found = found.into_iter();
        let point: Vec<_> =
            values
                .iter()
                .map(|value| {
                    if is_scalar(value) { found.next().flatten().unwrap_or(*value) } else { *value }
                })
                .collect();
        if !self.include(terms, &point) {
            // The numbers fit, so what fails is about memory or the world. Each is asked for alone.
            let mut kept = Vec::new();
            for &candidate in &self.candidates {
                let is_known = terms.is_value(substitute(terms, candidate, &self.symbols, &point));
                let fails = terms.not(substitute(terms, candidate, &self.symbols, values));
                if is_known || oracle.example(terms.and(premise, fails), &[])?.is_none() {
                    kept.push(candidate);
                }
            }
            if kept.len() == self.candidates.len() {
                return Err(Failure::Undecided(Obstacle::TooHard));
            }
            self.candidates = kept;
        }
        Ok(true)
    }
}
