//! The refinement loop: explore under a precision, find an error path, refine, and go on.
//!
//! A node of the graph stands at a loop head, or at the entry of a recursive function. It knows
//! explicit values and the truth of predicates; a domain is the kind of fact that refinements may
//! add. Between nodes lie blocks, which are loop-free.

mod block;
mod choice;
mod explore;
mod graph;
mod precision;
mod prefix;
mod refine;
mod select;

pub(crate) use block::{Block, BlockFormula};
pub use choice::Pick;
pub(crate) use explore::Cegar;
pub(crate) use graph::{Graph, NodeId};
pub(crate) use precision::{Cube, Precision};
pub use prefix::Score;
pub(crate) use prefix::{Interpolants, Need, Path, Prefix};
pub(crate) use refine::{Basis, Refinement};
