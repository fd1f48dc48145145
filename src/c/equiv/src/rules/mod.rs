//! The proof rules, one to a file. Each takes a pair of functions, `f` and `f′`.
//!
//! `f ⊑ f′` is what they conclude: on every input on which `f` is defined, `f′` is defined too,
//! ends exactly if `f` does, and has the same outputs. For the partial question, only inputs on
//! which both end are meant. A premise that fails says nothing about the programs.

pub mod environments;
pub mod in_step;
pub mod mutual_termination;
pub mod product;
pub mod streams;
pub mod unchanged;
pub mod unrolling;
