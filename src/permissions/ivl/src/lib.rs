//! The typed permission language that Viper and Chalice lower to, and that both engines verify.
//!
//! A program here is resolved, well typed and monomorphic, and has no macros. Within a member, no
//! variable hides another one of the same name. Spans point at what the user wrote. A statement or
//! an assertion with an empty span is bookkeeping, and shows no step unless it fails.

mod assertion;
mod build;
mod cycles;
mod expression;
mod hash;
mod program;
mod statement;
mod visit;
mod written;

pub use assertion::*;
pub use build::At;
pub use cycles::Cycles;
pub use expression::*;
pub use program::*;
pub use statement::*;
pub use visit::Part;
pub use written::*;
