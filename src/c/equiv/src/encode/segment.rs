//! What symbolic execution gives.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{EdgeId, FunctionId, LocationId, VariableId};
use heaplight_logic::{BitOperator, Term, Terms};

use crate::Map;
use crate::event::Event;
use crate::proof::Obstacle;

/// A place where the runs of a function are cut.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cut {
    Entry,
    Loop(LoopHead),
    Return,
    /// The run is undefined.
    Fault,
    /// The run never ends.
    Divergence,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct LoopHead {
    /// The inlined calls that it lies in.
    pub calls: Vec<EdgeId>,
    pub at: LocationId,
}

/// All runs from one cut to the next ones.
#[derive(Default)]
pub struct Segment {
    pub ends: Map<Cut, State>,
    pub events: Vec<Event>,
    /// The calls that were not inlined.
    pub calls: Vec<Call>,
    /// When a run was not followed, and why.
    pub unfollowed: Vec<(Term, Obstacle)>,
    /// The conditions of the branches.
    pub conditions: Vec<Term>,
}

/// All runs that have got to one location, as terms over where they started.
#[derive(Clone)]
pub struct State {
    /// When a run gets here.
    pub guard: Term,
    pub values: BTreeMap<VariableId, Term>,
    /// How many events there were: the talk's `c`.
    pub position: Term,
    /// How many values each sequence of choices has given.
    pub(super) choices: BTreeMap<Rc<str>, Term>,
    /// Shared variables that no other thread can touch just now, so that their values are kept
    /// here; each with the mutex that is held, or none for an atomic section.
    pub(super) shadows: BTreeMap<VariableId, Option<u64>>,
}

/// A call that was not inlined.
#[derive(Clone)]
pub struct Call {
    pub callee: FunctionId,
    /// When it is made.
    pub guard: Term,
    pub is_defined: Term,
    /// When it is made, and returns.
    pub returns: Term,
    /// The parameters, and then the globals.
    pub inputs: Vec<(VariableId, Term)>,
    /// The result, if there is one, and then the globals.
    pub outputs: Vec<(VariableId, Term)>,
    pub is_deterministic: bool,
}

impl Cut {
    pub fn is_final(&self) -> bool {
        !matches!(self, Cut::Entry | Cut::Loop(_))
    }

    pub fn head(&self) -> Option<&LoopHead> {
        if let Cut::Loop(head) = self { Some(head) } else { None }
    }
}

impl State {
    pub fn new(
        terms: &Terms,
        guard: Term,
        values: impl IntoIterator<Item = (VariableId, Term)>,
    ) -> State {
        State {
            guard,
            values: values.into_iter().collect(),
            position: zero(terms),
            choices: BTreeMap::new(),
            shadows: BTreeMap::new(),
        }
    }
}

/// The first position in a stream, or among choices.
pub fn zero(terms: &Terms) -> Term {
    terms.bits(0, 16)
}

pub fn successor(terms: &Terms, count: Term) -> Term {
    terms.on_bits(BitOperator::Add, &[count, terms.bits(1, 16)])
}
