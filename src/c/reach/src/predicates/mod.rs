//! The domain of predicates: Boolean abstraction of blocks, sliced prefixes and Craig interpolants.

mod abstraction;
mod craig;
mod formula;
mod interpolate;
mod parse;
mod prefixes;
mod tidy;

pub(crate) use abstraction::Abstraction;
pub use craig::Condition;
pub(crate) use craig::{audit, check_typed};
pub(crate) use formula::{Formula, atoms, literal};
pub(crate) use interpolate::nearby_atoms;
pub(crate) use parse::parse;
pub(crate) use prefixes::{Feasibility, PathFormula};
