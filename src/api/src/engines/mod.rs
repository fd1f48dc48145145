//! One adapter per engine, behind one trait.

#[cfg(feature = "all-engines")]
mod cegar;
#[cfg(feature = "all-engines")]
pub(crate) mod compare;
#[cfg(feature = "all-engines")]
mod diagnose;
#[cfg(feature = "all-engines")]
mod equiv;
mod explain;
pub(crate) mod permissions;
#[cfg(feature = "all-engines")]
mod schedules;
mod symex;

#[cfg(feature = "all-engines")]
mod vcg;

use heaplight_present::c_checks::CheckView;
use heaplight_reach::Method;
use heaplight_semantics::{Overview, Reuse};
use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Refusal, Sources, Span};
use heaplight_trace::{Outcome, StepId};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::timeline::{Landmark, Timeline};
use crate::{EngineKind, Request};

/// What an engine starts from.
pub(crate) struct Launch<'run> {
    pub request: &'run Request,
    /// The request's programs, in order. A front end may add the files that they import.
    pub sources: &'run mut Sources,
    pub solver: Solver,
    /// Whether anyone will look at the steps.
    pub record: bool,
    pub reuse: Reuse,
}

pub(crate) trait Engine {
    /// Does one small slice of work, and tells whether the run has finished.
    fn advance(&mut self) -> Result<bool, Interrupt>;

    fn outcome(&self) -> Outcome;

    fn timeline(&self) -> &dyn Timeline;

    fn landmarks(&self) -> Vec<Landmark>;

    /// The step that reported one of the outcome's diagnostics.
    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId>;

    /// Only an engine that verifies member by member has one.
    fn overview(&self) -> Option<&dyn Overview> {
        None
    }

    /// Does a slice of work for the steps that the overview says are lacking.
    fn fill_in(&mut self) -> Result<(), Interrupt> {
        Ok(())
    }

    /// For plain C, the verdict on each check.
    fn checks(&self, _: &Sources) -> Vec<CheckView> {
        Vec::new()
    }

    /// For plain C, the search that found the verdict.
    fn decided_by(&self) -> Option<Method> {
        None
    }

    /// Only a run of both permission engines has one.
    #[cfg(feature = "all-engines")]
    fn comparison(&self) -> Option<compare::Comparison> {
        None
    }
}

/// An engine's own questions. A query and its answer are variants of the same name, which is how
/// the page knows the answer's type.
pub(crate) trait Adapter: Engine + Sized {
    type Query;
    type Answer;

    fn start(launch: Launch) -> Result<Self, Refusal>;

    fn inspect(&mut self, query: Self::Query) -> Result<Self::Answer, Interrupt>;
}

macro_rules! engines {
    ($($(#[$gate:meta])? $kind:ident: $adapter:ty, $query:ty, $answer:ty;)*) => {
        #[derive(Deserialize, TS)]
        #[serde(rename_all = "camelCase")]
        #[ts(rename = "EngineQuery")]
        pub enum Query { $($(#[$gate])? $kind($query)),* }

        #[derive(Serialize, TS)]
        #[serde(rename_all = "camelCase")]
        #[ts(rename = "EngineAnswer")]
        #[allow(clippy::large_enum_variant)]
        pub enum Answer { $($(#[$gate])? $kind($answer)),* }

        pub(crate) enum AnyEngine { $($(#[$gate])? $kind(Box<$adapter>)),* }

        #[allow(unreachable_patterns)]
        impl AnyEngine {
            pub fn start(kind: EngineKind, launch: Launch) -> Result<AnyEngine, Refusal> {
                #[cfg(feature = "all-engines")]
                if kind == EngineKind::Cegar && let Some(it) = schedules::Schedules::for_threads(&launch) {
                    return Ok(AnyEngine::Schedules(it.into()));
                }
                match kind {
                    $($(#[$gate])? EngineKind::$kind => {
                        Ok(AnyEngine::$kind(<$adapter>::start(launch)?.into()))
                    })*
                    _ => Err(missing()),
                }
            }

            pub fn kind(&self) -> EngineKind {
                match self { $($(#[$gate])? AnyEngine::$kind(_) => EngineKind::$kind),* }
            }

            pub fn get(&self) -> &dyn Engine {
                match self { $($(#[$gate])? AnyEngine::$kind(engine) => &**engine),* }
            }

            pub fn get_mut(&mut self) -> &mut dyn Engine {
                match self { $($(#[$gate])? AnyEngine::$kind(engine) => &mut **engine),* }
            }

            /// A query that is meant for another engine has no answer.
            pub fn inspect(&mut self, query: Query) -> Result<Option<Answer>, Interrupt> {
                match (self, query) {
                    $($(#[$gate])? (AnyEngine::$kind(engine), Query::$kind(query)) => {
                        Ok(Some(Answer::$kind(engine.inspect(query)?)))
                    })*
                    _ => Ok(None),
                }
            }
        }
    };
}

engines! {
    Symex: symex::Symex, symex::SymexQuery, symex::SymexAnswer;
    #[cfg(feature = "all-engines")]
    Vcg: vcg::Vcg, vcg::VcgQuery, vcg::VcgAnswer;
    #[cfg(feature = "all-engines")]
    Compare: compare::Compare, compare::CompareQuery, compare::CompareAnswer;
    #[cfg(feature = "all-engines")]
    Diagnose: diagnose::Diagnose, diagnose::DiagnoseQuery, diagnose::DiagnoseAnswer;
    #[cfg(feature = "all-engines")]
    Cegar: cegar::Cegar, cegar::CegarQuery, cegar::CegarAnswer;
    #[cfg(feature = "all-engines")]
    Equiv: equiv::Equiv, equiv::EquivQuery, equiv::EquivAnswer;
    #[cfg(feature = "all-engines")]
    Schedules: schedules::Schedules, schedules::SchedulesQuery, schedules::SchedulesAnswer;
}

/// Where it is false, the linker drops the code behind it.
const HAS_ALL_ENGINES: bool = cfg!(feature = "all-engines");

fn missing() -> Refusal {
    let message = "The engine for this program has not been loaded.";
    Refusal::Unsupported(Diagnostic::error("unsupported", Span::default(), message))
}
