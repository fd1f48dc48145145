//! Decides formulas over bit-vectors with a SAT solver of our own, and without Z3.

mod blaster;
mod gates;
mod model;
mod ranks;

pub use blaster::{BitBlaster, Decision};
pub use model::{Model, value_of};
pub use ranks::by_ranks;
