//! Runs a function symbolically, with its branches merged, from one cut to the next ones.
//!
//! This is the talk's `[f]`: reads of shared data and the results of calls come from uninterpreted
//! functions that both versions share, and what other threads could see goes into a stream.

mod actions;
mod calls;
mod encoder;
mod events;
mod memory;
mod printing;
mod segment;
mod setting;
mod sources;
mod walk;

pub use memory::{is_within, object_number};
pub use segment::{Call, Cut, LoopHead, Segment, State};
pub use setting::{Calls, Knowledge, Setting, substitute};
pub use sources::possible_values;
