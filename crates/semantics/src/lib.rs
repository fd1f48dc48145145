//! What the permission language means, whichever engine verifies it: its pure operators, its control
//! flow, the order of its members and the errors that they can have.

mod calls;
mod errors;
mod flow;
mod members;
mod pure;

pub use calls::Calls;
pub use errors::{Attempt, AttemptKind, Reason};
pub use flow::{Enclosure, Flow, Instruction, Loop, LoopId, Node, NodeId};
pub use members::{Findings, Member, outcome};
pub use pure::{Demand, Pure};
