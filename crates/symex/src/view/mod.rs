//! What the page shows of a run.

mod chunks;
mod paths;
mod step;
mod types;

pub use types::*;
