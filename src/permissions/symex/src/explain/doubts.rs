//! Finds what verifies only because no run reaches it.

use std::collections::BTreeSet;

use heaplight_ivl::{AssertionKind, ExpressionKind, Statement, StatementKind};
use heaplight_logic::Term;
use heaplight_semantics::Member;
use heaplight_solver::Interrupt;
use heaplight_source::Span;
use heaplight_trace::{Step, StepId, Verdict};

use super::{Doubt, is_written, settled};
use crate::executor::{Executor, Run};
use crate::record::Role;
use crate::state::State;
use crate::{Record, Verification};

impl Verification {
    /// Only about members that have verified. It takes about one question to Z3 for each path.
    pub fn doubts(&self) -> Result<Vec<Doubt>, Interrupt> {
        let (mut doubts, mut first) = (Vec::new(), 0);
        let members =
            self.trace().steps().chunk_by(|one, next| one.content.member == next.content.member);
        for steps in members {
            let ids = first..first + steps.len() as StepId;
            first = ids.end;
            let is_whole = |executor: &Executor| {
                executor.findings.verdict() == Some(Verdict::Verified)
                    && !executor.recorder.is_full()
            };
            if self.executor_of(&steps[0]).is_some_and(is_whole) {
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
        let mut examiner = self.examiner(&steps[0])?;
        let parents: BTreeSet<_> = steps.iter().filter_map(|step| step.parent).collect();
        let (mut reached, mut passed) = (BTreeSet::new(), BTreeSet::new());
        for (leaf, step) in ids.zip(steps).filter(|(id, _)| !parents.contains(id)) {
            if matches!(step.content.role, Role::Pruned(_)) {
                continue;
            }
            let path = self.path_to(leaf);
            let possible = examiner.possible_steps(&path)?;
            passed.extend(path[..possible].iter().map(|step| step.kind));
            // The statement that brings the contradiction is itself reached.
            let culprit = path[possible..].iter().find(|step| step.depth == 0);
            reached.extend(path[..possible].iter().chain(culprit).map(|step| step.span.start));
        }
        let name = examiner.member.name(&self.agenda.shared.program);
        let doubt = |span: Span, message: String, is_total| {
            let span = examiner.first_line(span);
            Doubt { span, line: examiner.line(span), message, is_total }
        };
        let requirement = steps.iter().find(|step| step.kind == "require");
        if let Some(step) = requirement.filter(|_| !passed.contains("require")) {
            let message = format!(
                "The precondition of `{name}` is contradictory: no call can meet it, so anything would verify."
            );
            return Ok(vec![doubt(step.span, message, true)]);
        }
        let mut unreached = Vec::new();
        find_unreached(examiner.body(), &reached, &mut unreached);
        let message = "No run reaches this code, so it would verify whatever it said.";
        let mut doubts: Vec<_> =
            unreached.into_iter().map(|it| doubt(it, message.into(), false)).collect();
        let has_end = !examiner.body().is_empty() || steps.iter().any(|step| step.kind == "end");
        if has_end && !passed.contains("end") {
            let message = match examiner.member {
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
            is_written(doubt.span) && self.agenda.shared.sources.file_at(doubt.span.start).base == 0
        });
        Ok(doubts)
    }
}

impl Executor {
    pub(super) fn is_impossible(&mut self) -> Run<bool> {
        let state = self.state.clone();
        self.separate(&self.quiet_scope(), None)?;
        let is_impossible = self.probe(Term::TRUE, Term::FALSE, "")?;
        self.state = state;
        Ok(is_impossible)
    }

    /// How many steps of the path come before its conditions contradict each other.
    fn possible_steps(&mut self, path: &[&Step<Record>]) -> Run<usize> {
        let (mut low, mut high, mut middle) = (0, path.len(), path.len() - 1);
        while low < high {
            self.state = State::clone(&path[middle].content.state);
            (low, high) = if self.is_impossible()? { (low, middle) } else { (middle + 1, high) };
            middle = low.midpoint(high);
        }
        Ok(low)
    }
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
