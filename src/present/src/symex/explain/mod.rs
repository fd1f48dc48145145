//! Answers questions about a recorded run: why a step fails, what a proof needed, what holds in a
//! state, and what verifies only because it is unreachable.
//!
//! None of this changes the run. Each question is put to an examiner, which shares the member's
//! terms and starts from a recorded state.

mod case;
mod clauses;
mod failure;
mod fixes;
mod question;
mod support;
mod types;
mod unproven_state;
mod values;
mod whereabouts;

pub use types::*;
