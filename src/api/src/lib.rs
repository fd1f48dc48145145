//! Request in, report out: everything that the page and the command line call.

pub mod engines;
mod language;
pub mod link;
mod memory;
mod migration;
mod options;
#[cfg(feature = "all-engines")]
mod report;
mod request;
mod run;
mod symbols;
mod timeline;

#[cfg(feature = "all-engines")]
pub use engines::compare::{Comparison, comparison_table};
pub use language::Language;
pub use memory::Memory;
pub use options::Options;
#[cfg(feature = "all-engines")]
pub use report::Report;
pub use request::{Choice, EngineKind, Program, Request};
pub use run::{Phase, Run, Status};
pub use symbols::Symbol;
pub use timeline::{Landmark, Mark, Move, Place};
