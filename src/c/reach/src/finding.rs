//! What a search can end with.

use std::collections::BTreeMap;
use std::rc::Rc;

use heaplight_c::{Expression, LocationId};
use heaplight_c_semantics::machine::{Cause, Counterexample};
use serde::Serialize;
use ts_rs::TS;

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
}

pub enum Finding {
    Verified(Proof),
    Failed(Counterexample),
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
    Invariants(BTreeMap<LocationId, Vec<Expression>>),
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
