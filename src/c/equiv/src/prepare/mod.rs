//! The model as the rules need it, with what they must know about each function and variable.

mod constants;
mod footprints;
mod halts;
mod locks;
mod prepared;
mod reads;
mod references;
mod sharing;
mod tail_calls;

pub use constants::Constants;
pub use footprints::{Footprint, Hidden};
pub use halts::{ABORTED, EXCLUDED, EXITED, FAILED_ASSERTION};
pub use locks::address_of;
pub use prepared::Prepared;
pub use tail_calls::turn_into_loop;
