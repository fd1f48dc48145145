//! What the page shows of a run.

mod chunks;
mod paths;
mod probe;
mod step;
mod types;

pub use probe::{Moved, Probe, Value};
pub use types::*;
