//! What the heap implies but Z3 cannot see: chunks for one location agree on its value, a field's
//! amounts add up to at most 1, and a new object is unlike all others.
//!
//! Saying so for each pair of chunks is quadratic. Each new chunk therefore only leaves a note of the
//! heap that it joined, and the notes are spelt out when a goal needs them.

use std::rc::Rc;

use heaplight_ivl::Type;
use heaplight_logic::{Compound, Term, Terms};
use heaplight_source::Span;

use super::{Chunk, Heap, is_positive};
use crate::executor::{Executor, Run};
use crate::prove::Why;
use crate::scope::Scope;
use crate::state::{Store, Topic};

#[derive(Clone)]
pub(crate) enum Unspoken {
    Neighbours {
        chunk: Rc<Chunk>,
        others: Heap,
        is_bounded: bool,
    },
    Allocation {
        object: Term,
        store: Store,
        heap: Heap,
        origin: Span,
    },
    /// An axiom that lets Z3 compare tables.
    Extensionality(Term),
}

impl Unspoken {
    /// The same note, about a heap that exists only where the condition holds.
    pub fn under(&self, terms: &Terms, condition: Term) -> Unspoken {
        let mut note = self.clone();
        if let Unspoken::Neighbours { others: heap, .. } | Unspoken::Allocation { heap, .. } =
            &mut note
        {
            heap.guard = terms.and(heap.guard, condition);
        }
        note
    }

    /// The terms that the note's facts are about.
    pub fn subjects(&self) -> Vec<Term> {
        match self {
            Unspoken::Neighbours { chunk, others, .. } => {
                [&[others.guard, chunk.claim.amount, chunk.value], &*chunk.claim.arguments].concat()
            }
            Unspoken::Allocation { .. } | Unspoken::Extensionality(_) => Vec::new(),
        }
    }
}

impl Executor {
    /// Spells out the notes, or only what they say about pairs of the `wanted` references.
    /// Returns whether that added a fact.
    pub fn separate(&mut self, scope: &Scope, wanted: Option<&[Term]>) -> Run<bool> {
        let notes = self.state.unspoken.clone();
        if wanted.is_none() {
            self.state.unspoken = rpds::List::new();
        }
        let before = self.state.facts.len();
        for note in notes.reverse().iter() {
            match note {
                Unspoken::Neighbours { chunk, others, is_bounded } => {
                    self.separate_chunk(chunk, others, *is_bounded, wanted)?
                }
                Unspoken::Allocation { object, store, heap, origin } => {
                    self.separate_object(*object, store, heap, *origin, wanted)?
                }
                Unspoken::Extensionality(axiom)
                    if wanted.is_none() && self.is_news(Topic::Axiom, *axiom, Term::TRUE) =>
                {
                    self.state_fact(scope.origin, *axiom, Why::Snapshot);
                }
                Unspoken::Extensionality(_) => {}
            }
        }
        let added = self.state.facts.since(before);
        if let Some(first) = added.iter().find(|fact| !Why::is_among(fact, &[Why::Snapshot])) {
            self.record(scope, "separate", |this| {
                let more = if added.len() > 1 { ", among other things" } else { "" };
                format!(
                    "Z3 does not see the heap, so tell it what the permissions imply: `{}`{more}.",
                    this.terms.show(first.term)
                )
            });
        }
        Ok(!added.is_empty())
    }

    fn separate_chunk(
        &mut self,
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
        if is_wanted(chunk) {
            for other in others.of(chunk.claim.resource).filter(|other| is_wanted(other)) {
                self.spend()?;
                let fact = self.separation(other, chunk, is_bounded);
                let why = if chunk.claim.is_field() { Why::Permissions } else { Why::Snapshot };
                self.say(chunk.origin, self.terms.implies(others.guard, fact), why)?;
            }
        }
        Ok(())
    }

    fn separation(&self, first: &Chunk, second: &Chunk, is_bounded: bool) -> Term {
        let (terms, techniques) = (&self.terms, self.shared.settings.techniques);
        let place = if first.claim.is_quantified() { &second.claim } else { &first.claim };
        let are_single = !first.claim.is_quantified() && !second.claim.is_quantified();
        let overlap = if are_single {
            terms.all_equal(&first.claim.arguments, &second.claim.arguments)
        } else {
            Term::TRUE
        };
        let amounts = [first, second]
            .map(|chunk| chunk.claim.at(terms, chunk.claim.amount, &place.arguments));
        let values = [first, second].map(|chunk| chunk.value_at(terms, &place.arguments));
        let both_held = terms.all(amounts.map(|amount| is_positive(terms, amount)));
        let bound = match is_bounded && techniques.disjointness {
            true => terms.less_equal(terms.add(amounts[0], amounts[1]), terms.real(1)),
            false => Term::TRUE,
        };
        let agreement = if techniques.compression {
            terms.implies(both_held, terms.equal(values[0], values[1]))
        } else {
            Term::TRUE
        };
        place.everywhere(
            terms,
            &[amounts, values].concat(),
            terms.implies(overlap, terms.and(bound, agreement)),
        )
    }

    fn separate_object(
        &mut self,
        object: Term,
        store: &Store,
        heap: &Heap,
        origin: Span,
        wanted: Option<&[Term]>,
    ) -> Run {
        if wanted.is_some_and(|wanted| !wanted.contains(&object)) {
            return Ok(());
        }
        let (terms, reference) = (self.terms.clone(), self.pure().sort(&Type::Ref));
        let singles = heap.chunks().filter(|chunk| !chunk.claim.is_quantified());
        let in_heap =
            singles.flat_map(|chunk| chunk.claim.arguments.iter().copied().chain([chunk.value]));
        for known in store.entries().into_iter().map(|entry| entry.1).chain(in_heap) {
            let holds_it = match terms.compound(terms[known].sort) {
                _ if wanted.is_some_and(|wanted| !wanted.contains(&known)) => continue,
                _ if terms[known].sort == reference => terms.equal(object, known),
                Some(&(Compound::Seq(element) | Compound::Set(element)))
                    if element == reference =>
                {
                    self.pure().contains(known, object)
                }
                _ => continue,
            };
            self.spend()?;
            self.say(origin, terms.implies(heap.guard, terms.not(holds_it)), Why::Allocation)?;
        }
        Ok(())
    }

    fn say(&mut self, origin: Span, fact: Term, why: Why) -> Run {
        if self.representative(fact)? != Term::TRUE {
            self.state_fact(origin, fact, why);
        }
        Ok(())
    }
}
