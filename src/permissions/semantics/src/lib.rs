//! What the permission language means, whichever engine verifies it: its pure operators, its control
//! flow, the order of its members, what each may assume of the others, and the errors they can have.

mod agenda;
mod calls;
mod dependencies;
mod errors;
mod findings;
mod fixed_heap;
mod flow;
mod member;
mod premises;
mod pure;
mod remarks;
mod termination;
mod vacuity;

pub use agenda::{Agenda, Assignment, Overview, Reuse, Shared, Task, Work};
pub use calls::Calls;
pub use errors::{Attempt, AttemptKind, Obstacle, Reason};
pub use findings::Findings;
pub use flow::{Enclosure, Flow, Instruction, Loop, LoopId, Node, NodeId};
pub use member::Member;
pub use premises::Premises;
pub use pure::{Demand, Pure};
pub use remarks::Remarks;
pub use termination::{Limit, Measure};
pub use vacuity::{Coverage, Vacuity};
