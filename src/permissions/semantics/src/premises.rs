//! What one member's proof may assume of the program's functions. The engines have no other source.
//!
//! - A verified function gives its postconditions and its definition.
//! - A function whose body is faulty gives its postconditions only, as the body may contradict them.
//! - The functions in the member's own cycle give their postconditions: the induction hypothesis.
//! - All of this holds only where the function is shown to end.

use std::cell::Cell;
use std::rc::Rc;

use heaplight_ivl::{
    Assertion, AssertionKind, At, Expression, ExpressionKind, Function, FunctionId,
};
use heaplight_source::Severity;

use crate::calls::Calls;
use crate::findings::Findings;

/// Cloning it is cheap. By default, nothing is known.
#[derive(Clone, Default)]
pub struct Premises {
    /// By function.
    trust: Rc<[Trust]>,
    meanings: Meanings,
    apply_in_axioms: bool,
    withheld: Rc<Cell<Option<FunctionId>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Trust {
    Nothing,
    Contract,
    Definition,
}

/// What is true of a function's applications, provided that the function verifies.
#[derive(Clone, Default)]
pub(crate) struct Meaning {
    pub postconditions: Vec<Assertion>,
    pub definition: Option<Expression>,
    /// Whether that is less than the function's text says.
    pub is_partial: bool,
}

#[derive(Clone, Default)]
pub(crate) struct Meanings {
    pub by_function: Rc<Vec<Meaning>>,
    pub has_partial: bool,
    /// The functions that are only assumed to end, so as to find the errors that remain.
    pub assumed: Vec<FunctionId>,
}

impl Premises {
    /// For a proof that is part of `own`'s, or of no function's. `earlier` has the functions in the
    /// order of verification.
    pub(crate) fn new(
        calls: &Calls,
        own: Option<FunctionId>,
        earlier: impl Iterator<Item = (FunctionId, Trust)>,
        meanings: Meanings,
    ) -> Premises {
        let mut trust = vec![Trust::Nothing; calls.order.len()];
        for (function, earned) in earlier.take_while(|&(function, _)| Some(function) != own) {
            trust[function.0] = earned;
        }
        if let Some(own) = own {
            for function in calls.order.iter().filter(|&&it| calls.cycle(it) == calls.cycle(own)) {
                trust[function.0] = Trust::Contract;
            }
        }
        Premises {
            trust: trust.into(),
            meanings,
            apply_in_axioms: !own.is_some_and(|own| calls.supports_axioms(own)),
            withheld: Rc::default(),
        }
    }

    /// They hold of an application whose precondition does.
    pub fn postconditions(&self, function: FunctionId) -> &[Assertion] {
        self.meaning(function, Trust::Contract).map_or(&[], |meaning| &meaning.postconditions)
    }

    /// The value of an application whose precondition holds.
    pub fn definition(&self, function: FunctionId) -> Option<&Expression> {
        self.meaning(function, Trust::Definition)?.definition.as_ref()
    }

    /// Whether the applications in the axioms may be given their meaning. They may not while a
    /// function that an axiom depends on is verified, as its proof would then rest on itself.
    pub fn apply_in_axioms(&self) -> bool {
        self.apply_in_axioms
    }

    /// Whether the function is not shown to end, although its whole meaning is given.
    pub fn is_assumed_to_end(&self, function: FunctionId) -> bool {
        self.meanings.assumed.contains(&function)
    }

    /// The first function that the proof asked about, and that is not shown to end everywhere.
    pub(crate) fn withheld(&self) -> Option<FunctionId> {
        self.withheld.get()
    }

    pub(crate) fn may_withhold(&self) -> bool {
        self.meanings.has_partial
    }

    fn meaning(&self, function: FunctionId, needed: Trust) -> Option<&Meaning> {
        if *self.trust.get(function.0)? < needed {
            return None;
        }
        let meaning = &self.meanings.by_function[function.0];
        if meaning.is_partial && self.withheld.get().is_none() {
            self.withheld.set(Some(function));
        }
        Some(meaning)
    }
}

impl Trust {
    /// What a function has earned with these findings.
    pub(crate) fn after(findings: &Findings) -> Trust {
        let has_error = findings.diagnostics.iter().any(|it| it.severity == Severity::Error);
        if !findings.is_complete || findings.has_faulty_contract {
            Trust::Nothing
        } else if has_error || findings.undecided.is_some() {
            Trust::Contract
        } else {
            Trust::Definition
        }
    }
}

impl Meaning {
    /// Of a function that is not shown to end anywhere.
    pub const NONE: Meaning =
        Meaning { postconditions: Vec::new(), definition: None, is_partial: true };

    /// Of a function that always ends.
    pub fn whole(function: &Function) -> Meaning {
        Meaning {
            postconditions: function.postconditions.clone(),
            definition: function.body.clone(),
            is_partial: false,
        }
    }

    /// Of a function that ends where the condition holds. Elsewhere it only equals itself.
    pub fn given(id: FunctionId, function: &Function, condition: &Expression) -> Meaning {
        let guard = |then: &Assertion| {
            let condition = condition.clone();
            let kind =
                AssertionKind::Conditional { condition, then: then.clone(), otherwise: None };
            Assertion::new(kind, then.span)
        };
        let define = |body: &Expression| {
            let at = At(body.span);
            let arguments = function.parameters.iter().map(|it| at.variable(it)).collect();
            let itself = ExpressionKind::Apply { function: id, arguments, reveal: false };
            at.choose(condition.clone(), body.clone(), at.expression(itself, body.ty.clone()))
        };
        Meaning {
            postconditions: function.postconditions.iter().map(guard).collect(),
            definition: function.body.as_ref().map(define),
            is_partial: true,
        }
    }
}
