//! What a path knows and holds. All parts are persistent, so a copy is a few pointers.

use std::rc::Rc;

use heaplight_ivl::{Moment, Name, PredicateId};
use heaplight_logic::{Symbol, Term};
use heaplight_semantics::LoopId;
use heaplight_solver::Facts;
use rpds::{List, RedBlackTreeMap};

use crate::heap::{Heap, Unspoken};
use crate::rules::{Dormant, Packaged};

#[derive(Clone, Default)]
pub(crate) struct State {
    pub store: Store,
    pub heap: Heap,
    pub old: OldHeaps,
    pub facts: Facts,
    /// What each enclosing loop has put aside, innermost first.
    pub frames: List<(LoopId, Heap)>,
    /// The heaps that each enclosing `package` can take its footprint from, innermost first.
    pub reserves: Vec<Heap>,
    /// The symbols made inside a `package`, with the term that defines each, if one does.
    pub package_symbols: List<(Symbol, Option<Term>)>,
    pub packaged: List<Rc<Packaged>>,
    /// What the heap implies but no path condition says yet.
    pub unspoken: List<Unspoken>,
    /// Equations for the reads of sequence literals that no path condition has.
    pub worked_out: List<Term>,
    /// How many values have been named after each piece of source.
    pub name_counts: RedBlackTreeMap<Rc<str>, u32>,
    pub chunk_count: u32,
    pub memory: Memory,
    /// The same about terms with bound variables. It ends with their quantifier.
    pub bound_memory: Memory,
}

/// Work that need not be done twice on a path.
#[derive(Clone, Default)]
pub(crate) struct Memory {
    /// The short term that stands for a long one, or for a definition.
    pub names: RedBlackTreeMap<Term, Term>,
    /// The guards under which something has been said about a term.
    pub said: RedBlackTreeMap<(Topic, Term), List<Term>>,
    /// The snapshots of the predicate instances that were folded or unfolded.
    pub opened: RedBlackTreeMap<Term, PredicateId>,
    /// Recursive applications whose bodies wait for a snapshot to be opened.
    pub dormant: RedBlackTreeMap<Term, List<Rc<Dormant>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Topic {
    Postconditions,
    Body,
    Injectivity,
    Mention,
    Axiom,
}

/// Each variable's value, and its place in the order of declaration.
#[derive(Clone, Default)]
pub(crate) struct Store(RedBlackTreeMap<Name, (usize, Term)>);

#[derive(Clone, Default)]
pub(crate) struct OldHeaps(RedBlackTreeMap<Moment, Heap>);

impl Store {
    pub fn get(&self, name: &Name) -> Option<Term> {
        self.0.get(name).map(|entry| entry.1)
    }

    pub fn set(&mut self, name: &Name, value: Term) {
        let place = self.0.get(name).map_or(self.0.size(), |entry| entry.0);
        self.0.insert_mut(name.clone(), (place, value));
    }

    pub fn remove(&mut self, name: &Name) {
        self.0.remove_mut(name);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Name, Term)> {
        self.0.iter().map(|(name, entry)| (name, entry.1))
    }

    /// In the order of declaration.
    pub fn entries(&self) -> Vec<(&Name, Term)> {
        let mut entries: Vec<_> = self.0.iter().collect();
        entries.sort_by_cached_key(|(_, entry)| entry.0);
        entries.into_iter().map(|(name, entry)| (name, entry.1)).collect()
    }
}

impl OldHeaps {
    pub fn get(&self, moment: &Moment) -> Option<&Heap> {
        self.0.get(moment)
    }

    pub fn with(&self, moment: Moment, heap: Heap) -> OldHeaps {
        OldHeaps(self.0.insert(moment, heap))
    }
}

impl State {
    /// The names that have been given out since stay taken.
    pub fn go_back_to(&mut self, earlier: &State) {
        let (name_counts, chunk_count) = (self.name_counts.clone(), self.chunk_count);
        *self = State { name_counts, chunk_count, ..earlier.clone() };
    }

    pub fn memory_for(&mut self, has_variables: bool) -> &mut Memory {
        if has_variables { &mut self.bound_memory } else { &mut self.memory }
    }
}
