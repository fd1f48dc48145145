//! What the page shows of a run.

mod chunks;
mod formula;
mod grid;
mod handover;
mod latex;
mod naming;
mod outline;
mod paths;
mod picture;
mod probe;
mod step;
mod types;

pub(crate) use naming::Naming;
pub use outline::{Outline, OutlineLine};
pub use picture::Picture;
pub use probe::{Moved, Probe, Value};
pub use types::*;
