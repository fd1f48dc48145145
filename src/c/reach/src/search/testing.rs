//! Runs the program on generated inputs. A run that takes a new branch is varied further.

use std::rc::Rc;

use heaplight_c::{EdgeId, Program, Scalar};
use heaplight_solver::Interrupt;

use crate::machine::{Chooser, End, Machine};
use crate::program::Classes;
use crate::random::Random;
use crate::task::{EVEN, Finding, Proof, Search, Task};

const STEPS_PER_SLICE: u64 = 300_000;
const LONGEST_SEED: usize = 2000;
const MOST_SEEDS: usize = 50_000;
const MOST_WATCHED: usize = 48;
const NEW_CHOICES: usize = 16;
const SHORT_RUN: u64 = 30_000;
/// A run that reads no input for this long is worth following to its end.
const QUIET: u64 = 100_000;

pub(crate) struct Testing {
    /// One strand of short runs, and one whose runs get ever more time.
    strands: [Strand; 2],
    long_run: u64,
    /// The inputs that led to new branches.
    branches: Vec<Seed>,
    /// The inputs that led to new kinds of state, and how many of them have been taken up.
    states: Vec<Seed>,
    states_tried: usize,
    /// The steps before the first input, which every run spends.
    prelude: u64,
    /// How many steps the short runs had taken when one last found a new branch.
    last_novelty: u64,
}

/// The first so many inputs of a run, with the habits that chose them.
#[derive(Clone)]
struct Seed {
    inputs: Rc<[u64]>,
    length: usize,
    habits: Habits,
}

struct Strand {
    machine: Machine,
    plan: Plan,
    deadline: u64,
    /// A run that keeps reading inputs goes on until it has read this many.
    least_choices: usize,
}

/// How the inputs of one run are chosen.
pub(super) struct Plan {
    random: Random,
    /// What the run starts with, last first.
    given: Vec<u64>,
    habits: Habits,
    pointers: u64,
}

#[derive(Clone, Copy)]
struct Habits {
    /// Out of 16: how often an input is 0, and how often it is unlike any in the program's text.
    zeros: u64,
    strangers: u64,
    /// Strangers lie below this.
    range: u64,
}

pub(super) struct Dice<'a> {
    pub program: &'a Program,
    pub classes: &'a Classes,
    pub plan: &'a mut Plan,
}

impl Plan {
    pub fn new(seed: u64) -> Plan {
        Plan {
            random: Random::new(seed),
            given: Vec::new(),
            habits: Habits { zeros: 4, strangers: 2, range: 8 },
            pointers: 0,
        }
    }

    pub fn renew(&mut self, largest_range: usize) {
        self.given.clear();
        self.habits = Habits {
            zeros: *self.random.pick(&[0, 0, 1, 2, 4, 8, 8, 12]),
            strangers: *self.random.pick(&[0, 0, 1, 2, 8, 14]),
            range: *self.random.pick(&[2, 4, 8, 16, 40, 256, 1 << 16, u64::MAX][..largest_range]),
        };
        self.pointers = 0;
    }

    fn number(&mut self, literals: &[i128]) -> u64 {
        let random = &mut self.random;
        if random.below(16) < self.habits.zeros {
            return 0;
        }
        if literals.iter().all(|&literal| literal == 0) || random.below(16) < self.habits.strangers
        {
            let size = 1 + random.below(self.habits.range);
            return if random.below(6) == 0 { size.wrapping_neg() } else { size };
        }
        let nudge =
            if random.below(8) < self.habits.strangers.min(4) { *random.pick(&[1, -1]) } else { 0 };
        (random.pick(literals) + nudge) as u64
    }

    fn pointer(&mut self) -> u64 {
        self.pointers = (self.pointers + 1 + self.random.below(64)) % 4096;
        if self.random.below(64) < self.habits.zeros {
            0
        } else {
            0x9000_0000 + (self.pointers << 18)
        }
    }
}

impl Chooser for Dice<'_> {
    fn input(&mut self, edge: EdgeId, scalar: Scalar) -> u64 {
        match (self.plan.given.pop(), self.program[edge].action.target()) {
            (Some(given), _) => given,
            (_, Some(target)) if self.program[target].pointee_size.is_some() => self.plan.pointer(),
            (_, Some(target)) if scalar.bits > 1 => self.plan.number(self.classes.literals(target)),
            _ => u64::from(self.plan.random.below(16) > self.plan.habits.zeros),
        }
    }

    fn memory(&mut self, _: u64, scalar: Scalar) -> u64 {
        match self.plan.given.pop() {
            Some(given) => given,
            None if scalar == self.program.pointer && self.plan.random.below(8) > 0 => {
                self.plan.pointer()
            }
            None => self.plan.number(&[]),
        }
    }
}

impl Testing {
    pub fn new(task: &mut Task) -> Testing {
        let program = &task.flow.program;
        let globals = program.variable_ids().filter(|&variable| program[variable].owner.is_none());
        let watched: Vec<_> = globals
            .map(|variable| (variable, task.classes.literals(variable).to_vec()))
            .filter(|watched| watched.1.len() > 1)
            .take(MOST_WATCHED)
            .collect();
        let mut strand = |seed| Strand {
            machine: task.machine(),
            plan: Plan::new(seed),
            deadline: SHORT_RUN,
            least_choices: 0,
        };
        let mut strands = [strand(1), strand(2)];
        strands[0].machine.watched = watched;
        Testing {
            strands,
            long_run: 4 * SHORT_RUN,
            branches: Vec::new(),
            states: Vec::new(),
            states_tried: 0,
            prelude: 0,
            last_novelty: 0,
        }
    }

    /// Keeps the starts of the finished run that were new.
    fn harvest(&mut self, index: usize) {
        let Strand { machine, plan, .. } = &self.strands[index];
        let is_short = |length: &usize| *length < LONGEST_SEED;
        let has_room = self.states.len() < MOST_SEEDS;
        let states =
            machine.new_states.iter().copied().filter(|length| has_room && is_short(length));
        let branch = machine.novelty.filter(is_short);
        let Some(longest) = states.clone().chain(branch).max() else { return };
        let inputs: Rc<[u64]> =
            machine.choices[..longest].iter().map(|choice| choice.value).collect();
        let seed = |length| Seed { inputs: inputs.clone(), length, habits: plan.habits };
        self.states.extend(states.take(32).map(seed));
        self.branches.extend(branch.map(seed));
        if index == 0 {
            self.last_novelty = machine.steps;
        }
    }

    fn start_run(&mut self, program: &Program, index: usize) {
        self.harvest(index);
        let Strand { machine, plan, deadline, least_choices } = &mut self.strands[index];
        plan.renew(8);
        let random = &mut plan.random;
        let count = self.branches.len() as u64;
        let seed = match random.below(8) {
            0 => None,
            1..4 if !self.states.is_empty() => {
                self.states_tried += 1;
                self.states.get(self.states_tried % self.states.len())
            }
            _ => {
                self.branches
                    .get(random.below(count).max(random.below(2 * count).saturating_sub(count))
                        as usize)
            }
        };
        if let Some(seed) = seed {
            plan.habits = if random.below(4) > 0 { seed.habits } else { plan.habits };
            plan.given = mutated(&seed.inputs[..seed.length], random);
            plan.given.reverse();
        }
        machine.restart(program);
        *least_choices = plan.given.len() + NEW_CHOICES;
        let allowance = if index == 0 { SHORT_RUN } else { self.long_run };
        *deadline = machine.steps + self.prelude + allowance;
    }

    fn advance_strand(&mut self, task: &Task, index: usize) -> Option<Finding> {
        let program = &task.flow.program;
        let limit = self.strands[index].machine.steps + STEPS_PER_SLICE;
        while self.strands[index].machine.steps < limit {
            let Strand { machine, plan, deadline, least_choices } = &mut self.strands[index];
            let (choices, fuel) =
                (machine.choices.len(), deadline.saturating_sub(machine.steps).min(QUIET));
            let end =
                machine.run(program, &mut Dice { program, classes: &task.classes, plan }, fuel);
            match end {
                End::Error(error) => return Some(Finding::Failed(machine.counterexample(error))),
                End::Finished if machine.choices.is_empty() => {
                    return Some(Finding::Verified(Proof::OnlyRun));
                }
                End::Lost(cause) if machine.choices.is_empty() => {
                    return Some(Finding::GaveUp(cause.to_string()));
                }
                End::Paused if machine.choices.is_empty() => {
                    self.prelude = self.prelude.max(machine.steps.min(50 * SHORT_RUN));
                    *deadline = machine.steps + SHORT_RUN.max(fuel);
                    continue;
                }
                End::Paused if machine.steps < *deadline => continue,
                End::Paused if (choices + 1..*least_choices).contains(&machine.choices.len()) => {
                    *deadline += SHORT_RUN;
                    continue;
                }
                End::Paused if index == 1 => {
                    self.long_run +=
                        self.long_run / if machine.choices.len() == choices { 1 } else { 16 };
                }
                _ => {}
            }
            self.start_run(program, index);
        }
        None
    }
}

fn mutated(inputs: &[u64], random: &mut Random) -> Vec<u64> {
    let mut inputs = inputs.to_vec();
    let place = random.below(inputs.len() as u64) as usize;
    match random.below(8) {
        _ if inputs.is_empty() => {}
        0 => inputs.truncate(place),
        1 => inputs.truncate(inputs.len().saturating_sub(1 + random.below(8) as usize)),
        2 => inputs[place] = u64::from(inputs[place] == 0),
        3 => inputs[place] = inputs[place].wrapping_add(*random.pick(&[1, u64::MAX])),
        _ => {}
    }
    inputs
}

impl Search for Testing {
    fn handicap(&self) -> u64 {
        let [short, long] = self.strands.each_ref().map(|strand| strand.machine.steps);
        match long {
            // A program without inputs has one run, and following it is sure to settle it, if it ends.
            0 => 1,
            _ if short > 4 * self.last_novelty + 6_000_000 => 3 * EVEN,
            _ => EVEN - 1,
        }
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let [short, long] = self.strands.each_ref().map(|strand| &strand.machine);
        // Until a run has read an input, a second one would only repeat it.
        let has_choices =
            !self.branches.is_empty() || !short.choices.is_empty() || long.steps > 1000;
        let index = usize::from(has_choices && 3 * long.steps < short.steps);
        let before = self.strands[index].machine.steps;
        let finding = self.advance_strand(task, index);
        task.work += (self.strands[index].machine.steps - before) / 2;
        Ok(finding)
    }
}
