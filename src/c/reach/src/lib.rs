//! Reachability in C by counterexample-guided abstraction refinement, with sliced prefixes and
//! refinement selection.

mod analysis;
mod cegar;
mod machine;
mod predicates;
mod program;
mod random;
mod record;
mod search;
mod settings;
mod symbolic;
mod task;
mod values;
pub mod view;

pub use analysis::{Analysis, Method};
pub use cegar::Pick;
pub use record::Event;
pub use settings::{Domain, Selection, Settings};
