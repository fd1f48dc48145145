use heaplight_source::Span;
use heaplight_trace::StepId;
use serde::Serialize;
use ts_rs::TS;

/// One step, with the state after it. Rows that the step removed are still listed.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepView {
    pub member: String,
    pub span: Span,
    pub kind: String,
    /// Code in it stands between backticks.
    pub sentence: String,
    /// The error's message, if the step fails.
    pub failure: Option<String>,
    pub store: Vec<BindingView>,
    /// The variables that a lowering made up, under their full names.
    pub hidden: Vec<BindingView>,
    pub heap: Vec<ChunkView>,
    pub old_heap: Vec<ChunkView>,
    /// What a loop or a package has put aside, and gets back at its end.
    pub frame: Vec<ChunkView>,
    /// The latest path conditions, oldest first.
    pub facts: Vec<FactView>,
    /// How many older path conditions are left out of `facts`.
    pub earlier_facts: u32,
    pub questions: Vec<QuestionView>,
}

/// How a row differs from the state before the step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Change {
    Kept,
    Added,
    Changed,
    Removed,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BindingView {
    pub name: String,
    pub value: String,
    pub change: Change,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct ChunkView {
    /// Stays the same while the chunk lives, whatever happens to its value and amount.
    pub key: u32,
    pub kind: ChunkKind,
    /// Such as `x₀.f` or `list(x₀)`.
    pub location: String,
    /// For a quantified chunk, which instances it stands for, such as `∀ i. 0 ≤ i < n₀`.
    pub range: Option<String>,
    /// For a quantified chunk, the parts that were taken out of it.
    pub taken: Vec<String>,
    /// For a predicate or a wand this is its snapshot, which is bookkeeping.
    pub value: String,
    pub amount: AmountView,
    pub previous_amount: Option<AmountView>,
    pub change: Change,
    /// For a removed chunk, the chunk that it was folded, packaged or merged into.
    pub into: Option<u32>,
    /// For an added chunk, the predicate or wand that it came out of.
    pub out_of: Option<u32>,
    pub origin: Span,
    pub bookkeeping: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum ChunkKind {
    Field,
    Predicate,
    Wand,
}

#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct AmountView {
    pub text: String,
    /// The amount as a number, unless it is symbolic.
    pub share: Option<f64>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct FactView {
    /// The fact's position among the path conditions.
    pub key: u32,
    pub text: String,
    pub origin: Span,
    /// Why it is known, in a word or two: `assumed`, `branch`, `permissions`, `definition`.
    pub reason: String,
    pub change: Change,
    pub bookkeeping: bool,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct QuestionView {
    /// Why it was asked, such as "Is there enough permission?".
    pub purpose: String,
    pub goal: String,
    pub proved: bool,
    pub by_z3: bool,
}

/// The tree of a member's paths: a stretch of steps, and the branches at its end.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct PathView {
    /// The member's name, or the condition of the branch.
    pub label: String,
    pub first: StepId,
    pub last: StepId,
    /// The position of the path that this one branches from. It comes earlier in the list.
    pub parent: Option<u32>,
    pub end: PathEnd,
    /// Why the path was pruned, or why it failed.
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum PathEnd {
    Branches,
    Verified,
    Failed,
    Pruned,
    Unfinished,
}
