//! What the heap implies but Z3 cannot see: chunks for one location agree on its value, a field's
//! amounts add up to at most 1, and a new object is unlike all others. The first two are the Syxc
//! talk's "state separation consequences".
//!
//! Saying so for each pair of chunks is quadratic. Each new chunk therefore only leaves a note of
//! the heap that it joined, and the notes are spelt out when a goal needs them.

use heaplight_logic::{Compound, Term};
use heaplight_source::Span;

use super::chunk::{Chunk, Heap};
use crate::halt::Run;
use crate::path::decider::knowledge::{Deferred, Topic, Why};
use crate::path::decider::questions::Decider;
use crate::path::site::Site;
use crate::path::store::Store;

impl Heap {
    /// A reference that is not null, and unlike all that the store and this heap hold.
    pub fn allocate(
        &self,
        decider: &mut Decider,
        site: &Site,
        store: &Store,
        variable: &heaplight_ivl::Variable,
    ) -> Term {
        let terms = decider.terms.clone();
        let object = decider.fresh_for(site, variable);
        let allocation = Deferred::Allocation {
            object,
            store: store.clone(),
            heap: self.clone(),
            origin: site.origin,
        };
        decider.knowledge.deferred.push_front_mut(allocation);
        decider.add_guarded(site, terms.not(terms.equal(object, terms.null())), Why::Allocation);
        object
    }
}

/// Spells out the deferred facts, or only those about pairs of the `wanted` references.
pub(in crate::path) fn spell_out(
    decider: &mut Decider,
    origin: Span,
    wanted: Option<&[Term]>,
) -> Run {
    let all = decider.knowledge.deferred.reverse();
    if wanted.is_none() {
        decider.knowledge.deferred = rpds::List::new();
    }
    for deferred in &all {
        match deferred {
            Deferred::Separation { chunk, others, is_bounded } => {
                separate_chunk(decider, chunk, others, *is_bounded, wanted)?
            }
            Deferred::Allocation { object, store, heap, origin } => {
                separate_object(decider, *object, store, heap, *origin, wanted)?
            }
            Deferred::Extensionality(axiom) => {
                if wanted.is_none() && decider.is_news(Topic::Axiom, *axiom, Term::TRUE) {
                    decider.add_fact(origin, *axiom, Why::Snapshot);
                }
            }
        }
    }
    Ok(())
}

fn separate_chunk(
    decider: &mut Decider,
    chunk: &Chunk,
    others: &Heap,
    is_bounded: bool,
    wanted: Option<&[Term]>,
) -> Run {
    let is_wanted = |chunk: &Chunk| {
        wanted.is_none_or(|wanted| {
            chunk.claim.is_field() && wanted.contains(&chunk.claim.arguments[0])
        })
    };
    if !is_wanted(chunk) {
        return Ok(());
    }
    let why = if chunk.claim.is_field() { Why::Permissions } else { Why::Snapshot };
    let site = Site::new(chunk.origin);
    for other in others.of(chunk.claim.resource).filter(|other| is_wanted(other)) {
        decider.spend()?;
        let fact =
            decider.terms.implies(others.guard, separation(decider, other, chunk, is_bounded));
        decider.add_unless_known(&site, fact, why)?;
    }
    Ok(())
}

/// ```text
/// r = r′  ⇒  p + p′ ≤ 1  ∧  (p > 0 ∧ p′ > 0 ⇒ v = v′)
/// ```
fn separation(decider: &Decider, first: &Chunk, second: &Chunk, is_bounded: bool) -> Term {
    let terms = &*decider.terms;
    let place = if first.claim.is_quantified() { &second.claim } else { &first.claim };
    let are_single = !first.claim.is_quantified() && !second.claim.is_quantified();
    let overlap = if are_single {
        terms.all_equal(&first.claim.arguments, &second.claim.arguments)
    } else {
        Term::TRUE
    };
    let amounts = [first, second].map(|it| it.claim.at(terms, it.claim.amount, &place.arguments));
    let values = [first, second].map(|chunk| chunk.value_at(terms, &place.arguments));
    let mut consequences = Vec::new();
    if is_bounded && decider.settings.techniques.disjointness {
        consequences.push(terms.less_equal(terms.add(amounts[0], amounts[1]), terms.real(1)));
    }
    if decider.settings.techniques.compression {
        let both_held = terms.all(amounts.map(|amount| terms.is_positive(amount)));
        consequences.push(terms.implies(both_held, terms.equal(values[0], values[1])));
    }
    place.everywhere(
        terms,
        &[amounts, values].concat(),
        terms.implies(overlap, terms.all(consequences)),
    )
}

fn separate_object(
    decider: &mut Decider,
    object: Term,
    store: &Store,
    heap: &Heap,
    origin: Span,
    wanted: Option<&[Term]>,
) -> Run {
    let is_wanted = |term: &Term| wanted.is_none_or(|wanted| wanted.contains(term));
    if !is_wanted(&object) {
        return Ok(());
    }
    let terms = decider.terms.clone();
    let reference = terms[object].sort;
    let site = Site::new(origin);
    let singles = heap.chunks().filter(|chunk| !chunk.claim.is_quantified());
    let in_heap =
        singles.flat_map(|chunk| chunk.claim.arguments.iter().copied().chain([chunk.value]));
    for known in store.entries().into_iter().map(|entry| entry.1).chain(in_heap).filter(is_wanted) {
        let holds_it = match terms.compound(terms[known].sort) {
            _ if terms[known].sort == reference => terms.equal(object, known),
            Some(&(Compound::Seq(element) | Compound::Set(element))) if element == reference => {
                terms.pure().contains(known, object)
            }
            _ => continue,
        };
        decider.spend()?;
        decider.add_unless_known(
            &site,
            terms.implies(heap.guard, terms.not(holds_it)),
            Why::Allocation,
        )?;
    }
    Ok(())
}
