//! Verification-condition generation for Viper and Chalice.

use heaplight_present::vcg::{ConditionView, view};
use heaplight_semantics::Overview;
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal};
use heaplight_trace::{Outcome, StepId};
use heaplight_vcgen::{Settings, Verification};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch, permissions};
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Vcg(Verification);

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum VcgQuery {
    Step(StepId),
    /// The step with its bookkeeping.
    InFull(StepId),
    /// The SMT-LIB of the step's whole member.
    Script(StepId),
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum VcgAnswer {
    Step(Option<Box<ConditionView>>),
    InFull(Option<Box<ConditionView>>),
    Script(Option<String>),
}

impl Adapter for Vcg {
    type Query = VcgQuery;
    type Answer = VcgAnswer;

    fn start(mut launch: Launch) -> Result<Vcg, Refusal> {
        let program = permissions::compile(&mut launch)?.into();
        let settings =
            Settings { record: launch.record, audit: launch.request.options.audit, measure: false };
        let verification =
            Verification::new(program, launch.sources.clone(), launch.solver, settings);
        Ok(Vcg(verification.reusing(launch.reuse)))
    }

    fn inspect(&mut self, query: VcgQuery) -> Result<VcgAnswer, Interrupt> {
        Ok(match query {
            VcgQuery::Step(step) => VcgAnswer::Step(view(&self.0, step, false).map(Box::new)),
            VcgQuery::InFull(step) => VcgAnswer::InFull(view(&self.0, step, true).map(Box::new)),
            VcgQuery::Script(step) => VcgAnswer::Script(self.0.script(step)),
        })
    }
}

impl Engine for Vcg {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        self.0.advance()
    }

    fn outcome(&self) -> Outcome {
        self.0.outcome()
    }

    fn overview(&self) -> Option<&dyn Overview> {
        Some(self.0.overview())
    }

    fn fill_in(&mut self) -> Result<(), Interrupt> {
        self.0.fill_in()
    }

    fn timeline(&self) -> &dyn Timeline {
        self.0.trace()
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let section = |(step, name): (_, &str)| Landmark {
            step,
            kind: LandmarkKind::Section,
            label: name.into(),
        };
        let failure = |(step, _)| Landmark {
            step,
            kind: LandmarkKind::Failure,
            label: "A check that fails".into(),
        };
        self.0.sections().map(section).chain(self.0.failures().into_iter().map(failure)).collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        self.0.failures().into_iter().find(|(_, error)| error == diagnostic).map(|(step, _)| step)
    }
}
