//! Equivalence of two C programs.

use heaplight_equiv::view::{DeterminismView, OutputsView, Overview, StepView};
use heaplight_equiv::{Comparison, StepContent};
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal};
use heaplight_trace::{Outcome, StepId, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch};
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Equiv {
    comparison: Comparison,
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
    Overview(Box<Overview>),
    Step(Option<Box<StepView>>),
    Outputs(OutputsView),
    Determinism(DeterminismView),
}

impl Adapter for Equiv {
    type Query = EquivQuery;
    type Answer = EquivAnswer;

    fn start(launch: Launch) -> Result<Equiv, Refusal> {
        let (files, options) = (launch.sources.files(), &launch.request.options);
        let comparison = Comparison::new(
            [&files[0], &files[1]],
            &heaplight_c::Options { partial: options.partial, ..options.for_c(launch.sources) },
            options.entry.as_deref(),
            launch.solver,
        )?;
        Ok(Equiv { comparison })
    }

    fn inspect(&mut self, query: EquivQuery) -> Result<EquivAnswer, Interrupt> {
        let run = &mut self.comparison;
        Ok(match query {
            EquivQuery::Overview => EquivAnswer::Overview(run.overview().into()),
            EquivQuery::Step(step) => EquivAnswer::Step(run.step_view(step)?.map(Box::new)),
            EquivQuery::Outputs(fields) => EquivAnswer::Outputs(run.outputs(&fields)),
            EquivQuery::Determinism(side) => {
                EquivAnswer::Determinism(run.determinism(side as usize))
            }
        })
    }
}

impl Engine for Equiv {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        self.comparison.advance()
    }

    fn outcome(&self) -> Outcome {
        self.comparison.outcome()
    }

    fn timeline(&self) -> &dyn Timeline {
        self.comparison.trace()
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let has_failed = self.outcome().verdict == Verdict::Failed;
        let marks = [
            (StepContent::Pair(0), LandmarkKind::Section, "Pairs"),
            (StepContent::Event(0), LandmarkKind::Section, "Witness"),
            (StepContent::Conclusion, LandmarkKind::Failure, "The outputs differ"),
        ];
        let marks =
            marks.into_iter().filter(|(_, kind, _)| has_failed || *kind == LandmarkKind::Section);
        marks
            .filter_map(|(content, kind, label)| {
                Some(Landmark { step: self.step_with(content)?, kind, label: label.into() })
            })
            .collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        self.step_with(StepContent::Conclusion).filter(|_| diagnostic.id == "equiv.different")
    }
}

impl Equiv {
    fn step_with(&self, content: StepContent) -> Option<StepId> {
        (0..)
            .zip(self.comparison.trace().steps())
            .find(|(_, step)| step.content == content)
            .map(|(id, _)| id)
    }
}
