//! One adapter per engine, behind one trait.

mod cegar;
pub(crate) mod compare;
mod equiv;
mod explain;
pub(crate) mod permissions;
mod symex;
mod threads;
mod vcg;

use heaplight_solver::{Interrupt, Solver};
use heaplight_source::{Diagnostic, Refusal, Sources, Span};
use heaplight_trace::{Outcome, StepId};
use heaplight_viper::ReadFile;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::timeline::{Landmark, Timeline};
use crate::{EngineKind, Request};

/// What an engine starts from.
pub(crate) struct Launch<'run> {
    pub request: &'run Request,
    /// The request's programs, in order. A front end may add the files that they import.
    pub sources: &'run mut Sources,
    pub read_file: ReadFile<'run>,
    pub solver: Solver,
    /// Whether anyone will look at the steps.
    pub record: bool,
}

pub(crate) trait Engine {
    /// Does one small slice of work, and tells whether the run has finished.
    fn advance(&mut self) -> Result<bool, Interrupt>;

    fn outcome(&self) -> Outcome;

    fn timeline(&self) -> &dyn Timeline;

    fn landmarks(&self) -> Vec<Landmark>;

    /// The step that reported one of the outcome's diagnostics.
    fn step_of(&self, diagnostic: &Diagnostic) -> Option<StepId>;

    /// Only a run of both permission engines has one.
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
    ($($kind:ident: $adapter:ty, $query:ty, $answer:ty;)*) => {
        #[derive(Deserialize, TS)]
        #[serde(rename_all = "camelCase")]
        #[ts(rename = "EngineQuery")]
        pub enum Query { $($kind($query)),* }

        #[derive(Serialize, TS)]
        #[serde(rename_all = "camelCase")]
        #[ts(rename = "EngineAnswer")]
        #[allow(clippy::large_enum_variant)]
        pub enum Answer { $($kind($answer)),* }

        pub(crate) enum AnyEngine { $($kind(Box<$adapter>)),* }

        #[allow(unreachable_patterns)]
        impl AnyEngine {
            pub fn start(kind: EngineKind, launch: Launch) -> Result<AnyEngine, Refusal> {
                match kind {
                    $(EngineKind::$kind => Ok(AnyEngine::$kind(<$adapter>::start(launch)?.into())),)*
                    _ => Err(missing()),
                }
            }

            pub fn get(&self) -> &dyn Engine {
                match self { $(AnyEngine::$kind(engine) => &**engine),* }
            }

            pub fn advance(&mut self) -> Result<bool, Interrupt> {
                match self { $(AnyEngine::$kind(engine) => engine.advance()),* }
            }

            /// A query that is meant for another engine has no answer.
            pub fn inspect(&mut self, query: Query) -> Result<Option<Answer>, Interrupt> {
                match (self, query) {
                    $((AnyEngine::$kind(engine), Query::$kind(query)) => {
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
    Vcg: vcg::Vcg, vcg::VcgQuery, vcg::VcgAnswer;
    Compare: compare::Compare, compare::CompareQuery, compare::CompareAnswer;
    Cegar: cegar::Cegar, cegar::CegarQuery, cegar::CegarAnswer;
    Equiv: equiv::Equiv, equiv::EquivQuery, equiv::EquivAnswer;
}

fn missing() -> Refusal {
    let message = "This version of Heaplight has no engine for the program.";
    Refusal::Unsupported(Diagnostic::error("unsupported", Span::default(), message))
}
