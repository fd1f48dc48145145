//! Can a run of a C program reach an error?
//!
//! [`cegar`] answers by abstraction refinement with sliced prefixes. The searches of the
//! [`portfolio`] take turns with it, and [`Analysis`] collects what they find.

mod analysis;
mod budgets;
mod bug;
pub mod cegar;
mod decision;
mod finding;
mod linear;
pub mod portfolio;
pub mod program;
pub mod replay;
pub mod session;
mod settings;
mod task;
pub mod values;
mod z3;

pub use analysis::{Analysis, Attempt};
pub use budgets::Budgets;
pub use bug::{Bug, Leap};
pub use finding::{Doubt, Fact, Finding, Method, Proof, Range};
pub use session::{Event, Pick};
pub use settings::{Domain, Selection, Settings};
pub use task::Task;
