//! What a rule hands down to the rules for its parts.

use std::cell::RefCell;
use std::rc::Rc;

use heaplight_ivl::{Moment, PredicateId, Variable, Wording};
use heaplight_logic::{Term, Terms};
use heaplight_semantics::{Attempt, AttemptKind, Enclosure};
use heaplight_source::Span;
use rpds::{List, RedBlackTreeMap};

use super::heap::chunk::{Amounts, Heap};
use super::licence::Checks;
use super::site::Site;
use super::store::Store;

#[derive(Clone)]
pub struct Scope {
    pub environment: Environment,
    pub site: Site,
    pub report: Report,
    pub checks: Checks,
    pub amounts: Amounts,
    /// Whether a conditional assertion may split the path.
    pub may_fork: bool,
    pub nesting: Nesting,
}

/// What gives an expression its value.
#[derive(Clone, Default)]
pub struct Environment {
    pub store: Store,
    pub old: OldHeaps,
    /// The heap that fields are read in, unless it is the state's. An exhale reads what was there at
    /// its start, and in a `package` also what has joined the footprint since.
    pub reads: Option<Rc<RefCell<Heap>>>,
    /// Which half of `[inhaled, exhaled]` counts.
    pub is_exhaled: bool,
}

pub type OldHeaps = RedBlackTreeMap<Moment, Heap>;

/// How errors and steps are reported.
#[derive(Clone)]
pub struct Report {
    pub attempt: Rc<Attempt>,
    /// Replaces the reason of a false or missing conjunct.
    pub reason: Option<Wording>,
    /// The depth of the steps taken here; `None` if they are not shown.
    pub depth: Option<u8>,
}

/// The declarations whose bodies are being looked into, innermost first. It bounds recursion.
#[derive(Clone, Default)]
pub struct Nesting {
    /// The cycles of the functions whose meaning is being stated.
    pub functions: List<usize>,
    /// The snapshots whose opening has led to that.
    pub snapshots: List<Term>,
    /// The predicates whose bodies are being produced for an `unfolding`.
    pub predicates: List<PredicateId>,
}

impl Scope {
    pub fn new(attempt: Attempt) -> Scope {
        Scope {
            environment: Environment::default(),
            site: Site::new(attempt.span),
            report: Report { attempt: Rc::new(attempt), reason: None, depth: Some(0) },
            checks: Checks::ALL,
            amounts: Amounts::Counted,
            may_fork: true,
            nesting: Nesting::default(),
        }
    }

    fn changed(&self, change: impl FnOnce(&mut Scope)) -> Scope {
        let mut scope = self.clone();
        change(&mut scope);
        scope
    }

    /// For a part that matters only where the condition holds.
    pub fn assuming(&self, terms: &Terms, condition: Term) -> Scope {
        Scope { site: self.site.assuming(terms, condition), may_fork: false, ..self.clone() }
    }

    pub fn with_checks(&self, checks: Checks) -> Scope {
        Scope { checks, ..self.clone() }
    }

    pub fn on_one_path(&self) -> Scope {
        Scope { may_fork: false, ..self.clone() }
    }

    pub fn binding(&self, variables: &[Variable], values: &[Term]) -> Scope {
        self.changed(|scope| {
            for (variable, &value) in variables.iter().zip(values) {
                scope.environment.store.set(&variable.name, value);
            }
        })
    }

    /// For the inside of another declaration, which sees only its parameters.
    pub fn entering(&self, parameters: &[Variable], arguments: &[Term]) -> Scope {
        self.changed(|scope| scope.environment.store = Store::default())
            .binding(parameters, arguments)
    }

    pub fn with_old(&self, moment: Moment, heap: Heap) -> Scope {
        self.changed(|scope| scope.environment.old.insert_mut(moment, heap))
    }

    /// For an assertion that is produced: it reads the heap as it grows.
    pub fn inhaling(&self) -> Scope {
        self.changed(|scope| {
            scope.environment.reads = None;
            scope.environment.is_exhaled = false;
        })
    }

    /// For an assertion that is consumed: it goes on reading this heap, or an even earlier one.
    pub fn exhaling(&self, heap: &Heap) -> Scope {
        self.changed(|scope| {
            scope.environment.reads.get_or_insert_with(|| Rc::new(RefCell::new(heap.clone())));
            scope.environment.is_exhaled = true;
        })
    }

    /// What a lowering says is being attempted stands, whatever its parts attempt.
    pub fn attempting(&self, attempt: Attempt) -> Scope {
        if matches!(self.report.attempt.kind, AttemptKind::Worded(_)) {
            return self.clone();
        }
        self.changed(|scope| scope.report.attempt = Rc::new(attempt))
    }

    pub fn explained(&self, reason: &Wording) -> Scope {
        self.changed(|scope| scope.report.reason = Some(reason.clone()))
    }

    /// For a part of a `Lowered` statement.
    pub fn enclosed(&self, enclosure: &Enclosure) -> Scope {
        self.changed(|Scope { report, checks, .. }| {
            if let Some(attempt) = &enclosure.attempt {
                report.attempt = attempt.clone();
            }
            let depth = report.depth.map(|depth| depth.saturating_add(enclosure.depth));
            report.depth = if enclosure.silent { None } else { depth };
            if enclosure.unchecked {
                *checks = Checks::GUARDS;
            }
        })
    }

    pub fn at_depth(&self, depth: Option<u8>) -> Scope {
        self.changed(|scope| scope.report.depth = depth)
    }

    /// For the steps inside the current one.
    pub fn deeper(&self) -> Scope {
        self.at_depth(self.report.depth.map(|depth| depth.saturating_add(1)))
    }

    /// Takes no steps, and never forks.
    pub fn aside(&self) -> Scope {
        Scope { may_fork: false, ..self.at_depth(None) }
    }

    /// For a piece of source, which is bookkeeping if its span is empty.
    pub fn at(&self, span: Span) -> Scope {
        self.changed(|scope| {
            scope.site.origin = span;
            if span.start == span.end {
                scope.report.depth = None;
            }
        })
    }
}
