//! What every engine shares: its steps as a tree, and the outcome of its run.

mod outcome;
mod steps;

pub use outcome::{MemberOutcome, Outcome, Statistics, Verdict};
pub use steps::{Step, StepId, StepName, Trace};
