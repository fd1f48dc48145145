//! Invariants that start at `false`, and are weakened by examples until they are inductive.

use heaplight_c::Scalar;
use heaplight_logic::{BitOperator, Op, Sort, Term, Terms};

use super::affine::Affine;
use super::{Attempt, Oracle, substitute};

#[derive(Clone)]
pub struct Invariant {
    pub symbols: Vec<Term>,
    pub is_reached: bool,
    /// For each width, the positions of its symbols and the equations between them.
    linear: Vec<(u8, Vec<usize>, Option<Affine>)>,
    candidates: Vec<Term>,
}

/// With more symbols than this, no inequalities are guessed.
const MOST_COMPARED: usize = 14;

impl Invariant {
    /// Keeps those of the candidates that always hold.
    pub fn new(symbols: Vec<Term>, candidates: Vec<Term>) -> Invariant {
        Invariant { symbols, is_reached: false, linear: Vec::new(), candidates }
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
            (0..symbols.len())
                .filter(|&index| terms[symbols[index]].sort == Sort::Bits(bits.into()))
                .collect()
        };
        let linear = [8, 16, 32, 64].map(|bits| (bits, of_width(bits), None)).into();
        candidates
            .retain(|&equality| !matches!(terms[terms[equality].arguments[0]].sort, Sort::Bits(_)));
        let is_number = |(symbol, _): &&(Term, Scalar)| {
            matches!(terms[*symbol].sort, Sort::Bits(_)) && typed.len() <= MOST_COMPARED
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
            terms[**condition].size < 20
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
        let candidates: crate::Set<_> =
            candidates.into_iter().filter(|&candidate| !terms.is_value(candidate)).collect();
        Invariant {
            symbols,
            is_reached: false,
            linear,
            candidates: candidates.into_iter().collect(),
        }
    }

    fn linear_equations(&self, terms: &Terms) -> Vec<Term> {
        let linear = self.linear.iter().filter_map(|(_, positions, affine)| {
            let symbols: Vec<_> = positions.iter().map(|&index| self.symbols[index]).collect();
            Some(affine.as_ref()?.equations(terms, &symbols))
        });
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
        let rest = substitute(terms, terms.all(self.candidates.iter().copied()), &solved, &others);
        // Whether a step is possible at all is mostly a question of orders too.
        [terms.all(equations), terms.and(self.is_reached.into(), rest)]
    }

    /// Weakens it to hold at a point, whose numbers are literals. Tells whether that changed it.
    pub fn include(&mut self, terms: &Terms, point: &[Term]) -> bool {
        let before = self.candidates.len();
        self.candidates
            .retain(|&candidate| substitute(terms, candidate, &self.symbols, point) != Term::FALSE);
        let mut has_changed =
            !std::mem::replace(&mut self.is_reached, true) || self.candidates.len() < before;
        for (bits, positions, affine) in &mut self.linear {
            let numbers: Vec<_> = positions
                .iter()
                .map(|&index| terms.as_bits(point[index]).unwrap_or(0) as u64)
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
            // The numbers fit, so what failed says something about memory.
            self.candidates.retain(|&candidate| {
                substitute(terms, candidate, &self.symbols, &point) == Term::TRUE
            });
        }
        Ok(true)
    }
}
