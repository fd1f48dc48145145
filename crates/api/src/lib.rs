//! Request in, report out: everything that the page and the command line call.

pub mod course;
pub mod engines;
mod language;
pub mod link;
mod options;
mod report;
mod request;
mod run;
mod timeline;
#[cfg(target_arch = "wasm32")]
mod wasm;

pub use engines::compare::{Comparison, comparison_table};
pub use language::Language;
pub use options::Options;
pub use report::Report;
pub use request::{Choice, EngineKind, Program, Request};
pub use run::{Phase, Run, Status};
pub use timeline::{Landmark, Move, Place};
