//! Taking permission out of a heap. The cheap ways come first: a chunk that the Prover itself sees
//! to be enough, then one that Z3 shows to be, and at last a share of each chunk that might overlap.

use std::rc::Rc;

use heaplight_logic::{Op, Sort, Term, Terms};

use super::chunk::{Amounts, Chunk, Claim, Heap, sum_at};
use super::lookup::aliases;
use super::read::first_of;
use crate::budgets::BUDGETS;
use crate::halt::Run;
use crate::path::decider::knowledge::Why;
use crate::path::decider::names::Hint;
use crate::path::decider::questions::{Decider, Purpose};
use crate::path::licence::Licence;
use crate::path::site::Site;
use crate::path::symbols::Symbols;

/// A claim on its way to being met.
pub struct Withdrawal {
    /// What is left of the heap.
    pub heap: Heap,
    /// What is still missing.
    pub rest: Claim,
    /// Each chunk as it was, with the amount that it gave at the claim's arguments.
    pub parts: Vec<(Rc<Chunk>, Term)>,
}

impl Withdrawal {
    /// Starts by taking what the Prover itself sees to be there.
    pub fn start(decider: &mut Decider, site: &Site, heap: Heap, claim: &Claim) -> Run<Withdrawal> {
        let mut withdrawal = Withdrawal { heap, rest: claim.clone(), parts: Vec::new() };
        if let Some(wanted) = &claim.range {
            for chunk in withdrawal.heap.all_of(claim.resource).iter().rev() {
                if chunk.claim.range.as_ref().is_some_and(|held| held.domain == wanted.domain) {
                    withdrawal.take_if_comparable(decider, site, chunk)?;
                }
            }
            return Ok(withdrawal);
        }
        if let Some(chunk) = withdrawal.heap.written_as(claim).cloned() {
            withdrawal.take_if_comparable(decider, site, &chunk)?;
        }
        if !withdrawal.is_met(&decider.terms) && decider.settings.techniques.compression {
            let usable = withdrawal.heap.usable(decider, claim);
            for chunk in aliases(decider, site.guard, &usable, &claim.arguments)? {
                withdrawal.take_if_comparable(decider, site, &chunk)?;
            }
        }
        Ok(withdrawal)
    }

    pub fn is_met(&self, terms: &Terms) -> bool {
        self.rest.amount == terms.real(0)
    }

    /// The goal that the chunks have the rest between them.
    pub fn is_covered_by(&self, terms: &Symbols, chunks: &[Rc<Chunk>]) -> Term {
        let held = sum_at(terms, chunks, &self.rest.arguments);
        terms.implies(terms.is_positive(self.rest.amount), terms.less_equal(self.rest.amount, held))
    }

    /// The value at the single location that was taken.
    pub fn value(&self, decider: &mut Decider, site: &Site) -> Term {
        let terms = decider.terms.clone();
        let choice = |(chunk, taken): &(Rc<Chunk>, Term)| {
            (terms.is_positive(*taken), chunk.value_at(&terms, &self.rest.arguments))
        };
        first_of(decider, site, &self.rest, &self.parts.iter().map(choice).collect::<Vec<_>>())
    }

    /// The chunks that might overlap the rest, the likeliest first.
    pub fn candidates(&self, decider: &mut Decider) -> Run<Vec<Rc<Chunk>>> {
        let terms = decider.terms.clone();
        let claim = &self.rest;
        let mut candidates = self.heap.candidates(decider, claim)?;
        if !decider.settings.techniques.compression && !self.parts.is_empty() {
            candidates.retain(|chunk| chunk.claim.is_quantified() || claim.is_quantified());
        }
        let wanted = constants(&terms, claim);
        candidates.sort_by_cached_key(|chunk| {
            let is_related =
                constants(&terms, &chunk.claim).first().is_some_and(|it| wanted.contains(it));
            let are_single = !claim.is_quantified() && !chunk.claim.is_quantified();
            (!is_related, are_single, chunk.claim.is_quantified())
        });
        Ok(candidates)
    }

    /// Takes the rest from the chunks, wherever the licence says that they have it.
    pub fn finish(
        &mut self,
        decider: &mut Decider,
        covered: Licence,
        site: &Site,
        chunks: &[Rc<Chunk>],
    ) -> Run {
        let terms = decider.terms.clone();
        self.rest.amount = terms.ite(covered.guard(), self.rest.amount, terms.real(0));
        self.take_from(decider, &site.assuming(&terms, covered.guard()), chunks, true)
    }

    /// Takes as much of the rest as the chunks have. `is_enough` says that they are known to have all.
    pub(super) fn take_from(
        &mut self,
        decider: &mut Decider,
        site: &Site,
        chunks: &[Rc<Chunk>],
        is_enough: bool,
    ) -> Run {
        let are_few = chunks.len() <= BUDGETS.probed_chunks;
        if !self.rest.is_quantified() {
            for chunk in chunks.iter().filter(|chunk| are_few || chunk.claim.is_quantified()) {
                if self.take_if_enough(decider, site, chunk, is_enough && chunks.len() == 1)? {
                    return Ok(());
                }
            }
        }
        for (index, chunk) in chunks.iter().enumerate() {
            let is_last = is_enough && index + 1 == chunks.len();
            let may_be_enough =
                is_last || (self.rest.is_quantified() && chunk.claim.is_quantified());
            if self.is_met(&decider.terms)
                || (may_be_enough && self.take_if_enough(decider, site, chunk, is_last)?)
            {
                break;
            }
            self.take_share(decider, site, chunk, are_few || chunk.claim.is_quantified())?;
        }
        Ok(())
    }

    /// Takes the lesser of the rest and of what the chunk has.
    fn take_share(
        &mut self,
        decider: &mut Decider,
        site: &Site,
        chunk: &Rc<Chunk>,
        probes_overlap: bool,
    ) -> Run {
        let terms = decider.terms.clone();
        let wanted = self.rest.amount;
        let held = chunk.claim.amount_at(&terms, &self.rest.arguments);
        let overlap = terms.and(terms.is_positive(wanted), terms.is_positive(held));
        if probes_overlap
            && decider.probe(site.guard, terms.not(overlap), Purpose::ChunkUnaffected)?
        {
            return Ok(());
        }
        let is_emptied = decider.probe(
            site.guard,
            terms.less_equal(held, wanted),
            Purpose::ChunkWhollyNeeded,
        )?;
        let taken =
            if is_emptied { site.conditional(&terms, held) } else { terms.minimum(held, wanted) };
        self.deduct(decider, site, chunk, taken)
    }

    /// For a chunk whose arguments are the claim's.
    fn take_if_comparable(&mut self, decider: &mut Decider, site: &Site, chunk: &Rc<Chunk>) -> Run {
        let terms = decider.terms.clone();
        let wanted = self.rest.amount;
        let held = chunk.claim.amount;
        if self.is_met(&terms) {
            return Ok(());
        }
        if decider.knows(site.guard, terms.less_equal(wanted, held))? {
            decider.note_known(
                Purpose::EnoughPermission,
                terms.intern(Op::LessEqual, &[wanted, held]),
            );
            self.deduct(decider, site, chunk, wanted)?;
        } else if decider.settings.techniques.compression
            && decider.knows(site.guard, terms.less_equal(held, wanted))?
        {
            self.deduct(decider, site, chunk, site.conditional(&terms, held))?;
        }
        Ok(())
    }

    fn take_if_enough(
        &mut self,
        decider: &mut Decider,
        site: &Site,
        chunk: &Rc<Chunk>,
        is_known: bool,
    ) -> Run<bool> {
        let terms = decider.terms.clone();
        let rest = self.rest.clone();
        if !is_known {
            let is_wanted = terms.is_positive(rest.amount);
            let is_enough =
                terms.less_equal(rest.amount, chunk.claim.amount_at(&terms, &rest.arguments));
            if !decider.probe(terms.and(site.guard, is_wanted), is_enough, Purpose::ChunkEnough)? {
                return Ok(false);
            }
            if !rest.is_quantified() && !chunk.claim.is_quantified() {
                let same = terms.all_equal(&rest.arguments, &chunk.claim.arguments);
                decider.add_unless_known(site, terms.implies(is_wanted, same), Why::Proved)?;
            }
        }
        self.deduct(decider, site, chunk, rest.amount)?;
        Ok(true)
    }

    /// An amount at the claim's arguments, as an amount at the chunk's.
    pub(super) fn share_of(&self, terms: &Terms, chunk: &Chunk, amount: Term) -> Term {
        if self.rest.is_quantified() || chunk.claim.is_quantified() {
            self.rest.with_amount(amount).amount_at(terms, &chunk.claim.arguments)
        } else {
            amount
        }
    }

    fn deduct(
        &mut self,
        decider: &mut Decider,
        site: &Site,
        chunk: &Rc<Chunk>,
        taken: Term,
    ) -> Run {
        let terms = decider.terms.clone();
        let left = terms.subtract(chunk.claim.amount, self.share_of(&terms, chunk, taken));
        if self.is_used_up(decider, chunk, left)? {
            self.heap.remove(chunk);
        } else {
            let mut smaller =
                chunk.with_amount(decider.shorten(site.origin, left, Hint::Word("p")));
            if chunk.claim.is_quantified() {
                smaller.taken.push_front_mut(self.rest.clone());
            }
            self.heap.put(smaller);
        }
        self.rest.amount =
            decider.shorten(site.origin, terms.subtract(self.rest.amount, taken), Hint::Word("p"));
        self.parts.push((chunk.clone(), taken));
        Ok(())
    }

    /// Dropping a chunk that is used up keeps later questions small. One location seldom uses up a
    /// quantified chunk, so that is not asked.
    fn is_used_up(&self, decider: &mut Decider, chunk: &Chunk, left: Term) -> Run<bool> {
        let terms = decider.terms.clone();
        let is_some = terms.is_positive(left);
        if terms.is_value(is_some) || (chunk.claim.is_quantified() && !self.rest.is_quantified()) {
            return Ok(is_some == Term::FALSE);
        }
        let guard = self.heap.guard;
        Ok(!decider.knows(guard, is_some)?
            && decider.probe(guard, terms.not(is_some), Purpose::ChunkUsedUp)?)
    }

    /// Gives the whole location that was taken back to the heap, with a new value. If it was one
    /// chunk, that chunk keeps its identity.
    pub fn write_back(
        mut self,
        decider: &mut Decider,
        licence: Licence,
        site: &Site,
        value: Term,
    ) -> Run<Heap> {
        let terms = decider.terms.clone();
        let claim = self.rest.with_amount(terms.real(1));
        match &self.parts[..] {
            [(chunk, _)] if !chunk.claim.is_quantified() && self.heap.find(chunk).is_none() => {
                let same = terms.all_equal(&chunk.claim.arguments, &claim.arguments);
                let claim = if decider.knows(Term::TRUE, same)? {
                    chunk.claim.with_amount(claim.amount)
                } else {
                    claim
                };
                self.heap.put(Chunk { claim, value, ..Chunk::clone(chunk) });
            }
            _ => self.heap.add(decider, licence, site, (claim, value), Amounts::Counted)?,
        }
        Ok(self.heap)
    }
}

/// The constants in the claim as it was written.
fn constants(terms: &Terms, claim: &Claim) -> Vec<Term> {
    let written = match &claim.range {
        Some(range) => [&range.arguments[..], &[range.condition]].concat(),
        None => claim.arguments.to_vec(),
    };
    written.into_iter().flat_map(|term| terms.constants(term)).collect()
}

/// Whoever gives a wildcard away may make it as small as they need. This makes the claim, where it
/// `is_wild`, less than each of the chunks that has any of its location.
pub fn shrink_wildcard(
    decider: &mut Decider,
    site: &Site,
    claim: &Claim,
    is_wild: Term,
    chunks: &[Rc<Chunk>],
) -> Claim {
    let terms = decider.terms.clone();
    let is_wanted = terms.and(is_wild, terms.is_positive(claim.amount));
    // Over infinitely many locations, no one amount need be less than all that are held.
    let small = if claim.is_quantified() {
        decider.fresh_application(
            Hint::Word("w"),
            &[&*site.binders, &*claim.arguments].concat(),
            Sort::Real,
            None,
        )
    } else {
        claim.amount
    };
    let is_less = |chunk: &Rc<Chunk>| {
        let held = chunk.claim.amount_at(&terms, &claim.arguments);
        terms.implies(terms.is_positive(held), terms.less(small, held))
    };
    let bounds = terms.all(chunks.iter().map(is_less).chain([terms.less(terms.real(0), small)]));
    decider.add_guarded(
        site,
        claim.everywhere(&terms, &[small], terms.implies(is_wanted, bounds)),
        Why::Permissions,
    );
    if !claim.is_quantified() {
        return claim.clone();
    }
    claim.with_amount(terms.ite(is_wanted, small, terms.ite(is_wild, terms.real(0), claim.amount)))
}

/// The same where the Prover itself sees that the chunk has some of the claim's location.
pub fn shrink_wildcard_below(
    decider: &mut Decider,
    site: &Site,
    claim: &Claim,
    is_wild: Term,
    chunk: &Chunk,
) {
    let terms = decider.terms.clone();
    let is_wanted = terms.and(is_wild, terms.is_positive(claim.amount));
    decider.add_guarded(
        site,
        terms.implies(is_wanted, terms.less(claim.amount, chunk.claim.amount)),
        Why::Permissions,
    );
}
