//! Hash-consed terms, their simplifier and their printers.
//!
//! Terms are made only through [`Terms::make`] and its shorthands, which simplify as they build.

mod build;
mod linear;
mod operator;
mod print;
mod simplify;
mod sort;
mod terms;
mod traverse;
mod triggers;

pub use linear::Linear;
pub use operator::{BitOperator, CollectionOperator, Op};
pub use print::subscript;
pub use simplify::bits::{signed, truncate};
pub use sort::{Compound, CompoundId, Sort};
pub use terms::{Node, Notation, Signature, Symbol, Term, Terms};

pub type Rational = num_rational::BigRational;
