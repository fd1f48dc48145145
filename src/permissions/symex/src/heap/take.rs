//! Taking permission out of a heap. The cheap ways come first: a chunk that the Prover itself sees
//! to be enough, then one that Z3 shows to be, and at last a share of each chunk that might overlap.

use std::rc::Rc;

use heaplight_logic::{Op, Sort, Term};
use heaplight_solver::Answer;
use heaplight_source::Span;

use super::read::{MOST_PROBED, lacking};
use super::{Chunk, Claim, Heap, is_positive};
use crate::executor::{Executor, Run};
use crate::prove::Why;
use crate::scope::Scope;

/// A claim on its way to being met.
pub(crate) struct Withdrawal {
    pub heap: Heap,
    /// What is still missing.
    pub rest: Claim,
    /// Each chunk as it was, with the amount that it gave at the claim's arguments.
    pub parts: Vec<(Rc<Chunk>, Term)>,
}

impl Withdrawal {
    pub fn new(heap: Heap, claim: Claim) -> Withdrawal {
        Withdrawal { heap, rest: claim, parts: Vec::new() }
    }
}

impl Executor {
    /// Takes the claim out of the current heap where the scope's condition holds. If there is a
    /// `culprit`, it must be shown to be there. Where `is_wild` holds, any positive amount will do.
    pub fn take(
        &mut self,
        scope: &Scope,
        claim: &Claim,
        is_wild: Term,
        culprit: Option<Span>,
    ) -> Run<Withdrawal> {
        let terms = self.terms.clone();
        let mut claim = claim.with_amount(terms.ite(scope.condition, claim.amount, terms.real(0)));
        if scope.may_borrow {
            self.borrow(scope, &claim, is_wild)?;
        }
        let heap = self.state.heap.clone();
        if is_wild != Term::FALSE {
            claim = self.shrink_wildcard(scope, &heap, claim, is_wild, culprit)?;
        }
        let mut withdrawal = Withdrawal::new(heap, claim.clone());
        self.withdraw_plainly(scope, &mut withdrawal)?;
        if !self.is_met(&withdrawal) {
            let candidates = self.ranked_candidates(&withdrawal)?;
            self.mention_location(scope, &withdrawal.heap, &claim);
            if let Some(culprit) = culprit {
                let held = self.sum_at(&candidates, &claim.arguments);
                let goal = terms.implies(
                    is_positive(&terms, withdrawal.rest.amount),
                    terms.less_equal(withdrawal.rest.amount, held),
                );
                self.insist(scope, lacking(&claim, goal, culprit))?;
            }
            self.withdraw_from(scope, &mut withdrawal, &candidates, true)?;
        }
        self.state.heap = withdrawal.heap.clone();
        Ok(withdrawal)
    }

    /// The value at the single location that was taken.
    pub fn value_taken(&mut self, scope: &Scope, withdrawal: &Withdrawal) -> Term {
        let choice = |(chunk, taken): &(Rc<Chunk>, Term)| {
            (
                is_positive(&self.terms, *taken),
                chunk.value_at(&self.terms, &withdrawal.rest.arguments),
            )
        };
        let choices: Vec<_> = withdrawal.parts.iter().map(choice).collect();
        self.first_of(scope, &withdrawal.rest, &choices)
    }

    /// Shows that some permission is held wherever the claim has any.
    pub fn insist_on_some(
        &mut self,
        scope: &Scope,
        heap: &Heap,
        claim: &Claim,
        culprit: Span,
    ) -> Run {
        let terms = self.terms.clone();
        let holds = |chunk: &Rc<Chunk>| {
            is_positive(&terms, chunk.claim.amount_at(&terms, &claim.arguments))
        };
        let held = terms.any(self.candidates(heap, claim)?.iter().map(holds));
        self.insist(
            scope,
            lacking(claim, terms.implies(is_positive(&terms, claim.amount), held), culprit),
        )
    }

    pub fn is_met(&self, withdrawal: &Withdrawal) -> bool {
        withdrawal.rest.amount == self.terms.real(0)
    }

    pub fn sum_at(&self, chunks: &[Rc<Chunk>], location: &[Term]) -> Term {
        chunks.iter().fold(self.terms.real(0), |sum, chunk| {
            self.terms.add(sum, chunk.claim.amount_at(&self.terms, location))
        })
    }

    /// Takes what the Prover itself sees to be there.
    pub fn withdraw_plainly(&mut self, scope: &Scope, withdrawal: &mut Withdrawal) -> Run {
        let claim = withdrawal.rest.clone();
        if claim.is_quantified() {
            let is_alike = |chunk: &&Rc<Chunk>| {
                chunk
                    .claim
                    .range
                    .as_ref()
                    .zip(claim.range.as_ref())
                    .is_some_and(|(held, wanted)| held.domain == wanted.domain)
            };
            let alike: Vec<_> =
                withdrawal.heap.of(claim.resource).rev().filter(is_alike).cloned().collect();
            return alike
                .iter()
                .try_for_each(|chunk| self.withdraw_if_comparable(scope, withdrawal, chunk));
        }
        if let Some(chunk) = withdrawal.heap.written_as(claim.resource, &claim.arguments).cloned() {
            self.withdraw_if_comparable(scope, withdrawal, &chunk)?;
        }
        if !self.is_met(withdrawal) && self.shared.settings.techniques.compression {
            for chunk in self.aliases(
                scope.guard,
                &self.visible(&withdrawal.heap, &claim),
                &claim.arguments,
            )? {
                self.withdraw_if_comparable(scope, withdrawal, &chunk)?;
            }
        }
        Ok(())
    }

    /// For a chunk whose arguments are the claim's.
    fn withdraw_if_comparable(
        &mut self,
        scope: &Scope,
        withdrawal: &mut Withdrawal,
        chunk: &Rc<Chunk>,
    ) -> Run {
        let (terms, wanted, held) =
            (self.terms.clone(), withdrawal.rest.amount, chunk.claim.amount);
        if self.is_met(withdrawal) {
            return Ok(());
        }
        if self.knows(scope.guard, terms.less_equal(wanted, held))? {
            self.record_question(
                "Is there enough permission?",
                terms.intern(Op::LessEqual, &[wanted, held]),
                Some(Answer::Proved),
                false,
            );
            self.deduct(scope, withdrawal, chunk, wanted)?;
        } else if self.shared.settings.techniques.compression
            && self.knows(scope.guard, terms.less_equal(held, wanted))?
        {
            self.deduct(scope, withdrawal, chunk, terms.ite(scope.condition, held, terms.real(0)))?;
        }
        Ok(())
    }

    /// The chunks that might overlap the rest, the likeliest first.
    pub fn ranked_candidates(&mut self, withdrawal: &Withdrawal) -> Run<Vec<Rc<Chunk>>> {
        let (terms, claim) = (self.terms.clone(), &withdrawal.rest);
        let mut candidates = self.candidates(&withdrawal.heap, claim)?;
        if !self.shared.settings.techniques.compression && !withdrawal.parts.is_empty() {
            candidates.retain(|chunk| chunk.claim.is_quantified() || claim.is_quantified());
        }
        let constants = |claim: &Claim| {
            let written = claim.range.as_ref().map_or(claim.arguments.to_vec(), |range| {
                [&range.arguments[..], &[range.condition]].concat()
            });
            written.into_iter().flat_map(|term| terms.constants(term)).collect::<Vec<_>>()
        };
        let wanted = constants(claim);
        candidates.sort_by_cached_key(|chunk| {
            let is_related =
                constants(&chunk.claim).first().is_some_and(|first| wanted.contains(first));
            (
                !is_related,
                claim.is_quantified() == chunk.claim.is_quantified() && !claim.is_quantified(),
                chunk.claim.is_quantified(),
            )
        });
        Ok(candidates)
    }

    /// Takes as much of the rest as the chunks have. `is_enough` says that they are known to have all.
    pub fn withdraw_from(
        &mut self,
        scope: &Scope,
        withdrawal: &mut Withdrawal,
        chunks: &[Rc<Chunk>],
        is_enough: bool,
    ) -> Run {
        let (terms, location) = (self.terms.clone(), withdrawal.rest.arguments.clone());
        let is_probed = chunks.len() <= MOST_PROBED;
        if is_probed && !withdrawal.rest.is_quantified() {
            for chunk in chunks {
                if self.withdraw_if_enough(
                    scope,
                    withdrawal,
                    chunk,
                    is_enough && chunks.len() == 1,
                )? {
                    return Ok(());
                }
            }
        }
        for (index, chunk) in chunks.iter().enumerate() {
            let is_last = is_enough && index + 1 == chunks.len();
            let may_be_enough =
                is_last || (withdrawal.rest.is_quantified() && chunk.claim.is_quantified());
            if self.is_met(withdrawal)
                || (may_be_enough && self.withdraw_if_enough(scope, withdrawal, chunk, is_last)?)
            {
                break;
            }
            let (wanted, held) = (withdrawal.rest.amount, chunk.claim.amount_at(&terms, &location));
            let overlap = terms.and(is_positive(&terms, wanted), is_positive(&terms, held));
            if !((is_probed || chunk.claim.is_quantified())
                && self.probe(scope.guard, terms.not(overlap), "Is this chunk unaffected?")?)
            {
                let is_emptied = self.probe(
                    scope.guard,
                    terms.less_equal(held, wanted),
                    "Is all of this chunk needed?",
                )?;
                let taken = if is_emptied {
                    terms.ite(scope.condition, held, terms.real(0))
                } else {
                    terms.minimum(held, wanted)
                };
                self.deduct(scope, withdrawal, chunk, taken)?;
            }
        }
        Ok(())
    }

    fn withdraw_if_enough(
        &mut self,
        scope: &Scope,
        withdrawal: &mut Withdrawal,
        chunk: &Rc<Chunk>,
        is_known: bool,
    ) -> Run<bool> {
        let (terms, rest) = (self.terms.clone(), withdrawal.rest.clone());
        let (is_wanted, held) =
            (is_positive(&terms, rest.amount), chunk.claim.amount_at(&terms, &rest.arguments));
        if !is_known
            && !self.probe(
                terms.and(scope.guard, is_wanted),
                terms.less_equal(rest.amount, held),
                "Is this chunk enough?",
            )?
        {
            return Ok(false);
        }
        if !is_known && !rest.is_quantified() && !chunk.claim.is_quantified() {
            let same =
                terms.implies(is_wanted, terms.all_equal(&rest.arguments, &chunk.claim.arguments));
            self.assume_once(scope, same, Why::Proved)?;
        }
        self.deduct(scope, withdrawal, chunk, rest.amount)?;
        Ok(true)
    }

    /// An amount at the claim's arguments, as an amount at the chunk's.
    pub fn share_of(&self, claim: &Claim, chunk: &Chunk, amount: Term) -> Term {
        match claim.is_quantified() || chunk.claim.is_quantified() {
            true => claim.with_amount(amount).amount_at(&self.terms, &chunk.claim.arguments),
            false => amount,
        }
    }

    fn deduct(
        &mut self,
        scope: &Scope,
        withdrawal: &mut Withdrawal,
        chunk: &Rc<Chunk>,
        taken: Term,
    ) -> Run {
        let (terms, claim) = (self.terms.clone(), withdrawal.rest.clone());
        let left = terms.subtract(chunk.claim.amount, self.share_of(&claim, chunk, taken));
        if self.is_nothing(
            withdrawal.heap.guard,
            left,
            chunk.claim.is_quantified() && !claim.is_quantified(),
        )? {
            withdrawal.heap.remove(chunk);
        } else {
            let mut smaller = chunk.with_amount(self.shorten(scope, left, |_| "p".into()));
            if chunk.claim.is_quantified() {
                smaller.taken.push_front_mut(claim.clone());
            }
            withdrawal.heap.put(smaller);
        }
        withdrawal.rest.amount =
            self.shorten(scope, terms.subtract(claim.amount, taken), |_| "p".into());
        withdrawal.parts.push((chunk.clone(), taken));
        Ok(())
    }

    /// Dropping a chunk that is used up keeps later questions small.
    fn is_nothing(&mut self, guard: Term, amount: Term, is_unlikely: bool) -> Run<bool> {
        let terms = self.terms.clone();
        let is_some = is_positive(&terms, amount);
        if terms.is_value(is_some) || is_unlikely {
            return Ok(is_some == Term::FALSE);
        }
        Ok(!self.knows(guard, is_some)?
            && self.probe(guard, terms.not(is_some), "Is this chunk used up?")?)
    }

    /// Makes the wild part of a claim less than what is held.
    fn shrink_wildcard(
        &mut self,
        scope: &Scope,
        heap: &Heap,
        claim: Claim,
        is_wild: Term,
        culprit: Option<Span>,
    ) -> Run<Claim> {
        let terms = self.terms.clone();
        let wild = claim.with_amount(terms.ite(is_wild, claim.amount, terms.real(0)));
        let is_wanted = is_positive(&terms, wild.amount);
        let plain = if claim.is_quantified() {
            None
        } else {
            self.held_plainly(terms.and(scope.guard, is_wanted), heap, &claim)?
        };
        if let Some(chunk) = plain {
            self.assume(
                scope,
                terms.implies(is_wanted, terms.less(claim.amount, chunk.claim.amount)),
                Why::Permissions,
            );
            return Ok(claim);
        }
        if let Some(culprit) = culprit {
            self.insist_on_some(scope, heap, &wild, culprit)?;
        }
        let candidates = self.candidates(heap, &claim)?;
        // Over infinitely many locations, no one amount need be less than all that are held.
        let small = match claim.is_quantified() {
            true => self.fresh_application(
                "w",
                &[&*scope.binders, &*claim.arguments].concat(),
                Sort::Real,
                None,
            ),
            false => claim.amount,
        };
        let is_less = |chunk: &Rc<Chunk>| {
            let held = chunk.claim.amount_at(&terms, &claim.arguments);
            terms.implies(is_positive(&terms, held), terms.less(small, held))
        };
        let bounds = terms.implies(
            is_wanted,
            terms.all(candidates.iter().map(is_less).chain([terms.less(terms.real(0), small)])),
        );
        self.assume(scope, claim.everywhere(&terms, &[small], bounds), Why::Permissions);
        Ok(claim.with_amount(terms.ite(
            is_wanted,
            small,
            terms.ite(is_wild, terms.real(0), claim.amount),
        )))
    }
}
