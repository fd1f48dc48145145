//! The decider keeps the path conditions, answers questions about them and makes new symbols.

pub mod assume;
pub mod hypothesis;
pub mod knowledge;
pub mod lemmas;
pub mod literals;
pub mod names;
pub mod questions;
pub mod replay;
