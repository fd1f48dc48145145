//! What people see of a comparison of two C programs.

mod listing;
mod pair;
mod runs;
mod steps;
mod values;
mod verdict;
mod words;

pub use pair::PairView;
pub use runs::{DeterminismView, OutputsView, determinism, outputs};
pub use steps::{
    MappedFunction, Mapping, Overview, PairResult, StepView, mapping, overview, step_view,
};
pub use verdict::{outcome, refusal};
