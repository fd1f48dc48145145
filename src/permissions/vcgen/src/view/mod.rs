//! What the page shows of a step: the weakest precondition so far, written for people.

mod outline;
mod rows;
mod sentences;

use heaplight_source::Span;
use heaplight_trace::{StepId, Verdict};
pub(crate) use outline::Outline;
use serde::Serialize;
use ts_rs::TS;

use crate::Verification;
use crate::passive::Rule;

use rows::Writer;

/// How many earlier steps keep their formula between the lines.
const MOST_LINES: usize = 40;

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

impl Verification {
    pub fn view(&self, id: StepId, with_bookkeeping: bool) -> Option<ConditionView> {
        let record = &self.trace().get(id)?.content;
        let task = &self.agenda.tasks[record.member];
        let proof = self.proof_of(record)?;
        let (passive, outline) = (&proof.passive, &proof.outline);
        let writer = Writer { proof, with_bookkeeping };
        let (formulas, is_cut) = writer.formulas(record.block);
        let is_done = |block: &usize| Some(*block) >= record.block;
        let end = task.member.span(&self.agenda.shared.program).end.max(1);
        let line = |block: usize| FormulaLine {
            span: match passive.blocks[block].rule {
                // It speaks of the state at the closing brace.
                Rule::Postcondition => Span { start: end - 1, end },
                _ => passive.blocks[block].span,
            },
            name: outline.name(block),
            text: writer.line(block),
            is_current: Some(block) == record.block,
        };
        let answer = record.block.is_none().then(|| ConditionAnswer {
            verdict: task.findings.verdict(),

            axioms: writer.axioms(),
        });
        let member = task.member.name(&self.agenda.shared.program).to_string();
        let sentence = match record.block {
            Some(block) => passive.blocks[block]
                .rule
                .sentence(&self.agenda.shared.sources.quote(passive.blocks[block].span)),
            None => sentences::answer(&member, &task.findings, proof.prover.tally()),
        };
        let lines = outline.steps().rev().filter(is_done).take(MOST_LINES).map(line).collect();
        let failed =
            proof.search.failed.iter().find(|&&index| outline.owners[index] == record.block);
        let failure = failed
            .map(|&index| passive.obligations[index].error(&self.agenda.shared.sources).message);
        let last_step =
            self.trace().steps().partition_point(|step| step.content.member <= record.member)
                as StepId
                - 1;
        Some(ConditionView {
            member,
            sentence,
            failure,
            last_step,
            formulas,
            is_cut,
            lines,
            answer,
        })
    }

    /// The SMT-LIB for the whole of the step's member.
    pub fn script(&self, id: StepId) -> Option<String> {
        let proof = self.proof_of(&self.trace().get(id)?.content)?;
        Some(proof.prover.script(&proof.search.formula.cuts, proof.search.formula.goal))
    }
}
