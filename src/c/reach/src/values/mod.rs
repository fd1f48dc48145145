//! The domain of explicit values.

mod state;

pub use state::{Place, Tracked, Tracking, Transfer, Values, pointer_to};
