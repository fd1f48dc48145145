//! What makes the rules faster or prove more, without being needed to understand them.

pub(crate) mod joins;
pub(crate) mod unrolling;
