//! Runs as formulas over bit-vectors, and a decision procedure for those.

mod accesses;
mod circuit;
mod executor;
mod gates;
mod memory;
mod model;
mod ranks;
mod sums;

pub(crate) use circuit::{Circuit, Decision};
pub(crate) use executor::{Executor, Symbolic};
pub(crate) use model::{Model, value_of};
pub(crate) use ranks::by_ranks;
