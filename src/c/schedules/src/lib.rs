//! Runs a C program on the concrete machine under all schedules of its threads, and with all of its
//! own choices. [`ThreadCheck`] looks for errors in that way, and a comparison of two programs for outputs.

mod budgets;
mod check;
mod endless;
mod explore;
mod reduction;
mod runner;
mod samples;
mod walks;
mod world;

pub use check::{Bug, Doubt, Standing, ThreadCheck, ThreadStep};
pub use explore::{Explorer, Reached};
pub use runner::{Data, Ending, Event, Log, Move, Node, Runner};
pub use world::World;

/// These keep the order of insertion, so that runs repeat exactly.
type Map<Key, Value> = indexmap::IndexMap<Key, Value, rustc_hash::FxBuildHasher>;
type Set<Item> = indexmap::IndexSet<Item, rustc_hash::FxBuildHasher>;
