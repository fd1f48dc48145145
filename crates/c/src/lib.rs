//! The C front end: from text to control-flow automata that keep their source spans.

mod ir;
mod options;

pub use ir::*;
pub use options::{DataModel, Options, Purpose};
