//! The heap: chunks `r.f ↦ v # p` for fields, predicates and wands, single or quantified.
//!
//! A quantified chunk is written over formal variables in place of its arguments: its amount and
//! value are terms that hold for every location of the resource. That lets one set of operations
//! serve all kinds of chunk.

mod add;
mod amount;
mod range;
mod read;
mod separation;
mod table;
mod take;

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Term, Terms};
use heaplight_source::Span;
use rpds::{List, RedBlackTreeMap};

pub(crate) use amount::{Amount, is_positive};
pub(crate) use range::Range;
pub(crate) use separation::Unspoken;
pub(crate) use take::Withdrawal;

#[derive(Clone)]
pub(crate) struct Heap {
    /// Under an `unfolding` in a conditional, say, the chunks exist only if this holds.
    pub guard: Term,
    chunks: RedBlackTreeMap<(Resource, u32), Rc<Chunk>>,
    /// The key of one single chunk for each location as it is written.
    written: RedBlackTreeMap<(Resource, Rc<[Term]>), u32>,
}

/// An amount of one location, or of each location of a resource.
#[derive(Clone)]
pub(crate) struct Claim {
    pub resource: Resource,
    pub arguments: Rc<[Term]>,
    pub amount: Term,
    /// Present if the claim is quantified.
    pub range: Option<Rc<Range>>,
}

#[derive(Clone)]
pub(crate) struct Chunk {
    pub key: u32,
    pub claim: Claim,
    /// Means nothing where the amount is 0.
    pub value: Term,
    pub origin: Span,
    /// What has been taken out of a quantified chunk, latest first.
    pub taken: List<Claim>,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap { guard: Term::TRUE, chunks: RedBlackTreeMap::new(), written: RedBlackTreeMap::new() }
    }
}

impl Heap {
    pub fn chunks(&self) -> impl Iterator<Item = &Rc<Chunk>> {
        self.chunks.values()
    }

    /// Oldest first.
    pub fn of(&self, resource: Resource) -> impl DoubleEndedIterator<Item = &Rc<Chunk>> {
        self.chunks.range((resource, 0)..=(resource, u32::MAX)).map(|(_, chunk)| chunk)
    }

    /// The chunk as this heap has it.
    pub fn find(&self, chunk: &Chunk) -> Option<&Rc<Chunk>> {
        self.chunks.get(&(chunk.claim.resource, chunk.key))
    }

    /// A single chunk whose arguments are these very terms.
    pub fn written_as(&self, resource: Resource, arguments: &Rc<[Term]>) -> Option<&Rc<Chunk>> {
        self.chunks.get(&(resource, *self.written.get(&(resource, arguments.clone()))?))
    }

    /// A chunk for the same amount of the same location, in a heap that has a common past.
    pub fn counterpart(&self, chunk: &Rc<Chunk>) -> Option<&Rc<Chunk>> {
        let Claim { resource, ref arguments, amount, .. } = chunk.claim;
        let untouched = self.find(chunk).filter(|own| Rc::ptr_eq(own, chunk));
        let is_alike = |own: &&Rc<Chunk>| own.claim.amount == amount && own.claim.has_one_value();
        untouched.or_else(|| self.written_as(resource, arguments).filter(is_alike))
    }

    /// Adds the chunk, or replaces the one with its key.
    pub fn put(&mut self, chunk: impl Into<Rc<Chunk>>) {
        let chunk: Rc<Chunk> = chunk.into();
        let Claim { resource, ref arguments, ref range, .. } = chunk.claim;
        if range.is_none() && self.written_as(resource, arguments).is_none() {
            self.written.insert_mut((resource, arguments.clone()), chunk.key);
        }
        self.chunks.insert_mut((resource, chunk.key), chunk);
    }

    pub fn remove(&mut self, chunk: &Chunk) {
        let location = (chunk.claim.resource, chunk.claim.arguments.clone());
        if self.written.get(&location) == Some(&chunk.key) {
            self.written.remove_mut(&location);
        }
        self.chunks.remove_mut(&(location.0, chunk.key));
    }
}

impl Claim {
    pub fn single(resource: Resource, arguments: Rc<[Term]>, amount: Term) -> Claim {
        Claim { resource, arguments, amount, range: None }
    }

    pub fn is_quantified(&self) -> bool {
        self.range.is_some()
    }

    pub fn is_field(&self) -> bool {
        matches!(self.resource, Resource::Field(_))
    }

    /// Two instances of a wand can have different footprints, so their values need not agree.
    pub fn has_one_value(&self) -> bool {
        !matches!(self.resource, Resource::Wand(_))
    }

    pub fn with_amount(&self, amount: Term) -> Claim {
        Claim { amount, ..self.clone() }
    }

    /// A term over this claim's formal variables, at a location.
    pub fn at(&self, terms: &Terms, term: Term, location: &[Term]) -> Term {
        if self.is_quantified() && *self.arguments != *location {
            terms.substitute(term, &self.arguments, location)
        } else {
            term
        }
    }

    pub fn amount_at(&self, terms: &Terms, location: &[Term]) -> Term {
        match self.is_quantified() {
            true => self.at(terms, self.amount, location),
            false => {
                terms.ite(terms.all_equal(location, &self.arguments), self.amount, terms.real(0))
            }
        }
    }

    /// A formula over this claim's formal variables, said of all locations.
    pub fn everywhere(&self, terms: &Terms, patterns: &[Term], formula: Term) -> Term {
        if !self.is_quantified() {
            return formula;
        }
        let patterns =
            patterns.iter().flat_map(|&term| terms.infer_patterns(&self.arguments, &[term]));
        terms.forall(&self.arguments, &patterns.collect::<Vec<_>>(), formula)
    }
}

impl Chunk {
    pub fn value_at(&self, terms: &Terms, location: &[Term]) -> Term {
        self.claim.at(terms, self.value, location)
    }

    pub fn with_amount(&self, amount: Term) -> Chunk {
        Chunk { claim: self.claim.with_amount(amount), ..self.clone() }
    }
}
