//! Symbolic execution of the permission language.
//!
//! A [`Verification`] gives each member an executor of its own, which runs one instruction of one
//! path at a time. `rules` has a file for each kind of syntax. The rules reach chunks only through
//! `heap`, and the Prover only through `prove`.

mod executor;
pub mod explain;
mod heap;
mod join;
mod names;
mod options;
mod prove;
mod record;
mod rules;
mod scope;
mod state;
mod verification;
pub mod view;

pub use options::{Settings, Techniques};
pub use record::Record;
pub use verification::Verification;
