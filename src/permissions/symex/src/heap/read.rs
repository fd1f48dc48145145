//! Finding the chunks for a location, and reading its value or the amount held.

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Sort, Term};
use heaplight_semantics::Reason;
use heaplight_source::Span;

use super::{Chunk, Claim, Heap, is_positive};
use crate::executor::{Executor, Run};
use crate::prove::{Obligation, Why};
use crate::scope::Scope;

/// With more candidates than this, Z3 is not asked about each one.
pub(super) const MOST_PROBED: usize = 8;

impl Executor {
    pub fn value_sort(&self, resource: Resource) -> Sort {
        match resource {
            Resource::Field(id) => self.pure().sort(&self.shared.program[id].ty),
            _ => self.opaque_sort("Snapshot"),
        }
    }

    pub fn fresh_value(&mut self, scope: &Scope, resource: Resource, arguments: &[Term]) -> Term {
        self.fresh(scope, &self.hint(resource, arguments), self.value_sort(resource))
    }

    /// The value at the claim's location, which is wanted only if its amount is positive. If there
    /// is a `culprit`, some permission to it must be held.
    pub fn read(
        &mut self,
        scope: &Scope,
        heap: &Heap,
        claim: &Claim,
        culprit: Option<Span>,
    ) -> Run<Term> {
        let (terms, location) = (self.terms.clone(), &claim.arguments);
        let guard = terms.and(scope.guard, is_positive(&terms, claim.amount));
        if let Some(chunk) = self.held_plainly(guard, heap, claim)? {
            return Ok(chunk.value);
        }
        let candidates = self.candidates(heap, claim)?;
        let holds =
            |chunk: &Rc<Chunk>| is_positive(&terms, chunk.claim.amount_at(&terms, location));
        if let Some(culprit) = culprit {
            self.mention_location(scope, heap, claim);
            let goal = terms.implies(
                is_positive(&terms, claim.amount),
                terms.any(candidates.iter().map(holds)),
            );
            self.insist(scope, lacking(claim, goal, culprit))?;
        }
        let is_bound = location.iter().any(|&argument| self.has_variables(argument));
        if !candidates.is_empty()
            && (is_bound || candidates.iter().any(|chunk| chunk.claim.is_quantified()))
        {
            return Ok(self.summarised(scope, heap, claim));
        }
        if culprit.is_some() && candidates.len() <= MOST_PROBED {
            for chunk in &candidates {
                if candidates.len() == 1
                    || self.probe(guard, holds(chunk), "Is this the chunk for the location?")?
                {
                    self.state_fact(scope.origin, terms.implies(guard, holds(chunk)), Why::Proved);
                    return Ok(chunk.value);
                }
            }
        }
        let choices: Vec<_> = candidates.iter().map(|chunk| (holds(chunk), chunk.value)).collect();
        Ok(self.first_of(scope, claim, &choices))
    }

    fn summarised(&mut self, scope: &Scope, heap: &Heap, claim: &Claim) -> Term {
        let summary =
            self.summary(scope, heap.guard, &heap.of(claim.resource).cloned().collect::<Vec<_>>());
        self.terms.substitute(summary, &self.formals(claim.resource), &claim.arguments)
    }

    /// Using a location triggers the quantifiers that have it as their trigger.
    pub(super) fn mention_location(&mut self, scope: &Scope, heap: &Heap, claim: &Claim) {
        let is_ground = !claim.arguments.iter().any(|&argument| self.has_variables(argument));
        if is_ground && heap.of(claim.resource).any(|chunk| chunk.claim.is_quantified()) {
            let value = self.summarised(scope, heap, claim);
            self.mention(scope, value);
        }
    }

    /// The first value whose condition holds, given that one does.
    pub(super) fn first_of(
        &mut self,
        scope: &Scope,
        claim: &Claim,
        choices: &[(Term, Term)],
    ) -> Term {
        let Some((last, others)) = choices.split_last() else {
            return self.fresh_value(scope, claim.resource, &claim.arguments);
        };
        let value = others
            .iter()
            .rfold(last.1, |rest, &(condition, value)| self.terms.ite(condition, value, rest));
        self.shorten(scope, value, |this| this.hint(claim.resource, &claim.arguments))
    }

    /// The sum of the amounts that the current heap has of a location.
    pub fn amount_held(
        &mut self,
        scope: &Scope,
        resource: Resource,
        location: Rc<[Term]>,
    ) -> Run<Term> {
        let (terms, heap) = (self.terms.clone(), self.state.heap.clone());
        let claim = Claim::single(resource, location, terms.real(1));
        let candidates = self.candidates(&heap, &claim)?;
        let is_bound = claim.arguments.iter().any(|&argument| self.has_variables(argument));
        let total = if is_bound || candidates.iter().any(|chunk| chunk.claim.is_quantified()) {
            self.mention_location(scope, &heap, &claim);
            let total = self.total(scope, &heap, resource);
            terms.substitute(total, &self.formals(resource), &claim.arguments)
        } else {
            let aliases = self.aliases(scope.guard, &candidates, &claim.arguments)?;
            let part = |chunk: &Rc<Chunk>| match aliases.iter().any(|alias| alias.key == chunk.key)
            {
                true => chunk.claim.amount,
                false => chunk.claim.amount_at(&terms, &claim.arguments),
            };
            candidates.iter().map(part).fold(terms.real(0), |sum, part| terms.add(sum, part))
        };
        if claim.is_field() && scope.counts_amounts {
            self.assume_once(scope, terms.less_equal(total, terms.real(1)), Why::Permissions)?;
        }
        Ok(total)
    }

    /// A single chunk that the Prover itself sees to hold some of the location.
    pub fn held_plainly(
        &mut self,
        guard: Term,
        heap: &Heap,
        claim: &Claim,
    ) -> Run<Option<Rc<Chunk>>> {
        let terms = self.terms.clone();
        if let Some(chunk) = heap.written_as(claim.resource, &claim.arguments)
            && self.knows(guard, is_positive(&terms, chunk.claim.amount))?
        {
            return Ok(Some(chunk.clone()));
        }
        for chunk in self.aliases(guard, &self.visible(heap, claim), &claim.arguments)? {
            if self.knows(guard, is_positive(&terms, chunk.claim.amount))? {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    /// The single chunks that the Prover itself sees to be for the location.
    pub(super) fn aliases(
        &mut self,
        guard: Term,
        chunks: &[Rc<Chunk>],
        location: &[Term],
    ) -> Run<Vec<Rc<Chunk>>> {
        let (terms, mut aliases) = (self.terms.clone(), Vec::new());
        let guard_equates = guard != Term::TRUE
            && terms
                .conjuncts(guard)
                .iter()
                .any(|&part| terms[part].op == heaplight_logic::Op::Equal);
        for chunk in chunks.iter().filter(|chunk| !chunk.claim.is_quantified()) {
            let mut is_likely = true;
            for (&left, &right) in location.iter().zip(&*chunk.claim.arguments) {
                is_likely = is_likely
                    && (guard_equates
                        || left == right
                        || self.representative(left)? == self.representative(right)?);
            }
            if is_likely && self.knows(guard, terms.all_equal(location, &chunk.claim.arguments))? {
                aliases.push(chunk.clone());
            }
        }
        Ok(aliases)
    }

    /// The chunks that might overlap the claim, latest first.
    pub(super) fn candidates(&mut self, heap: &Heap, claim: &Claim) -> Run<Vec<Rc<Chunk>>> {
        let mut candidates = Vec::new();
        for chunk in self.visible(heap, claim) {
            let are_single = !claim.is_quantified() && !chunk.claim.is_quantified();
            let same = if are_single {
                self.terms.all_equal(&claim.arguments, &chunk.claim.arguments)
            } else {
                Term::TRUE
            };
            if self.representative(same)? != Term::FALSE {
                candidates.push(chunk);
            }
        }
        Ok(candidates)
    }

    /// Without compression, a location is found only in one single chunk that is written alike.
    pub(super) fn visible(&self, heap: &Heap, claim: &Claim) -> Vec<Rc<Chunk>> {
        let all = heap.of(claim.resource).rev().cloned();
        if self.shared.settings.techniques.compression || claim.is_quantified() {
            return all.collect();
        }
        let (quantified, singles): (Vec<_>, Vec<_>) =
            all.partition(|chunk| chunk.claim.is_quantified());
        singles
            .into_iter()
            .rfind(|chunk| chunk.claim.arguments == claim.arguments)
            .into_iter()
            .chain(quantified)
            .collect()
    }
}

pub(super) fn lacking(claim: &Claim, goal: Term, culprit: Span) -> Obligation {
    let reason = if claim.has_one_value() { Reason::NoPermission } else { Reason::NoWand };
    Obligation { goal, reason, culprit, claim: Some(claim.clone()) }
}
