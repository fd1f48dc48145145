//! What a search can end with.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{BinaryOperator, Expression, LocationId, VariableId};
use heaplight_c_semantics::machine::Cause;
use serde::Serialize;
use ts_rs::TS;

use crate::bug::Bug;

/// The searches. Reports name them by these words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "Search")]
pub enum Method {
    Refinement,
    Fuzzer,
    /// Bounded model checking.
    Bmc,
    Houdini,
    /// Houdini, with summaries of recursive functions.
    Summaries,
    Acceleration,
    /// The search of schedules, which takes the programs with threads.
    Schedules,
}

pub enum Finding {
    Verified(Proof),
    Failed(Bug),
    GaveUp(Doubt),
    /// The user has asked to choose the next refinement.
    Waiting,
}

pub enum Proof {
    /// The ARG is complete.
    Graph,
    /// The program reads no input, and its one run has ended.
    OnlyRun,
    /// No run has more rounds than these, for each loop head.
    Bounds(BTreeMap<LocationId, u32>),
    /// The conjunction at each head holds on entry, is kept, and excludes the error.
    Invariants(BTreeMap<LocationId, Vec<Fact>>),
}

/// A condition, which may be about all indices in a range.
#[derive(Clone, PartialEq)]
pub struct Fact {
    pub range: Option<Range>,
    pub condition: Expression,
}

/// `start <= index < end`, all of them `int`.
#[derive(Clone, PartialEq)]
pub struct Range {
    pub index: VariableId,
    pub start: Expression,
    pub end: Expression,
}

impl Fact {
    /// What it says for the present value of its index.
    pub(crate) fn instance(&self) -> Expression {
        use BinaryOperator::{GreaterEqual, Less, Or};
        let Some(Range { index, start, end }) = self.range.clone() else {
            return self.condition.clone();
        };
        let index = Expression::variable(index, start.scalar);
        let is_outside =
            index.clone().binary(Less, start).binary(Or, index.binary(GreaterEqual, end));
        is_outside.binary(Or, self.condition.clone())
    }
}

/// Why there is no verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// A run reaches something that is not modelled.
    Unsupported(Rc<str>),
    /// The concrete machine cannot follow an error path.
    Unconfirmed(Cause),
    /// An error path is spurious, but explicit values cannot show it.
    BeyondValues,
    /// An error path could not be decided, or not interpolated.
    HardPath,
    /// The interpolants of a spurious path add nothing to the precision.
    NoProgress,
    GraphTooLarge,
    OutOfWork,
    /// A search has tried all that it can.
    Exhausted,
}
