//! What the actions of a control-flow automaton mean, for every C engine.
//!
//! The [`machine`] runs them on concrete values. It defines the meaning, and shares no reasoning
//! with the provers, so a bug that it replays is real. The provers run them on terms, with
//! [`symbolic::execute`].

mod aliasing;
mod allocator;
mod loops;
pub mod machine;
pub mod symbolic;

pub use aliasing::Aliasing;
pub use allocator::Allocator;
pub use loops::Loops;
