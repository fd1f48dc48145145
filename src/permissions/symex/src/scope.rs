use std::cell::RefCell;
use std::rc::Rc;

use heaplight_ivl::{PredicateId, Variable, Wording};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::{Attempt, AttemptKind, Enclosure};
use heaplight_source::Span;
use rpds::List;

use crate::executor::{Executor, Run};
use crate::heap::Heap;
use crate::state::{OldHeaps, Store};

/// What a rule hands down to the rules for its parts.
#[derive(Clone)]
pub(crate) struct Scope {
    pub store: Store,
    pub old: OldHeaps,
    /// The heap that fields are read in, unless it is the state's. An exhale reads what was there at
    /// its start, and in a `package` also what has joined the footprint since.
    pub reads: Option<Rc<RefCell<Heap>>>,
    /// Holds here, besides the path conditions. Goals and new facts are put under it.
    pub guard: Term,
    /// The part of the guard that is newer than the heap. Amounts are put under it.
    pub condition: Term,
    /// The variables of the enclosing quantifiers.
    pub binders: Rc<[Term]>,
    pub attempt: Rc<Attempt>,
    /// Replaces the reason of a false or missing conjunct.
    pub reason: Option<Wording>,
    /// The source that new facts stem from.
    pub origin: Span,
    /// The depth of the steps taken here; `None` if they are not shown.
    pub depth: Option<u8>,
    /// Whether expressions must be shown to be defined. If not, that was shown elsewhere.
    pub checks: bool,
    /// Whether amounts count. In functions, all that counts is whether they are positive.
    pub counts_amounts: bool,
    /// Whether an application says what its function means. In a trigger it does not.
    pub defines: bool,
    pub is_exhaled: bool,
    pub may_fork: bool,
    /// Whether missing permission may be taken into the footprint of the wand being packaged.
    pub may_borrow: bool,
    /// The cycles of the functions whose meaning is being said, innermost first.
    pub expanding: List<usize>,
    /// The snapshots whose opening has led to that.
    pub woken_by: List<Term>,
    /// The predicates whose bodies are being produced for an `unfolding`.
    pub unfolding: List<PredicateId>,
}

impl Scope {
    pub fn new(attempt: Attempt) -> Scope {
        Scope {
            store: Store::default(),
            old: OldHeaps::default(),
            reads: None,
            guard: Term::TRUE,
            condition: Term::TRUE,
            binders: Rc::default(),
            origin: attempt.span,
            attempt: Rc::new(attempt),
            reason: None,
            depth: Some(0),
            checks: true,
            counts_amounts: true,
            defines: true,
            is_exhaled: false,
            may_fork: true,
            may_borrow: false,
            expanding: List::new(),
            woken_by: List::new(),
            unfolding: List::new(),
        }
    }

    pub fn assuming(&self, terms: &Terms, condition: Term) -> Scope {
        let (guard, condition) =
            (terms.and(self.guard, condition), terms.and(self.condition, condition));
        Scope { guard, condition, may_fork: false, ..self.clone() }
    }

    /// What a lowering says is being attempted stands, whatever its parts attempt.
    pub fn attempting(&self, attempt: Attempt) -> Scope {
        let is_fixed = matches!(self.attempt.kind, AttemptKind::Worded(_));
        Scope {
            attempt: if is_fixed { self.attempt.clone() } else { Rc::new(attempt) },
            ..self.clone()
        }
    }

    /// For a part of a `Lowered` statement.
    pub fn enclosed(&self, enclosure: &Enclosure) -> Scope {
        Scope {
            attempt: enclosure.attempt.clone().unwrap_or_else(|| self.attempt.clone()),
            depth: self
                .depth
                .filter(|_| !enclosure.silent)
                .map(|depth| depth.saturating_add(enclosure.depth)),
            checks: self.checks && !enclosure.unchecked,
            ..self.clone()
        }
    }

    pub fn binding(&self, variables: &[Variable], values: &[Term]) -> Scope {
        let mut scope = self.clone();
        variables
            .iter()
            .zip(values)
            .for_each(|(variable, &value)| scope.store.set(&variable.name, value));
        scope
    }

    /// For the inside of another declaration, which sees only its parameters.
    pub fn entering(&self, parameters: &[Variable], arguments: &[Term]) -> Scope {
        Scope { store: Store::default(), ..self.clone() }.binding(parameters, arguments)
    }

    /// For the steps inside the current one.
    pub fn deeper(&self) -> Scope {
        Scope { depth: self.depth.map(|depth| depth.saturating_add(1)), ..self.clone() }
    }

    /// For source that is bookkeeping if its span is empty.
    pub fn at(&self, span: Span) -> Scope {
        Scope { origin: span, depth: self.depth.filter(|_| span.start < span.end), ..self.clone() }
    }
}

impl Executor {
    /// The heap that fields are read in.
    pub fn readable(&self, scope: &Scope) -> Heap {
        scope.reads.as_ref().map_or_else(|| self.state.heap.clone(), |heap| heap.borrow().clone())
    }

    /// Runs a rule on another heap, out of sight. Only the facts that it learns remain.
    pub fn in_heap<T>(
        &mut self,
        scope: &Scope,
        mut heap: Heap,
        rule: impl FnOnce(&mut Executor, &Scope) -> Run<T>,
    ) -> Run<T> {
        heap.guard = scope.guard;
        let outer = std::mem::replace(&mut self.state.heap, heap);
        let inner = Scope {
            reads: None,
            condition: Term::TRUE,
            depth: None,
            may_fork: false,
            may_borrow: false,
            ..scope.clone()
        };
        let result = rule(self, &inner);
        self.state.heap = outer;
        result
    }
}
