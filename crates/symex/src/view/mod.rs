//! What the page shows of a run.

mod types;

pub use types::*;
