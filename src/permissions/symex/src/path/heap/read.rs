//! Reading the value of a location, or the amount that is held of it.

use std::rc::Rc;

use heaplight_logic::Term;
use heaplight_source::Span;

use super::chunk::{Amounts, Chunk, Claim, Heap};
use super::lookup::{aliases, overlapping};
use super::table::{summary, total};
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::decider::names::Hint;
use crate::path::decider::questions::{Decider, Purpose};
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// The goal that the chunks have some permission wherever the claim has any.
pub fn some_is_held(terms: &Symbols, chunks: &[Rc<Chunk>], claim: &Claim) -> Term {
    let covered = terms.any(chunks.iter().map(|chunk| chunk.claim.covers(terms, &claim.arguments)));
    terms.implies(terms.is_positive(claim.amount), covered)
}

/// Whether a read from these candidates has to go through a table.
fn needs_table(terms: &Symbols, candidates: &[Rc<Chunk>], claim: &Claim) -> bool {
    terms.any_has_variables(&claim.arguments)
        || candidates.iter().any(|it| it.claim.is_quantified())
}

/// The first value whose condition holds, given that one does.
pub(super) fn first_of(
    decider: &mut Decider,
    site: &Site,
    claim: &Claim,
    choices: &[(Term, Term)],
) -> Term {
    let Some((last, others)) = choices.split_last() else {
        return decider.fresh_value(site, claim.resource, &claim.arguments);
    };
    let choose =
        |rest, &(condition, value): &(Term, Term)| decider.terms.ite(condition, value, rest);
    let value = others.iter().rfold(last.1, choose);
    decider.shorten(site.origin, value, Hint::Location(claim.resource, &claim.arguments))
}

impl Heap {
    /// The value at the claim's location, wherever one of its candidates holds it.
    pub fn value_among(
        &self,
        decider: &mut Decider,
        site: &Site,
        claim: &Claim,
        candidates: &[Rc<Chunk>],
    ) -> Term {
        let terms = decider.terms.clone();
        if !candidates.is_empty() && needs_table(&terms, candidates, claim) {
            return self.table_entry(decider, site.origin, claim);
        }
        let choice =
            |chunk: &Rc<Chunk>| (chunk.claim.covers(&terms, &claim.arguments), chunk.value);
        first_of(decider, site, claim, &candidates.iter().map(choice).collect::<Vec<_>>())
    }

    /// The value of a candidate that Z3 shows to hold the location, which is simpler than a choice.
    pub fn value_shown(
        decider: &mut Decider,
        site: &Site,
        claim: &Claim,
        candidates: &[Rc<Chunk>],
    ) -> Run<Option<Term>> {
        let terms = decider.terms.clone();
        if candidates.len() > BUDGETS.probed_chunks || needs_table(&terms, candidates, claim) {
            return Ok(None);
        }
        let is_wanted = terms.is_positive(claim.amount);
        for chunk in candidates {
            let holds = terms.implies(is_wanted, chunk.claim.covers(&terms, &claim.arguments));
            if decider.probe(site.guard, holds, Purpose::ChunkForLocation)? {
                decider.add_guarded(site, holds, Why::Proved);
                return Ok(Some(chunk.value));
            }
        }
        Ok(None)
    }

    fn table_entry(&self, decider: &mut Decider, origin: Span, claim: &Claim) -> Term {
        let entry = summary(decider, origin, self.guard, &self.all_of(claim.resource));
        decider.terms.substitute(entry, &decider.terms.formals(claim.resource), &claim.arguments)
    }

    /// Using a location triggers the quantifiers that have it as their trigger.
    pub fn mention(&self, decider: &mut Decider, origin: Span, claim: &Claim) {
        let is_ground = !decider.terms.any_has_variables(&claim.arguments);
        if is_ground && self.of(claim.resource).any(|chunk| chunk.claim.is_quantified()) {
            let value = self.table_entry(decider, origin, claim);
            decider.mention(origin, value);
        }
    }

    /// The sum over every chunk that might be for the claim's location, usable or not.
    pub fn amount_held(
        &self,
        decider: &mut Decider,
        site: &Site,
        claim: &Claim,
        amounts: Amounts,
    ) -> Run<Term> {
        let terms = decider.terms.clone();
        let chunks = overlapping(decider, self.of(claim.resource).rev().cloned().collect(), claim)?;
        let mut sum = terms.real(0);
        if needs_table(&terms, &chunks, claim) {
            self.mention(decider, site.origin, claim);
            let anywhere =
                total(decider, site.origin, claim.resource, &self.all_of(claim.resource));
            sum = terms.substitute(anywhere, &terms.formals(claim.resource), &claim.arguments);
        } else {
            let aliases = aliases(decider, site.guard, &chunks, &claim.arguments)?;
            for chunk in &chunks {
                let is_alias = aliases.iter().any(|alias| alias.key == chunk.key);
                let amount = if is_alias {
                    chunk.claim.amount
                } else {
                    chunk.claim.amount_at(&terms, &claim.arguments)
                };
                sum = terms.add(sum, amount);
            }
        }
        if claim.is_field() && amounts == Amounts::Counted {
            decider.add_unless_known(
                site,
                terms.less_equal(sum, terms.real(1)),
                Why::Permissions,
            )?;
        }
        Ok(sum)
    }

    /// Notes in a function's footprint that its precondition has looked at the claim.
    pub fn note_read(&mut self, decider: &mut Decider, site: &Site, claim: &Claim, value: Term) {
        let terms = decider.terms.clone();
        let is_held = terms.and(site.condition, terms.is_positive(claim.amount));
        let claim = claim.with_amount(terms.ite(is_held, terms.real(1), terms.real(0)));
        self.put(Chunk::new(decider, site.origin, claim, value));
    }

    /// The same for a quantified claim, which may have looked at any of these chunks.
    pub fn note_all_read(&mut self, chunks: &[Rc<Chunk>]) {
        for chunk in chunks {
            self.put(chunk.clone());
        }
    }
}
