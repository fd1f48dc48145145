//! Runs actions on terms over bit-vectors.
//!
//! [`execute`] says what each action does, in terms of the [`Effects`] that a state must offer.
//! The [`Executor`] offers them without a theory of arrays, so that a SAT solver can decide its
//! formulas, and merges states, so that one formula stands for many paths.

mod accesses;
mod execute;
mod executor;
mod layers;
mod merge;
mod sums;
mod value_sets;

pub use execute::{Effects, execute};
pub use executor::{Context, Executor, Symbolic};
