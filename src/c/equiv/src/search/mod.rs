//! Looks for a difference by running both versions on concrete inputs, under all schedules.

mod bench;
mod console;
mod inputs;
mod outputs;
mod printing;
mod sampler;
mod trials;
mod witness;

pub use bench::{Bench, Gap, Runs, Way};
pub use inputs::{Field, Form, Input, Value};
pub use outputs::{Cell, End, Outcome, Seen};
pub use trials::{Determinism, Search};
pub use witness::{Claim, Witness};
