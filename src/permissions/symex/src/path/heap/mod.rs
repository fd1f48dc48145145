//! The heap: chunks `r.f ↦ v # p` for fields, predicates and wands, single or quantified.
//!
//! Its operations find, add and remove permission with the decider's help. They prove no
//! obligation: where one is needed, they hand its goal to the rule that called them.

pub mod add;
pub mod chunk;
pub mod footprint;

pub mod join;
pub mod lookup;
pub mod range;
pub mod read;
pub mod separation;
pub mod snapshot;
pub mod table;
pub mod update;
pub mod withdrawal;
