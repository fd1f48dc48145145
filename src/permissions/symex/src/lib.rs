//! Symbolic execution of the permission language.
//!
//! A [`Verification`] gives each member an [`Executor`], which runs one instruction of one path at a
//! time. Start reading in `rules`, which has `produce`, `consume`, `eval` and `exec`. They stand on
//! [`path`]: the state, the heap, the decider and the recorder.

mod accelerators;
mod budgets;
mod examiner;
mod executor;
mod halt;

mod options;
pub mod path;
mod rules;
mod verification;

pub use examiner::{Examiner, Trial};
pub use executor::Executor;
pub use halt::{Halt, Run};
pub use options::{Settings, Shared, Techniques};
pub use path::decider::knowledge::Why;
pub use path::decider::questions::{Purpose, Question};
pub use path::events::{Ending, Event, Failure, StepKind};
pub use path::heap::chunk::{Chunk, Claim, Heap};
pub use path::recorder::Record;
pub use path::state::Checkpoint;
pub use path::store::Store;
pub use path::symbols::Symbols;
pub use verification::Verification;
