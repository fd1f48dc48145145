//! The searches that `auto` runs beside the refinement loop.

mod equations;
mod guesses;
mod induction;
mod testing;
mod unrolling;

pub(crate) use induction::Induction;
pub(crate) use testing::Testing;
pub(crate) use unrolling::Unrolling;
