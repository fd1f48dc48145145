//! What the page shows of a step of VC generation: the weakest precondition so far.

mod rows;
mod sentences;
mod types;

use heaplight_source::Span;
use heaplight_trace::StepId;
use heaplight_vcgen::{Rule, Verification};
use rows::Writer;
pub use types::*;

/// How many earlier steps keep their formula between the lines.
const MOST_LINES: usize = 40;

pub fn view(run: &Verification, id: StepId, with_bookkeeping: bool) -> Option<ConditionView> {
    let record = &run.trace().get(id)?.content;
    let (member, findings) = run.member_of(record);
    let proof = run.proof_of(record)?;
    let blocks = &proof.passive.blocks;
    let writer = Writer { proof, with_bookkeeping };
    let (formulas, is_cut) = writer.formulas(record.block);

    let end = member.span(run.program()).end.max(1);
    let line = |block: usize| FormulaLine {
        span: match blocks[block].rule {
            // It speaks of the state at the closing brace.
            Rule::Postcondition => Span { start: end - 1, end },
            _ => blocks[block].span,
        },
        name: writer.name(block),
        text: writer.line(block),
        is_current: Some(block) == record.block,
    };
    let done = proof.outline.steps().rev().filter(|&block| Some(block) >= record.block);

    let member = member.name(run.program()).to_string();
    let sentence = match record.block.map(|block| &blocks[block]) {
        Some(block) => sentences::step(&block.rule, &run.sources().quote(block.span)),
        None => sentences::answer(&member, findings, proof.prover.tally()),
    };
    let answer = || ConditionAnswer { verdict: findings.verdict(), axioms: writer.axioms() };
    let failed = proof.search.failed.iter().find(|&&it| proof.outline.owners[it] == record.block);
    let steps = run.trace().steps().partition_point(|step| step.content.member <= record.member);
    Some(ConditionView {
        member,
        sentence,
        failure: failed.map(|&it| proof.passive.obligations[it].error(run.sources()).message),
        last_step: steps as StepId - 1,
        formulas,
        is_cut,
        lines: done.take(MOST_LINES).map(line).collect(),
        answer: record.block.is_none().then(answer),
    })
}
