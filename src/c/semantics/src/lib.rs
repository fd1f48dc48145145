//! What the actions of a control-flow automaton mean, for every C engine.
//!
//! The [`machine`] runs them on concrete values. It defines the meaning, and shares no reasoning
//! with the provers, so a bug that it replays is real.

mod loops;
pub mod machine;

pub use loops::Loops;
