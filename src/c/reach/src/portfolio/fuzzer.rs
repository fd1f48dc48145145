//! A coverage-guided fuzzer: it runs the program on random inputs, and keeps those that take a new
//! branch as *seeds*, which later runs vary.

use std::rc::Rc;

use fastrand::Rng;
use heaplight_c::Program;
use heaplight_c_semantics::machine::{Cause, Machine, Origin, Stop};
use heaplight_solver::Interrupt;

use super::inputs::{Distribution, Generator, RandomInputs, pick};
use super::search::{Priority, Search};
use crate::budgets::Budgets;
use crate::bug::Bug;
use crate::finding::{Doubt, Finding, Proof};
use crate::task::Task;

/// The globals that tell kinds of state apart.
const MOST_WATCHED: usize = 48;
/// A run that varies a seed may read this many further inputs.
const NEW_CHOICES: usize = 16;
/// A run that reads no input for this long is worth following to its end.
const LONG_COMPUTATION: u64 = 100_000;

pub(crate) struct Fuzzer {
    /// One runner of short runs, and one whose runs get ever more time.
    runners: [Runner; 2],
    long_run: u64,
    /// The inputs that led to new branches.
    branches: Vec<Seed>,
    /// The inputs that led to new kinds of state, and how many of them have been taken up.
    states: Vec<Seed>,
    states_tried: usize,
    /// The steps before the first input, which every run spends.
    setup_steps: u64,
    /// How many steps the short runs had taken when one last found a new branch.
    last_novelty: u64,
}

/// The first so many inputs of a run, with the distribution that chose them.
#[derive(Clone)]
struct Seed {
    inputs: Rc<[u64]>,
    length: usize,
    distribution: Distribution,
}

struct Runner {
    machine: Machine,
    generator: Generator,
    deadline: u64,
    /// A run that keeps reading inputs goes on until it has read this many.
    least_choices: usize,
}

impl Fuzzer {
    pub fn new(task: &mut Task) -> Fuzzer {
        let program = &task.flow.program;
        let globals = program.variable_ids().filter(|&variable| program[variable].owner.is_none());
        let watched: Vec<_> = globals
            .map(|variable| (variable, task.classes.literals(variable).to_vec()))
            .filter(|watched| watched.1.len() > 1)
            .take(MOST_WATCHED)
            .collect();
        let mut runner = |seed| Runner {
            machine: task.machine(),
            generator: Generator::new(seed),
            deadline: Budgets::SHORT_RUN,
            least_choices: 0,
        };
        let mut runners = [runner(1), runner(2)];
        runners[0].generator.kinds.watched = watched;
        Fuzzer {
            runners,
            long_run: 4 * Budgets::SHORT_RUN,
            branches: Vec::new(),
            states: Vec::new(),
            states_tried: 0,
            setup_steps: 0,
            last_novelty: 0,
        }
    }

    /// Keeps the starts of the finished run that were new.
    fn keep_seeds(&mut self, index: usize) {
        let Runner { machine, generator, .. } = &self.runners[index];
        let is_short = |length: &usize| *length < Budgets::SEED_LENGTH;
        let has_room = self.states.len() < Budgets::SEEDS;
        let states =
            generator.kinds.new.iter().copied().filter(|length| has_room && is_short(length));
        let branch = machine.novelty.filter(is_short);
        let Some(longest) = states.clone().chain(branch).max() else { return };
        let inputs: Rc<[u64]> =
            machine.choices[..longest].iter().map(|choice| choice.value).collect();
        let seed =
            |length| Seed { inputs: inputs.clone(), length, distribution: generator.distribution };
        self.states.extend(states.take(32).map(seed));
        self.branches.extend(branch.map(seed));
        if index == 0 {
            self.last_novelty = machine.steps;
        }
    }

    fn start_run(&mut self, program: &Program, index: usize) {
        self.keep_seeds(index);
        let Runner { machine, generator, deadline, least_choices } = &mut self.runners[index];
        generator.start_run(Generator::ALL_RANGES);
        let random = &mut generator.random;
        let count = self.branches.len() as u64;
        let seed = match random.u64(..8) {
            0 => None,
            1..4 if !self.states.is_empty() => {
                self.states_tried += 1;
                self.states.get(self.states_tried % self.states.len())
            }
            _ if count == 0 => None,
            // Later seeds lie deeper in the program, and are preferred.
            _ => {
                self.branches
                    .get(random.u64(..count).max(random.u64(..2 * count).saturating_sub(count))
                        as usize)
            }
        };
        if let Some(seed) = seed {
            generator.distribution =
                if random.u64(..4) > 0 { seed.distribution } else { generator.distribution };
            generator.given = mutated(&seed.inputs[..seed.length], random);
            generator.given.reverse();
        }
        machine.restart(program);
        *least_choices = generator.given.len() + NEW_CHOICES;
        let allowance = if index == 0 { Budgets::SHORT_RUN } else { self.long_run };
        *deadline = machine.steps + self.setup_steps + allowance;
    }

    /// Such a run ends, so it is worth following.
    fn is_in_large_array(&self) -> bool {
        let machine = &self.runners[1].machine;
        machine.choices.len() > Budgets::SEED_LENGTH && reads_unset_memory(machine)
    }

    fn advance_runner(&mut self, task: &Task, index: usize) -> Option<Finding> {
        let program = &task.flow.program;
        let limit = self.runners[index].machine.steps + Budgets::FUZZER_SLICE;
        while self.runners[index].machine.steps < limit {
            let Runner { machine, generator, deadline, least_choices } = &mut self.runners[index];
            let (choices, fuel) = (
                machine.choices.len(),
                deadline.saturating_sub(machine.steps).min(LONG_COMPUTATION),
            );
            let end = machine.run(
                program,
                &mut RandomInputs { program, classes: &task.classes, generator },
                fuel,
            );
            match end {
                Stop::Error(error) => {
                    return Some(Finding::Failed(Bug::at(program, machine, error)));
                }
                Stop::Finished | Stop::Exited(_) | Stop::Stuck if machine.choices.is_empty() => {
                    return Some(Finding::Verified(Proof::OnlyRun));
                }
                Stop::Lost(cause) if machine.choices.is_empty() => {
                    return Some(Finding::GaveUp(Doubt::Unconfirmed(cause)));
                }
                Stop::Undefined(edge) if machine.choices.is_empty() => {
                    return Some(Finding::GaveUp(Doubt::Unconfirmed(Cause::Undefined(edge))));
                }
                Stop::Blocked if machine.choices.is_empty() => {
                    return Some(Finding::GaveUp(Doubt::Unconfirmed(Cause::Threads)));
                }
                Stop::Paused if machine.choices.is_empty() => {
                    self.setup_steps =
                        self.setup_steps.max(machine.steps.min(50 * Budgets::SHORT_RUN));
                    *deadline = machine.steps + Budgets::SHORT_RUN.max(fuel);
                    continue;
                }
                Stop::Paused if machine.steps < *deadline => continue,
                Stop::Paused if (choices + 1..*least_choices).contains(&machine.choices.len()) => {
                    *deadline += Budgets::SHORT_RUN;
                    continue;
                }
                Stop::Paused if index == 1 => {
                    // A run that keeps reading inputs may well be endless.
                    let is_reading =
                        machine.choices.len() > choices && !reads_unset_memory(machine);
                    self.long_run += self.long_run / if is_reading { 16 } else { 1 };
                }
                _ => {}
            }
            self.start_run(program, index);
        }
        None
    }
}

/// Its last choice was the contents of memory, as in a loop over a large array that nothing has set.
fn reads_unset_memory(machine: &Machine) -> bool {
    machine.choices.last().is_some_and(|choice| matches!(choice.origin, Origin::Memory(_)))
}

fn mutated(inputs: &[u64], random: &mut Rng) -> Vec<u64> {
    let mut inputs = inputs.to_vec();
    let place = random.u64(..inputs.len().max(1) as u64) as usize;
    match random.u64(..8) {
        _ if inputs.is_empty() => {}
        0 => inputs.truncate(place),
        1 => inputs.truncate(inputs.len().saturating_sub(1 + random.u64(..8) as usize)),
        2 => inputs[place] = u64::from(inputs[place] == 0),
        3 => inputs[place] = inputs[place].wrapping_add(pick(random, &[1, u64::MAX])),
        _ => {}
    }
    inputs
}

impl Search for Fuzzer {
    fn priority(&self) -> Priority {
        let [short, long] = self.runners.each_ref().map(|runner| runner.machine.steps);
        match long {
            // A program without inputs has one run, and following it is sure to settle it, if it ends.
            0 => Priority::Highest,
            _ if self.is_in_large_array() => Priority::High,
            _ if short > 4 * self.last_novelty + 6_000_000 => Priority::Lowest,
            _ => Priority::High,
        }
    }

    fn advance(&mut self, task: &mut Task) -> Result<Option<Finding>, Interrupt> {
        let [short, long] = self.runners.each_ref().map(|runner| &runner.machine);
        // Until a run has read an input, a second one would only repeat it.
        let has_choices =
            !self.branches.is_empty() || !short.choices.is_empty() || long.steps > 1000;
        let is_behind = match self.is_in_large_array() {
            true => long.steps < 8 * short.steps,
            false => 3 * long.steps < short.steps,
        };
        let index = usize::from(has_choices && is_behind);
        let before = self.runners[index].machine.steps;
        let finding = self.advance_runner(task, index);
        task.work += (self.runners[index].machine.steps - before) / 2;
        Ok(finding)
    }
}
