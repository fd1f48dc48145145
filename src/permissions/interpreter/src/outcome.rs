//! The ways in which a run can stop before its end.

use heaplight_ivl::{Name, Variable};
use heaplight_source::Span;

use crate::value::{Fraction, Value};

pub(crate) type Result<T = ()> = std::result::Result<T, Stop>;

#[derive(Clone, Debug)]
pub(crate) enum Stop {
    Fails(Box<Failure>),
    /// The choices contradict something that the program assumes, so this is no run at all.
    Infeasible,
    Undecided(Undecided),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Failure {
    pub fault: Fault,
    pub span: Span,
    /// The values of the parts of the text at fault.
    pub operands: Vec<(Span, Value)>,
    /// The quantified variables, and the parameters of the nearest function or predicate.
    pub bindings: Vec<(Name, Value)>,
    /// The predicate instances and function applications that led there, innermost first.
    pub within: Vec<Span>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    False,
    /// A location is read, or some positive amount of it is claimed, and none is owned.
    NotOwned,
    TooLittle {
        needed: Fraction,
        owned: Fraction,
    },
    NullReceiver,
    DivisionByZero,
    OutOfBounds,
    MissingKey,
    /// An amount of permission is negative, or in Chalice not positive.
    BadAmount,
    /// Two instances of a quantified permission name one location.
    NotInjective,
    /// A function is applied to the same arguments within itself.
    Endless,
    MeasureNotSmaller,
    /// No thread can go on, and this one waits for ever.
    Deadlock,
    LockNotHeld,
    NotShared,
    AlreadyShared,
    /// No lock level lies between the bounds.
    EmptyBounds,
    NotJoinable,
}

/// Why the interpreter cannot tell how a run goes on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Undecided {
    /// The run is too long, or its recursion too deep.
    Budget,
    LargeNumber,
    /// A quantifier ranges over more values than can be tried.
    UnboundedQuantifier,
    /// The axioms neither fix the value of a function nor are known to allow any choice of it.
    Uninterpreted,
    /// A function that is taken to end does not.
    TrustedTermination,
    /// It depends on annotations that may be missing: what `perm` sees, or what a wand hides.
    Annotations,
    /// It depends on a state that the run was never in, or on what other threads did before it.
    Environment,
}

impl Fault {
    pub(crate) fn at(self, span: Span) -> Stop {
        let (operands, bindings, within) = Default::default();
        Stop::Fails(Box::new(Failure { fault: self, span, operands, bindings, within }))
    }
}

impl From<Undecided> for Stop {
    fn from(reason: Undecided) -> Stop {
        Stop::Undecided(reason)
    }
}

impl Stop {
    /// Adds details to a failure on its way out.
    pub fn detailed(mut self, add: impl FnOnce(&mut Failure)) -> Stop {
        if let Stop::Fails(failure) = &mut self {
            add(failure);
        }
        self
    }

    /// Notes that a failure lies in the function or the predicate that is used here.
    pub fn inside(self, used_at: Span, parameters: &[Variable], arguments: &[Value]) -> Stop {
        self.detailed(|failure| {
            if failure.within.is_empty() {
                let names = parameters.iter().map(|parameter| parameter.name.clone());
                failure.bindings.splice(..0, names.zip(arguments.iter().cloned()));
            }
            failure.within.push(used_at);
        })
    }

    /// For the places where a failure is not the program's fault.
    pub fn excused(self, instead: impl Into<Stop>) -> Stop {
        if let Stop::Fails(_) = self { instead.into() } else { self }
    }
}
