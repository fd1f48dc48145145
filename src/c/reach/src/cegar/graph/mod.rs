//! The abstract reachability graph (ARG), and how it grows.
//!
//! A node stands at a loop head, or at the entry of a recursive function. It knows explicit values
//! and the truth of predicates. Between two nodes lies a loop-free *block*, as in Beyer, Cimatti,
//! Griggio, Keremoglu and Sebastiani, *Software Model Checking via Large-Block Encoding*
//! (FMCAD 2009).

mod abstraction;
pub mod arg;
pub(crate) mod block;
pub mod explorer;
