//! The verdict in words.

use heaplight_c::Program;
use heaplight_c_semantics::machine::Counterexample;
use heaplight_reach::{Doubt, Finding, Method, Proof};
use heaplight_source::Diagnostic;
use heaplight_trace::Outcome;

use super::run::describe_inputs;
use super::words::Views;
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
    pub fn outcome(&self) -> Outcome {
        let mut diagnostics = self.program().warnings.clone();
        let mut reason = None;
        match self.analysis.result.as_ref().map(|result| &result.1) {
            Some(Finding::Failed(counterexample)) => {
                diagnostics.insert(0, self.diagnostic(counterexample));
            }
            Some(Finding::GaveUp(doubt)) => reason = Some(show_doubt(self.program(), doubt)),
            Some(Finding::Waiting) => {
                reason = Some("the run waits for your choice of a refinement".into());
            }
            Some(Finding::Verified(_)) | None => {}
        }
        let statistics = self.analysis.statistics();
        let verdict = self.analysis.verdict();
        Outcome { verdict, reason, diagnostics, members: Vec::new(), statistics }
    }

    fn diagnostic(&self, counterexample: &Counterexample) -> Diagnostic {
        const MOST_SHOWN: usize = 24;
        let program = self.program();
        let inputs = describe_inputs(program, counterexample, MOST_SHOWN);
        let listed: Vec<String> = inputs.iter().map(|input| format!("`{}`", input.text)).collect();
        let message = match counterexample.choices.len() {
            0 => "The program reaches this error, and needs no input for it.".into(),
            1..=MOST_SHOWN => {
                format!("A run reaches this error. Its inputs, in order: {}.", listed.join(", "))
            }
            count => format!(
                "A run reaches this error. The first of its {count} inputs: {}.",
                listed.join(", ")
            ),
        };
        Diagnostic::error("error.reachable", program[counterexample.error].span, message)
    }

    pub(super) fn verdict_sentence(&self) -> String {
        let finder = match self.analysis.method() {
            Some(Method::Fuzzer) => {
                "Running the program on generated inputs has found a run that reaches the error."
            }
            Some(Method::Bmc) => {
                "Unrolling the loops has found inputs, and their replay reaches the error."
            }
            _ => "The error path is feasible, and a replay with its inputs reaches the error.",
        };
        match self.analysis.result.as_ref().map(|result| &result.1) {
            Some(Finding::Failed(_)) => finder.into(),
            Some(Finding::Verified(Proof::Graph)) => {
                "The graph is complete and has no error in it, so no run reaches one.".into()
            }
            Some(Finding::Verified(Proof::OnlyRun)) => {
                "The program reads no input, and its one run meets no error. Following it \
                 was quicker than refinement."
                    .into()
            }
            Some(Finding::Verified(Proof::Bounds(_))) => {
                "Every loop ends within a bound, and no run within it reaches an error. \
                 Unrolling was quicker than refinement."
                    .into()
            }
            Some(Finding::Verified(Proof::Invariants(_))) => {
                "Invariants guessed from sample runs have been proved inductive, and they \
                 exclude the error. That was quicker than refinement."
                    .into()
            }
            Some(Finding::GaveUp(doubt)) => {
                format!("There is no verdict: {}.", show_doubt(self.program(), doubt))
            }
            Some(Finding::Waiting) => "The run waits for your choice of a refinement.".into(),
            None => "There is no verdict yet.".into(),
        }
    }
}
