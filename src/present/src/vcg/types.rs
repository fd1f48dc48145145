use heaplight_source::Span;
use heaplight_trace::{StepId, Verdict};
use serde::Serialize;
use ts_rs::TS;

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConditionView {
    pub member: String,
    pub sentence: String,
    /// Why a check that this step adds can fail.
    pub failure: Option<String>,
    /// The step that shows the member's whole formula.
    pub last_step: StepId,
    /// The step's weakest precondition, then the parts that several of its branches share.
    pub formulas: Vec<NamedFormula>,
    /// Whether rows were left out, as there are too many.
    pub is_cut: bool,
    pub lines: Vec<FormulaLine>,
    /// Only at a member's last step.
    pub answer: Option<ConditionAnswer>,
}

#[derive(Clone, Debug, Serialize, TS)]
pub struct NamedFormula {
    pub name: String,
    pub rows: Vec<FormulaRow>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FormulaRow {
    /// Stays the same from step to step.
    pub key: String,
    /// How many branches it lies in.
    pub depth: u32,
    pub role: RowRole,
    pub text: String,
    pub span: Span,
    pub is_new: bool,
    pub has_failed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum RowRole {
    /// Implies the rows after it.
    Premise,
    /// A premise that only the encoding needs.
    Bookkeeping,
    /// Is conjoined with the rows after it.
    Check,
    /// Starts one of several conjoined branches, whose rows lie one level deeper.
    Branch,
    /// Ends a branch: the name of another formula, or `true`.
    Rest,
}

/// A weakest precondition in terms of the next ones, to be shown above its statement.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FormulaLine {
    pub span: Span,
    pub name: String,
    pub text: String,
    pub is_current: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ConditionAnswer {
    pub verdict: Option<Verdict>,
    /// What the domains and the functions mean.
    pub axioms: Vec<String>,
}
