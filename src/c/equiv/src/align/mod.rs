//! Runs the two functions of a pair side by side, from cut to cut, and infers what holds between
//! them at each pair of cuts. The rules check their premises on the result.

mod affine;
mod alignment;
mod graph;
mod invariant;
mod summaries;

pub use alignment::Alignment;
pub use graph::Inference;
pub use summaries::summarize;
