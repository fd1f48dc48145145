//! Makes a counterexample easier to reproduce: characters that can be typed, and the choices that a
//! program compiled with GCC makes. A change is kept only if the run still reaches the same error.

use heaplight_c::{Action, InputSource, Program, Read};

use super::{Choice, Counterexample, Machine, Origin, Stop, Witness};

/// The byte that GCC's `-ftrivial-auto-var-init=pattern` fills variables with.
pub const UNINITIALISED_BYTE: u8 = 0xFE;

/// For all attempts together.
const MOST_STEPS: u64 = 1_000_000;

impl Choice {
    pub fn source<'p>(&self, program: &'p Program) -> &'p InputSource {
        match self.origin {
            Origin::Input(edge) if let Action::Input { source, .. } = &program[edge].action => {
                source
            }
            _ => &InputSource::Uninitialised,
        }
    }

    /// The values to try in its place, the best first.
    fn better_values(&self, program: &Program) -> &'static [u64] {
        let is_typable = matches!(self.scalar.number(self.value), -1 | 10 | 32..=126);
        match self.source(program) {
            InputSource::Stdin(Read::Byte) if !is_typable => &[b'a' as u64, 10, 32, b'0' as u64],
            InputSource::Allocation | InputSource::Order if self.value != 0 => &[0],
            InputSource::ArgumentCount if self.value != 1 => &[1, 2, 3, 4],
            _ => &[],
        }
    }
}

impl Machine {
    /// For a run without threads, on fast code.
    pub fn tidy(&mut self, program: &Program, mut best: Counterexample) -> Counterexample {
        let limit = self.steps + MOST_STEPS;
        let is_uninitialised =
            |choice: &Choice| *choice.source(program) == InputSource::Uninitialised;
        for byte in [UNINITIALISED_BYTE, 0] {
            let filled = |choice: &Choice| match is_uninitialised(choice) {
                true => u64::from_le_bytes([byte; 8]),
                false => choice.value,
            };
            if best.choices.iter().any(is_uninitialised)
                && let Some(same) =
                    self.attempt(program, &best, best.choices.iter().map(filled).collect(), limit)
            {
                best = same;
                break;
            }
        }
        let mut index = 0;
        while index < best.choices.len() && self.steps < limit {
            for &value in best.choices[index].better_values(program) {
                let mut values: Vec<_> = best.choices.iter().map(|choice| choice.value).collect();
                values[index] = value;
                if let Some(same) = self.attempt(program, &best, values, limit) {
                    best = same;
                    break;
                }
            }
            index += 1;
        }
        best
    }

    fn attempt(
        &mut self,
        program: &Program,
        known: &Counterexample,
        values: Vec<u64>,
        limit: u64,
    ) -> Option<Counterexample> {
        self.restart(program);
        self.steps += values.len() as u64;
        let fuel = limit.saturating_sub(self.steps) / 4;
        let stop = self.run(program, &mut Witness::new(values, None), fuel);
        let is_same = stop == Stop::Error(known.error) && self.choices.len() <= known.choices.len();
        is_same.then(|| self.counterexample(known.error))
    }
}
