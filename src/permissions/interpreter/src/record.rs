//! A failing run, step by step, for whoever shows it.

use heaplight_ivl::{DomainFunctionId, MethodId};
use heaplight_source::Span;

use crate::outcome::Failure;
use crate::state::State;
use crate::value::Value;

pub struct FailingRun {
    /// The first has the state that meets the precondition, and the last is where it fails.
    pub steps: Vec<Step>,
    pub failure: Failure,
    /// The values that the run gives to uninterpreted functions.
    pub interpretation: Vec<(DomainFunctionId, Vec<Value>, Value)>,
}

pub struct Step {
    pub kind: StepKind,
    pub span: Span,
    /// Threads are numbered as they start, from 0.
    pub thread: usize,
    /// After the step, unless it fails.
    pub state: State,
    /// The pure conjuncts that the step checks, each with its value if that is decided.
    pub conjuncts: Vec<(Span, Option<bool>)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StepKind {
    Start,
    Statement,
    /// The condition of an `if` or a loop has this value.
    Branch(bool),
    /// After so many iterations.
    Invariant(usize),
    Measure,
    /// The callee's precondition is checked, and its body entered.
    Call(MethodId),
    Postcondition,
    /// Of the body of a function, or the right side of a wand.
    Evaluation,
    /// The left side of a wand is supposed, to try the wand out.
    Supposition,
    /// A thread cannot go on.
    Blocked,
}
