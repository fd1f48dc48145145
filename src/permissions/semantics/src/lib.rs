//! What the permission language means, whichever engine verifies it: its pure operators, its control
//! flow, the order of its members and the errors that they can have.

mod agenda;
mod calls;
mod dependencies;
mod errors;
mod flow;
mod members;
mod pure;

pub use agenda::{Agenda, Overview, Reuse, Shared, Task, Work};
pub use calls::Calls;
pub use errors::{Attempt, AttemptKind, Reason};
pub use flow::{Enclosure, Flow, Instruction, Loop, LoopId, Node, NodeId};
pub use members::{Findings, Member};
pub use pure::{Demand, Pure};
