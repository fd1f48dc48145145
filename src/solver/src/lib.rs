//! The Prover: it answers what it can by itself, and asks Z3 the rest.

pub mod bits;
mod collections;
mod declarations;
mod facts;
mod knowledge;
#[cfg(not(target_arch = "wasm32"))]
mod process;
mod prover;
mod recall;
mod reply;
mod session;
mod z3;

pub use facts::{Fact, Facts};
pub use prover::{Answer, Configuration, Effort, Prover, Tally, Z3Statistics};
pub use reply::Reply;
pub use z3::{Interrupt, Solver, Z3};
