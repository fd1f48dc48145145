//! The verdict in words.

use heaplight_c::{Check, Program};
use heaplight_reach::{Attempt, Bug, Doubt, Finding, Method, Proof};
use heaplight_source::{Diagnostic, Sources};
use heaplight_trace::{Outcome, Verdict};

use super::words::{Views, grouped};
use crate::c_checks::{CheckState, CheckView};
use crate::c_faults::fault_diagnostic;
use crate::c_inputs::{Harness, InputsView};
use crate::c_memory::show_cause;

pub(super) fn show_doubt(program: &Program, doubt: &Doubt) -> String {
    match doubt {
        Doubt::Unsupported(what) => return format!("a run reaches what is not modelled: {what}"),
        Doubt::Unconfirmed(cause) => {
            return format!("a path to the error depends on {}", show_cause(program, *cause));
        }
        Doubt::BeyondValues => {
            "a path to the error is spurious, but explicit values cannot show it"
        }
        Doubt::HardPath => "a path to the error is too hard to decide or to interpolate",
        Doubt::NoProgress => "the interpolants of a spurious path add nothing to the precision",
        Doubt::GraphTooLarge => "the reachability graph has outgrown its budget",
        Doubt::OutOfWork => "the budget of work is spent",
        Doubt::Exhausted => "no search has settled it",
    }
    .into()
}

impl Views<'_> {
    pub fn outcome(&self, sources: &Sources) -> Outcome {
        let errors = self.analysis.failures().filter_map(|attempt| {
            let Some(Finding::Failed(bug)) = attempt.finding() else { return None };
            Some(self.at(attempt).diagnostic(bug, sources))
        });
        Outcome {
            verdict: self.analysis.verdict(),
            reason: self.reason(),
            diagnostics: errors.chain(self.program().warnings.iter().cloned()).collect(),
            members: Vec::new(),
            statistics: self.analysis.statistics(),
        }
    }

    /// For the first error.
    pub fn harness(&self, options: &heaplight_c::Options, sources: &Sources) -> Option<Harness> {
        let attempt = self.analysis.failures().next()?;
        let Some(Finding::Failed(bug)) = attempt.finding() else { return None };
        Some(Harness::of(attempt.program(), options, sources, bug))
    }

    /// Why a finished run has no verdict.
    pub(super) fn reason(&self) -> Option<String> {
        match self.analysis.attempts[0].finding() {
            _ if self.analysis.verdict() != Verdict::Unknown => None,
            Some(Finding::Waiting) => Some("the run waits for your choice of a refinement".into()),
            _ => self.analysis.doubt(None).map(|doubt| show_doubt(self.program(), &doubt)),
        }
    }

    /// A verdict for each check that the program has.
    pub fn checks(&self, sources: &Sources) -> Vec<CheckView> {
        let view = |&check: &Check| {
            let attempt = self.analysis.decider(check);
            let state = match attempt.map(|attempt| (attempt.program(), attempt.finding())) {
                Some((program, Some(Finding::Failed(bug)))) => {
                    CheckState::Fails(&program[bug.run.error])
                }
                Some(_) => CheckState::Holds,
                None => CheckState::Unknown(
                    self.analysis
                        .doubt(Some(check))
                        .map(|doubt| show_doubt(self.program(), &doubt)),
                ),
            };
            CheckView {
                by: attempt.and_then(Attempt::method),
                ..CheckView::new(check, state, sources)
            }
        };
        self.analysis.checks.iter().map(view).collect()
    }

    fn diagnostic(&self, bug: &Bug, sources: &Sources) -> Diagnostic {
        let program = self.program();
        let mut diagnostic =
            fault_diagnostic(program, bug.run.error, &bug.operands, bug.run.misuse);
        for sentence in InputsView::of(program, sources, bug).sentences() {
            diagnostic.message += &format!(" {sentence}");
        }
        for leap in &bug.leaps {
            let inputs = if leap.choices_per_round > 0 {
                ", each with the inputs of the one before"
            } else {
                ""
            };
            let note = format!(
                "On the way, this loop makes {} more rounds{inputs}.",
                grouped(leap.rounds)
            );
            diagnostic = diagnostic.with_note(program[leap.head].span, note);
        }
        diagnostic
    }

    /// Says which search decided, and how.
    pub(super) fn verdict_sentence(&self) -> String {
        let Some((method, finding)) = self.analysis.decisive().and_then(|it| it.result.as_ref())
        else {
            return match (self.analysis.attempts[0].finding(), self.reason()) {
                (Some(Finding::Waiting), _) => {
                    "The run waits for your choice of a refinement.".into()
                }
                (_, Some(reason)) => format!("There is no verdict: {reason}."),
                (_, None) => "There is no verdict yet.".into(),
            };
        };
        match (finding, method) {
            (Finding::Verified(Proof::Graph), _) => {
                "Refinement has proved it: the graph is complete, and has no error in it."
            }
            (Finding::Verified(Proof::OnlyRun), _) => {
                "Running the program has proved it, before refinement was done. It reads no \
                 input, and its one run meets no error."
            }
            (Finding::Verified(Proof::Bounds(_)), _) => {
                "Bounded model checking has proved it, before refinement was done. Every loop \
                 ends within a bound, and no run within it reaches an error."
            }
            (Finding::Verified(_), Method::Summaries) => {
                "Summaries have proved it, before refinement was done. What each recursive function \
                 returns was guessed from sample runs, and shown by induction on the calls."
            }
            (Finding::Verified(Proof::Invariants(_)), _) => {
                "Houdini has proved it, before refinement was done. It guessed invariants from \
                 sample runs, and kept those that are inductive."
            }
            (_, Method::Fuzzer) => "The fuzzer has found the bug, by running the program on random inputs.",
            (_, Method::Acceleration) => {
                "Acceleration has found the bug. Where a loop repeats itself, the run leaps ahead \
                 by a closed form that the solver has proved."
            }
            (_, Method::Bmc) => {
                "Bounded model checking has found the bug, and a replay with its inputs reaches it."
            }
            _ => "Refinement has found a feasible error path, and a replay with its inputs reaches the error.",
        }
        .into()
    }
}
