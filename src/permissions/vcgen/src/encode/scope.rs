//! All that the meaning of an expression depends on. A copy is cheap.

use heaplight_ivl::{Moment, Name, Variable};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::Attempt;
use rpds::RedBlackTreeMap;

use super::definedness::Definedness;
use super::heap::Heap;

#[derive(Clone)]
pub struct Scope {
    pub store: RedBlackTreeMap<Name, Term>,
    pub heap: Heap,
    /// What `perm` sees during an exhale: the amounts that are left so far.
    pub remaining: Option<Heap>,
    pub entry: Heap,
    pub labels: RedBlackTreeMap<Name, Labelled>,
    /// The condition under which evaluation gets here, within one statement.
    pub path: Term,
    /// The variables of the enclosing quantifiers.
    pub bound: Vec<Term>,
    pub attempt: Attempt,
    pub definedness: Definedness,
    pub inhaling: bool,
    /// Any positive amount will do, as in the text of a function.
    pub only_reading: bool,
    /// Only a part of the enclosing predicate is held.
    pub is_partial: bool,
    /// An axiom knows the values that a function reads, but no amounts.
    pub in_axiom: bool,
    /// How many predicate bodies are being encoded inside one another.
    pub depth: usize,
}

#[derive(Clone)]
pub struct Labelled {
    pub reached: Term,
    pub heap: Heap,
}

impl Scope {
    pub fn new(attempt: Attempt) -> Scope {
        Scope {
            store: RedBlackTreeMap::new(),
            heap: Heap::default(),
            remaining: None,
            entry: Heap::default(),
            labels: RedBlackTreeMap::new(),
            path: Term::TRUE,
            bound: Vec::new(),
            attempt,
            definedness: Definedness::Checked,
            inhaling: true,
            only_reading: false,
            is_partial: false,
            in_axiom: false,
            depth: 0,
        }
    }

    pub fn given(&self, terms: &Terms, condition: Term) -> Scope {
        Scope { path: terms.and(self.path, condition), ..self.clone() }
    }

    pub fn with(&self, variable: &Variable, value: Term) -> Scope {
        Scope { store: self.store.insert(variable.name.clone(), value), ..self.clone() }
    }

    pub fn in_heap(&self, heap: Heap) -> Scope {
        Scope { heap, remaining: None, ..self.clone() }
    }

    /// For the text of another declaration, which sees only its parameters.
    pub fn inside(
        &self,
        parameters: &[Variable],
        arguments: &[Term],
        definedness: Definedness,
    ) -> Scope {
        let names = parameters.iter().map(|parameter| parameter.name.clone());
        let store = names.zip(arguments.iter().copied()).collect();
        Scope { store, remaining: None, definedness, ..self.clone() }
    }

    /// An earlier heap, and the condition that it exists.
    pub fn earlier(&self, moment: &Moment) -> Labelled {
        let label = match moment {
            Moment::Entry => return Labelled { reached: Term::TRUE, heap: self.entry.clone() },
            Moment::Label(name) => self.labels.get(name).cloned(),
            Moment::WandLeft => None,
        };
        label.unwrap_or(Labelled { reached: Term::FALSE, heap: Heap::default() })
    }
}
