//! Random inputs for concrete runs.

use fastrand::Rng;
use heaplight_c::{AddressSpace, EdgeId, Program, Scalar, VariableId};
use heaplight_c_semantics::machine::{Chooser, Machine};
use rustc_hash::FxHashSet;

use crate::budgets::Budgets;
use crate::program::Classes;

/// Chooses the inputs of one run after another. The seed is fixed, so runs repeat.
pub(super) struct Generator {
    pub random: Rng,
    /// The inputs that the run starts with, last first.
    pub given: Vec<u64>,
    pub distribution: Distribution,
    pointers: u64,
    pub kinds: StateKinds,
}

/// Two states are of one kind if each watched variable lies alike among the literals that it meets.
#[derive(Default)]
pub(super) struct StateKinds {
    pub watched: Vec<(VariableId, Vec<i128>)>,
    seen: FxHashSet<u64>,
    /// How many choices this run had made whenever it read an input in a new kind of state.
    pub new: Vec<usize>,
}

impl StateKinds {
    fn note(&mut self, program: &Program, machine: &Machine, edge: EdgeId) {
        if self.watched.is_empty() || self.seen.len() > Budgets::STATE_KINDS {
            return;
        }
        let mut kind = u64::from(edge.0);
        for (variable, literals) in &self.watched {
            let number = program[*variable].scalar.number(machine.variable(*variable).unwrap_or(0));
            let place = literals.binary_search(&number).map_or_else(|gap| 2 * gap, |at| 2 * at + 1);
            kind = kind.wrapping_mul(0x100_0000_01b3).wrapping_add(place as u64);
        }
        if self.seen.insert(kind) {
            self.new.push(machine.choices.len());
        }
    }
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
        Generator {
            random: Rng::with_seed(seed),
            given: Vec::new(),
            distribution,
            pointers: 0,
            kinds: StateKinds::default(),
        }
    }

    /// Draws the distribution of the next run.
    pub fn start_run(&mut self, ranges: &[u64]) {
        self.given.clear();
        self.kinds.new.clear();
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

    /// Null, or a pointer into memory that the environment owns.
    fn pointer(&mut self, space: AddressSpace) -> u64 {
        let first = space.first_foreign_region();
        self.pointers = (self.pointers + self.random.u64(1..=4)) % (space.regions() - first);
        let is_null = self.random.u64(..64) < self.distribution.zero;
        if is_null {
            0
        } else {
            space.start_of(first + self.pointers) + (space.margin() / 2).min(1 << 10)
        }
    }
}

impl Chooser for RandomInputs<'_> {
    fn input(&mut self, machine: &Machine, edge: EdgeId, scalar: Scalar) -> Option<u64> {
        let generator = &mut *self.generator;
        generator.kinds.note(self.program, machine, edge);
        Some(match (generator.given.pop(), self.program[edge].action.target()) {
            (Some(given), _) => given,
            (_, Some(target)) if self.program[target].pointee_size.is_some() => {
                generator.pointer(self.program.space())
            }
            (_, Some(target)) if scalar.bits > 1 => generator.number(self.classes.literals(target)),
            _ => u64::from(generator.random.u64(..16) > generator.distribution.zero),
        })
    }

    fn memory(&mut self, _: u64, scalar: Scalar) -> Option<u64> {
        let generator = &mut *self.generator;
        Some(match generator.given.pop() {
            Some(given) => given,
            None if scalar == self.program.pointer && generator.random.u64(..8) > 0 => {
                generator.pointer(self.program.space())
            }
            None => generator.number(&[]),
        })
    }
}
