//! A wand's footprint: what its proof borrows from the heaps outside the package.

use heaplight_logic::{Op, Symbol, Term};
use rustc_hash::FxHashSet;

use crate::executor::{Executor, Run};
use crate::heap::{Claim, Heap, Withdrawal, is_positive};
use crate::scope::Scope;

/// Larger amounts are not searched for a bound.
const LARGEST_BOUNDED: u32 = 400;

impl Executor {
    /// Moves into the current heap what it lacks of the claim, as far as the reserves have it.
    pub fn borrow(&mut self, scope: &Scope, claim: &Claim, is_wild: Term) -> Run {
        let terms = self.terms.clone();
        let mut missing = if is_wild == Term::TRUE {
            self.missing_share(claim)
        } else {
            self.missing_amount(scope, claim)?
        };
        let is_needless = terms.not(is_positive(&terms, missing.amount));
        if self.probe(scope.guard, is_needless, "Does the left side have enough?")? {
            return Ok(());
        }
        for index in (0..self.state.reserves.len()).rev() {
            let mut withdrawal = Withdrawal::new(self.state.reserves[index].clone(), missing);
            self.withdraw_plainly(scope, &mut withdrawal)?;
            if !self.is_met(&withdrawal) {
                let candidates = self.ranked_candidates(&withdrawal)?;
                self.withdraw_from(scope, &mut withdrawal, &candidates, false)?;
            }
            self.state.reserves[index] = withdrawal.heap.clone();
            self.receive(scope, &withdrawal)?;
            missing = withdrawal.rest;
        }
        Ok(())
    }

    /// Other chunks might be for the same location. Ignoring them only makes the footprint larger,
    /// so they count only if they are shown to be enough.
    fn missing_amount(&mut self, scope: &Scope, claim: &Claim) -> Run<Claim> {
        let terms = self.terms.clone();
        let mut trial = Withdrawal::new(self.state.heap.clone(), claim.clone());
        self.withdraw_plainly(scope, &mut trial)?;
        let candidates =
            if self.is_met(&trial) { Vec::new() } else { self.ranked_candidates(&trial)? };
        let is_enough =
            terms.less_equal(trial.rest.amount, self.sum_at(&candidates, &claim.arguments));
        if !candidates.is_empty()
            && self.probe(scope.guard, is_enough, "Does the left side have enough?")?
        {
            return Ok(claim.with_amount(terms.real(0)));
        }
        let is_partial = |chunk: &std::rc::Rc<crate::heap::Chunk>| {
            chunk.claim.is_quantified()
                || claim.is_quantified()
                || chunk.claim.arguments == claim.arguments
        };
        let partial: Vec<_> = candidates.into_iter().filter(is_partial).collect();
        self.withdraw_from(scope, &mut trial, &partial, false)?;
        Ok(trial.rest)
    }

    /// For a wildcard, half of what the reserves have is borrowed, wherever nothing is held yet.
    fn missing_share(&mut self, claim: &Claim) -> Claim {
        let terms = &self.terms;
        let sum = |heap: &Heap| {
            self.sum_at(&heap.of(claim.resource).cloned().collect::<Vec<_>>(), &claim.arguments)
        };
        let reserved = self
            .state
            .reserves
            .iter()
            .fold(terms.real(0), |total, heap| terms.add(total, sum(heap)));
        let is_missing = terms.and(
            is_positive(terms, claim.amount),
            terms.not(is_positive(terms, sum(&self.state.heap))),
        );
        claim.with_amount(terms.ite(
            is_missing,
            terms.make(Op::Divide, &[reserved, terms.real(2)]),
            terms.real(0),
        ))
    }

    fn receive(&mut self, scope: &Scope, withdrawal: &Withdrawal) -> Run {
        for (source, taken) in &withdrawal.parts {
            let wanted = &withdrawal.rest;
            let (claim, value) = match wanted.is_quantified() && !source.claim.is_quantified() {
                true => {
                    (source.claim.with_amount(self.share_of(wanted, source, *taken)), source.value)
                }
                false => {
                    (wanted.with_amount(*taken), source.value_at(&self.terms, &wanted.arguments))
                }
            };
            let chunk = crate::heap::Chunk {
                origin: source.origin,
                ..self.new_chunk(scope, claim.clone(), value)
            };
            if let Some(reads) = &scope.reads {
                // All that one exhale takes is held at once, which bounds its amounts.
                std::mem::swap(&mut self.state.heap, &mut reads.borrow_mut());
                let added = self.add_chunk(scope, chunk.clone(), true);
                std::mem::swap(&mut self.state.heap, &mut reads.borrow_mut());
                added?;
            }
            self.add_chunk(scope, chunk, true)?;
            self.record(scope, "borrow", |this| {
                format!(
                    "The left side lacks it, so the wand's footprint takes {}.",
                    this.describe(&claim)
                )
            });
        }
        Ok(())
    }

    /// Takes the footprint out of the real heaps, given what the package has left of them. Where the
    /// amount taken depends on the left side, the footprint must have the most that any would take.
    pub(super) fn settle_footprint(
        &mut self,
        mut left_over: Vec<Heap>,
        hypothetical: &FxHashSet<Symbol>,
    ) -> Run {
        let mut heaps = self.state.reserves.clone();
        heaps.push(self.state.heap.clone());
        for (before, after) in heaps.iter().zip(&mut left_over) {
            for chunk in before.chunks() {
                let Some(amount) = after
                    .find(chunk)
                    .map(|rest| rest.claim.amount)
                    .filter(|&amount| amount != chunk.claim.amount)
                else {
                    continue;
                };
                let least = self.bound(amount, false, hypothetical).unwrap_or(self.terms.real(0));
                let least = self.clamp(least, chunk.claim.amount)?;
                match after.find(chunk).filter(|_| least != self.terms.real(0)) {
                    Some(rest) => after.put(rest.with_amount(least)),
                    None => after.remove(chunk),
                }
            }
        }
        self.state.heap = left_over.pop().unwrap_or_default();
        self.state.reserves = left_over;
        Ok(())
    }

    /// The amounts were shown to be in range only under the left side.
    fn clamp(&mut self, mut amount: Term, most: Term) -> Run<Term> {
        let (terms, zero) = (self.terms.clone(), self.terms.real(0));
        let is_in_range = terms.and(terms.less_equal(zero, amount), terms.less_equal(amount, most));
        if !self.probe(Term::TRUE, is_in_range, "Is the footprint within what was held?")? {
            amount = terms.ite(terms.less(amount, zero), zero, terms.minimum(amount, most));
        }
        Ok(amount)
    }

    /// An upper or lower bound on the amount that has none of the symbols.
    fn bound(&self, amount: Term, upper: bool, symbols: &FxHashSet<Symbol>) -> Option<Term> {
        let terms = &self.terms;
        match (terms[amount].op, &*terms[amount].arguments) {
            _ if !self.depends_on(amount, symbols) => Some(amount),
            _ if terms[amount].size > LARGEST_BOUNDED => None,
            (Op::Add, &[left, right]) => Some(
                terms.add(self.bound(left, upper, symbols)?, self.bound(right, upper, symbols)?),
            ),
            (Op::Subtract, &[left, right]) => {
                Some(terms.subtract(
                    self.bound(left, upper, symbols)?,
                    self.bound(right, !upper, symbols)?,
                ))
            }
            (Op::Ite, &[condition, then, otherwise]) => {
                let (then, otherwise) =
                    (self.bound(then, upper, symbols)?, self.bound(otherwise, upper, symbols)?);
                let (open, settled): (Vec<Term>, Vec<Term>) = terms
                    .conjuncts(condition)
                    .into_iter()
                    .partition(|&part| self.depends_on(part, symbols));
                let is_extreme =
                    if upper { terms.less(otherwise, then) } else { terms.less(then, otherwise) };
                let either =
                    if open.is_empty() { then } else { terms.ite(is_extreme, then, otherwise) };
                Some(terms.ite(terms.all(settled), either, otherwise))
            }
            _ => None,
        }
    }
}
