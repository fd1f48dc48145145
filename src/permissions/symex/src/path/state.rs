//! The symbolic state. All parts are persistent, so a copy is a few pointers.

use std::ops::Deref;
use std::rc::Rc;

use heaplight_ivl::{FunctionId, PredicateId, Resource};
use heaplight_logic::Term;
use heaplight_semantics::LoopId;
use heaplight_solver::Facts;
use rpds::{List, RedBlackTreeMap};

use super::decider::hypothesis::Hypothesis;
use super::decider::knowledge::Knowledge;
use super::heap::chunk::Heap;
use super::licence::Licence;
use super::scope::{OldHeaps, Scope};
use super::store::Store;

/// The Syxc talk's store γ, heap h and old heaps g. The path conditions π are the decider's.
#[derive(Clone, Default)]
pub struct State {
    pub store: Store,
    pub heap: Heap,
    pub old: OldHeaps,
    /// What each enclosing loop has put aside, innermost first.
    pub frames: List<(LoopId, Heap)>,
    /// The heaps that each enclosing `package` can take its footprint from, innermost last.
    pub reserves: Vec<Heap>,
    pub(crate) packaged: List<Rc<PackagedWand>>,
    pub(crate) unrolling: Unrolling,
    /// The same for terms with bound variables. It ends with their quantifier.
    pub(crate) bound_unrolling: Unrolling,
}

/// A state with all that is known in it, from which a path can go on.
#[derive(Clone, Default)]
pub struct Checkpoint {
    pub state: State,
    pub(crate) knowledge: Knowledge,
}

/// The proof of a wand, which comes true when the wand is applied.
pub(crate) struct PackagedWand {
    pub resource: Resource,
    pub snapshot: Term,
    pub hypothesis: Hypothesis,
    /// Those of the left side, then those of the right side.
    pub slots: Vec<Term>,
}

/// A function application, with all that it takes to say what it means.
#[derive(Clone)]
pub(crate) struct Application {
    pub function: FunctionId,
    pub value: Term,
    /// Where the precondition holds.
    pub licence: Licence,
    /// The chunks that the precondition names.
    pub footprint: Heap,
    /// Has the arguments in its store.
    pub scope: Scope,
}

/// A recursive application gets its body only once a predicate instance of its is opened.
#[derive(Clone, Default)]
pub(crate) struct Unrolling {
    /// The snapshots of the predicate instances that were folded or unfolded.
    pub opened: RedBlackTreeMap<Term, PredicateId>,
    /// The applications that wait for each snapshot.
    pub waiting: RedBlackTreeMap<Term, List<Rc<Application>>>,
    /// Those that depend on no predicate instance, latest first.
    pub over_values: List<Rc<Application>>,
}

impl State {
    /// The heaps that loops and packages have put aside.
    pub fn set_aside(&self) -> impl Iterator<Item = &Heap> {
        self.frames.iter().map(|frame| &frame.1).chain(&self.reserves)
    }
}

impl Checkpoint {
    pub fn facts(&self) -> &Facts {
        self.knowledge.facts()
    }
}

impl Deref for Checkpoint {
    type Target = State;

    fn deref(&self) -> &State {
        &self.state
    }
}
