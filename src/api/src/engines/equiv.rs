//! Equivalence of two C programs.

use heaplight_equiv::model::{Both, Version};
use heaplight_equiv::{Comparison, Question, StepContent};
use heaplight_present::equiv::{self as present, DeterminismView, OutputsView, Overview, StepView};
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal, Sources};
use heaplight_trace::{Outcome, StepId, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch};
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Equiv {
    comparison: Comparison,
    sources: Sources,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EquivQuery {
    Overview,
    Step(StepId),
    /// The text of each field of an input.
    Outputs(Vec<String>),
    /// 0 for the old version, and 1 for the new one.
    Determinism(u32),
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum EquivAnswer {
    Overview(Option<Box<Overview>>),
    Step(Option<Box<StepView>>),
    Outputs(Option<OutputsView>),
    Determinism(Option<DeterminismView>),
}

impl Adapter for Equiv {
    type Query = EquivQuery;
    type Answer = EquivAnswer;

    fn start(launch: Launch) -> Result<Equiv, Refusal> {
        let (files, options) = (launch.sources.files(), &launch.request.options);
        let meaning =
            heaplight_c::Options { partial: options.partial, ..options.for_c(launch.sources) };
        let question = Question { options: meaning, entry: options.entry.clone() };
        let comparison =
            Comparison::new(Both { old: &files[0], new: &files[1] }, question, launch.solver);
        Ok(Equiv {
            comparison: comparison.map_err(present::refusal)?,
            sources: launch.sources.clone(),
        })
    }

    fn inspect(&mut self, query: EquivQuery) -> Result<EquivAnswer, Interrupt> {
        let Equiv { comparison, sources } = self;
        let case = comparison.decisive();
        Ok(match query {
            EquivQuery::Overview => {
                EquivAnswer::Overview(present::overview(comparison).map(Box::new))
            }
            EquivQuery::Step(step) => {
                EquivAnswer::Step(present::step_view(comparison, step, sources)?.map(Box::new))
            }
            EquivQuery::Outputs(fields) => EquivAnswer::Outputs(
                case.map(|it| present::outputs(&mut comparison.cases[it], &fields, sources)),
            ),
            EquivQuery::Determinism(side) => {
                let version = if side == 0 { Version::Old } else { Version::New };
                EquivAnswer::Determinism(
                    case.map(|it| present::determinism(&mut comparison.cases[it], version)),
                )
            }
        })
    }
}

impl Engine for Equiv {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        self.comparison.advance()
    }

    fn outcome(&self) -> Outcome {
        present::outcome(&self.comparison, &self.sources)
    }

    fn timeline(&self) -> &dyn Timeline {
        &self.comparison.trace
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let has_failed = self.outcome().verdict == Verdict::Failed;
        let landmark = |(step, content): (StepId, StepContent)| {
            let (kind, label) = match content {
                StepContent::Pair { pair: 0, .. } => (LandmarkKind::Section, "Pairs"),
                StepContent::Event { event: 0, .. } => (LandmarkKind::Section, "Witness"),
                StepContent::Conclusion if has_failed => {
                    (LandmarkKind::Failure, "The versions differ")
                }
                _ => return None,
            };
            Some(Landmark { step, kind, label: label.into() })
        };
        (0..)
            .zip(self.comparison.trace.steps().iter().map(|step| step.content))
            .filter_map(landmark)
            .collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        let last = self.timeline().length().checked_sub(1)?;
        (diagnostic.id == "equiv.different").then_some(last)
    }
}
