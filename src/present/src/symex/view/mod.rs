//! What the page shows of a run.

mod chunks;
mod formula;
mod grid;
mod handover;
mod latex;
pub(super) mod naming;
mod outline;
mod paths;
mod picture;
mod probe;
mod step;
mod types;

pub use outline::{Outline, OutlineLine};
pub use picture::{Object, Picture, Piece};
pub use probe::{Moved, Probe, Value};
pub use types::*;
