//! Random inputs for concrete runs.

use fastrand::Rng;
use heaplight_c::{EdgeId, Program, Scalar};

use crate::machine::Chooser;
use crate::program::Classes;

/// Chooses the inputs of one run after another. The seed is fixed, so runs repeat.
pub(super) struct Generator {
    pub random: Rng,
    /// The inputs that the run starts with, last first.
    pub given: Vec<u64>,
    pub distribution: Distribution,
    pointers: u64,
}

/// An input is 0, or a number drawn from a range, or else one of the literals that the program
/// compares it with.
#[derive(Clone, Copy)]
pub(super) struct Distribution {
    /// The chances of the first two, out of 16.
    zero: u64,
    drawn: u64,
    /// The largest magnitude that is drawn.
    range: u64,
}

/// A generator at work on a program.
pub(super) struct RandomInputs<'a> {
    pub program: &'a Program,
    pub classes: &'a Classes,
    pub generator: &'a mut Generator,
}

/// Unlike `Rng::choice`, this does not depend on the width of `usize`.
pub(super) fn pick<T: Copy>(random: &mut Rng, items: &[T]) -> T {
    items[random.u32(..items.len() as u32) as usize]
}

impl Generator {
    /// Ranges that keep loops short.
    pub const SMALL_RANGES: &[u64] = &[2, 4, 8, 16, 40];
    pub const ALL_RANGES: &[u64] = &[2, 4, 8, 16, 40, 256, 1 << 16, u64::MAX];

    pub fn new(seed: u64) -> Generator {
        let distribution = Distribution { zero: 4, drawn: 2, range: 8 };
        Generator { random: Rng::with_seed(seed), given: Vec::new(), distribution, pointers: 0 }
    }

    /// Draws the distribution of the next run.
    pub fn start_run(&mut self, ranges: &[u64]) {
        self.given.clear();
        self.distribution = Distribution {
            zero: pick(&mut self.random, &[0, 0, 1, 2, 4, 8, 8, 12]),
            drawn: pick(&mut self.random, &[0, 0, 1, 2, 8, 14]),
            range: pick(&mut self.random, ranges),
        };
        self.pointers = 0;
    }

    fn number(&mut self, literals: &[i128]) -> u64 {
        let Distribution { zero, drawn, range } = self.distribution;
        let random = &mut self.random;
        if random.u64(..16) < zero {
            return 0;
        }
        if literals.iter().all(|&literal| literal == 0) || random.u64(..16) < drawn {
            let size = random.u64(1..=range);
            return if random.u64(..6) == 0 { size.wrapping_neg() } else { size };
        }
        let nudge = if random.u64(..8) < drawn.min(4) { pick(random, &[1, -1]) } else { 0 };
        (pick(random, literals) + nudge) as u64
    }

    fn pointer(&mut self) -> u64 {
        self.pointers = (self.pointers + self.random.u64(1..=64)) % 4096;
        let is_null = self.random.u64(..64) < self.distribution.zero;
        if is_null { 0 } else { 0x9000_0000 + (self.pointers << 18) }
    }
}

impl Chooser for RandomInputs<'_> {
    fn input(&mut self, edge: EdgeId, scalar: Scalar) -> u64 {
        let generator = &mut *self.generator;
        match (generator.given.pop(), self.program[edge].action.target()) {
            (Some(given), _) => given,
            (_, Some(target)) if self.program[target].pointee_size.is_some() => generator.pointer(),
            (_, Some(target)) if scalar.bits > 1 => generator.number(self.classes.literals(target)),
            _ => u64::from(generator.random.u64(..16) > generator.distribution.zero),
        }
    }

    fn memory(&mut self, _: u64, scalar: Scalar) -> u64 {
        let generator = &mut *self.generator;
        match generator.given.pop() {
            Some(given) => given,
            None if scalar == self.program.pointer && generator.random.u64(..8) > 0 => {
                generator.pointer()
            }
            None => generator.number(&[]),
        }
    }
}
