//! Finding the chunks for a location.

use std::rc::Rc;

use heaplight_logic::{Op, Term};

use super::chunk::{Chunk, Claim, Heap};
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::questions::Decider;

impl Heap {
    /// A single chunk that the Prover itself sees to hold some of the location.
    pub fn plainly_held(
        &self,
        decider: &mut Decider,
        guard: Term,
        claim: &Claim,
    ) -> Run<Option<Rc<Chunk>>> {
        let terms = decider.terms.clone();
        if let Some(chunk) = self.written_as(claim)
            && decider.knows(guard, terms.is_positive(chunk.claim.amount))?
        {
            return Ok(Some(chunk.clone()));
        }
        let usable = self.usable(decider, claim);
        for chunk in aliases(decider, guard, &usable, &claim.arguments)? {
            if decider.knows(guard, terms.is_positive(chunk.claim.amount))? {
                return Ok(Some(chunk));
            }
        }
        Ok(None)
    }

    /// The usable chunks that might overlap the claim, latest first.
    pub fn candidates(&self, decider: &mut Decider, claim: &Claim) -> Run<Vec<Rc<Chunk>>> {
        let usable = self.usable(decider, claim);
        overlapping(decider, usable, claim)
    }

    /// The chunks that permission may come from, latest first. Without compression, of the single
    /// chunks that is only one that is written like the claim.
    pub(super) fn usable(&self, decider: &Decider, claim: &Claim) -> Vec<Rc<Chunk>> {
        let all = self.of(claim.resource).rev().cloned();
        if decider.settings.techniques.compression || claim.is_quantified() {
            return all.collect();
        }
        let (quantified, singles): (Vec<_>, Vec<_>) = all.partition(|it| it.claim.is_quantified());
        let alike = singles.into_iter().rfind(|chunk| chunk.claim.arguments == claim.arguments);
        alike.into_iter().chain(quantified).collect()
    }

    /// The chunk that a new one for this claim would merge with.
    pub fn merge_partner(&self, decider: &mut Decider, claim: &Claim) -> Run<Option<Rc<Chunk>>> {
        if claim.is_quantified()
            || !claim.has_one_value()
            || !decider.settings.techniques.compression
        {
            return Ok(None);
        }
        if let Some(chunk) = self.written_as(claim) {
            return Ok(Some(chunk.clone()));
        }
        let recent: Vec<_> =
            self.of(claim.resource).rev().take(BUDGETS.merged_chunks).cloned().collect();
        Ok(aliases(decider, Term::TRUE, &recent, &claim.arguments)?.into_iter().next())
    }
}

/// The chunks that are not plainly for another location.
pub(super) fn overlapping(
    decider: &mut Decider,
    chunks: Vec<Rc<Chunk>>,
    claim: &Claim,
) -> Run<Vec<Rc<Chunk>>> {
    let mut found = Vec::new();
    for chunk in chunks {
        if claim.is_quantified() || chunk.claim.is_quantified() || {
            let same = decider.terms.all_equal(&claim.arguments, &chunk.claim.arguments);
            decider.representative(same)? != Term::FALSE
        } {
            found.push(chunk);
        }
    }
    Ok(found)
}

/// The single chunks that the Prover itself sees to be for the location.
pub(super) fn aliases(
    decider: &mut Decider,
    guard: Term,
    chunks: &[Rc<Chunk>],
    location: &[Term],
) -> Run<Vec<Rc<Chunk>>> {
    let terms = decider.terms.clone();
    let guard_equates = terms.conjuncts(guard).iter().any(|&part| terms[part].op == Op::Equal);
    let mut found = Vec::new();
    for chunk in chunks.iter().filter(|chunk| !chunk.claim.is_quantified()) {
        let mut is_likely = true;
        for (&left, &right) in location.iter().zip(&*chunk.claim.arguments) {
            is_likely = is_likely
                && (guard_equates
                    || left == right
                    || decider.representative(left)? == decider.representative(right)?);
        }
        if is_likely && decider.knows(guard, terms.all_equal(location, &chunk.claim.arguments))? {
            found.push(chunk.clone());
        }
    }
    Ok(found)
}
