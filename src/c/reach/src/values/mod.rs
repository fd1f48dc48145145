//! The domain of explicit values.

mod prefixes;
mod state;

pub(crate) use prefixes::ValuePath;
pub(crate) use state::{Place, Tracked, Tracking, Transfer, Values};
