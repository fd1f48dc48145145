//! The rules of symbolic execution, by kind of syntax.
//!
//! `members` and `control` call `statements`, which calls `assertions` and `expressions`. Those two
//! call each other, as an expression can unfold a predicate or apply a function.

mod access;
mod assertions;
mod control;
mod expressions;
mod footprint;
mod functions;
mod joining;
mod literals;
mod members;
mod narration;
mod package;
mod predicates;
mod quantifiers;
mod statements;
mod wands;

pub(crate) use functions::Dormant;
pub(crate) use joining::has_too_many_paths;
pub(crate) use wands::Packaged;
