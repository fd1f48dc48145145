//! The check of a C program with threads.

use heaplight_present::c_checks::CheckView;
use heaplight_present::threads::{self as present, StepView};
use heaplight_reach::Method;
use heaplight_schedules::{ThreadCheck, ThreadStep};
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal, Severity, Sources};
use heaplight_trace::{Outcome, StepId, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch};
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Schedules {
    check: ThreadCheck,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SchedulesQuery {
    Step(StepId),
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SchedulesAnswer {
    Step(Option<StepView>),
}

impl Schedules {
    /// None for a program that starts no thread. Most are told by their text, and not compiled here.
    pub fn for_threads(launch: &Launch) -> Option<Schedules> {
        if !launch.sources.files()[0].text.contains("pthread_create") {
            return None;
        }
        Schedules::new(launch).ok().filter(|it| it.check.program().starts_threads())
    }

    fn new(launch: &Launch) -> Result<Schedules, Refusal> {
        let (options, unchecked) =
            (launch.request.options.for_c(launch.sources), &launch.request.options.unchecked);
        let program = heaplight_c::compile(&launch.sources.files()[0], &options)?;
        Ok(Schedules { check: ThreadCheck::new(program, &options, unchecked) })
    }

    /// For each bug, the step of its last event.
    fn failures(&self) -> impl Iterator<Item = (StepId, usize)> {
        let steps = (0..).zip(self.check.trace.steps());
        steps.filter_map(|(id, step)| match step.content {
            ThreadStep::Event { bug, event }
                if event + 1 == self.check.bugs[bug].log.events.len() =>
            {
                Some((id, bug))
            }
            _ => None,
        })
    }
}

impl Adapter for Schedules {
    type Query = SchedulesQuery;
    type Answer = SchedulesAnswer;

    fn start(launch: Launch) -> Result<Schedules, Refusal> {
        Schedules::new(&launch)
    }

    fn inspect(
        &mut self,
        SchedulesQuery::Step(step): SchedulesQuery,
    ) -> Result<SchedulesAnswer, Interrupt> {
        Ok(SchedulesAnswer::Step(present::step_view(&self.check, step)))
    }
}

impl Engine for Schedules {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        Ok(self.check.advance())
    }

    fn outcome(&self) -> Outcome {
        present::outcome(&self.check)
    }

    fn checks(&self, sources: &Sources) -> Vec<CheckView> {
        present::checks(&self.check, sources)
    }

    fn decided_by(&self) -> Option<Method> {
        (present::verdict(&self.check) != Verdict::Unknown).then_some(Method::Schedules)
    }

    fn timeline(&self) -> &dyn Timeline {
        &self.check.trace
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let landmark = |(step, _)| Landmark {
            step,
            kind: LandmarkKind::Failure,
            label: "The error is reached".into(),
        };
        self.failures().map(landmark).collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        let span = |bug: usize| present::span_of(self.check.program(), &self.check.bugs[bug]);
        let is_its = |&(_, bug): &(StepId, usize)| {
            diagnostic.severity == Severity::Error && span(bug) == diagnostic.span
        };
        self.failures().find(is_its).map(|(step, _)| step)
    }
}
