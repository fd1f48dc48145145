//! Verification-condition generation for the permission language.
//!
//! A member is encoded in passive form, its weakest precondition is one formula, and Z3 is asked
//! about that formula once, and once more for each error.

mod consequences;
mod encode;
mod formula;
mod passive;
mod proof;
mod search;
mod shorten;
mod verification;
pub mod view;

pub use verification::{Record, Settings, Verification};
