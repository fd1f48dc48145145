//! What the words of a term mean at the place where it is lowered.

use std::rc::Rc;

use heaplight_ivl::{At, Expression, Moment, Name};
use heaplight_source::Span;

use super::Lowering;
use super::locks::ThreadView;
use super::termination::Caller;
use crate::typed::Local;

#[derive(Clone, Default)]
pub struct Scope {
    /// Locals that stand for something other than themselves, innermost last.
    pub bindings: Vec<(Name, Expression)>,
    /// The saved state that fields are read in, if not the present one.
    pub state: Option<Expression>,
    pub past: Past,
    pub thread: Rc<ThreadView>,
    pub old_thread: Rc<ThreadView>,
    pub fraction: Fraction,
    pub keeper: Keeper,
    /// The thread that may join the tokens whose `joinable` an assertion holds, if that is implied.
    pub joiner: Option<Rc<ThreadView>>,
    /// Applying a function takes the very amounts that it requires, and not just some.
    pub exact: bool,
    /// Where a function that is applied wrongly is reported, if not where that is written.
    pub site: Option<Span>,
    /// The function whose recursive calls must be shown to end.
    pub caller: Option<Caller>,
}

/// Who holds what an assertion names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Keeper {
    #[default]
    Thread,
    Monitor,
    Predicate,
    Message,
}

/// The state that `old` means.
#[derive(Clone, Default)]
pub enum Past {
    #[default]
    Present,
    Heap(Moment),
    Saved(Expression),
}

/// The amount that `rd` means.
#[derive(Clone, Default)]
pub enum Fraction {
    /// Any positive amount will do, as in a function.
    #[default]
    Any,
    /// The one that the method's caller has chosen.
    Own,
    Shared,
    Chosen(Expression),
    /// A reader of a monitor gets only a tiny part of each permission, and no credits.
    Reader,
    /// What stays in a monitor beside one reader's part.
    BesideReader,
}

impl Scope {
    /// For a contract or an invariant, with these values for its parameters.
    pub fn of(parameters: &[Local], values: &[Expression], fraction: Fraction) -> Scope {
        Scope { fraction, ..Scope::default() }.binding(parameters, values)
    }

    /// For the invariant or a predicate of an object.
    pub fn inside(object: &Expression, fraction: Fraction) -> Scope {
        Scope {
            bindings: vec![("this".into(), object.clone())],
            fraction,
            keeper: Keeper::Monitor,
            ..Scope::default()
        }
    }

    /// For a part of a function.
    pub fn calling(caller: Caller) -> Scope {
        Scope { caller: Some(caller), ..Scope::default() }
    }

    pub fn binding(&self, locals: &[Local], values: &[Expression]) -> Scope {
        let mut scope = self.clone();
        let names = locals.iter().map(|local| local.name.clone());
        scope.bindings.extend(names.zip(values.iter().cloned()));
        scope
    }

    pub fn value(&self, at: At, local: &Local) -> Expression {
        match self.bindings.iter().rfind(|(name, _)| *name == local.name) {
            Some((_, value)) => Expression { span: at.0, ..value.clone() },
            None => at.variable(&super::variable(local)),
        }
    }

    pub fn blaming(&self, at: At) -> Scope {
        Scope { site: Some(at.0), ..self.clone() }
    }

    pub fn with_past(&self, past: Past) -> Scope {
        Scope { past, ..self.clone() }
    }

    pub fn with_thread(&self, thread: Rc<ThreadView>) -> Scope {
        Scope { thread, ..self.clone() }
    }
}

impl Lowering<'_> {
    /// For the method's own contract, and its loop invariants.
    pub(super) fn contract_scope(&mut self, at: At) -> Scope {
        let joiner = self.member.implies_order.then(|| self.entry_view(at));
        Scope { joiner, ..self.scope(at) }
    }

    /// For the method's own statements, at the point that has been reached.
    pub(super) fn scope(&mut self, at: At) -> Scope {
        Scope {
            past: Past::Heap(Moment::Entry),
            thread: self.view(at),
            old_thread: self.entry_view(at),
            fraction: self.member.fraction.clone().unwrap_or(Fraction::Own),
            exact: self.features.fractions,
            ..Scope::default()
        }
    }
}
