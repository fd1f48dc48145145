//! Adding chunks, and merging those that are for one location.

use std::rc::Rc;

use heaplight_logic::Term;
use heaplight_source::Span;
use rpds::List;

use super::chunk::{Amounts, Chunk, Claim, Heap};
use crate::halt::Run;
use crate::path::decider::knowledge::{Deferred, Why};
use crate::path::decider::names::Hint;
use crate::path::decider::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

impl Chunk {
    pub fn new(decider: &mut Decider, origin: Span, claim: Claim, value: Term) -> Chunk {
        decider.knowledge.chunk_count += 1;
        Chunk { key: decider.knowledge.chunk_count, claim, value, origin, taken: List::new() }
    }
}

impl Heap {
    /// Adds permission where the site's condition and the licence's guard hold.
    pub fn add(
        &mut self,
        decider: &mut Decider,
        licence: Licence,
        site: &Site,
        (claim, value): (Claim, Term),
        amounts: Amounts,
    ) -> Run {
        let terms = decider.terms.clone();
        let site = &site.assuming(&terms, licence.guard());
        if claim.is_field() {
            decider.add_unless_known(
                site,
                excludes_null(&terms, &claim, value),
                Why::Permissions,
            )?;
        }
        let claim = claim.with_amount(site.conditional(&terms, claim.amount));
        let chunk = Chunk::new(decider, site.origin, claim, value);
        self.add_chunk(decider, site.origin, chunk, amounts)
    }

    /// For a chunk that is already held, in this heap or in one beside it.
    pub(in crate::path) fn add_chunk(
        &mut self,
        decider: &mut Decider,
        origin: Span,
        mut chunk: Chunk,
        amounts: Amounts,
    ) -> Run {
        let terms = decider.terms.clone();
        if chunk.claim.amount == terms.real(0) {
            return Ok(());
        }
        if let Some(partner) = self.merge_partner(decider, &chunk.claim)? {
            self.remove(&partner);
            chunk = self.merged(decider, origin, &partner, &chunk)?;
        }
        let chunk = Rc::new(chunk);
        let claim = &chunk.claim;
        let is_bounded = amounts == Amounts::Counted && claim.is_field();
        if is_bounded {
            let bound = claim.everywhere(
                &terms,
                &[claim.amount],
                terms.less_equal(claim.amount, terms.real(1)),
            );
            decider.add_fact(origin, terms.implies(self.guard, bound), Why::Permissions);
        }
        if claim.has_one_value() && self.of(claim.resource).next().is_some() {
            let separation =
                Deferred::Separation { chunk: chunk.clone(), others: self.clone(), is_bounded };
            decider.knowledge.deferred.push_front_mut(separation);
        }
        self.put(chunk);
        Ok(())
    }

    /// Puts this heap together with the frame that was set aside for it.
    pub fn rejoin(&mut self, decider: &mut Decider, origin: Span, frame: Heap) -> Run {
        for chunk in std::mem::replace(self, frame).chunks() {
            self.add_chunk(decider, origin, Chunk::clone(chunk), Amounts::Counted)?;
        }
        Ok(())
    }

    /// The amounts add up, and the values agree where both amounts are positive.
    fn merged(&self, decider: &mut Decider, origin: Span, old: &Chunk, new: &Chunk) -> Run<Chunk> {
        let terms = decider.terms.clone();
        let mut held = [old, new].map(|chunk| terms.is_positive(chunk.claim.amount));
        for condition in &mut held {
            if decider.knows(self.guard, *condition)? {
                *condition = Term::TRUE;
            }
        }
        let agreement = terms
            .implies(terms.all([self.guard, held[0], held[1]]), terms.equal(new.value, old.value));
        decider.add_fact(
            origin,
            agreement,
            if new.claim.is_field() { Why::Permissions } else { Why::Snapshot },
        );
        let value = if held[0] != Term::TRUE && held[1] == Term::TRUE {
            new.value
        } else {
            terms.ite(held[0], old.value, new.value)
        };
        let value = decider.shorten(
            origin,
            value,
            Hint::Location(old.claim.resource, &old.claim.arguments),
        );
        let amount =
            decider.shorten(origin, terms.add(old.claim.amount, new.claim.amount), Hint::Word("p"));
        Ok(Chunk { value, ..old.with_amount(amount) })
    }
}

fn excludes_null(terms: &Symbols, claim: &Claim, value: Term) -> Term {
    let is_not_null = terms.not(terms.equal(claim.arguments[0], terms.null()));
    let fact = terms.implies(terms.is_positive(claim.amount), is_not_null);
    match claim.at(terms, fact, &[terms.null()]) {
        // Permission to `x.f` for all `x` is a slip that should not make everything provable.
        Term::FALSE => claim.everywhere(terms, &[value], fact),
        at_null => at_null,
    }
}
