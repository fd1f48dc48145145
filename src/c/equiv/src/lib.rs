//! Regression verification: can a new version of a C program take the place of the old one?
//!
//! The `rules` show that it can, one pair of functions at a time. The [`search`] shows that it
//! cannot, by running both. Neither relies on the other.

mod align;
mod budgets;
mod calls;
mod case;
mod comparison;
mod encode;
pub mod event;
mod example;
mod goal;
pub mod model;
mod oracle;
mod outside;
mod pairs;
pub mod prepare;
pub mod proof;
mod question;
mod ranking;
mod rules;
pub mod search;
mod summary;
mod termination;

pub use case::{Case, Difference, Doubt, Finding};
pub use comparison::{Comparison, Rejection, StepContent};
pub use example::Example;
pub use pairs::{PairState, Pairs};
pub use question::Question;

/// These keep the order of insertion, so that runs repeat exactly.
pub type Map<Key, Value> = indexmap::IndexMap<Key, Value, rustc_hash::FxBuildHasher>;
pub type Set<Item> = indexmap::IndexSet<Item, rustc_hash::FxBuildHasher>;
