//! Proofs that hold only because what they assume is contradictory.

mod coverage;
mod declarations;
mod kinds;

pub use coverage::Coverage;
pub(crate) use declarations::of_declarations;
pub use kinds::Vacuity;
