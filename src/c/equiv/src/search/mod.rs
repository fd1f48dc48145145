//! Runs both versions on concrete inputs, under all schedules.

mod choices;
mod explore;
mod inputs;
mod machine;
mod memory;
mod outputs;
mod printing;
mod state;
mod step;

pub use choices::{is_from_outside, is_scan};
pub use explore::Exploration;
pub use inputs::{Input, Inputs};
pub use machine::Machine;
pub use outputs::Output;
pub use step::{Event, LONGEST_LOG};

use crate::model::Both;

/// An input, and an output that only one version is seen to produce for it.
pub struct Witness {
    pub input: Input,
    /// The version that produces it.
    pub side: usize,
    pub output: Output,
    pub explorations: Both<Exploration>,
    /// Why the other version's runs could not all be followed. Then this is only a candidate.
    pub doubt: Option<String>,
}

impl Machine {
    pub fn explore_both(&self, input: &Input, fuel: u64) -> Both<Exploration> {
        [0, 1].map(|side| self.explore(side, input, fuel))
    }

    /// Gives the explorations back if they do not tell the versions apart.
    pub fn tell_apart(
        &self,
        input: &Input,
        explorations: Both<Exploration>,
    ) -> Result<Box<Witness>, Box<Both<Exploration>>> {
        let lone = |side: usize| {
            let other = &explorations[1 - side];
            // Without threads, an input on which one version never ends is no difference.
            let is_comparable = self.has_threads || !other.outputs.is_empty();
            let output = explorations[side]
                .outputs
                .keys()
                .find(|output| is_comparable && !other.may_give(output))?;
            Some((other.gap.clone(), side, output.clone()))
        };
        match [lone(0), lone(1)].into_iter().flatten().min_by_key(|(doubt, ..)| doubt.is_some()) {
            Some((doubt, side, output)) => {
                Ok(Box::new(Witness { input: input.clone(), side, output, explorations, doubt }))
            }
            None => Err(Box::new(explorations)),
        }
    }
}
