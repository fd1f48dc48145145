//! All that the rules stand on: the state of a path, its heap, its decider and its recorder.
//!
//! Only code in here can add a path condition freely. The rules are outside, and must show a
//! [`licence::Licence`] for each fact and each chunk that they add.

pub mod branching;
pub mod compression;
pub mod decider;
pub mod events;
pub mod heap;
pub mod licence;
pub mod obligations;
pub mod recorder;
pub mod running;
pub mod scope;
pub mod site;
pub mod state;
pub mod store;
pub mod symbols;
