//! Turns the choices that a prover proposes into a run that has really reached an error.

use std::collections::BTreeMap;

use heaplight_c::{EdgeId, Program, Scalar};

use super::{BUDGETS, Cause, Chooser, Machine, Misuse, Stop};

/// The choices of one run. Those that it lacks are zero.
#[derive(Clone, Debug, Default)]
pub struct Witness {
    inputs: Vec<u64>,
    /// The first contents of memory, by address. Without this, memory takes its turn among the inputs.
    memory: Option<BTreeMap<u64, u8>>,
    used: usize,
}

/// A run that has reached an error.
#[derive(Clone, Debug)]
pub struct Counterexample {
    pub choices: Vec<Choice>,
    pub error: EdgeId,
    /// For an invalid access or `free`, what was wrong with the pointer.
    pub misuse: Option<Misuse>,
}

#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub origin: Origin,
    pub scalar: Scalar,
    pub value: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Input(EdgeId),
    Memory(u64),
}

impl Witness {
    pub fn new(inputs: Vec<u64>, memory: Option<BTreeMap<u64, u8>>) -> Witness {
        Witness { inputs, memory, used: 0 }
    }

    fn next(&mut self) -> u64 {
        self.used += 1;
        self.inputs.get(self.used - 1).copied().unwrap_or_default()
    }
}

impl Chooser for Witness {
    fn input(&mut self, _: &Machine, _: EdgeId, _: Scalar) -> Option<u64> {
        Some(self.next())
    }

    fn memory(&mut self, address: u64, scalar: Scalar) -> Option<u64> {
        let Some(bytes) = &self.memory else { return Some(self.next()) };
        let byte = |index| bytes.get(&(address + index)).copied().unwrap_or_default();
        Some((0..scalar.bytes()).rev().fold(0, |value, index| value << 8 | u64::from(byte(index))))
    }
}

impl Counterexample {
    pub fn witness(&self) -> Witness {
        Witness::new(self.choices.iter().map(|choice| choice.value).collect(), None)
    }
}

impl Machine {
    /// Runs a witness on fast code, and says why if it reaches no error.
    pub fn replay(
        &mut self,
        program: &Program,
        mut witness: Witness,
    ) -> Result<Counterexample, Cause> {
        self.restart(program);
        match self.run(program, &mut witness, BUDGETS.steps) {
            Stop::Error(error) => Ok(self.counterexample(error)),
            Stop::Undefined(edge) => Err(Cause::Undefined(edge)),
            Stop::Lost(cause) => Err(cause),
            _ => Err(Cause::Diverged),
        }
    }

    /// The run so far, which has stopped at this error.
    pub fn counterexample(&self, error: EdgeId) -> Counterexample {
        Counterexample { choices: self.choices.clone(), error, misuse: self.misuse }
    }
}
