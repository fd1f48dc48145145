use heaplight_source::{Diagnostic, Span};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// In the order of the exit statuses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Verdict {
    Verified,
    Failed,
    Unknown,
    Rejected,
}

/// What a run has found. Before its end, the verdict is `Unknown`.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Outcome {
    pub verdict: Verdict,
    /// Why the verdict is `Unknown`.
    pub reason: Option<String>,
    pub diagnostics: Vec<Diagnostic>,
    /// The parts that have a verdict of their own, in source order.
    pub members: Vec<MemberOutcome>,
    pub statistics: Statistics,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct MemberOutcome {
    pub name: String,
    pub span: Span,
    /// None while the member waits for its turn.
    pub verdict: Option<Verdict>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Statistics {
    /// Questions to the Prover.
    pub queries: u32,
    /// Those of them that reached Z3.
    pub z3_queries: u32,
    pub refinements: u32,
    pub states: u32,
    pub paths: u32,
}

impl std::iter::Sum for Statistics {
    fn sum<Parts: Iterator<Item = Statistics>>(parts: Parts) -> Statistics {
        parts.fold(Statistics::default(), |sum, part| Statistics {
            queries: sum.queries + part.queries,
            z3_queries: sum.z3_queries + part.z3_queries,
            refinements: sum.refinements + part.refinements,
            states: sum.states + part.states,
            paths: sum.paths + part.paths,
        })
    }
}
