//! Abstraction refinement for C.

use heaplight_c::Program;
use heaplight_present::c_checks::CheckView;
use heaplight_present::c_inputs::Harness;
use heaplight_present::cegar::{
    AutomatonView, GraphView, RefinementView, ResultView, RunView, SeriesPoint, StepView,
    Strategies, StrategyTable, TypedView, Views, check_interpolant,
};
use heaplight_reach::{Analysis, Domain, Event, Method, Settings};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Refusal, Severity, Sources};
use heaplight_trace::{Outcome, StepId, Trace, Verdict};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::{Adapter, Engine, Launch};

use crate::timeline::{Landmark, LandmarkKind, Timeline};

pub(crate) struct Cegar {
    analysis: Analysis,
    sources: Sources,
    options: heaplight_c::Options,
    no_steps: Trace<Event>,
    /// What the table of strategies runs on. Only a recorded run keeps it.
    program: Option<Program>,
    solver: Solver,
    strategies: Strategies,
}

#[derive(Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CegarQuery {
    Step(StepId),
    Graph(StepId),
    Automaton(StepId),
    Series,
    Refinement {
        index: u32,
        page: Option<u32>,
    },
    /// Is the text a Craig interpolant at this position of a refinement's path?
    Check {
        index: u32,
        position: u32,
        text: String,
    },
    Result,
    Harness,
    Run(StepId),
    /// Each of these runs one more strategy, until the table is full.
    Strategies(Domain),
}

#[derive(Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum CegarAnswer {
    Step(Option<StepView>),
    Graph(Option<GraphView>),
    Automaton(Option<AutomatonView>),
    Series(Vec<SeriesPoint>),
    Refinement(Option<RefinementView>),
    Check(Option<TypedView>),
    Result(ResultView),
    Harness(Option<Harness>),
    Run(Option<RunView>),
    Strategies(Option<StrategyTable>),
}

impl Adapter for Cegar {
    type Query = CegarQuery;
    type Answer = CegarAnswer;

    fn start(launch: Launch) -> Result<Cegar, Refusal> {
        let (request, options) = (launch.request, &launch.request.options);
        let program =
            heaplight_c::compile(&launch.sources.files()[0], &options.for_c(launch.sources))?;
        let settings = Settings {
            domain: options.domain,
            select: options.select,
            unchecked: options.unchecked.clone(),
            record: launch.record,
            audit: options.audit,
            choices: request
                .choices
                .iter()
                .map(|choice| (choice.at.clone(), choice.value.clone()))
                .collect(),
        };
        Ok(Cegar {
            sources: launch.sources.clone(),
            options: options.for_c(launch.sources),
            program: launch.record.then(|| program.clone()),
            analysis: Analysis::new(program, settings, launch.solver.clone()),
            no_steps: Trace::default(),
            solver: launch.solver,
            strategies: Strategies::new(options.domain),
        })
    }

    fn inspect(&mut self, query: CegarQuery) -> Result<CegarAnswer, Interrupt> {
        let views = Views::of(&self.analysis);
        Ok(match query {
            CegarQuery::Step(step) => CegarAnswer::Step(views.step_view(step)),
            CegarQuery::Graph(step) => CegarAnswer::Graph(views.graph_view(step)),
            CegarQuery::Automaton(step) => CegarAnswer::Automaton(views.automaton_view(step)),
            CegarQuery::Series => CegarAnswer::Series(views.series()),
            CegarQuery::Refinement { index, page } => {
                CegarAnswer::Refinement(views.refinement_view(index, page))
            }
            CegarQuery::Check { index, position, text } => {
                CegarAnswer::Check(check_interpolant(&mut self.analysis, index, position, &text)?)
            }
            CegarQuery::Result => CegarAnswer::Result(views.result_view(&self.sources)),
            CegarQuery::Harness => {
                CegarAnswer::Harness(views.harness(&self.options, &self.sources))
            }
            CegarQuery::Run(step) => CegarAnswer::Run(views.run_view(step)),
            CegarQuery::Strategies(domain) => {
                if self.strategies.domain() != domain {
                    self.strategies = Strategies::new(domain);
                }
                let table = self
                    .program
                    .as_ref()
                    .map(|program| self.strategies.advance(program, &self.solver));
                CegarAnswer::Strategies(table.transpose()?)
            }
        })
    }
}

impl Engine for Cegar {
    fn advance(&mut self) -> Result<bool, Interrupt> {
        self.analysis.advance()
    }

    fn outcome(&self) -> Outcome {
        Views::of(&self.analysis).outcome(&self.sources)
    }

    fn checks(&self, sources: &Sources) -> Vec<CheckView> {
        Views::of(&self.analysis).checks(sources)
    }

    fn decided_by(&self) -> Option<Method> {
        self.analysis.method()
    }

    fn timeline(&self) -> &dyn Timeline {
        Views::of(&self.analysis).trace().unwrap_or(&self.no_steps)
    }

    fn landmarks(&self) -> Vec<Landmark> {
        let section = |(number, step)| Landmark {
            step,
            kind: LandmarkKind::Section,
            label: format!("Refinement {number}"),
        };
        let failure = |step| Landmark {
            step,
            kind: LandmarkKind::Failure,
            label: "The error is reached".into(),
        };
        (1..)
            .zip(Views::of(&self.analysis).refinement_steps())
            .map(section)
            .chain(self.failure().map(failure))
            .collect()
    }

    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId> {
        // The timeline holds the run of the first error only.
        let is_shown = |&step: &StepId| {
            let span =
                Views::of(&self.analysis).trace().and_then(|trace| Some(trace.get(step)?.span));
            diagnostic.severity == Severity::Error && span == Some(diagnostic.span)
        };
        self.failure().filter(is_shown)
    }
}

impl Cegar {
    fn failure(&self) -> Option<StepId> {
        self.timeline()
            .length()
            .checked_sub(1)
            .filter(|_| self.analysis.verdict() == Verdict::Failed)
    }
}
