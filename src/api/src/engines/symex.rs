//! Symbolic execution of Viper and Chalice.

use heaplight_present::chalice::threads::{Threads, ThreadsView};
use heaplight_present::symex::Presenter;
use heaplight_present::symex::explain::{Explanation, Fix, Ruling, Support};
use heaplight_present::symex::view::{Outline, PathView, Picture, StepView};
use heaplight_semantics::Overview;
use heaplight_solver::Interrupt;
use heaplight_source::{Diagnostic, Refusal};
use heaplight_symex::{Settings, StepKind, Verification};
use heaplight_trace::{Outcome, StepId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::explain::Workshop;

use super::{Adapter, Engine, HAS_ALL_ENGINES, Launch, permissions};
use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Symex {
    verification: Verification,
    workshop: Workshop,
    threads: Threads,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SymexQuery {
    Step(StepId),
    Paths,
    Picture(StepId),
    Outline(StepId),
    Explanation(StepId),
    Fixes(StepId),
    Support(StepId),
    Ask {
        step: StepId,
        assertion: String,
    },
    Threads(StepId),
    /// The SMT-LIB of one of a step's questions.
    Script {
        step: StepId,
        index: u32,
    },
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SymexAnswer {
    Step(Option<Box<StepView>>),
    Paths(Vec<PathView>),
    Picture(Option<Picture>),
    Outline(Option<Outline>),
    Explanation(Option<Explanation>),
    Fixes(Vec<Fix>),
    Support(Vec<Support>),
    Ask(Option<Ruling>),
    Threads(Option<ThreadsView>),
    Script(Option<String>),
}

impl Adapter for Symex {
    type Query = SymexQuery;
    type Answer = SymexAnswer;

    fn start(mut launch: Launch) -> Result<Symex, Refusal> {
        let program = permissions::compile(&mut launch)?.into();
        let options = &launch.request.options;
        let settings = Settings {
            techniques: options.techniques,
            record: launch.record,
            audit: options.audit,
            measure: false,
        };
        let workshop =
            Workshop { sources: launch.sources.clone(), solver: launch.solver.clone(), settings };
        let verification =
            Verification::new(program, launch.sources.clone(), launch.solver, settings)
                .reusing(launch.reuse);
        Ok(Symex {
            workshop,
            verification,
            threads: Threads::new(launch.sources.clone(), permissions::chalice_options(options)),
        })
    }

    fn inspect(&mut self, query: SymexQuery) -> Result<SymexAnswer, Interrupt> {
        let run = Presenter(&self.verification);
        Ok(match query {
            SymexQuery::Step(step) => SymexAnswer::Step(run.step_view(step).map(Box::new)),
            SymexQuery::Paths => SymexAnswer::Paths(run.paths()),
            SymexQuery::Threads(_) if !HAS_ALL_ENGINES => SymexAnswer::Threads(None),
            SymexQuery::Threads(step) => SymexAnswer::Threads(self.threads.view(run, step)?),
            SymexQuery::Picture(step) => SymexAnswer::Picture(run.picture(step)),
            SymexQuery::Outline(step) => SymexAnswer::Outline(run.outline(step)),
            SymexQuery::Explanation(step) => SymexAnswer::Explanation(run.explain(step)?),
            SymexQuery::Fixes(step) => SymexAnswer::Fixes(self.workshop.fixes(run, step)?),
            SymexQuery::Support(step) => SymexAnswer::Support(run.support(step)?),
            SymexQuery::Ask { step, assertion } => {
                SymexAnswer::Ask(self.workshop.ask(run, step, &assertion)?)
            }
            SymexQuery::Script { step, index } => {
                SymexAnswer::Script(run.question_script(step, index as usize))
            }
        })
    }
}

impl Engine for Symex {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        self.verification.advance()
    }

    fn outcome(&self) -> Outcome {
        self.verification.outcome()
    }

    fn overview(&self) -> Option<&dyn Overview> {
        Some(self.verification.overview())
    }

    fn fill_in(&mut self) -> Result<(), Interrupt> {
        self.verification.fill_in()
    }

    fn timeline(&self) -> &dyn Timeline {
        self.verification.trace()
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let members =
            Presenter(&self.verification).paths().into_iter().filter(|path| path.parent.is_none());
        let members = members.map(|path| Landmark {
            step: path.first,
            kind: LandmarkKind::Section,
            label: path.label,
        });
        let failures = self.failures().map(|step| Landmark {
            step,
            kind: LandmarkKind::Failure,
            label: "The proof fails here".into(),
        });
        members.chain(failures).collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        let steps = self.verification.trace().steps();
        let is_it = |id: &StepId| {
            steps[*id as usize].content.event.failure().is_some_and(|it| it.error == *diagnostic)
        };
        self.failures().find(is_it)
    }
}

impl Symex {
    fn failures(&self) -> impl Iterator<Item = StepId> {
        let steps = (0..).zip(self.verification.trace().steps());
        steps.filter(|(_, step)| step.content.kind() == StepKind::Fail).map(|(id, _)| id)
    }
}
