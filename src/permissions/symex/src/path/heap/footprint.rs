//! A wand's footprint: what its proof borrows from the reserves, the heaps outside the package.

use heaplight_logic::{Op, Symbol, Term};
use rustc_hash::FxHashSet;

use super::chunk::{Amounts, Chunk, Claim, Heap, sum_at};
use super::withdrawal::Withdrawal;
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::questions::{Decider, Purpose};
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// A chunk that has left the reserves for the footprint.
pub struct Loan(Chunk);

impl Loan {
    pub fn claim(&self) -> &Claim {
        &self.0.claim
    }
}

impl Heap {
    /// Takes out of the reserves, innermost first, what this heap lacks of the claim.
    pub fn borrow(
        &self,
        decider: &mut Decider,
        site: &Site,
        reserves: &mut [Heap],
        claim: &Claim,
        is_wild: Term,
    ) -> Run<Vec<Loan>> {
        let terms = decider.terms.clone();
        let mut missing = if is_wild == Term::TRUE {
            self.missing_share(&terms, reserves, claim)
        } else {
            self.missing_amount(decider, site, claim)?
        };
        let mut loans = Vec::new();
        if decider.probe(
            site.guard,
            terms.not(terms.is_positive(missing.amount)),
            Purpose::LeftSideEnough,
        )? {
            return Ok(loans);
        }
        for reserve in reserves.iter_mut().rev() {
            let mut withdrawal = Withdrawal::start(decider, site, reserve.clone(), &missing)?;
            if !withdrawal.is_met(&terms) {
                let candidates = withdrawal.candidates(decider)?;
                withdrawal.take_from(decider, site, &candidates, false)?;
            }
            for (source, taken) in &withdrawal.parts {
                let (claim, value) = if claim.is_quantified() && !source.claim.is_quantified() {
                    (
                        source.claim.with_amount(withdrawal.share_of(&terms, source, *taken)),
                        source.value,
                    )
                } else {
                    (claim.with_amount(*taken), source.value_at(&terms, &claim.arguments))
                };
                loans.push(Loan(Chunk::new(decider, source.origin, claim, value)));
            }
            *reserve = withdrawal.heap;
            missing = withdrawal.rest;
        }
        Ok(loans)
    }

    pub fn receive(&mut self, decider: &mut Decider, site: &Site, loan: &Loan) -> Run {
        self.add_chunk(decider, site.origin, loan.0.clone(), Amounts::Counted)
    }

    /// Other chunks might be for the same location. Ignoring them only makes the footprint larger,
    /// so they count only if they are shown to be enough.
    fn missing_amount(&self, decider: &mut Decider, site: &Site, claim: &Claim) -> Run<Claim> {
        let terms = decider.terms.clone();
        let mut trial = Withdrawal::start(decider, site, self.clone(), claim)?;
        if trial.is_met(&terms) {
            return Ok(trial.rest);
        }
        let mut candidates = trial.candidates(decider)?;
        let is_enough =
            terms.less_equal(trial.rest.amount, sum_at(&terms, &candidates, &claim.arguments));
        if !candidates.is_empty()
            && decider.probe(site.guard, is_enough, Purpose::LeftSideEnough)?
        {
            return Ok(claim.with_amount(terms.real(0)));
        }
        candidates.retain(|it| {
            it.claim.is_quantified()
                || claim.is_quantified()
                || it.claim.arguments == claim.arguments
        });
        trial.take_from(decider, site, &candidates, false)?;
        Ok(trial.rest)
    }

    /// For a wildcard, half of what the reserves have is borrowed, wherever nothing is held yet.
    fn missing_share(&self, terms: &Symbols, reserves: &[Heap], claim: &Claim) -> Claim {
        let held_in = |heap: &Heap| sum_at(terms, &heap.all_of(claim.resource), &claim.arguments);
        let reserved =
            reserves.iter().fold(terms.real(0), |sum, heap| terms.add(sum, held_in(heap)));
        let is_missing =
            terms.and(terms.is_positive(claim.amount), terms.not(terms.is_positive(held_in(self))));
        let half = terms.make(Op::Divide, &[reserved, terms.real(2)]);
        claim.with_amount(terms.ite(is_missing, half, terms.real(0)))
    }

    /// Makes what a package has left of a reserve independent of the `hypothetical` symbols. Where
    /// the amount taken depends on the left side, the footprint has the most that any would take.
    pub fn settle(
        &mut self,
        decider: &mut Decider,
        before: &Heap,
        hypothetical: &FxHashSet<Symbol>,
    ) -> Run {
        let terms = decider.terms.clone();
        for chunk in before.chunks() {
            let Some(rest) = self.find(chunk).cloned() else { continue };
            if rest.claim.amount == chunk.claim.amount {
                continue;
            }
            let least =
                bound(&terms, rest.claim.amount, false, hypothetical).unwrap_or(terms.real(0));
            let least = clamp(decider, least, chunk.claim.amount)?;
            if least == terms.real(0) {
                self.remove(chunk);
            } else {
                self.put(rest.with_amount(least));
            }
        }
        Ok(())
    }
}

/// The amounts were shown to be in range only under the left side.
fn clamp(decider: &mut Decider, amount: Term, most: Term) -> Run<Term> {
    let terms = decider.terms.clone();
    let zero = terms.real(0);
    let is_in_range = terms.and(terms.less_equal(zero, amount), terms.less_equal(amount, most));
    if decider.probe(Term::TRUE, is_in_range, Purpose::FootprintHeld)? {
        return Ok(amount);
    }
    Ok(terms.ite(terms.less(amount, zero), zero, terms.minimum(amount, most)))
}

/// An upper or lower bound on the amount that has none of the symbols.
fn bound(terms: &Symbols, amount: Term, upper: bool, symbols: &FxHashSet<Symbol>) -> Option<Term> {
    let part = |amount, upper| bound(terms, amount, upper, symbols);
    match (terms[amount].op, &*terms[amount].arguments) {
        _ if !terms.depends_on(amount, symbols) => Some(amount),
        _ if terms[amount].size > BUDGETS.analysed_amount => None,
        (Op::Add, &[left, right]) => Some(terms.add(part(left, upper)?, part(right, upper)?)),
        (Op::Subtract, &[left, right]) => {
            Some(terms.subtract(part(left, upper)?, part(right, !upper)?))
        }
        (Op::Ite, &[condition, then, otherwise]) => {
            let then = part(then, upper)?;
            let otherwise = part(otherwise, upper)?;
            let (open, settled): (Vec<Term>, Vec<Term>) = terms
                .conjuncts(condition)
                .into_iter()
                .partition(|&it| terms.depends_on(it, symbols));
            let is_extreme =
                if upper { terms.less(otherwise, then) } else { terms.less(then, otherwise) };
            let either =
                if open.is_empty() { then } else { terms.ite(is_extreme, then, otherwise) };
            Some(terms.ite(terms.all(settled), either, otherwise))
        }
        _ => None,
    }
}
