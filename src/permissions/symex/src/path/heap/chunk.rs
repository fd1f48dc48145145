//! Chunks, and heaps of them.
//!
//! A quantified chunk is written over formal variables in place of its arguments: its amount and
//! value are terms that hold for every location of the resource. That lets one set of operations
//! serve all kinds of chunk.

use std::rc::Rc;

use heaplight_ivl::Resource;
use heaplight_logic::{Term, Terms};
use heaplight_source::Span;
use rpds::{List, RedBlackTreeMap};

use crate::path::symbols::Symbols;

#[derive(Clone)]
pub struct Heap {
    /// Under an `unfolding` in a conditional, say, the chunks exist only if this holds.
    pub guard: Term,
    chunks: RedBlackTreeMap<(Resource, u32), Rc<Chunk>>,
    /// The key of one single chunk for each location as it is written.
    written: RedBlackTreeMap<(Resource, Rc<[Term]>), u32>,
}

#[derive(Clone)]
pub struct Chunk {
    pub key: u32,
    pub claim: Claim,
    /// Means nothing where the amount is 0.
    pub value: Term,
    pub origin: Span,
    /// What has been taken out of a quantified chunk, latest first.
    pub taken: List<Claim>,
}

/// An amount of one location, or of each location of a resource.
#[derive(Clone)]
pub struct Claim {
    pub resource: Resource,
    pub arguments: Rc<[Term]>,
    pub amount: Term,
    /// Present if the claim is quantified.
    pub range: Option<Rc<Range>>,
}

/// A quantified permission as it was written, evaluated.
pub struct Range {
    pub variables: Vec<Term>,
    pub patterns: Vec<Vec<Term>>,
    /// What evaluating it has shown about any values of the variables.
    pub facts: Term,
    pub condition: Term,
    pub arguments: Vec<Term>,
    pub amount: Term,
    /// Whether the formal variables are one of its locations.
    pub domain: Term,
    /// The variables' values for the location that the formal variables are.
    pub inverses: Vec<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Amounts {
    /// They are taken and given, and those of a field add up to at most 1.
    Counted,
    /// As in a function, all that matters is whether they are positive.
    Ignored,
}

impl Default for Heap {
    fn default() -> Heap {
        Heap::empty(Term::TRUE)
    }
}

impl Heap {
    pub fn empty(guard: Term) -> Heap {
        Heap { guard, chunks: RedBlackTreeMap::new(), written: RedBlackTreeMap::new() }
    }

    pub fn chunks(&self) -> impl Iterator<Item = &Rc<Chunk>> {
        self.chunks.values()
    }

    /// Oldest first.
    pub fn of(&self, resource: Resource) -> impl DoubleEndedIterator<Item = &Rc<Chunk>> {
        self.chunks.range((resource, 0)..=(resource, u32::MAX)).map(|(_, chunk)| chunk)
    }

    pub fn all_of(&self, resource: Resource) -> Vec<Rc<Chunk>> {
        self.of(resource).cloned().collect()
    }

    /// The chunk as this heap has it.
    pub fn find(&self, chunk: &Chunk) -> Option<&Rc<Chunk>> {
        self.chunks.get(&(chunk.claim.resource, chunk.key))
    }

    /// A single chunk whose arguments are the very terms of the claim.
    pub fn written_as(&self, claim: &Claim) -> Option<&Rc<Chunk>> {
        let key = self.written.get(&(claim.resource, claim.arguments.clone()))?;
        self.chunks.get(&(claim.resource, *key))
    }

    /// Adds the chunk, or replaces the one with its key.
    pub(in crate::path) fn put(&mut self, chunk: impl Into<Rc<Chunk>>) {
        let chunk: Rc<Chunk> = chunk.into();
        let claim = &chunk.claim;
        if !claim.is_quantified() && self.written_as(claim).is_none() {
            self.written.insert_mut((claim.resource, claim.arguments.clone()), chunk.key);
        }
        self.chunks.insert_mut((claim.resource, chunk.key), chunk);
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
        if self.is_quantified() {
            self.at(terms, self.amount, location)
        } else {
            terms.ite(terms.all_equal(location, &self.arguments), self.amount, terms.real(0))
        }
    }

    /// The condition that the claim has some of the location.
    pub fn covers(&self, terms: &Symbols, location: &[Term]) -> Term {
        terms.is_positive(self.amount_at(terms, location))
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

/// The amount that the chunks have of a location together.
pub fn sum_at(terms: &Terms, chunks: &[Rc<Chunk>], location: &[Term]) -> Term {
    let amounts = chunks.iter().map(|chunk| chunk.claim.amount_at(terms, location));
    amounts.fold(terms.real(0), |sum, amount| terms.add(sum, amount))
}
