//! What the search for a failing run has found, and such a run step by step.

mod names;
mod picture;
mod sentences;

use heaplight_interpreter::{FailingRun, Finding, Interpreter, StepKind};
use heaplight_ivl::{is_generated, written_name};
use heaplight_source::{Sources, Span};
use names::Names;
use serde::Serialize;
use ts_rs::TS;

use crate::symex::explain::{Need, NeedStatus, Valuation};
use crate::symex::view::Picture;

/// Whether a member's code is wrong, or only its proof.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Diagnosis {
    pub member: String,
    /// Where the run fails, or else the member.
    pub span: Span,
    pub headline: String,
    pub sentence: String,
    /// The first step of the failing run, if there is one.
    pub first_step: Option<u32>,
}

#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunStepView {
    /// The member that the step is in, and its thread if there are several.
    pub context: String,
    pub span: Span,
    pub sentence: String,
    pub failure: Option<String>,
    pub variables: Vec<Valuation>,
    pub conjuncts: Vec<Need>,
    pub picture: Picture,
}

#[derive(Clone, Copy)]
pub struct RunPresenter<'a> {
    pub interpreter: &'a Interpreter,
    pub sources: &'a Sources,
}

impl RunPresenter<'_> {
    /// `first_step` is where the finding's run, if it has one, starts on the timeline.
    pub fn diagnosis(
        self,
        member: &str,
        span: Span,
        finding: &Finding,
        first_step: u32,
    ) -> Diagnosis {
        let Some(run) = &finding.failing else {
            let (headline, sentence) = sentences::without_a_run(member, finding);
            return Diagnosis { member: member.into(), span, headline, sentence, first_step: None };
        };
        let names = Names::of(self.interpreter.program(), run);
        Diagnosis {
            member: member.into(),
            span: run.failure.span,
            headline: "This is a bug:".into(),
            sentence: sentences::bug(self.sources, &names, run),
            first_step: Some(first_step),
        }
    }

    pub fn step(self, run: &FailingRun, index: usize) -> Option<RunStepView> {
        let (step, program) = (run.steps.get(index)?, self.interpreter.program());
        let names = Names::of(program, run);
        let members = self.interpreter.members();
        let member = members.iter().find(|(.., span)| span.contains(step.span));
        let mut context = member.map_or(String::new(), |(_, name, _)| name.to_string());
        if run.steps.iter().any(|step| step.thread > 0) {
            context = format!("thread {}: {context}", step.thread + 1);
        }
        let mut variables = Vec::new();
        for (name, cell) in step.state.store.iter().filter(|(name, _)| !is_generated(name)) {
            if let Some(value) = cell.value() {
                let (name, value) = (written_name(name).into(), Some(names.show(value)));
                variables.push(Valuation { name, value });
            }
        }
        let conjunct = |&(span, value): &(Span, Option<bool>)| {
            let status = if value? { NeedStatus::Met } else { NeedStatus::Failed };
            Some(Need { text: sentences::excerpt(self.sources, span), span, status })
        };
        let is_last = index + 1 == run.steps.len();
        let before = run.steps[..index].iter().rfind(|earlier| earlier.thread == step.thread);
        Some(RunStepView {
            context,
            // The start belongs to the member's first line.
            span: match step.kind {
                StepKind::Start => Span { end: step.span.start, ..step.span },
                _ => step.span,
            },
            sentence: sentences::step(self.sources, program, step),
            failure: is_last.then(|| sentences::failure_alone(self.sources, &names, run)),
            variables,
            conjuncts: step.conjuncts.iter().filter_map(conjunct).collect(),
            picture: picture::picture(program, &names, step, before.unwrap_or(step)),
        })
    }
}
