//! Runs a program on concrete inputs. Every counterexample has been run here to its error.
//!
//! The machine marks each value that is only approximated, and gives up on a run whose course
//! depends on one, or that makes an invalid access.

mod actions;
mod code;
mod memory;
mod run;

use std::collections::BTreeMap;

use heaplight_c::{EdgeId, Scalar};

pub use code::Code;
pub use run::{End, Machine};

/// Makes the choices that a program leaves open.
pub trait Chooser {
    fn input(&mut self, edge: EdgeId, scalar: Scalar) -> u64;

    /// The contents of memory that nothing has written.
    fn memory(&mut self, address: u64, scalar: Scalar) -> u64;
}

/// The choices of one run. Those that it lacks are zero.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    pub inputs: Vec<u64>,
    /// Without this, memory takes its turn among the inputs.
    pub memory: Option<BTreeMap<u64, u8>>,
    used: usize,
}

/// A run that has reached the error.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub choices: Vec<Choice>,
    pub error: EdgeId,
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub origin: Origin,
    pub scalar: Scalar,
    pub value: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Input(EdgeId),
    Memory(u64),
}

impl Witness {
    fn next(&mut self) -> u64 {
        self.used += 1;
        self.inputs.get(self.used - 1).copied().unwrap_or_default()
    }
}

impl Chooser for Witness {
    fn input(&mut self, _: EdgeId, _: Scalar) -> u64 {
        self.next()
    }

    fn memory(&mut self, address: u64, scalar: Scalar) -> u64 {
        let Some(bytes) = &self.memory else { return self.next() };
        let byte = |index| bytes.get(&(address + index)).copied().unwrap_or_default();
        (0..scalar.bytes()).rev().fold(0, |value, index| value << 8 | u64::from(byte(index)))
    }
}

impl Counterexample {
    pub fn witness(&self) -> Witness {
        let inputs = self.choices.iter().map(|choice| choice.value).collect();
        Witness { inputs, ..Witness::default() }
    }
}
