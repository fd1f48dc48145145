//! What people see of a run on a C program: its verdict, its graphs and its refinements.

mod automaton;
mod graph;
mod invariants;
mod outcome;
mod refinement;
mod run;
mod step;
mod strategies;
mod typed;
mod words;

pub use automaton::AutomatonView;
pub use graph::{GraphView, SeriesPoint};
pub use invariants::ResultView;
pub use refinement::RefinementView;
pub use run::RunView;
pub use step::StepView;
pub use strategies::{Strategies, StrategyTable};
pub use typed::{TypedView, check_interpolant};
pub use words::Views;
