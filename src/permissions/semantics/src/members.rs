use heaplight_ivl::{Function, FunctionId, Method, MethodId, Name, Part, PredicateId, Program};
use heaplight_source::{Diagnostic, Severity, Span};
use heaplight_trace::{MemberOutcome, Outcome, Statistics, Verdict};
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use crate::Calls;

/// A declaration that is verified on its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Member {
    Function(FunctionId),
    Predicate(PredicateId),
    Method(MethodId),
}

/// What verifying one member has turned up.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    pub diagnostics: Vec<Diagnostic>,
    /// Why some part of the member was neither proved nor found faulty.
    pub undecided: Option<String>,
    /// Whether the contract itself is not known to be well defined.
    pub has_faulty_contract: bool,
    pub is_complete: bool,
}

impl Member {
    /// In the order of verification: the functions first, as the others rely on them.
    pub fn all(program: &Program, calls: &Calls) -> Vec<Member> {
        let predicates =
            (0..program.predicates.len()).map(|index| Member::Predicate(PredicateId(index)));
        let methods = (0..program.methods.len()).map(|index| Member::Method(MethodId(index)));
        calls.order.iter().copied().map(Member::Function).chain(predicates).chain(methods).collect()
    }

    pub fn name(self, program: &Program) -> &Name {
        match self {
            Member::Function(id) => &program[id].name,
            Member::Predicate(id) => &program[id].name,
            Member::Method(id) => &program[id].name,
        }
    }

    /// What those who use the member see of it.
    pub(crate) fn interface(self, program: &Program) -> Vec<Part<'_>> {
        match self {
            Member::Function(id) => {
                let Function { preconditions, postconditions, body, .. } = &program[id];
                let contract = preconditions.iter().chain(postconditions).map(Part::from);
                contract.chain(body.iter().map(Part::from)).collect()
            }
            Member::Predicate(id) => program[id].body.iter().map(Part::from).collect(),
            Member::Method(id) => {
                let Method { preconditions, postconditions, .. } = &program[id];
                preconditions.iter().chain(postconditions).map(Part::from).collect()
            }
        }
    }

    pub fn span(self, program: &Program) -> Span {
        match self {
            Member::Function(id) => program[id].span,
            Member::Predicate(id) => program[id].span,
            Member::Method(id) => program[id].span,
        }
    }
}

impl Findings {
    /// Several paths may run into the same error; it is listed once.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if !self.diagnostics.contains(&diagnostic) {
            self.diagnostics.push(diagnostic);
        }
    }

    pub fn verdict(&self) -> Option<Verdict> {
        if self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Some(Verdict::Failed);
        }
        self.is_complete.then_some(if self.undecided.is_some() {
            Verdict::Unknown
        } else {
            Verdict::Verified
        })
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
        outcome.verdict = outcome
            .verdict
            .max(verdict.filter(|_| findings.is_complete).unwrap_or(Verdict::Unknown));
        outcome.reason = outcome
            .reason
            .or_else(|| findings.undecided.clone().filter(|_| verdict == Some(Verdict::Unknown)));
        outcome.diagnostics.extend(findings.diagnostics.iter().cloned());
    }
    outcome.members =
        members.into_values().filter(|member| member.span.start < member.span.end).collect();
    outcome.members.sort_by_cached_key(|member| member.span);
    outcome.diagnostics.sort_by_cached_key(|diagnostic| diagnostic.span);
    outcome.diagnostics.dedup();
    outcome
}
