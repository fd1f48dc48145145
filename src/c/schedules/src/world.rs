//! What lies outside a program: the text that it reads, and the text that it has printed.

use std::hash::Hash;

use heaplight_c::{EdgeId, InputSource, Program};
use heaplight_c_semantics::machine::Machine;

/// It is part of each state. Inputs that it does not decide are choices of the program.
pub trait World: Clone + Eq + Hash {
    fn decides(source: &InputSource) -> bool;

    /// None leaves the value unknown.
    fn answer(&mut self, source: &InputSource) -> Option<u64>;

    /// The edge calls the world. False if the run cannot be followed through that call.
    fn hear(&mut self, program: &Program, machine: &Machine, edge: EdgeId) -> bool;

    /// Whether it will give the answers that the earlier world would have given.
    fn answers_like(&self, earlier: &Self) -> bool;
}

/// A world that may answer anything, and remembers nothing.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Open;

impl World for Open {
    fn decides(_: &InputSource) -> bool {
        false
    }

    fn answer(&mut self, _: &InputSource) -> Option<u64> {
        None
    }

    fn hear(&mut self, _: &Program, _: &Machine, _: EdgeId) -> bool {
        true
    }

    fn answers_like(&self, _: &Open) -> bool {
        true
    }
}
