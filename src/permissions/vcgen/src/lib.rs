//! Verification-condition generation for the permission language.
//!
//! A member is encoded in passive form, its weakest precondition is one formula, and Z3 is asked
//! about that formula once, and once more for each error.

mod budgets;
mod consequences;
mod encode;
mod formula;
mod outline;
mod passive;
mod proof;
mod reachability;
mod search;
mod settings;
mod shorten;
mod verification;
mod weakest_precondition;

pub use outline::Outline;
pub use passive::{Command, Passive, Rule};
pub use proof::Proof;
pub use settings::{Record, Settings};
pub use verification::Verification;
