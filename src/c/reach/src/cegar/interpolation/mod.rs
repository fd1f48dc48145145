//! Craig interpolation. Cut an infeasible path into the moves `A` before a position and the moves
//! `B` behind it. An interpolant is a formula `I` such that
//!
//! ```text
//! A implies I,    I and B contradict each other,    I uses only the variables of both.
//! ```
//!
//! Linear paths get their interpolants from Farkas' lemma, and all others from weakest
//! preconditions.

mod condition;
mod constraints;
mod farkas;
pub mod formula;
pub(crate) mod generalise;
pub(crate) mod tidy;
pub(crate) mod weakest;
