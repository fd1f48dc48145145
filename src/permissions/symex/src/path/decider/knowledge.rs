//! What a path knows. All parts are persistent, so a copy is a few pointers.

use std::rc::Rc;

use heaplight_logic::{Symbol, Term};
use heaplight_solver::{Fact, Facts};
use heaplight_source::Span;
use rpds::{List, RedBlackTreeMap};

use crate::path::heap::chunk::{Chunk, Heap};
use crate::path::store::Store;

#[derive(Clone, Default)]
pub struct Knowledge {
    /// The path conditions.
    pub(in crate::path) facts: Facts,
    /// What the heap implies, but no path condition says yet.
    pub(in crate::path) deferred: List<Deferred>,
    /// Equations for the reads of sequence literals that no path condition has.
    pub(super) literal_reads: List<Term>,
    /// The symbols made inside a `package`. It is `None` outside of one.
    pub(super) supposed: Option<List<NewSymbol>>,
    /// How many values have been named after each piece of source.
    pub(super) name_counts: RedBlackTreeMap<Rc<str>, u32>,
    pub(in crate::path) chunk_count: u32,
    pub(super) memory: Memory,
    /// The same about terms with bound variables. It ends with their quantifier.
    pub(super) bound_memory: Memory,
}

/// Work that need not be done twice on a path.
#[derive(Clone, Default)]
pub(super) struct Memory {
    /// The short term that stands for a long one, or for a definition.
    pub names: RedBlackTreeMap<Term, Term>,
    /// The guards under which a topic has been dealt with for a term.
    pub covered: RedBlackTreeMap<(Topic, Term), List<Term>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Postconditions,
    Body,
    Injectivity,
    Mention,
    Axiom,
}

#[derive(Clone)]
pub(super) struct NewSymbol {
    pub symbol: Symbol,
    pub hint: Rc<str>,
    /// The term that determines it wholly, if one does.
    pub definition: Option<Term>,
}

/// Facts that are spelt out only when a goal needs them.
#[derive(Clone)]
pub(in crate::path) enum Deferred {
    /// How a new chunk relates to those of the heap that it joined.
    Separation { chunk: Rc<Chunk>, others: Heap, is_bounded: bool },
    /// That a new object is unlike all that the store and the heap had.
    Allocation { object: Term, store: Store, heap: Heap, origin: Span },
    /// An axiom that lets Z3 compare tables.
    Extensionality(Term),
}

/// Why a fact is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Why {
    Assumed,
    Axiom,
    Branch,
    Proved,
    /// Assumed after an error, to find the errors that do not follow from it.
    Granted,
    Permissions,
    Allocation,
    Definition,
    Wand,
    /// The next three only say what a new symbol stands for, so they hold in any state.
    Abbreviation,
    Slot,
    Range,
    Snapshot,
}

impl Why {
    /// The tag that the solver's facts carry.
    pub fn tag(self) -> &'static str {
        match self {
            Why::Assumed => "assumed",
            Why::Axiom => "axiom",
            Why::Branch => "branch",
            Why::Proved => "proved",
            Why::Granted => "unproved",
            Why::Permissions => "permissions",
            Why::Allocation => "new",
            Why::Definition => "definition",
            Why::Wand => "wand",
            Why::Abbreviation => "name",
            Why::Slot => "slot",
            Why::Range => "range",
            Why::Snapshot => "snapshot",
        }
    }

    pub fn is_among(fact: &Fact, reasons: &[Why]) -> bool {
        reasons.iter().any(|why| why.tag() == fact.reason)
    }
}

impl Knowledge {
    pub fn facts(&self) -> &Facts {
        &self.facts
    }

    /// Forgets all that was learnt since. The names that have been given out stay taken.
    pub(in crate::path) fn go_back_to(&mut self, earlier: &Knowledge) {
        let name_counts = self.name_counts.clone();
        *self = Knowledge { name_counts, chunk_count: self.chunk_count, ..earlier.clone() };
    }

    pub(super) fn memory_for(&mut self, has_variables: bool) -> &mut Memory {
        if has_variables { &mut self.bound_memory } else { &mut self.memory }
    }
}
