//! Adding chunks, and merging those that turn out to be for one location.

use std::rc::Rc;

use heaplight_logic::Term;
use rpds::List;
use rustc_hash::FxHashMap;

use super::{Chunk, Claim, Heap, Unspoken, is_positive};
use crate::executor::{Executor, Run};
use crate::prove::Why;
use crate::scope::Scope;

/// Adding a chunk looks at no more of the others than this. Any alias that it misses is still
/// found when a goal needs it.
const MOST_COMPARED: usize = 48;

impl Executor {
    pub fn new_chunk(&mut self, scope: &Scope, claim: Claim, value: Term) -> Chunk {
        self.state.chunk_count += 1;
        Chunk {
            key: self.state.chunk_count,
            claim,
            value,
            origin: scope.origin,
            taken: List::new(),
        }
    }

    /// Adds permission where the scope's condition holds. `is_bounded` says whether the amounts
    /// held of a field can be relied on to stay within 1.
    pub fn add(&mut self, scope: &Scope, claim: Claim, value: Term, is_bounded: bool) -> Run {
        let terms = self.terms.clone();
        if claim.is_field() {
            self.assume_once(scope, self.excludes_null(&claim, value), Why::Permissions)?;
        }
        let amount = terms.ite(scope.condition, claim.amount, terms.real(0));
        let chunk = self.new_chunk(scope, claim.with_amount(amount), value);
        self.add_chunk(scope, chunk, is_bounded)
    }

    fn excludes_null(&self, claim: &Claim, value: Term) -> Term {
        let (terms, null) = (&self.terms, self.pure().null());
        let is_not_null = terms.not(terms.equal(claim.arguments[0], null));
        let fact = terms.implies(is_positive(terms, claim.amount), is_not_null);
        match claim.at(terms, fact, &[null]) {
            // Permission to `x.f` for all `x` is a slip that should not make everything provable.
            Term::FALSE => claim.everywhere(terms, &[value], fact),
            at_null => at_null,
        }
    }

    pub fn add_chunk(&mut self, scope: &Scope, mut chunk: Chunk, is_bounded: bool) -> Run {
        let terms = self.terms.clone();
        if chunk.claim.amount == terms.real(0) {
            return Ok(());
        }
        if let Some(twin) = self.twin(&chunk.claim)? {
            self.state.heap.remove(&twin);
            chunk = self.merged(scope, &twin, &chunk)?;
        }
        let (chunk, others) = (Rc::new(chunk), self.state.heap.clone());
        let is_bounded = is_bounded && chunk.claim.is_field();
        if is_bounded {
            let bound = chunk.claim.everywhere(
                &terms,
                &[chunk.claim.amount],
                terms.less_equal(chunk.claim.amount, terms.real(1)),
            );
            self.state_fact(scope.origin, terms.implies(others.guard, bound), Why::Permissions);
        }
        if chunk.claim.has_one_value() && others.of(chunk.claim.resource).next().is_some() {
            self.state.unspoken.push_front_mut(Unspoken::Neighbours {
                chunk: chunk.clone(),
                others,
                is_bounded,
            });
        }
        self.state.heap.put(chunk);
        Ok(())
    }

    /// Puts a heap that was set aside together with the current one.
    pub fn rejoin(&mut self, scope: &Scope, frame: Heap) -> Run {
        let inner = std::mem::replace(&mut self.state.heap, frame);
        inner.chunks().try_for_each(|chunk| self.add_chunk(scope, Chunk::clone(chunk), true))
    }

    /// Merges the chunks that a new fact shows to be for one location.
    pub fn compress_after(&mut self, scope: &Scope, fact: Term) -> Run {
        let terms = self.terms.clone();
        let equates = terms[fact].op == heaplight_logic::Op::Equal
            && self.compared_references(fact).iter().all(|&side| side != self.pure().null());
        if !equates
            || !self.shared.settings.techniques.compression
            || self.compared_references(fact).is_empty()
        {
            return Ok(());
        }
        let (heap, mut first_at) = (self.state.heap.clone(), FxHashMap::<_, Rc<Chunk>>::default());
        for chunk in heap
            .chunks()
            .filter(|chunk| !chunk.claim.is_quantified() && chunk.claim.has_one_value())
        {
            let roots = chunk
                .claim
                .arguments
                .iter()
                .map(|&argument| self.representative(argument))
                .collect::<Run<Vec<_>>>()?;
            let first = first_at
                .entry((chunk.claim.resource, roots))
                .or_insert_with(|| chunk.clone())
                .clone();
            if first.key != chunk.key
                && self.knows(
                    Term::TRUE,
                    terms.all_equal(&first.claim.arguments, &chunk.claim.arguments),
                )?
            {
                self.state.heap.remove(chunk);
                self.add_chunk(
                    scope,
                    Chunk {
                        claim: Claim {
                            arguments: first.claim.arguments.clone(),
                            ..chunk.claim.clone()
                        },
                        ..Chunk::clone(chunk)
                    },
                    scope.counts_amounts,
                )?;
                self.record(scope, "merge", |this| {
                    let [first, second] = [&first, chunk].map(|chunk| {
                        this.show_location(chunk.claim.resource, &chunk.claim.arguments)
                    });
                    format!(
                        "Compress the heap: `{first}` and `{second}` are one location, so \
                         their amounts add up and their values agree."
                    )
                });
            }
        }
        Ok(())
    }

    /// The chunk that a new one for this claim would merge with.
    pub fn twin(&mut self, claim: &Claim) -> Run<Option<Rc<Chunk>>> {
        if claim.is_quantified()
            || !claim.has_one_value()
            || !self.shared.settings.techniques.compression
        {
            return Ok(None);
        }
        let heap = self.state.heap.clone();
        if let Some(chunk) = heap.written_as(claim.resource, &claim.arguments) {
            return Ok(Some(chunk.clone()));
        }
        let recent: Vec<_> = heap.of(claim.resource).rev().take(MOST_COMPARED).cloned().collect();
        Ok(self.aliases(Term::TRUE, &recent, &claim.arguments)?.into_iter().next())
    }

    fn merged(&mut self, scope: &Scope, old: &Chunk, new: &Chunk) -> Run<Chunk> {
        let (terms, guard) = (self.terms.clone(), self.state.heap.guard);
        let mut held = [old, new].map(|chunk| is_positive(&terms, chunk.claim.amount));
        for condition in &mut held {
            if self.knows(guard, *condition)? {
                *condition = Term::TRUE;
            }
        }
        let agreement =
            terms.implies(terms.all([guard, held[0], held[1]]), terms.equal(new.value, old.value));
        self.state_fact(
            scope.origin,
            agreement,
            if new.claim.is_field() { Why::Permissions } else { Why::Snapshot },
        );
        let value = if held[0] != Term::TRUE && held[1] == Term::TRUE {
            new.value
        } else {
            terms.ite(held[0], old.value, new.value)
        };
        let value =
            self.shorten(scope, value, |this| this.hint(old.claim.resource, &old.claim.arguments));
        let amount =
            self.shorten(scope, terms.add(old.claim.amount, new.claim.amount), |_| "p".into());
        Ok(Chunk { value, ..old.with_amount(amount) })
    }
}
