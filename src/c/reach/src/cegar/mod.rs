//! Counterexample-guided abstraction refinement (CEGAR), with refinement selection.
//!
//! Start at [`algorithm`], which calls the other modules in this order:
//!
//! | Module | Job |
//! |---|---|
//! | [`graph`] | explores the abstract reachability graph (ARG) under a [`precision`] |
//! | [`feasibility`] | decides whether a real run follows an error [`path`] |
//! | [`slicing`] | extracts the path's infeasible sliced prefixes, in each of the [`domains`] |
//! | [`interpolation`] | explains each [`prefix`] by a sequence of interpolants |
//! | [`selection`] | picks one prefix |
//! | [`refinement`] | adds its interpolants to the precision |

pub mod algorithm;
pub mod domains;
pub mod feasibility;
pub mod graph;
pub mod interpolation;
pub mod observer;
pub mod path;
pub mod precision;
pub mod prefix;
pub mod refinement;
pub mod selection;
pub mod slicing;

pub use algorithm::Cegar;
