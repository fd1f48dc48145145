//! The search for failing runs of members that did not verify. It is a run of its own, which comes
//! after the verdict and needs no solver.

use heaplight_interpreter::{Budgets, Finding, Interpreter, Member};
use heaplight_ivl::Name;
use heaplight_present::runs::{Diagnosis, RunPresenter, RunStepView};
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal, Sources, Span};
use heaplight_trace::{Outcome, Statistics, Step, StepId, Trace, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch};
use crate::Language;
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Diagnose {
    interpreter: Interpreter,
    sources: Sources,
    /// The last is searched next.
    waiting: Vec<(Member, Name, Span)>,
    searches: Vec<Search>,
    /// The failing runs, one after the other. A step holds the position of its search.
    trace: Trace<usize>,
}

struct Search {
    member: Name,
    span: Span,
    finding: Finding,
    first_step: StepId,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum DiagnoseQuery {
    Diagnoses,
    Step(StepId),
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum DiagnoseAnswer {
    Diagnoses(Vec<Diagnosis>),
    Step(Option<Box<RunStepView>>),
}

impl Adapter for Diagnose {
    type Query = DiagnoseQuery;
    type Answer = DiagnoseAnswer;

    fn start(launch: Launch) -> Result<Diagnose, Refusal> {
        let Launch { request, sources, .. } = launch;
        let trusts_termination = request.options.trust_termination;
        let interpreter = if request.language() == Some(Language::Chalice) {
            Interpreter::of_chalice(&heaplight_chalice::checked(sources)?, trusts_termination)
        } else {
            let written = heaplight_viper::compile_as_written(sources)?;
            Interpreter::of_viper(written, trusts_termination)
        };
        let mut waiting = interpreter.members();
        waiting.retain(|(.., span)| request.diagnose.iter().flatten().any(|it| span.contains(*it)));
        waiting.sort_by_key(|(.., span)| std::cmp::Reverse(*span));
        let (searches, trace) = Default::default();
        Ok(Diagnose { interpreter, sources: sources.clone(), waiting, searches, trace })
    }

    fn inspect(&mut self, query: DiagnoseQuery) -> Result<DiagnoseAnswer, Interrupt> {
        let presenter = RunPresenter { interpreter: &self.interpreter, sources: &self.sources };
        let diagnosis =
            |it: &Search| presenter.diagnosis(&it.member, it.span, &it.finding, it.first_step);
        let view = |id: StepId| {
            let search = &self.searches[self.trace.get(id)?.content];
            presenter.step(search.finding.failing.as_ref()?, (id - search.first_step) as usize)
        };
        Ok(match query {
            DiagnoseQuery::Diagnoses => {
                DiagnoseAnswer::Diagnoses(self.searches.iter().map(diagnosis).collect())
            }
            DiagnoseQuery::Step(id) => DiagnoseAnswer::Step(view(id).map(Box::new)),
        })
    }
}

impl Engine for Diagnose {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        let Some((member, name, span)) = self.waiting.pop() else { return Ok(true) };
        let finding = self.interpreter.search(member, Budgets::default());
        let first_step = self.trace.length();
        let mut parent = None;
        for step in finding.failing.iter().flat_map(|run| &run.steps) {
            let content = self.searches.len();
            parent = Some(self.trace.push(Step {
                parent,
                depth: 0,
                span: step.span,
                kind: "run",
                content,
            }));
        }
        self.searches.push(Search { member: name, span, finding, first_step });
        Ok(false)
    }

    /// Runs that pass prove nothing.
    fn outcome(&self) -> Outcome {
        Outcome {
            verdict: if self.trace.length() > 0 { Verdict::Failed } else { Verdict::Unknown },
            reason: None,
            diagnostics: Vec::new(),
            members: Vec::new(),
            statistics: Statistics::default(),
        }
    }

    fn timeline(&self) -> &dyn Timeline {
        &self.trace
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let mut landmarks = Vec::new();
        for Search { member, finding, first_step, .. } in &self.searches {
            if let Some(run) = &finding.failing {
                let last_step = first_step + run.steps.len() as StepId - 1;
                landmarks.extend([
                    Landmark {
                        step: *first_step,
                        kind: LandmarkKind::Section,
                        label: member.to_string(),
                    },
                    Landmark {
                        step: last_step,
                        kind: LandmarkKind::Failure,
                        label: "The run fails".into(),
                    },
                ]);
            }
        }
        landmarks
    }

    fn step_of(&self, _: &Diagnostic) -> Option<StepId> {
        None
    }
}
