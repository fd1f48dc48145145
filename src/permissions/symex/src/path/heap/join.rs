//! Makes one value, or one heap, of those in which the two arms of an `if` end.

use std::rc::Rc;

use heaplight_logic::{Notation, Sort, Term};
use heaplight_source::Span;

use super::chunk::{Amounts, Chunk, Heap};
use crate::halt::Run;
use crate::path::decider::knowledge::{Knowledge, Why};
use crate::path::decider::names::Hint;
use crate::path::decider::questions::Decider;
use crate::path::licence::Licence;
use crate::path::site::Site;

pub struct Join<'a> {
    /// Holds in the first arm, and not in the second.
    pub condition: Term,
    pub arms: [&'a Knowledge; 2],
    pub origin: Span,
}

impl Join<'_> {
    /// A chunk that both arms hold alike stays one. Any other is held only under its arm's condition.
    pub fn heaps(&self, decider: &mut Decider, heaps: [&Heap; 2], before: &Heap) -> Run<Heap> {
        let mut joined = Heap::default();
        let mut rests = heaps.map(Heap::clone);
        for chunk in heaps[0].chunks() {
            let Some(other) = counterpart(&rests[1], chunk) else { continue };
            rests[0].remove(chunk);
            rests[1].remove(&other);
            if other.value == chunk.value {
                joined.put(chunk.clone());
            } else {
                let earlier = before.written_as(&chunk.claim).map(|it| it.value);
                let hint = Hint::Location(chunk.claim.resource, &chunk.claim.arguments);
                let value = self.values(decider, [chunk.value, other.value], earlier, hint)?;
                joined.put(Chunk { value, ..Chunk::clone(chunk) });
            }
        }
        for (side, rest) in [true, false].into_iter().zip(&rests) {
            let licence = Licence { guard: decider.terms.literal(self.condition, side) };
            for chunk in rest.chunks() {
                let held = (chunk.claim.clone(), chunk.value);
                joined.add(decider, licence, &Site::new(chunk.origin), held, Amounts::Counted)?;
            }
        }
        Ok(joined)
    }

    /// A name for the value that the arms leave in a place which held `before`.
    pub fn values(
        &self,
        decider: &mut Decider,
        values: [Term; 2],
        before: Option<Term>,
        hint: Hint,
    ) -> Run<Term> {
        let choice = decider.terms.ite(self.condition, values[0], values[1]);
        let joined = decider.name(self.origin, choice, hint, Why::Abbreviation);
        if let Some(before) = before
            && [before, joined].iter().all(|&it| decider.terms[it].sort == Sort::Int)
        {
            for is_upper in [false, true] {
                self.bound_change(decider, values, [before, joined], is_upper)?;
            }
        }
        Ok(joined)
    }

    /// Says how far a number has moved in either arm. Z3 would otherwise try the paths one by one.
    fn bound_change(
        &self,
        decider: &mut Decider,
        values: [Term; 2],
        [before, joined]: [Term; 2],
        is_upper: bool,
    ) -> Run {
        let terms = decider.terms.clone();
        let within = |value, limit| {
            if is_upper { terms.less_equal(value, limit) } else { terms.less_equal(limit, value) }
        };
        let key = |value| {
            terms.call("limit", Notation::Bookkeeping, &[is_upper.into(), value], Sort::Int)
        };
        let changes = values.map(|value| terms.subtract(value, before));
        for step in changes.into_iter().filter(|&it| terms.is_value(it)).chain([terms.int(0)]) {
            let limit = terms.add(before, step);
            if decider.knows_in(self.arms[0], within(values[0], limit))?
                && decider.knows_in(self.arms[1], within(values[1], limit))?
            {
                // Measured from the start of a row of `if`s, it needs no chain of steps.
                let overall = decider.recall(key(before)).map_or(limit, |it| terms.add(it, step));
                decider.remember(key(joined), overall);
                decider.add_fact(
                    self.origin,
                    terms.and(within(joined, limit), within(joined, overall)),
                    Why::Proved,
                );
                break;
            }
        }
        Ok(())
    }
}

/// A chunk for the same amount of the same location, in a heap that has a common past.
fn counterpart(heap: &Heap, chunk: &Rc<Chunk>) -> Option<Rc<Chunk>> {
    let untouched = heap.find(chunk).filter(|own| Rc::ptr_eq(own, chunk));
    let is_alike =
        |own: &&Rc<Chunk>| own.claim.amount == chunk.claim.amount && own.claim.has_one_value();
    untouched.or_else(|| heap.written_as(&chunk.claim).filter(is_alike)).cloned()
}
