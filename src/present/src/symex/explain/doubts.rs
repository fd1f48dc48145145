//! Finds what verifies only because no run reaches it.

use std::collections::BTreeSet;

use heaplight_ivl::{AssertionKind, ExpressionKind, Statement, StatementKind};

use heaplight_semantics::Member;
use heaplight_solver::Interrupt;
use heaplight_source::Span;
use heaplight_symex::{Examiner, Record, Run, StepKind};
use heaplight_trace::{Step, StepId, Verdict};

use super::case::{is_written, settled};
use super::types::Doubt;
use crate::symex::run::{Presenter, Viewer};

impl Presenter<'_> {
    /// Only about members that have verified. It takes about one question to Z3 for each path.
    pub fn doubts(&self) -> Result<Vec<Doubt>, Interrupt> {
        let (mut doubts, mut first) = (Vec::new(), 0);
        let members =
            self.trace().steps().chunk_by(|one, next| one.content.member == next.content.member);
        for steps in members {
            let ids = first..first + steps.len() as StepId;
            first = ids.end;
            let is_whole = |viewer: Viewer| {
                viewer.executor.path.findings.verdict() == Some(Verdict::Verified)
                    && !viewer.executor.path.recorder.is_full()
            };
            if self.viewer_of(&steps[0]).is_some_and(is_whole) {
                doubts.extend(settled(self.doubts_among(steps, ids))?.unwrap_or_default());
            }
        }
        doubts.sort_by_cached_key(|doubt| doubt.span);
        doubts.dedup_by_key(|doubt| doubt.span);
        Ok(doubts)
    }

    fn doubts_among(
        &self,
        steps: &[Step<Record>],
        ids: std::ops::Range<StepId>,
    ) -> Run<Vec<Doubt>> {
        let (viewer, mut examiner) = self.examiner(&steps[0])?;
        let parents: BTreeSet<_> = steps.iter().filter_map(|step| step.parent).collect();
        let (mut reached, mut passed) = (BTreeSet::new(), BTreeSet::new());
        for (leaf, step) in ids.zip(steps).filter(|(id, _)| !parents.contains(id)) {
            if step.content.kind() == StepKind::Prune {
                continue;
            }
            let path = self.path_to(leaf);
            let possible = possible_steps(&mut examiner, &path)?;
            passed.extend(path[..possible].iter().map(|step| step.content.kind()));
            // The statement that brings the contradiction is itself reached.
            let culprit = path[possible..].iter().find(|step| step.depth == 0);
            reached.extend(path[..possible].iter().chain(culprit).map(|step| step.span.start));
        }
        let name = viewer.member.name(&self.shared().program);
        let doubt = |span: Span, message: String, is_total| {
            let span = viewer.first_line(span);
            Doubt { span, line: viewer.line(span), message, is_total }
        };
        let requirement = steps.iter().find(|step| step.content.kind() == StepKind::Require);
        if let Some(step) = requirement.filter(|_| !passed.contains(&StepKind::Require)) {
            let message = format!(
                "The precondition of `{name}` is contradictory: no call can meet it, so anything would verify."
            );
            return Ok(vec![doubt(step.span, message, true)]);
        }
        let mut unreached = Vec::new();
        find_unreached(viewer.body(), &reached, &mut unreached);
        let message = "No run reaches this code, so it would verify whatever it said.";
        let mut doubts: Vec<_> =
            unreached.into_iter().map(|it| doubt(it, message.into(), false)).collect();
        let has_end = !viewer.body().is_empty()
            || steps.iter().any(|step| step.content.kind() == StepKind::End);
        if has_end && !passed.contains(&StepKind::End) {
            let message = match viewer.member {
                Member::Predicate(_) => {
                    format!("The body of `{name}` is contradictory, so it can never be folded.")
                }
                _ => format!(
                    "No run reaches the end of `{name}`, so any postcondition would verify."
                ),
            };
            doubts.push(doubt(steps[0].span, message, true));
        }
        doubts.retain(|doubt| {
            is_written(doubt.span) && self.shared().sources.file_at(doubt.span.start).base == 0
        });
        Ok(doubts)
    }
}

/// How many steps of the path come before its conditions contradict each other.
fn possible_steps(examiner: &mut Examiner, path: &[&Step<Record>]) -> Run<usize> {
    let (mut low, mut high, mut middle) = (0, path.len(), path.len() - 1);
    while low < high {
        examiner.go_to(&path[middle].content.state);
        (low, high) = if examiner.is_impossible()? { (low, middle) } else { (middle + 1, high) };
        middle = low.midpoint(high);
    }
    Ok(low)
}

/// Collects the first statement of each block in which no reached step starts.
fn find_unreached(block: &[Statement], reached: &BTreeSet<u32>, unreached: &mut Vec<Span>) {
    for statement in block.iter().filter(|statement| is_written(statement.span)) {
        let is_reached = reached.range(statement.span.start..statement.span.end).next().is_some();
        match &*statement.kind {
            StatementKind::Block(body) => find_unreached(body, reached, unreached),
            StatementKind::Lowered(lowered) if lowered.sentence.is_none() => {}
            StatementKind::Label { .. } => {}
            // This is how people say that they know the code to be dead.
            StatementKind::Assert(assertion)
                if let AssertionKind::Pure(claim) = &*assertion.kind
                    && matches!(*claim.kind, ExpressionKind::Bool(false)) =>
            {
                return;
            }
            _ if !is_reached => return unreached.push(statement.span),
            StatementKind::If { then, otherwise, .. } => {
                find_unreached(then, reached, unreached);
                find_unreached(otherwise, reached, unreached);
            }
            StatementKind::While { body, .. } => find_unreached(body, reached, unreached),
            _ => {}
        }
    }
}
