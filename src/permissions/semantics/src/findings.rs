//! What verifying a member turns up, and the verdict that follows for the whole.

use heaplight_ivl::{FunctionId, Program};
use heaplight_source::{Diagnostic, Severity, Sources, Span};
use heaplight_trace::{MemberOutcome, Outcome, Statistics, Verdict};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::errors::Obstacle;
use crate::member::Member;
use crate::vacuity::Vacuity;

/// What verifying one member has turned up.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Why some part of the member was neither proved nor found faulty.
    pub undecided: Option<String>,
    /// Whether the contract itself is not known to be well defined.
    pub has_faulty_contract: bool,
    /// The proof needs more of this function than is known, as it is not shown to end.
    pub needs_termination: Option<FunctionId>,
    /// What verifies only because no run reaches it.
    pub vacuities: Vec<Vacuity>,
    pub is_complete: bool,
}

impl Findings {
    /// Several paths may run into the same error; it is listed once.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn leave_undecided(&mut self, obstacle: Obstacle, span: Span, sources: &Sources) {
        let reason = obstacle.wording(sources, span);
        if !matches!(obstacle, Obstacle::OutOfBudget) {
            self.report(Diagnostic::warning("feature.unsupported", span, &reason));
        }
        self.undecided = Some(reason);
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Some(Verdict::Failed);
        }
        let is_open = self.undecided.is_some() || self.needs_termination.is_some();
        self.is_complete.then_some(if is_open { Verdict::Unknown } else { Verdict::Verified })
    }
}

/// Sums up a run. One member that is not decided leaves the whole undecided, as the list of errors
/// may then lack some.
pub(crate) fn outcome<'a>(
    program: &Program,
    findings: impl Iterator<Item = (Member, &'a Findings)>,
    statistics: Statistics,
) -> Outcome {
    let mut outcome = Outcome {
        verdict: Verdict::Verified,
        reason: None,
        diagnostics: Vec::new(),
        members: Vec::new(),
        statistics,
    };
    let mut members = IndexMap::<Span, MemberOutcome, FxBuildHasher>::default();
    for (member, findings) in findings {
        let (span, verdict) = (member.span(program), findings.verdict());
        let shared = members.entry(span).or_insert(MemberOutcome {
            name: member.name(program).to_string(),
            span,
            verdict,
        });
        shared.verdict = shared.verdict.zip(verdict).map(|(first, second)| first.max(second));
        let settled = if findings.is_complete { verdict } else { None };
        outcome.verdict = outcome.verdict.max(settled.unwrap_or(Verdict::Unknown));
        if outcome.reason.is_none() && verdict == Some(Verdict::Unknown) {
            outcome.reason.clone_from(&findings.undecided);
        }
        outcome.diagnostics.extend(findings.diagnostics.iter().cloned());
    }
    outcome.members =
        members.into_values().filter(|member| member.span.start < member.span.end).collect();
    outcome.members.sort_by_cached_key(|member| member.span);
    outcome.diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span);
    outcome.diagnostics.dedup();
    outcome
}
